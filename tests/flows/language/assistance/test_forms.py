"""What a form needs to know of a document."""

from flows.language.assistance.analysis import as_typed, subjects_of
from flows.language.assistance.forms import describe_kinds
from flows.language.editing.draft import Draft
from flows.language.yaml_format.language import STEP

WRONG = Draft("""\
x-base: &base {timeout_seconds: soon}
metadata:
  labels: {}
spec:
  inputs: [{name: Bad}]
  steps:
    - kind: agent
      id: a
      retry: 3
      agent: writer
    - <<: *base
      id: b
      kind: RUN
      needs: absent
      colour: red
      repeat:
        max: "2"
      template:
        args: [x, "🙂 ${{ nothing }}"]
        script: Close #12
    - {kind: sleep, seconds: 1}
---
metadata: {name: 1 2}
spec: {steps: [{id: a, kind: sleep, seconds: 1}]}
""")


def test_each_problem_has_its_step_and_field():
    assert subjects_of(WRONG, WRONG.reading.diagnostics) == [
        ("b", ("timeout_seconds",)),
        (None, ("metadata", "name")),
        (None, ("spec", "inputs", 0, "name")),
        ("a", ("input",)),
        ("a", ("retry",)),
        ("b", ("colour",)),
        ("b", ("repeat", "until")),
        ("b", ("template", "args", 1)),
        ("b", ("template", "script")),
        (None, ("spec", "steps", 2, "id")),
        (None, None),
    ]


def test_wrong_values_are_kept_beside_those_that_were_understood():
    a, b, _ = as_typed(WRONG, "spec")["steps"]
    assert a["retry"] == "3"
    assert (b["timeout_seconds"], b["colour"]) == ("soon", "red")
    assert (b["kind"], b["needs"], b["repeat"]) == ("run", ["absent"], {"max": 2})


def test_text_that_cannot_be_parsed_has_no_data():
    draft = Draft("spec: [")
    assert (as_typed(draft, "spec"), subjects_of(draft, draft.reading.diagnostics)) == ({}, [(None, None)])


def test_retry_is_offered_only_where_it_does_something():
    offering = [kind["kind"] for kind in describe_kinds(STEP) if "retry" in (field["name"] for field in kind["fields"])]
    assert offering == ["agent", "run", "http", "flow"]
