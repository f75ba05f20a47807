"""Handlers, `for_each` and `concurrency` on a running server."""

import json
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

from tests.support.client import body_of, refusal
from tests.support.flow_builders import approval, call, script


def test_an_alert_reads_what_went_wrong_once_the_stopped_work_has_gone(admin):
    slow = script("slow", "trap 'sleep 0.4; touch gone; exit' TERM; touch ready; sleep 60 & wait")
    work = script("work", "until [ -e ready ]; do sleep 0.02; done; exit 3")
    told = "test -e gone; echo ${{ execution.started_by }} ${{ execution.url }} ${{ execution.failure }}"
    execution = admin.launch(slow, work, script("alert", told, needs=["slow", "work"], run_on="failure"))
    ended = execution.ended()
    assert ended["status"]["reason"].startswith("Step 'work' failed.")
    assert ended["cause"] == "work"
    assert (
        execution.log("alert")
        == f"admin {admin.url}/w/default/executions/{execution.name} {ended['status']['reason']}\n"
    )


def test_items_are_counted_in_the_execution_and_listed_by_the_page(admin):
    child = admin.save_flow(
        script("a", "[ ${{ inputs.n }} != 2 ]"), inputs=[{"name": "n"}], outputs={"n": "${{ inputs.n }}"}
    )
    execution = admin.launch(call("each", child, for_each="[1, 2, 3]", inputs={"n": "${{ item }}"}, retry={"max": 1}))
    attempts = execution.ended()["steps"]["each"]["attempts"]
    assert [attempt["items"] for attempt in attempts] == [{"Succeeded": 2, "Failed": 1}] * 2

    def listed(**query):
        return admin.get(f"{execution.path}/steps/each/items", params=query)

    page = body_of(listed(limit=2))
    assert [(item["item"], item["is_kept"], item["outputs"]) for item in page["items"]] == [
        ("1", True, {"n": "1"}),
        ("2", False, {}),
    ]
    assert [item["n"] for item in body_of(listed(cursor=page["next"]))["items"]] == [3]
    assert [item["n"] for item in body_of(listed(attempt=1, state=["Failed", "Cancelled"]))["items"]] == [2]
    assert "no attempt 3" in refusal(listed(attempt=3), 404)
    assert len(json.loads(execution.file("each/results.json"))) == 3


def test_an_items_program_has_its_own_record_and_log(admin):
    execution = admin.launch(script("each", "echo saw ${{ item }}", for_each='["eu", "us"]'))
    [attempt] = execution.ended()["steps"]["each"]["attempts"]
    step = f"{execution.path}/steps/each"
    _, second = body_of(admin.get(f"{step}/items"))["items"]
    run = body_of(admin.get(f"{step}/item-run", params={"item": 2}))["attempt"]
    assert (attempt["items"], run["name"], run["state"]) == ({"Succeeded": 2}, second["run_name"], "Succeeded")
    assert admin.get(f"{step}/logs", params={"item": 2}).text == "saw us\n"
    assert "no item 3" in refusal(admin.get(f"{step}/logs", params={"item": 3}), 404)


def test_a_burst_of_starts_runs_one_at_a_time(admin):
    flow = admin.save_flow(script("a"), concurrency={"limit": 1})
    with ThreadPoolExecutor(4) as threads:
        started = list(threads.map(lambda _: admin.start(flow), range(8)))
    statuses = [execution.ended()["status"] for execution in started]
    statuses.sort(key=lambda status: datetime.fromisoformat(status["created_at"]))
    times = [datetime.fromisoformat(status[moment]) for status in statuses for moment in ("started_at", "finished_at")]
    assert times == sorted(times)


def test_an_approver_is_told_which_steps_do_not_hang_on_the_decision(admin):
    def consequences(execution):
        request = execution.approval()
        found = body_of(admin.get(f"/approvals/{request['name']}/briefing"))["consequences"]
        return {each["step"]: (each["only_on_failure"], each["even_if_denied"]) for each in found}

    execution = admin.launch(
        approval(),
        script("deploy", "false", needs="ask"),
        approval("undo-ok", needs="deploy", run_on="failure"),
        script("undo", needs="undo-ok", run_on="failure"),
        script("tidy", needs="undo", run_on="always"),
        script("announce", needs="tidy"),
    )
    plain, handler = (False, False), (True, True)
    assert consequences(execution) == {
        "deploy": plain,
        "undo-ok": handler,
        "undo": handler,
        "tidy": (False, True),
        "announce": plain,
    }
    body_of(admin.decide(execution.approval()))
    assert consequences(execution) == {"undo": plain, "tidy": (False, True)}
    body_of(execution.post("cancel"))
