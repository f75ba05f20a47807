import pytest

from flows.language.names import Approver
from flows.language.proof.guards import GuardGroup, Guards, behind_any, beyond
from flows.workspaces.roles import Role
from tests.support.flow_builders import approval, compile_flow, script
from tests.support.toml_builders import action, flow, gate, read_flow

SOMETIMES = {"when": "inputs.ask", "optional": False}
OPTIONAL = SOMETIMES | {"optional": True}


def plan(*steps):
    return compile_flow(*steps, inputs=[{"name": "ask"}])


def last(*needs, **fields):
    return script("last", needs=list(needs), **fields)


def behind(id, *needs, **fields):
    return script(id, needs=list(needs), **fields)


CASES = {
    "directly": ("a", [approval("a"), last("a")]),
    "beside it": ("", [approval("a"), last()]),
    "far behind": ("a", [approval("a"), behind("x", "a", when="false"), script("y"), last("x", "y")]),
    "in a row": ("ab", [approval("a"), approval("b", needs="a"), last("b")]),
    "two at once": ("ab", [approval("a", **SOMETIMES), approval("b", **SOMETIMES), script("x"), last("a", "b", "x")]),
    "skipped with it": ("a", [approval("a", **SOMETIMES), behind("x", "a"), behind("y", "a"), last("x", "y")]),
    "a join goes round": ("", [approval("a", **SOMETIMES), behind("x", "a"), script("y"), last("x", "y")]),
    "optional": ("", [approval("a", **OPTIONAL), last("a")]),
    "optional and never skipped": ("a", [approval("a", optional=True), last("a")]),
    "optional excuses no other": ("a", [approval("a", **SOMETIMES), approval("b", needs="a", **OPTIONAL), last("b")]),
    "a handler": ("", [approval("a"), last("a", run_on="always")]),
    "past a handler": ("a", [approval("a", **SOMETIMES), behind("x", "a", run_on="always"), last("x")]),
    "a handler's own": (
        "b",
        [approval("a"), approval("b", needs="a", run_on="failure", optional=False), last("b", run_on="failure")],
    ),
    "a handler further on": (
        "",
        [approval("a", run_on="always"), behind("x", "a", run_on="always"), last("x", run_on="always")],
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_what_guards_a_step(case):
    expected, steps = CASES[case]
    assert sorted(Guards(plan(*steps)).of("last")) == list(expected)


def test_either_of_two_approvals_can_be_enough():
    either = plan(
        approval("a", **SOMETIMES), approval("b", **SOMETIMES), behind("x", "a"), behind("y", "b"), last("x", "y")
    )
    assert Guards(either).of("last") == []
    assert behind_any(either, ["a", "b"]) == {"x", "y", "last"}
    assert behind_any(either, ["a"]) == {"x"}


def test_groups_name_only_the_last_approvals():
    chain = plan(script("x"), approval("a", needs="x"), approval("b", needs="a"), behind("y", "a"), last("b", "y"))
    assert Guards(chain).groups() == [GuardGroup(("a",), ("b", "y")), GuardGroup(("b",), ("last",))]


BRANCHES = {
    "sort": action(),
    "study": action("sort", when=("sort", "bug")),
    "fix": action("study", human_approval=True, makes=["patch"]),
    "other": action("sort"),
}


@pytest.mark.parametrize(
    ("nodes", "is_guarded"),
    [
        ({"last": action("fix")}, True),
        ({"last": action("fix", "sort")}, True),
        ({"last": action("fix", "other")}, False),
        ({"last": action("fix", "other", takes={"patch": "fix.patch"})}, True),
        ({"both": gate("fix", "other", restart_from="sort"), "last": action("both")}, True),
    ],
)
def test_a_checkpoint_on_a_branch(nodes, is_guarded):
    reading = read_flow(flow(BRANCHES | nodes))
    assert reading.valid, reading.diagnostics
    assert Guards(reading.documents[0].compiled).of("last") == ["fix/approval"] * is_guarded


@pytest.mark.parametrize(
    ("allowed", "outside"),
    [
        ("role:viewer", []),
        ("role:editor", ["role:viewer", "user:ada"]),
        ("role:admin", ["role:viewer", "role:editor", "user:ada"]),
        ("user:ada", ["role:viewer", "role:editor", "role:admin"]),
    ],
)
def test_an_approver_includes_only_those_whom_it_names_for_certain(allowed, outside):
    everyone = [*map(Approver.for_role, Role), Approver.for_user("ada")]
    assert beyond(everyone, [Approver(allowed)]) == outside
