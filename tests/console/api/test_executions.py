"""Starting and steering executions on a real server."""

import hashlib
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.client import body_of, refusal, until
from tests.support.flow_builders import agent, approval, call, event, script, sleep
from tests.support.server import unique

UNTIL_STOPPED = "trap 'echo stopped > ended; exit' TERM; touch began; while :; do sleep 0.05; done"


def test_values_pass_through_all_six_kinds(editor):
    shouter = editor.save_agent(unique("shouter"), 'tr a-z A-Z; echo "tone=loud" >> "$SAYSO_OUTPUTS"')
    child = editor.save_flow(sleep(), inputs=[{"name": "x"}], outputs={"y": "<${{ inputs.x }}>"})
    execution = editor.launch(
        agent("say", shouter, "hello"),
        script("read", 'echo "heard=$(cat /flow/say/answer.md)" > "$SAYSO_OUTPUTS"', needs=["say"]),
        approval(needs=["read"], target="Send ${{ steps.read.outputs.heard }}, ${{ steps.say.outputs.tone }}?"),
        event(needs=["ask"]),
        call(
            "sub", child, needs=["wait"], inputs={"x": "${{ steps.ask.outputs.comment }} ${{ steps.wait.outputs.n }}"}
        ),
        outputs={"result": "${{ steps.sub.outputs.y }}"},
    )
    request = execution.approval()
    assert request["target"] == "Send HELLO, loud?"
    body_of(editor.decide(request, comment="fine"))
    body_of(execution.post("events/go", json={"n": 7}))
    assert execution.ended()["outputs"] == {"result": "<fine 7>"}
    spec = execution.child("sub").read()["spec"]
    assert (spec["parent"], spec["depth"], spec["started_by"]) == (execution.name, 1, editor.name)


def test_an_agents_answer_and_receipt_outlast_changes_to_the_drive(editor, viewer):
    parrot = editor.save_agent(unique("parrot"), "echo Ship it.")
    execution = editor.launch(agent("say", parrot, "Well?"), script("edit", "echo No. > say/answer.md", needs=["say"]))
    [link] = execution.ended()["receipts"]
    receipt = body_of(viewer.get(f"/receipts/{link['run']}"))
    assert viewer.get(f"{execution.path}/steps/say/answer").text == "Ship it.\n"
    assert (receipt["agent"], receipt["version"], receipt["state"]) == (parrot, 1, "Succeeded")
    digests = [f"sha256:{hashlib.sha256(text).hexdigest()}" for text in (b"Well?", b"Ship it.\n")]
    assert [receipt["prompt_digest"], receipt["answer_digest"]] == digests


def test_json_numbers_and_booleans_become_their_text(editor):
    flow = editor.save_flow(event(), inputs=[{"name": name, "default": "kept"} for name in "abcd"])
    inputs = '{"a": 1.10, "b": 12345678901234567890.01, "c": true, "d": null}'
    started = body_of(editor.post("/flow-executions", content=f'{{"flow": "{flow}", "inputs": {inputs}}}'))
    assert started["spec"]["inputs"] == {"a": "1.10", "b": "12345678901234567890.01", "c": "true", "d": "kept"}
    assert "must be text" in refusal(editor.post("/flow-executions", json={"flow": flow, "inputs": {"a": []}}), 422)


def test_one_key_starts_one_execution_even_at_once(editor):
    flow, key = editor.save_flow(event(), inputs=[{"name": "n"}]), {"Idempotency-Key": unique("key")}

    def start(n):
        return editor.post("/flow-executions", json={"flow": flow, "inputs": {"n": n}}, headers=key)

    with ThreadPoolExecutor() as pool:
        assert len({body_of(answer)["metadata"]["name"] for answer in pool.map(start, [1] * 6)}) == 1
    assert "different request" in refusal(start(2), 409)


def test_event_data_become_outputs_once_for_a_key(editor):
    execution = editor.launch(event(), event("other", "later"))
    data, key = (
        '{"s": "é \\"q\\"", "n": 1.50, "o": {"a": [1, null, "é"]}, "z": null, "m": -0}',
        {"Idempotency-Key": "k"},
    )
    for _ in range(2):
        body_of(execution.post("events/go", content=data.encode(), headers=key))
    stored = execution.read()
    assert stored["steps"]["wait"]["outputs"] == {
        "s": 'é "q"',
        "n": "1.50",
        "o": '{"a":[1,null,"é"]}',
        "z": "null",
        "m": "-0",
    }
    assert [(each["name"], each["sent_by"]) for each in stored["events"]] == [("go", editor.name)]


@pytest.mark.parametrize(
    ("name", "body", "cause"),
    [
        ("og", "", "Its events are: go"),
        ("go", "[1]", "JSON object"),
        ("go", "n=1", "not valid JSON"),
        ("go", '{"Bad-Key": 1}', "lowercase"),
        ("go", '{"a": "\\u0000"}', "NUL"),
        ("go", '{"a": "' + "x" * 4096 + '"}', "4 KiB"),
    ],
    ids=lambda value: value[:16],
)
def test_a_bad_event_is_refused_and_the_step_goes_on_waiting(editor, name, body, cause):
    execution = editor.launch(event())
    assert cause in refusal(execution.post(f"events/{name}", content=body), 422)
    assert (execution.states(), execution.read()["events"]) == ({"wait": "Waiting"}, [])


def test_cancelling_reaches_a_childs_program_and_approval(editor):
    execution = editor.launch(call("sub", editor.save_flow(script("a", UNTIL_STOPPED), approval())))
    child = execution.child("sub")
    request = child.approval()
    until(lambda: child.file("began") is not None)
    assert body_of(execution.post("cancel"))["status"]["reason"] == f"Cancelled by {editor.name}."
    assert (child.outcome(), until(lambda: child.file("ended"))) == ("Cancelled", "stopped\n")
    assert body_of(editor.get(f"/approvals/{request['name']}"))["state"] == "Cancelled"
    assert "already ended" in refusal(execution.post("cancel"), 409)


def test_a_cancelled_child_fails_its_step_without_a_retry(editor):
    execution = editor.launch(call("sub", editor.save_flow(event())))
    until(lambda: execution.read()["status"]["state"] == "Waiting")
    body_of(execution.child("sub").post("cancel"))
    step = execution.ended()["steps"]["sub"]
    assert (step["state"], len(step["attempts"])) == ("Failed", 1)
    assert "is a child of" in refusal(execution.child("sub").post("steps/wait/retry"), 409)


def test_a_timed_out_attempt_is_stopped_and_retried(editor):
    step = script("a", f'[ "$SAYSO_ATTEMPT" = 2 ] && exit; {UNTIL_STOPPED}', timeout_seconds=4, retry={"max": 1})
    first, second = editor.launch(step).ended()["steps"]["a"]["attempts"]
    assert (first["state"], second["state"]) == ("Failed", "Succeeded")
    assert "Timed out" in first["reason"]


def test_the_wait_for_a_persons_retry_is_no_backoff(editor):
    flaky = script("a", '[ "$SAYSO_ATTEMPT" = 3 ]', retry={"max": 1, "backoff_seconds": 1})
    execution = editor.launch(flaky, sleep("nap", needs=["a"]))
    assert execution.outcome() == "Failed"
    body_of(execution.post("steps/a/retry"))
    steps = execution.ended()["steps"]
    assert [attempt["backs_off"] for attempt in steps["a"]["attempts"]] == [True, False, False]
    assert (steps["a"]["phase"], steps["nap"]["phase"]) == ("running", "sleep")


def test_a_person_retries_a_failed_step_in_the_same_folder(editor):
    flaky = script("flaky", 'echo "try $SAYSO_ATTEMPT"; [ "$SAYSO_ATTEMPT" = 2 ]', needs=["once"])
    execution = editor.launch(script("once", "echo ran >> count"), flaky, event(needs=["flaky"]))
    assert execution.outcome() == "Failed"
    assert "Its steps are: once, flaky, wait" in refusal(execution.post("steps/absent/retry"), 404)
    assert body_of(execution.post("steps/flaky/retry"))["status"]["finished_at"] is None
    body_of(execution.post("events/go"))
    assert (execution.outcome(), execution.file("count")) == ("Succeeded", "ran\n")
    assert [execution.log("flaky", attempt=1), execution.log("flaky")] == ["try 1\n", "try 2\n"]


def test_variables_that_add_up_to_too_much_are_refused_before_they_are_filled_in(editor):
    env = {f"V{n}": "${{ inputs.x }}" * 2 for n in range(40)}
    execution = editor.launch(script("a", template={"env": env}), inputs=[{"name": "x", "default": "x" * 60_000}])
    assert "add up to more than 4 MiB" in execution.ended()["status"]["reason"]


def test_a_missing_program_is_named_and_not_retried(editor):
    step = editor.launch({"id": "a", "kind": "run", "template": {"command": "no-such-program"}}).ended()["steps"]["a"]
    assert (len(step["attempts"]), "no-such-program" in step["reason"]) == (1, True)


def test_listings_filter_and_count_steps(editor, admin):
    flow = editor.save_flow(event(), script("a", needs=["wait"]))
    waiting, cancelled = editor.start(flow), admin.start(flow)
    created_at = body_of(cancelled.post("cancel"))["status"]["created_at"]

    def listed(**query):
        items = body_of(editor.get("/flow-executions", params={"flow": flow} | query))["items"]
        return [(item["metadata"]["name"], item["step_counts"]) for item in items]

    newer, older = listed()
    assert (newer, older) == ((cancelled.name, {"Cancelled": 2}), (waiting.name, {"Waiting": 1, "Pending": 1}))
    assert listed(state="Waiting") == listed(started_by=editor.name) == listed(until=created_at) == [older]
    assert listed(since="2001-01-01T00:00:00+02:00") == [newer, older]


def test_a_listing_can_leave_children_out(editor):
    execution = editor.launch(call("sub", editor.save_flow(script("a"))))
    execution.ended()

    def listed(**query):
        page = body_of(editor.get("/flow-executions", params={"limit": 2} | query))
        return [item["metadata"]["name"] for item in page["items"]]

    assert listed() == [execution.child("sub").name, execution.name]
    assert listed(children=False)[0] == execution.name


def test_wait_gives_up_and_answers_with_the_state_so_far(editor):
    execution = editor.launch(event())
    assert body_of(editor.get(execution.path, params={"wait": 0.1}))["status"]["state"] == "Waiting"


def test_deleting_takes_children_and_own_files_and_leaves_a_named_drive(server, admin):
    child = admin.save_flow(script("a", "echo log; touch own"))
    execution = admin.launch(call("sub", child), script("b", "touch kept"), event(), drive=unique("drive"))
    assert "still under way" in refusal(admin.delete(execution.path), 409)
    body_of(execution.post("events/go"))
    execution.ended()
    inner = execution.child("sub")
    body_of(admin.delete(execution.path))
    assert [admin.get(each.path).status_code for each in (execution, inner)] == [404, 404]
    assert not [*server.data.glob(f"workspaces/*/executions/{inner.name}")]
    assert [path.name for path in server.data.glob(f"workspaces/*/*/*/{execution.name}/*")] == ["kept"]


def test_paging_goes_on_past_rows_that_were_deleted(admin):
    flow = admin.save_flow(script("a", when="false"))
    names, seen, cursor = [admin.start(flow).name for _ in range(5)], [], ""
    while cursor is not None:
        page = body_of(admin.get("/flow-executions", params={"flow": flow, "limit": 2, "cursor": cursor}))
        for item in page["items"]:
            seen.append(item["metadata"]["name"])
            body_of(admin.delete(f"/flow-executions/{seen[-1]}"))
        cursor = page["next"]
    assert seen == names[::-1]


@pytest.mark.parametrize("path", ["/flow-executions", "/audit", "/audit.csv"])
def test_a_time_at_the_edge_of_the_calendar_is_refused(admin, path):
    assert "since" in refusal(admin.get(path, params={"since": "0001-01-01T00:00:00+23:00"}), 422)
