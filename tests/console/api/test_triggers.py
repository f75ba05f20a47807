from concurrent.futures import ThreadPoolExecutor

import httpx

from tests.support.client import Execution, body_of, refusal, until
from tests.support.flow_builders import approval, call
from tests.support.server import sayso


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


def test_a_leavers_webhook_holds_deliveries_until_a_command_resumes_it(team):
    admin, leaver = team.client(team.owner), team.join("editor")
    body_of(admin.put("/secrets/HOOK", json={"value": "a-long-random-value"}))
    flow = team.client(leaver).save_flow(approval(), triggers=[{"webhook": "push", "secret": "HOOK"}])
    assert f"{flow}: webhook push" in sayso("admin", "disable-user", leaver.name, env=team.server.env).stderr

    [hook] = body_of(admin.get(f"/flows/{flow}/triggers"))["items"]
    answer = httpx.post(
        hook["webhook"]["url"], headers={"Authorization": "Bearer a-long-random-value"}, trust_env=False
    )
    held = Execution(admin, body_of(answer)["execution"])
    assert held.read()["held"]
    assert "paused, as its starter left" in sayso("triggers", "list", flow, env=admin.cli_env).stdout
    assert "--held" in sayso("triggers", "resume", flow, hook["id"], env=admin.cli_env).stderr

    done = sayso("triggers", "resume", flow, hook["id"], "--held", "run", env=admin.cli_env)
    assert done.stdout == f"The webhook push is active. Its starter is {admin.name}.\n"
    assert (held.approval()["started_by"], held.read()["held"]) == (admin.name, False)
    assert f"paused by {admin.name}" in sayso("triggers", "pause", flow, hook["id"], env=admin.cli_env).stdout


def test_nothing_is_taken_over_from_someone_who_cannot_be_disabled(team):
    admin, person = team.client(team.owner), team.join("editor")
    flow = team.client(person).save_flow(approval(), triggers=[{"cron": "@yearly"}])
    team.server.admin("owner", person.name)
    refusal(team.owner.post(f"{team.path}/members/{person.name}/disable?take_over_triggers=true"), 403)
    assert body_of(admin.get(f"/members/{person.name}"))["triggers"] == [
        {"flow": flow, "kind": "schedule", "name": "@yearly UTC"}
    ]
