"""Adding, removing and connecting steps."""

import pytest

from flows.language.editing.operations import AddStep, Connect, Disconnect, DuplicateStep, RemoveStep
from tests.flows.language.editing.diffs import assert_diff, refusal_of, result_of, setting, steps

NAP = {"seconds": 5, "needs": ["a"], "kind": "sleep", "id": "nap"}


def test_a_new_step_follows_the_indentation_the_gaps_and_the_order_of_the_language():
    assert_diff(
        """
        | spec:
        |     steps:
        |     -   id: a
        |
        |     -   id: b
        |         # retry: {max: 1}
        |+
        |+    -   id: nap
        |+        kind: sleep
        |+        needs: [a]
        |+        seconds: 5
        |
        |     # What comes of it
        |     outputs: {}
        """,
        AddStep(NAP),
    )


def test_a_new_step_among_steps_on_one_line_takes_one_line():
    assert_diff(
        """
        | spec:
        |   steps:
        |     - { id: a }
        |+    - { id: nap, kind: sleep, needs: [a], seconds: 5 }
        |     # The last one
        |     - { id: b }
        """,
        AddStep(NAP, after="a"),
    )


def test_a_copy_goes_below_its_step_and_keeps_each_value_as_typed():
    assert_diff(
        """
        | spec:
        |   steps:
        |     - { id: a, kind: sleep, when: "false", seconds: 100 }
        |+    - { id: a-2, kind: sleep, when: "false", seconds: 100 }
        |     - { id: b }
        """,
        DuplicateStep("a", "a-2"),
    )


@pytest.mark.parametrize("empty", ["steps: [] # to do", "steps: # to do"])
def test_the_first_step_is_in_block_style_and_the_last_leaves_an_empty_list(empty):
    filled = result_of(f"spec:\n  {empty}\n  drive: d\n", AddStep({"id": "a", "kind": "run"}))
    assert filled == "spec:\n  steps: # to do\n    - id: a\n      kind: run\n  drive: d\n"
    assert result_of(filled, RemoveStep("a")) == "spec:\n  steps: [] # to do\n  drive: d\n"


def test_the_first_step_makes_its_parents():
    result = result_of("metadata: {name: new}\n", AddStep({"id": "a"}))
    assert result == "metadata: {name: new}\nspec:\n  steps:\n    - id: a\n"


def test_a_removed_step_takes_its_remarks_and_one_gap_with_it():
    assert_diff(
        """
        | spec:
        |   steps:
        |     - id: a
        |
        |     # Second half
        |
        |-    # Why b is there
        |-    - id: b # this one
        |-      needs: [a]
        |-      # when: false
        |-
        |     - id: c
        |-      needs: b
        |
        |     - id: d
        |-      needs: [b, c]
        |+      needs: [c]
        """,
        RemoveStep("b"),
    )


def test_a_step_that_is_commented_out_is_no_remark_on_the_next():
    assert result_of(steps("- id: a", "# - id: old", "- id: b"), RemoveStep("b")) == steps("- id: a", "# - id: old")


def test_dependents_can_inherit_the_needs_of_a_removed_step():
    assert_diff(
        """
        | spec:
        |   steps:
        |     - id: a
        |     - id: b
        |-    - {id: gate, needs: [a, b]}
        |-    - {id: c, needs: [gate, b]}
        |+    - {id: c, needs: [a, b]}
        |     - id: d
        |       needs:
        |-        - gate
        |+        - a
        |+        - b
        |         - c
        """,
        RemoveStep("gate", reconnect=True),
    )


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("[a]", "[a, b]"),
        ("[ a ]", "[ a, b ]"),
        ("[a,]", "[a, b,]"),
        ("[c,a]", "[c,a,b]"),
        ("['a'] # why", "['a', 'b'] # why"),
        ("&first [a]", "&first [a, b]"),
        ("\n      - a # why", "\n      - a # why\n      - b"),
        ("[c,\n              a]", "[c,\n              a,\n              b]"),
        ("[\n        a # why\n      ]", "[\n        a, # why\n        b\n      ]"),
        ("[\n        a,\n      ]", "[\n        a,\n        b,\n      ]"),
    ],
)
def test_a_need_follows_the_style_of_its_list(before, after):
    source, connected = (
        steps("- id: a", "- id: b", "- id: c", "- id: d", f"  needs: {one}") for one in (before, after)
    )
    assert result_of(source, Connect("b", "d")) == connected
    assert result_of(connected, Disconnect("b", "d")) == source


@pytest.mark.parametrize(("before", "after"), [("", "[b]"), ("[]", "[b]"), ("null", "[b]"), ("a", "[a, b]")])
def test_a_need_makes_a_list_of_what_was_none(before, after):
    source, connected = (steps("- id: a", "- id: b", "- id: c", f"  needs: {one}".rstrip()) for one in (before, after))
    assert result_of(source, Connect("b", "c")) == connected


def test_removing_a_need_keeps_the_comment_of_another():
    source = steps("- id: a", "- id: b", "- id: c", "  needs: [a, # why", "    b]")
    assert "needs: [a, # why\n" in result_of(source, Disconnect("b", "c"))


def test_an_edit_that_is_already_true_changes_nothing():
    source = steps("- {id: a}", "- {id: b, needs: a}")
    assert result_of(source, Connect("a", "b"), Disconnect("b", "a"), setting("a", "retry.max", None)) == source


@pytest.mark.parametrize(
    ("edit", "reason"),
    [
        (Connect("c", "a"), "`a` cannot need `c`: `c` waits for `a`, so that would make a cycle."),
        (Connect("a", "a"), "`a` cannot need `a`: it is the same step"),
        (setting("a", "needs", ["b"]), "would make a cycle"),
        (AddStep({"id": "later", "needs": ["c"]}), "would make a cycle"),
        (Connect("absent", "a"), "There is no step `absent`."),
        (RemoveStep("twin"), "Several steps are called `twin`."),
        (AddStep({"id": "a"}), "There is already a step `a`."),
        (DuplicateStep("a", "a"), "There is already a step `a`."),
        (DuplicateStep("absent", "copy"), "There is no step `absent`."),
        (AddStep({"id": "Not valid"}), "A step id cannot be `Not valid`."),
        (AddStep({"kind": "run"}), "A step needs an `id`."),
    ],
)
def test_what_is_refused(edit, reason):
    source = steps("- {id: a, needs: later}", "- {id: b, needs: a}", "- {id: c, needs: b}", *["- id: twin"] * 2)
    assert reason in refusal_of(source, edit)


def test_a_flow_with_a_cycle_can_be_edited_and_mended():
    source = steps("- {id: a, needs: b}", "- {id: b, needs: a}", "- {id: c}")
    mended = result_of(source, Connect("a", "c"), Disconnect("b", "a"))
    assert mended == steps("- {id: a}", "- {id: b, needs: a}", "- {id: c, needs: [a]}")


@pytest.mark.parametrize("source", ["", "spec: [", "spec:\n  description: a: b\n", "- 1\n", "spec: {steps: 3}\n"])
def test_text_that_cannot_be_followed_is_not_edited(source):
    assert "first" in refusal_of(source, AddStep(NAP))


def test_a_flow_far_past_the_limit_on_steps_is_not_edited():
    assert "far more steps" in refusal_of(steps(*(f"- id: s{n}" for n in range(300))), RemoveStep("s0"))


def test_a_large_text_takes_few_edits_at_once():
    assert "too many edits" in refusal_of(steps("- id: a", "#" * 100_000), *[setting("a", "kind", "run")] * 50)


def test_the_first_flow_of_a_file_is_the_one_edited():
    agent, flow = "kind: Agent\nspec: {command: a}\n", steps("- id: a", "- id: b")
    result = result_of(f"{agent}---\n{flow}---\n{flow}", RemoveStep("b"))
    assert result == f"{agent}---\n{steps('- id: a')}---\n{flow}"


def test_json_keeps_its_own_layout():
    assert_diff(
        """
        | {
        | \t"spec": {
        | \t\t"steps": [
        | \t\t\t{
        |-\t\t\t\t"id": "a"
        |+\t\t\t\t"id": "a",
        |+\t\t\t\t"description": "one\\ntwo"
        |+\t\t\t},
        |+\t\t\t{
        |+\t\t\t\t"id": "nap",
        |+\t\t\t\t"kind": "sleep",
        |+\t\t\t\t"needs": [
        |+\t\t\t\t\t"a"
        |+\t\t\t\t],
        |+\t\t\t\t"seconds": 5
        | \t\t\t}
        | \t\t]
        | \t}
        | }
        """,
        AddStep(NAP),
        setting("a", "description", "one\ntwo"),
    )


def test_json_on_one_line_stays_on_one_line():
    result = result_of('{"spec":{"steps":[]}}', AddStep({"id": "a"}), AddStep({"id": "b", "needs": ["a"]}))
    assert result == '{"spec":{"steps":[{"id":"a"},{"id":"b","needs":["a"]}]}}'
