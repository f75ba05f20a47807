"""How large a flow may be."""

import pytest

from flows.language.bundle import Bundle
from flows.language.project import ProjectFolder
from flows.language.toml_format.reader import read_bundle, read_project
from tests.support.toml_builders import action, call, codes_of, flow, plan_of, process, write_project

MIB = 1024 * 1024
LEAF = flow({"a": process()})


def nest(levels, *calls):
    """Flows of which each calls the next under these ids. The outermost is `f0`."""
    flows = {f"f{n}": flow({id: call(f"./f{n + 1}.toml") for id in calls}) for n in range(levels)}
    return flows | {f"f{levels}": LEAF}


def test_a_flow_may_have_1024_nodes_with_its_checkpoints():
    flows = nest(10, "a", "b")
    assert len(plan_of(flow({"all": call("./f0.toml")}), **flows).steps) == 1024
    assert codes_of(flow({"all": call("./f0.toml", human_approval=True)}), **flows) == ["too-large"]


def test_a_doubling_chain_is_refused_without_being_laid_out():
    assert codes_of(flow({"all": call("./f0.toml")}), **nest(30, "a", "b")) == ["too-large"]


@pytest.mark.parametrize(("levels", "codes"), [(30, []), (31, ["too-deep"]), (2000, ["too-deep"])])
def test_flows_nest_32_deep(levels, codes):
    assert codes_of(flow({"all": call("./f0.toml")}), **nest(levels, "a")) == codes


def test_depth_counts_through_a_flow_that_was_already_read():
    assert codes_of(flow({"short": call("./f20.toml"), "long": call("./f0.toml")}), **nest(31, "a")) == ["too-deep"]


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ("a." * 50_000 + "a = 1", "too-deep"),
        ("a = " + "{a = " * 5000, "too-deep"),
        ("a = " + "1" * 5000, "out-of-range"),
        ("a = 0x" + "1" * 5000, "out-of-range"),
        ('a = "x\\\nb = ' + "1" * 5000, "out-of-range"),
        ("a = [" + "1," * MIB + "]", "too-large"),
    ],
    ids=["key", "table", "number", "hexadecimal", "after a backslash", "list"],
)
def test_what_the_parser_would_choke_on_is_refused(line, code):
    assert codes_of(line) == [code]


def test_the_flows_together_may_take_4_mib():
    padded = f"#{'.' * 2 * MIB}\n"
    assert codes_of(padded + flow({"a": call("./inner.toml")}), inner=padded + LEAF) == ["too-large"]


def test_an_action_may_take_512_kib():
    bundle = Bundle.from_data("flow.toml", {"flow.toml": flow({"a": action()}), "work.md": "a" * (MIB // 2 + 1)})
    assert [(found.code, found.span.file) for found in read_bundle(bundle).reading.diagnostics] == [
        ("too-large", "work.md")
    ]


def test_a_huge_program_is_refused(tmp_path):
    write_project(tmp_path, {"flow.toml": flow({"a": process(run=["./tool"])}), "tool": "#!"})
    with (tmp_path / "tool").open("r+b") as tool:
        tool.truncate(1024 * MIB)
    [found] = read_project(ProjectFolder(tmp_path), ".").reading.diagnostics
    assert "32 MiB in all" in found.message


def test_reading_stops_after_a_thousand_problems():
    codes = codes_of(flow({"a": process(*(f"absent{n}" for n in range(5000)))}))
    assert (len(codes), codes[-1]) == (1001, "too-large")


def test_reading_stops_after_twenty_cycles():
    assert codes_of(flow({f"n{n}": process(f"n{n}") for n in range(30)})) == ["cycle"] * 20 + ["too-large"]


def test_a_variable_may_take_16_kib():
    assert codes_of(flow({"a": process(env={"NOTE": "a" * 16_384})})) == []
    assert codes_of(flow({"a": process(env={"NOTE": "é" * 8193})})) == ["too-long"]
