"""The JSON that steps give, from a real program to the steps that read it."""

import json

import pytest
import time_machine

from executions.actions.backtest import backtest
from executions.actions.control import retry_step, send_event
from executions.actions.start import start_execution
from executions.content.folders import write_file
from executions.files.paths import flow_folder
from executions.models import Execution, Item
from executions.models.snapshots import steps_of
from executions.triggers.firing import fire
from executions.worker.programs import json_file
from flows.base.errors import ConflictError, InvalidError
from flows.compiled import plan_of, reading_of
from flows.definitions.versions import save_version
from flows.language.json_values import read_json
from flows.models import Trigger, Version
from flows.workspaces.secrets import set_secret
from tests.executions.by_hand import fresh, launch, open_request, save, work_until_idle
from tests.support.flow_builders import agent, approval, call, compile_flow, event, flow_source, script, sleep

GIVES = 'cp given "$SAYSO_JSON"'
LARGE = json.dumps({"pad": "x" * 100_000, "ids": list(range(900)), "total": 7, "lines": [{"sku": "é"}]})


def run_with(member, content, *steps, giver=None, **spec):
    execution = launch(member, giver or script("a", GIVES), *steps, **spec)
    flow_folder(execution).mkdir(parents=True, exist_ok=True)
    write_file(flow_folder(execution), "given", content if isinstance(content, bytes) else content.encode())
    work_until_idle()
    return fresh(execution)


def reading(*expressions):
    return {f"o{n}": f"${{{{ {expression} }}}}" for n, expression in enumerate(expressions)}


@pytest.mark.parametrize("pad", [0, 5000], ids=["small", "large"])
def test_values_are_read_by_path(member, pad):
    content = f'\ufeff{{"n": 12345678901234567.890, "l": [{{"k": "\\u00e9\\/"}}, true], "pad": "{"x" * pad}"}}'
    names = ("n", "l.0.k", "l.1", "l", "l.2", "n.no", "gone.for.good")
    outputs = reading(*(f"steps.a.json.{name}" for name in names), "length(steps.a.json.l)", "length(steps.a.json)")
    given = run_with(member, content, outputs=outputs).outputs
    assert list(given.values()) == ["12345678901234567.890", "é/", "true", '[{"k":"é/"},true]', "", "", "", "2", "3"]


def test_a_large_document_stays_out_of_the_row_and_is_not_loaded(member, monkeypatch):
    loaded, load = [], Execution.load
    monkeypatch.setattr(Execution, "load", lambda self, digest: loaded.append(load(self, digest)) or loaded[-1])
    ids = [f"order-{n}" for n in range(900)]
    content = json.dumps({"pad": "x" * 100_000, "ids": ids, "total": 7})
    child = save(member, approval(), inputs=[{"name": "id"}])
    each = call("each", child, needs="a", for_each="${{ steps.a.json.ids }}", inputs={"id": "${{ item }}"})
    when = "steps.a.json.total == 7 && length(steps.a.json.ids) == 900 && length(steps.a.json.pad) > 5"
    execution = run_with(member, content, each | {"when": when, "max_parallel": 1})
    assert Item.objects.count() == 900
    assert len(json.dumps(execution.steps)) < 1000
    assert [json.loads(each) for each in loaded] == [ids]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{"a": 1,}', "trailing comma"),
        (b'"\xff"', "not UTF-8"),
        ("[" * 9000, "nested too deeply"),
        ("NaN", "malformed"),
    ],
)
def test_bad_json_fails_the_step_once(member, content, cause):
    step = steps_of(run_with(member, content, giver=script("a", GIVES, retry={"max": 2})))["a"]
    assert (step.state, step.attempt) == ("Failed", 1)
    assert step.reason.startswith("$SAYSO_JSON cannot be used.")
    assert cause in step.reason


@pytest.mark.parametrize(
    ("limit", "cause"), [("MAX_JSON_BYTES", "over the limit"), ("MAX_VALUES", "more than 4 values")]
)
def test_json_past_a_limit_fails_the_step(member, monkeypatch, limit, cause):
    monkeypatch.setattr(json_file, limit, 4)
    assert cause in run_with(member, "[1,2,3,4,5]").reason


def test_a_list_with_too_many_values_is_not_parsed(member, monkeypatch):
    monkeypatch.setattr("flows.language.json_values.MAX_LIST_VALUES", 3)
    each = script("b", needs="a", for_each="${{ steps.a.json }}")
    assert "The list holds more than 3 values." in run_with(member, "[[1,2,3]]", each).reason


def test_a_list_with_too_many_items_is_not_searched(member, monkeypatch):
    monkeypatch.setattr("flows.language.expressions.functions._MOST_READ_ITEMS", 2)
    step = sleep(needs="a", when="contains(steps.a.json, 3)")
    assert "The list has more than 2 items." in run_with(member, "[1,2,3]", step).reason


def test_a_secret_is_masked_and_only_what_held_it_cannot_be_used(member):
    set_secret(member, "KEY", "top/secret-välue")
    giver = script("a", GIVES, {"env": {"KEY": "${{ secrets.KEY }}"}})
    content = '{"token": "Bearer top\\/secret-v\\u00E4lue", "top/secret-välue": 1, "id": 5}'
    fine = approval("fine", needs="a", target="${{ steps.a.json.id }}")
    execution = run_with(
        member, content, fine, sleep(needs="a", when="steps.a.json.token"), giver=giver, on_failure="continue"
    )
    steps = steps_of(execution)
    assert json.loads(steps["a"].json.text) == {"token": "Bearer ***", "***": 1, "id": 5}
    assert open_request("fine").target == "5"
    assert "steps.a.json.token cannot be used: it held the value of a secret" in steps["nap"].reason


@pytest.mark.parametrize("padding", [0, 5000])
def test_a_masked_text_has_no_length_and_its_list_does(member, padding):
    set_secret(member, "KEY", "top-secret")
    giver = script("a", GIVES, {"env": {"KEY": "${{ secrets.KEY }}"}})
    fine = approval("fine", needs="a", target="${{ length(steps.a.json) }}")
    short = sleep(needs="a", when="length(steps.a.json.0) < 5")
    content = json.dumps(["top-secret", "x" * padding])
    execution = run_with(member, content, fine, short, giver=giver, on_failure="continue")
    assert open_request("fine").target == "2"
    assert "steps.a.json.0 cannot be used: it held the value of a secret" in steps_of(execution)["nap"].reason


def test_json_outlasts_a_retry_of_a_later_step(member):
    late = script("b", 'test "$SAYSO_ATTEMPT" = 2; echo "sku=${{ steps.a.json.lines.0.sku }}" > "$SAYSO_OUTPUTS"')
    execution = run_with(member, LARGE, late | {"needs": "a"})
    retry_step(member, execution.name, "b")
    work_until_idle()
    assert steps_of(fresh(execution))["b"].outputs == {"sku": "é"}


def test_a_backtest_reads_paths_that_the_flow_did_not(member):
    name = run_with(member, LARGE, script("b", needs="a")).flow.name

    def findings(when):
        draft = compile_flow(script("a", GIVES), script("b", needs="a", when=when), name=name)
        return [finding.text for finding in backtest(member, name, draft, 10).findings]

    assert findings("steps.a.json.total == 7 && execution.started_at") == []
    assert findings("length(steps.a.json.ids) < 900") == ["would have skipped `b`"]


def test_a_wait_gives_its_event_which_need_not_fit_outputs(member):
    data = read_json(f'{{"id": "e1", "paidAt": "07", "sum": {{"due": 1.10}}, "pad": "{"x" * 9000}"}}')
    outputs = reading("toJSON(steps.wait.json.paidAt)", "toJSON(steps.wait.json.sum.due)", "steps.wait.outputs.id")
    execution = launch(member, event(), outputs=outputs)
    first = send_event(member, execution.name, "go", data, "key")
    assert list(fresh(execution).outputs.values()) == ['"07"', "1.10", "e1"]
    assert send_event(member, execution.name, "go", data, "key") == first
    with pytest.raises(ConflictError):
        send_event(member, execution.name, "go", data | {"paidAt": "08"}, "key")
    with pytest.raises(InvalidError, match="unless the flow reads its `json`"):
        send_event(member, launch(member, event()).name, "go", data)


@pytest.mark.parametrize(
    ("says", "reason"),
    [
        ("""grep -q '"maximum": 5' && echo '{"n": 3}'""", ""),
        ("""printf 'Here:\\n```json\\n{"n": 3}\\n```\\n'""", ""),
        ("""echo Done.; echo '{"n": 3}' > "$SAYSO_JSON" """, ""),
        ("""echo '{"n": 9}'""", "At `n`: 9 is greater than the maximum of 5."),
        ("""echo '{}' > "$SAYSO_JSON" """, "'n' is a required property."),
        ("echo Three.", "The answer cannot be used as JSON."),
    ],
)
def test_a_command_agent_gives_json_that_fits(member, says, reason):
    schema = {"type": "object", "required": ["n"], "properties": {"n": {"maximum": 5}}}
    spec = {"command": ["sh", "-c", says], "output_schema": schema}
    save_version(member, "Agent", json.dumps({"kind": "Agent", "metadata": {"name": "counter"}, "spec": spec}))
    execution = launch(member, agent("a", "counter"), outputs=reading("steps.a.json.n"))
    work_until_idle()
    assert fresh(execution).outputs == ({} if reason else {"o0": "3"})
    assert reason in execution.reason


def test_a_program_starts_in_its_working_dir_and_writes_several_lines(member):
    lines = """printf 'at<<END\\n%s\\n\\nb=c\\nEND\\nn=1\\n' "${PWD##*/}" > "$SAYSO_OUTPUTS" """
    inside = script("b", lines, {"working_dir": "${{ 'a b' }}"}, needs="a")
    lost = script("c", "true", {"working_dir": "/flow/gone"}, needs="b", retry={"max": 2})
    steps = steps_of(run_with(member, "", inside, lost, giver=script("a", "mkdir 'a b'")))
    assert steps["b"].outputs == {"at": "a b\n\nb=c", "n": "1"}
    assert "its working_dir is not a folder that it can enter" in steps["c"].reason
    assert steps["c"].attempt == 1


def test_a_version_whose_template_had_ignored_fields_still_runs(member):
    name = save(member, script("a"))
    old = script(
        "a", "true", {"working_dir": "${{ github.workspace }}", "workingDir": "x", "python": [3], "environment": {}}
    )
    Version.objects.update(source=flow_source(old, name=name))
    reading_of.cache_clear()
    plan_of.cache_clear()
    execution = start_execution(member, name, {})
    work_until_idle()
    assert fresh(execution).state == "Succeeded"


def test_a_schedule_gives_its_time(member):
    outputs = reading("execution.scheduled_at", "execution.started_at")
    with time_machine.travel("2031-03-04T08:00:00Z", tick=False) as clock:
        save(member, sleep(when="false"), triggers=[{"cron": "0 9 * * *"}], outputs=outputs)
        clock.shift(3725)
        fire(Trigger.objects.get().pk)
    assert list(Execution.objects.get().outputs.values()) == ["2031-03-04T09:00:00Z", "2031-03-04T09:02:05Z"]
