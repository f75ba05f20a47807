"""No slip in a cases file lets a case through."""

import pytest

from executions.simulation.rehearsal.reading import read_cases
from tests.support.flow_builders import approval, compile_flow, script, sleep

PLAN = compile_flow(
    script("build"),
    sleep(),
    approval(needs=["build"], fields=[{"name": "ticket", "required": True}]),
    name="ship",
    inputs=[{"name": "channel", "choices": ["beta", "stable"], "default": "beta"}],
    outputs={"size": "${{ steps.build.outputs.bytes }}"},
)
FINE = "expect: {state: Failed}"
# The fields of a case, the text that is marked, and the message.
SLIPS = [
    (f"steps: {{biuld: {{}}}}, {FINE}", "biuld", "`biuld` is not a step of the flow `ship`. Did you mean `build`?"),
    (f"steps: {{nap: {{}}}}, {FINE}", "nap", "`nap` is a sleep, which the engine decides."),
    (f"steps: {{build: fail}}, {FINE}", "fail", "`build` must be a map with fields such as `result`"),
    (f"steps: {{build: {{outcome: fail}}}}, {FINE}", "outcome", "Did you mean `result`?"),
    (f"steps: {{build: {{result: deny}}}}, {FINE}", "deny", "Use `succeed`, `fail` or `timeout`."),
    (f"steps: {{ask: {{result: request_changes}}}}, {FINE}", "request_changes", "Use `approve`, `deny` or `timeout`."),
    (f"steps: {{build: {{outputs: {{byts: 1}}}}}}, {FINE}", "byts", "that the flow reads. Did you mean `bytes`?"),
    (f"steps: {{build: {{result: fail, outputs: {{bytes: 1}}}}}}, {FINE}", "outputs", "counts for nothing"),
    (f"steps: {{build: {{seconds: 5m}}}}, {FINE}", "5m", "Write `300`."),
    (f"steps: {{build: []}}, {FINE}", "[]", "is empty"),
    (f"steps: {{ask: {{result: approve}}}}, {FINE}", "result", "needs the field 'ticket'"),
    (f"steps: {{ask: {{fields: {{tiket: 1}}}}}}, {FINE}", "tiket", "Did you mean `ticket`?"),
    (f"inputs: {{chanel: beta}}, {FINE}", "chanel", "is not an input of the flow `ship`. Did you mean `channel`?"),
    (f"inputs: {{channel: alpha}}, {FINE}", "inputs", "must be one of: beta, stable"),
    ("expected: {state: Failed}", "expected", "Did you mean `expect`?"),
    ("inputs: {}", "name: one", "`expect` is missing"),
    ("expect: {states: {ask: Failed}}", "expect", "`state` is missing"),
    ("expect: {state: Failed, states: {aks: Failed}}", "aks", "Did you mean `ask`?"),
    ("expect: {state: Failed, states: {ask: Denied}}", "Denied", "cannot be `Denied`"),
    ("expect: {state: Failed, states: {ask: }}", "ask", "`ask` has no value."),
    ("expect: {state: Failed, states: null}", "states", "`states` has no value."),
    ("expect: {state: Failed, contains: {ask: ''}}", "''", "Say what to look for."),
    ("expect: {state: Failed, outputs: {size: 1}}", "outputs", "Only an execution that succeeds has outputs."),
    ("expect: {state: Succeeded, outputs: {weight: 1}}", "weight", "The outputs are `size`."),
    ("expect: {state: Failed, state: Succeeded}", "state", "already"),
]


@pytest.mark.parametrize(("fields", "marked", "message"), SLIPS)
def test_a_slip_is_one_error_at_its_place(fields, marked, message):
    source = f"cases: [{{name: one, {fields}}}]"
    reading = read_cases(source, PLAN)
    [found] = reading.diagnostics
    assert (reading.cases, source[found.span.column - 1 : found.span.end_column - 1]) == ((), marked)
    assert message in found.message


@pytest.mark.parametrize(
    ("source", "code"),
    [
        (b"", "no-document"),
        (b"cases: []", "out-of-range"),
        (b"cases:", "missing-field"),
        (b"- 1", "wrong-type"),
        (b"cases: [3]", "wrong-type"),
        (b"cases: [", "syntax"),
        (b"cases: \xff", "not-utf-8"),
        (f"cases: [{{name: a, {FINE}}}, {{name: a, {FINE}}}]".encode(), "duplicate-name"),
        (f"cases: [{{name: a, {FINE}}}]\n---\ncases: [{{name: b, {FINE}}}]".encode(), "unsupported"),
    ],
)
def test_a_bad_file_gives_no_case(source, code):
    reading = read_cases(source, PLAN)
    assert (reading.cases, [found.code for found in reading.diagnostics]) == ((), [code])


def test_a_file_as_people_save_it_reads_like_a_clean_one():
    clean = f"cases: [{{name: a, steps: {{build: [{{result: succeed, outputs: {{bytes: '010'}}}}]}}, {FINE}}}]"
    saved = "\ufeffx-usual: &usual\n  build: {outputs: {bytes: 010}}\ncases:\n- name: a\n  steps: {<<: *usual}\n"
    reading = read_cases(f"{saved}  expect: {{state: FAILED}}\n".replace("\n", "\r\n").encode(), PLAN)
    assert reading == read_cases(clean, PLAN)
    assert reading.cases[0].steps["build"][0].outputs == {"bytes": "010"}
