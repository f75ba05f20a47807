"""The JSON that steps give, from a real program to the steps that read it."""

import json

import pytest

from executions.actions.backtest import backtest
from executions.actions.control import retry_step
from executions.content.folders import write_file
from executions.files.paths import flow_folder
from executions.models import Execution, Item
from executions.models.snapshots import steps_of
from flows.workspaces.secrets import set_secret
from tests.executions.by_hand import fresh, launch, open_request, save, work_until_idle
from tests.support.flow_builders import approval, call, compile_flow, script, sleep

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
