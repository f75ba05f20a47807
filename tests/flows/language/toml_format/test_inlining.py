"""Nested flows."""

from flows.language.contract import Source
from tests.support.toml_builders import action, call, flow, plan_of, process, read_flow

FORK = flow({"left": process(), "right": process()})
DIAMOND = flow({"left": process(), "right": process(), "join": action("left", "right")})
PACK = flow(
    {"look": action(), "zip": action("look", takes={"source": "$tree"}, makes=["file"])},
    inputs={"tree": {"accepts": ["file", "directory"]}},
    outputs={
        "archive": {"from": "zip.file", "path": "same"},
        "copy": {"from": "zip.file", "path": "same"},
    },
)


def needs_of(plan):
    return {step.id: step.needs for step in plan.steps}


def test_needs_and_conditions_go_to_the_entries_and_dependents_wait_for_the_terminals():
    nodes = {"a": action(), "b": call("./inner.toml", "a", when=("a", "go")), "c": call("./fork.toml", "b")}
    plan = plan_of(flow(nodes | {"d": process("c")}), inner=DIAMOND, fork=FORK)
    assert needs_of(plan) == {
        "a": (),
        "b/left": ("a",),
        "b/right": ("a",),
        "b/join": ("b/left", "b/right"),
        "c/left": ("b/join",),
        "c/right": ("b/join",),
        "d": ("c/left", "c/right"),
    }
    assert [step.id for step in plan.steps if step.when] == ["b/left", "b/right"]


def test_a_calls_checkpoint_follows_all_its_terminals_and_restarts_all_its_entries():
    plan = plan_of(flow({"a": call("./fork.toml", human_approval=True), "b": process("a")}), fork=FORK)
    assert (plan.by_id["a/approval"].needs, plan.by_id["b"].needs) == (("a/left", "a/right"), ("a/approval",))
    assert plan.entries(plan.by_id["a/approval"].restart_from) == ("a/left", "a/right")


def test_a_calls_outcome_and_restart_belong_to_its_innermost_terminal():
    middle = flow({"deep": call("./inner.toml", human_approval=True)})
    nodes = {"a": action(), "b": call("./middle.toml", "a", restart_from="a"), "c": action("b", when=("b", "ok"))}
    plan = plan_of(flow(nodes), middle=middle, inner=DIAMOND)
    assert {step.id: step.restart_from for step in plan.steps if step.restart_from} == {
        "b/deep/join": "a",
        "b/deep/approval": "a",
    }
    assert plan.by_id["c"].when.source == "steps.b/deep/join.outputs.outcome == 'ok'"
    assert plan.by_id["c"].needs == ("b/deep/approval",)


def test_bindings_pass_through_a_call_in_both_directions():
    nodes = {
        "make": action(makes=["page"]),
        "pack": call("./pack.toml", takes={"tree": "make.page"}, makes=["archive", "copy"]),
        "send": action(takes={"parcel": "pack.archive"}),
    }
    plan = plan_of(flow(nodes, outputs={"all": {"from": "pack.copy", "path": "all.zip"}}), pack=PACK)
    assert plan.contracts["pack/zip"].inputs[0].source == Source("make", "page")
    assert plan.contracts["send"].inputs[0].source == Source("pack/zip", "file")
    assert [(each.source, each.path) for each in plan.public_outputs] == [(Source("pack/zip", "file"), "all.zip")]
    assert (plan.by_id["pack/look"].skipped_with, plan.by_id["pack/zip"].needs) == (("make",), ("pack/look",))


def test_an_input_accepts_only_what_the_nested_flow_accepts_too():
    nodes = {"pack": call("./pack.toml", takes={"tree": "$any"}, makes=["archive", "copy"])}
    plan = plan_of(flow(nodes, inputs={"any": {"accepts": ["text", "file"]}}), pack=PACK)
    assert plan.assets[0].accepts == ("file",)
    assert plan.contracts["pack/zip"].inputs[0].source == Source(None, "any")


def test_limits_come_from_the_node_then_the_call_then_the_nodes_own_flow():
    inner = flow({"own": process(limits={"node_attempts": 7}), "plain": process()}, attempts=2)
    nodes = {"a": call("./inner.toml"), "b": call("./inner.toml", limits={"node_attempts": 5})}
    plan = plan_of(flow(nodes, attempts=9), inner=inner)
    assert [step.retry.max + 1 for step in plan.steps] == [7, 2, 7, 5]


def test_the_graph_names_each_nodes_call_and_file_even_with_errors():
    nodes = {"a": call("./middle.toml", human_approval=True), "b": call("./absent.toml", "a", "nobody")}
    [document] = read_flow(flow(nodes), middle=flow({"deep": call("./fork.toml")}), fork=FORK).documents
    assert document.compiled is None
    assert [(node.id, node.call, node.span.file, node.needs) for node in document.graph] == [
        ("a/deep/left", "a/deep", "fork.toml", ()),
        ("a/deep/right", "a/deep", "fork.toml", ()),
        ("a/approval", None, "flow.toml", ("a/deep/left", "a/deep/right")),
        ("b", None, "flow.toml", ("a/approval",)),
    ]


def test_a_flow_used_twice_is_reported_on_once():
    reading = read_flow(flow({"a": call("./inner.toml"), "b": call("./inner.toml")}), inner=flow({"x": action(need=1)}))
    [document] = reading.documents
    assert (len(reading.diagnostics), len(document.references), len(document.compiled.refusals)) == (1, 1, 1)
