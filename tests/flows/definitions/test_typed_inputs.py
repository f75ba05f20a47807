import json

import pytest

from executions.approvals.upcoming_steps import consequences
from executions.models import Execution
from flows.base.errors import InvalidError
from flows.definitions import inputs
from flows.definitions.inputs import complete_inputs
from flows.language.preview import text_of
from flows.language.yaml_format.reader import read
from tests.executions.by_hand import deliver_wakeups, fresh, launch, open_request, save
from tests.support.flow_builders import approval, call, compile_flow, flow_source, script, sleep


def completed(value, **declared):
    plan = compile_flow(sleep(), inputs=[{"name": "x"} | declared])
    return complete_inputs(plan, {} if value is None else {"x": value})["x"]


@pytest.mark.parametrize(
    ("type", "value", "canonical"),
    [
        ("number", " +012.50\n", "12.5"),
        ("number", "1e3", "1000"),
        ("number", "-0.0", "0"),
        ("number", "1234567890123456789012345678901234.50", "1234567890123456789012345678901234.5"),
        ("number", "", ""),
        ("integer", "700.0", "700"),
        ("boolean", "Yes", "true"),
        ("boolean", None, "false"),
        ("boolean", "", "false"),
        ("date", " 2028-02-29", "2028-02-29"),
        ("json", '{ "a": [1.10, "é"] }', '{"a":[1.10,"é"]}'),
        ("text", " 007 ", " 007 "),
    ],
)
def test_a_value_has_one_spelling(type, value, canonical):
    assert completed(value, type=type) == canonical


@pytest.mark.parametrize(
    ("declared", "value", "cause"),
    [
        ({"type": "number"}, "1,200", "must be a number"),
        ({"type": "number"}, "NaN", "must be a number"),
        ({"type": "number"}, "\N{ARABIC-INDIC DIGIT SEVEN}", "must be a number"),
        ({"type": "number"}, "1e999", "at most 100 digits"),
        ({"type": "number", "min": 0.1}, "0.0999999999999999999999", "at least 0.1"),
        ({"type": "integer"}, "7.5", "a whole number"),
        ({"type": "integer"}, "5.000", "a whole number"),
        ({"type": "integer", "max": 10}, "11", "at most 10"),
        ({"type": "integer", "choices": ["07", 30]}, "8", "one of: 7, 30"),
        ({"type": "boolean"}, "maybe", "true or false"),
        ({"type": "date"}, "2027-02-29", "a date"),
        ({"type": "date", "min": "2027-01-01"}, "2026-12-31", "on or after 2027-01-01"),
        ({"type": "json"}, '{"a": 1, "a": 2}', "twice"),
        ({"type": "text", "max": 3}, "four", "at most 3 characters"),
        ({"pattern": "[A-Z]-[0-9]+"}, "A-1\n", "match the pattern"),
        ({"pattern": "a|b"}, "ab", "match the pattern"),
    ],
)
def test_a_bad_value_is_refused_with_the_cause(declared, value, cause):
    with pytest.raises(InvalidError, match=cause):
        completed(value, **declared)


def test_a_pattern_has_a_time_limit(monkeypatch):
    monkeypatch.setattr(inputs, "_MATCH_SECONDS", 0.01)
    with pytest.raises(InvalidError, match="takes too long"):
        completed("a" * 60 + "!", pattern="(a|aa)+")


@pytest.mark.parametrize(
    ("declared", "message"),
    [
        ({"type": "string"}, "Did you mean `text`?"),
        ({"type": "integer", "default": "x"}, "The default is `x`, and must be a whole number"),
        ({"type": "integer", "max": 5, "choices": [1, 9]}, "The choice is `9`, and must be at most 5"),
        ({"type": "integer", "min": 5, "max": 1}, "below `min`"),
        ({"type": "date", "min": "today"}, "must be a date"),
        ({"type": "boolean", "max": 1}, "has no `max`"),
        ({"max": 500}, "With no `type`"),
        ({"type": "number", "pattern": "1"}, "Only the type `text`"),
        ({"pattern": "(", "default": "a"}, "cannot be used"),
    ],
)
def test_an_input_that_contradicts_itself_is_an_error(declared, message):
    [found] = read(flow_source(sleep(), inputs=[{"name": "x"} | declared])).diagnostics
    assert (found.severity, message in found.message) == ("error", True), found.message


def test_a_triggers_fixed_value_is_checked():
    trigger = {"cron": "0 9 * * *", "inputs": {"x": "soon"}}
    [found] = read(flow_source(sleep(), inputs=[{"name": "x", "type": "date"}], triggers=[trigger])).diagnostics
    assert "must be a date" in found.message


def test_a_child_gets_the_canonical_value_that_the_request_showed(member):
    child = save(member, script("a", "echo ${{ inputs.n }}"), inputs=[{"name": "n", "type": "number"}])
    launch(member, approval(), call("go", child, inputs={"n": "01.50"}, needs=["ask"]))
    assert text_of(consequences(open_request())[0][-1].details[0]) == "echo 1.5"
    refused = launch(member, call("go", child, inputs={"n": "many"}))
    deliver_wakeups()
    assert "must be a number" in fresh(refused).reason


def test_json_is_sent_as_it_is_and_expressions_keep_each_type(member, client):
    client.force_login(member.user)

    def post(path, body):
        return client.post(f"/api/v1/workspaces/default{path}", json.dumps(body), "application/json")

    declared = [{"name": "config", "type": "json"}, {"name": "n", "type": "integer"}]
    outputs = {
        "part": "${{ inputs.config.upload.0 }}",
        "typed": "${{ toJSON(inputs.n) }} ${{ length(inputs.config) }} ${{ length(steps.ask.outputs.config) }}",
    }
    flow = save(member, approval(fields=declared), inputs=declared, outputs=outputs)
    assert post("/flow-executions", {"flow": flow, "inputs": {"n": [7]}}).status_code == 422
    assert (
        post("/flow-executions", {"flow": flow, "inputs": {"config": {"upload": ["eu"]}, "n": "07"}}).status_code == 200
    )
    decision = f"/approvals/{open_request().name}/decision"
    assert post(decision, {"decision": "approve", "fields": {"n": 1.5}}).status_code == 422
    assert post(decision, {"decision": "approve", "fields": {"config": [1, 2, 3]}}).status_code == 200
    assert Execution.objects.get().outputs == {"part": "eu", "typed": "7 1 3"}
