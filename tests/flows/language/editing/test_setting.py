"""Setting and removing values."""

import pytest

from flows.language.editing.draft import Draft
from flows.language.editing.editor import edited
from flows.language.editing.operations import AddStep, RemoveStep, SetValue
from tests.flows.language.editing.diffs import assert_diff, refusal_of, result_of, setting, steps


def test_new_fields_go_where_the_language_has_them():
    assert_diff(
        """
        | # About the file
        |+kind: Flow
        | spec:
        |+  description: New
        |   steps:
        |     - id: a
        |       kind: run
        |+      when: inputs.go
        |       # Slow to start
        |       timeout_seconds: 9
        |+      template:
        |+        args: [-v]
        |+        env:
        |+          PORT: "80"
        |+        network: false
        """,
        setting("a", "template.network", False),
        setting("a", "template.env.PORT", "80"),
        setting("a", "template.args.0", "-v"),
        setting("a", "when", "inputs.go"),
        setting(None, "spec.description", "New"),
        setting(None, "kind", "Flow"),
    )


def test_a_new_map_or_list_looks_like_the_others_of_its_name():
    assert_diff(
        """
        | spec:
        |   steps:
        |   - id: a
        |     retry: {max: 1}
        |     approvers:
        |     - role:admin
        |   - id: b
        |+    retry: {max: 2}
        |+    approvers:
        |+    - role:viewer
        """,
        setting("b", "retry.max", 2),
        setting("b", "approvers", ["role:viewer"]),
    )


def test_a_renamed_key_keeps_its_comments_and_its_value_as_written():
    assert_diff(
        """
        | spec:
        |   steps:
        |     - id: a
        |       template:
        |         env:
        |           # Why it is one
        |-          A: '1'   # and not two
        |+          FIRST: '1'   # and not two
        |           B: two
        |-  outputs: {'old': x,   other: y}
        |+  outputs: {'new': x,   other: y}
        """,
        setting("a", "template.env", {"FIRST": "1", "B": "two"}),
        setting(None, "spec.outputs", {"new": "x", "other": "y"}),
    )


def test_removing_takes_the_parents_that_it_empties():
    assert_diff(
        """
        | spec:
        |-  inputs:
        |-    - name: only
        |   steps:
        |-    - template:
        |-        env: {A: b}
        |-      id: a
        |+    - id: a
        """,
        setting("a", "template.env.A", None),
        setting(None, "spec.inputs.0", None),
    )


def test_setting_a_whole_list_or_map_changes_only_what_differs():
    assert_diff(
        """
        | spec:
        |   steps:
        |     - id: a
        |       template:
        |         args:
        |-          - one # 1
        |           - two # 2
        |+          - three
        |         env:
        |-          A: x
        |+          Z: x
        |           B: "y" # stays
        """,
        setting("a", "template", {"env": {"Z": "x", "B": "y"}, "args": ["two", "three"]}),
    )


@pytest.mark.parametrize(
    ("old", "value", "new"),
    [
        ("x", "plain ${{ inputs.a }}", "plain ${{ inputs.a }}"),
        ("x", "No", '"No"'),
        ("x", "1e3", '"1e3"'),
        ("x", "!inputs.a", '"!inputs.a"'),
        ("x", 'say: "so"', "'say: \"so\"'"),
        ("x", "", '""'),
        ("x", 12, "12"),
        ("x  # why", "y z", "y z  # why"),
        ("&name x", "z", "&name z"),
        ("'x'", "it's", "'it''s'"),
        ('"x"', "z", '"z"'),
        ("x\n        y", "z", "z"),
        ("x # why", "a\nb\n", "| # why\n        a\n        b"),
        ("x", "a\n\nb", "|-\n        a\n\n        b"),
        ("x", " a\nb\n", "|2\n         a\n        b"),
        ("x", "a\r\nb", '"a\\r\\nb"'),
        ("x\n          # deep", "a\nb", '"a\\nb"\n          # deep'),
        ("| # why\n          a\n          b", "a\nc\n", "| # why\n          a\n          c"),
        ("|\n        a", 5, "5"),
        (">-\n        a b\n        c d\n        e", "a b x d e", ">-\n        a b\n        x d\n        e"),
        ("# why\n        k: v", "z", "z # why"),
    ],
)
def test_how_a_text_is_written(old, value, new):
    before, after = (steps("- id: a", f"  target: {one}", "  optional: true") for one in (old, new))
    assert result_of(before, setting("a", "target", value)) == after


def test_text_in_brackets_is_quoted_for_them():
    result = result_of(steps("- {id: a, target: }"), setting("a", "target", "a, b"), setting("a", "when", "x\ny"))
    assert result == steps('- {id: a, when: "x\\ny", target: "a, b"}')


def test_a_single_value_is_a_list_of_one():
    result = result_of(steps("- id: a", "  template: {command: ls}"), setting("a", "template.command.1", "-l"))
    assert result == steps("- id: a", "  template: {command: [ls, -l]}")


def test_a_change_of_kind_is_several_edits():
    edits = setting("a", "kind", "wait_event"), setting("a", "seconds", None), setting("a", "name", "go")
    assert result_of(steps("- {id: a, kind: sleep, seconds: 1}"), *edits) == steps(
        "- {id: a, kind: wait_event, name: go}"
    )


def test_an_agent_can_be_edited():
    result = edited(Draft("spec:\n  network: false\n", "Agent"), [setting(None, "spec.command", ["cat"])])
    assert result.source == "spec:\n  command: [cat]\n  network: false\n"


@pytest.mark.parametrize(
    ("edit", "reason"),
    [
        (setting("a", "template.args.3", "x"), "There is no `spec.steps[0].template.args[3]`"),
        (SetValue("a", ("template", "args", -1), "x"), "There is no"),
        (setting("a", "id.x", "x"), "is not a map"),
        (SetValue("a", (), {}), "The `path` is empty."),
        (setting("a", "template.args", [None]), "A list cannot hold `null`."),
        (setting("a", "template.args", ["x"] * 5000), "at most 5,000 values"),
        (setting("a", "target", "a\0b"), "NUL"),
        (SetValue("a", ("x",) * 2000, 1), "nests more than 64 deep"),
    ],
)
def test_what_is_refused(edit, reason):
    assert reason in refusal_of(steps("- id: a", "  template: {args: [x]}"), edit)


def test_a_file_with_no_final_line_end_stays_so():
    source = steps("- id: a").rstrip()
    added = result_of(source, AddStep({"id": "b"}))
    assert added == source + "\n    - id: b"
    assert result_of(added, RemoveStep("b")) == source


def test_a_block_of_text_at_the_very_end_keeps_its_meaning():
    source = steps("- id: a", "  target: |", "    Go?").rstrip()
    assert result_of(source, setting("a", "target", "Go?\n")) == source + "\n"
    assert result_of(source, AddStep({"id": "b"})) == source.replace("|", "|-") + "\n    - id: b"


def test_the_quotes_of_an_empty_text_do_not_pass_to_what_fills_it():
    assert_diff(
        """
        | spec:
        |   inputs:
        |-    - name: ""
        |+    - name: topic
        """,
        setting(None, "spec.inputs.0.name", "topic"),
    )
