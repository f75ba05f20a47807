from concurrent.futures import ThreadPoolExecutor

import httpx

from tests.client import Execution, body_of, refusal, until
from tests.flow_builders import approval, call


def test_a_delivery_that_comes_many_times_at_once_starts_one_execution(team):
    admin = team.client(team.owner)
    triggers = [{"cron": "0 9 1 1 *", "timezone": "Asia/Tokyo"}, {"webhook": "push", "secret": "HOOK"}]
    flow = admin.save_flow(call("child", admin.save_flow(approval())), triggers=triggers)
    schedule, hook = body_of(admin.get(f"/flows/{flow}/triggers"))["items"]
    assert [time[4:] for time in schedule["schedule"]["next"]] == ["-01-01T00:00:00Z"] * 5
    assert not hook["webhook"]["secret_is_set"]

    body_of(admin.put("/secrets/HOOK", json={"value": "a-long-random-value"}))
    path = f"/flows/{flow}/triggers/{hook['id']}"
    token = body_of(team.owner.post(f"{team.path}{path}/token"))["token"]
    headers = {"Authorization": f"Bearer {token}", "Idempotency-Key": "once"}
    with httpx.Client(headers=headers, trust_env=False, timeout=60) as caller, ThreadPoolExecutor(6) as threads:
        answers = list(threads.map(caller.post, [hook["webhook"]["url"]] * 6))

    assert sorted(answer.status_code for answer in answers) == [200] * 5 + [202]
    [name] = {answer.json()["execution"] for answer in answers}
    root = Execution(admin, name)
    request = root.child("child").approval()
    assert root.read()["spec"]["trigger"] == request["trigger"] == {"kind": "webhook", "name": "push"}
    until(lambda: root.read()["status"]["state"] == "Waiting", "the root to wait")
    log = body_of(admin.get(f"{path}/log"))["items"]
    assert [entry["outcome"] for entry in log] == ["skipped"] * 5 + ["started"]
    assert log[-1]["state"] == "Waiting"
    assert body_of(admin.patch(path, json={"paused": True}))["paused_by"] == team.owner.name


def test_a_line_is_previewed_before_it_is_saved(viewer):
    preview = body_of(viewer.post("/editor/schedule", json={"cron": "30 2 * * *"}))
    assert (preview["summary"], len(preview["next"])) == ("At 02:30 every day", 5)
    assert "The hour cannot be" in refusal(viewer.post("/editor/schedule", json={"cron": "0 24 * * *"}), 422)
    assert "no time zone" in refusal(viewer.post("/editor/schedule", json={"cron": "@daily", "timezone": "/"}), 422)
