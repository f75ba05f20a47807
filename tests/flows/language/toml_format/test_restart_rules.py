"""Which restarts may stand together."""

import pytest

from tests.support.toml_builders import action, codes_of, flow


def back(*needs, **fields):
    return action(*needs, restart_from="a", **fields)


def branch(outcome, **fields):
    return action("a", when=("a", outcome), **fields)


SOUND = {
    "one after the other": {"x": back("a"), "y": back("x")},
    "one loop inside another": {"b": action("a"), "x": action("b", restart_from="b"), "y": back("x")},
    "independent": {
        "b": action("a"),
        "c": action("a"),
        "x": action("b", restart_from="b"),
        "y": action("c", restart_from="c"),
    },
    "exclusive": {"x": back("a", when=("a", "1")), "y": back("a", when=("a", "2"))},
    "exclusive further up": {"b": branch("1"), "c": branch("2"), "x": back("b"), "y": back("c")},
    "exclusive after a join": {
        "b": branch("1"),
        "c": branch("2"),
        "x": back("b", "c"),
        "y": back("a", when=("a", "3")),
    },
    "exclusive by a binding": {
        "b": branch("1", makes=["file"]),
        "x": back("a", takes={"file": "b.file"}),
        "y": back("a", when=("a", "2")),
    },
    "exclusive by an outcome": {
        "b": branch("1"),
        "x": back("a", "b", when=("b", "ok")),
        "y": back("a", when=("a", "2")),
    },
    "a checkpoint beside a restart": {"x": back("a"), "y": action("a", human_approval=True)},
}
UNSOUND = {
    "side by side": {"x": back("a"), "y": back("a")},
    "only one undoes the other": {"b": action("a"), "x": action("b", restart_from="b"), "y": back("a")},
    "the same outcome": {"x": back("a", when=("a", "1")), "y": back("a", when=("a", "1"))},
    "one condition": {"x": back("a", when=("a", "1")), "y": back("a")},
    "different subjects": {"b": action("a"), "x": back("b", when=("b", "1")), "y": back("a", when=("a", "2"))},
    "a way round the condition": {"b": branch("1"), "x": back("a", "b"), "y": back("a", when=("a", "2"))},
}


@pytest.mark.parametrize("nodes", SOUND.values(), ids=SOUND)
def test_restarts_that_cannot_undo_each_other_are_valid(nodes):
    assert codes_of(flow({"a": action()} | nodes)) == []


@pytest.mark.parametrize("nodes", UNSOUND.values(), ids=UNSOUND)
def test_restarts_that_can_are_refused(nodes):
    assert codes_of(flow({"a": action()} | nodes)) == ["unordered-restarts"]
