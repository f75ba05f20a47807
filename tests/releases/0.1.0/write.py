"""Has the installed release 0.1.0 write `data.tar.gz`, `backup.tar.gz` and `facts.json` beside this file.

Usage, from the repository's root: PYTHONPATH=. python tests/releases/0.1.0/write.py PATH/TO/sayso
The keys, tokens and passwords in those files were made for them, and open nothing else.
"""

import json
import subprocess
import sys
import tarfile
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

import httpx

from tests.support.browser_session import BrowserSession
from tests.support.client import Execution, body_of, until
from tests.support.model_server import Reply, model_server
from tests.support.server import PASSWORD, Server, clean_environment

HERE = Path(__file__).parent
SECRETS = {
    "DEPLOY_KEY": {"value": "a value that must survive", "requires_approval_by": "role:editor"},
    "HOOK": {"value": "the secret of the webhook", "flows": []},
    "PLAIN": {"value": "a secret with no protection"},
}


class Release(Server):
    def __init__(self, folder, executable):
        super().__init__(folder)
        self.program = (executable,)

    def run(self, *arguments, stdin="", env=None):
        command, environment = [*self.program, *map(str, arguments)], clean_environment(**self.env, **env or {})
        options = {"input": stdin, "env": environment, "cwd": HERE / "project", "stdout": subprocess.PIPE}
        return subprocess.run(command, **options, text=True, check=True).stdout.strip()

    set_up = Server.admin


def set_up(server, admin, model):
    """Returns the credentials that later releases must go on taking, or refusing."""
    for name, secret in SECRETS.items():
        body_of(admin.put(f"/secrets/{name}", json=secret))
    body_of(admin.put("/providers/local", json=model.provider()))
    soon = datetime.now(UTC) + timedelta(minutes=10)
    source = (HERE / "flows.yaml").read_text().replace("SOON", f"{soon.minute} {soon.hour} * * *")
    server.run("apply", "-f", "-", "-f", "./flow.toml", stdin=source, env=admin.cli_env)
    _, minutely, webhook = (each["id"] for each in body_of(admin.get("/flows/triggered/triggers"))["items"])
    body_of(admin.patch(f"/flows/triggered/triggers/{minutely}", json={"paused": True}))

    with BrowserSession(server.url) as browser:
        body_of(browser.sign_in(server.add_user("admin", name="olga")))
        workspace = "/workspaces/default"
        hook = body_of(browser.post(f"{workspace}/flows/triggered/triggers/{webhook}/token"))["token"]
        body_of(browser.post(f"{workspace}/service-accounts", json={"name": "robot", "role": "viewer"}))
        [robot] = body_of(browser.get(f"{workspace}/service-accounts"))["items"]
        tokens = f"{workspace}/service-accounts/{robot['username']}/tokens"
        service, revoked = (body_of(browser.post(tokens, json={"name": name})) for name in ("kept", "revoked"))
        body_of(browser.delete(f"{tokens}/{revoked['id']}"))
    headers = {"Authorization": f"Bearer {hook}", "Idempotency-Key": "first"}
    delivery = httpx.post(
        f"{server.url}/hooks/default/triggered/push", json={"ref": "main"}, headers=headers, trust_env=False
    )
    Execution(admin, body_of(delivery)["execution"]).ended()
    return {"webhook": hook, "service": service["token"], "revoked": revoked["token"]}


def reach(execution, **states):
    until(lambda: states.items() <= execution.states().items(), states)
    return execution


def send(execution, event, **data):
    body_of(execution.post(f"events/{event}", json=data))


def at_checkpoint(admin):
    execution = reach(admin.start("reviewed", task="Hallo"), write="Waiting")
    body_of(admin.decide(execution.approval(), comment="A friendly one."))
    reach(execution, **{"render/approval": "Waiting"}).approval()
    return execution


def at_tool_call(admin, model):
    calls = [("set_output", {"key": "kept", "value": "yes"}), ("shell", {"command": "echo x >> mark"})]
    model.script(Reply(calls=calls), "Done.")
    execution = admin.start("tool-call")
    execution.approval()
    return execution


def sent_back(admin):
    """Changes are asked for; then an approved file changes, so that a retry asks again."""
    execution = admin.start("sent-back")
    body_of(admin.decide(execution.approval(), "request_changes", comment="Again."))
    body_of(admin.decide(execution.approval()))
    send(execution, "meddle")
    send(reach(execution, change="Succeeded"), "go")
    assert execution.outcome() == "Failed"
    body_of(execution.post("steps/apply/retry", json={"feedback": "Once more."}))
    body_of(admin.decide(execution.approval()))
    return execution


def ended(admin, model):
    every_kind, cancelled, denied = (admin.start(flow) for flow in ("every-kind", "early-event", "parent"))
    send(every_kind, "go", n=1)
    body_of(cancelled.post("cancel"))
    body_of(admin.decide(denied.child("child").approval(), "deny"))
    executions = [every_kind, cancelled, denied, sent_back(admin)]
    for execution in (admin.start("queue"), at_checkpoint(admin), at_tool_call(admin, model)):
        body_of(admin.decide(execution.approval()))
        executions.append(execution)
    return {execution.name: {"state": execution.outcome(), "steps": execution.states()} for execution in executions}


def under_way(admin, ann, model):
    flows = ("quorum", "early-event", "approved-then-waiting", "timers", "running", "fan-out", "parent", "fails-once")
    started = {flow: admin.start(flow) for flow in (*flows, "queue")}
    started["queued"] = admin.start("queue")
    started["blocked"] = reach(admin.start("reviewed", task="Hallo"), write="Waiting")
    started["checkpoint"], started["tool-call"] = at_checkpoint(admin), at_tool_call(admin, model)
    body_of(ann.decide(started["quorum"].approval(), fields={"region": "eu"}))
    body_of(started["early-event"].post("events/go", content='{"price": 1.10}'))
    body_of(admin.decide(started["approved-then-waiting"].approval()))
    until(lambda: started["running"].file("began") is not None)
    until(lambda: started["timers"].read()["steps"]["flaky"]["attempts"][0]["state"] == "Failed")
    reach(started["fan-out"], each="Waiting")
    started["fails-once"].ended()
    return {role: execution.name for role, execution in started.items()}


def without_owner(entry):
    entry.uid, entry.gid, entry.uname, entry.gname = 0, 0, "", ""
    return entry


def main(executable):
    with tempfile.TemporaryDirectory(dir="/var/tmp") as folder, model_server() as model:
        with Release(folder, executable) as server:
            people = {"admin": server.client()}
            people |= {name: server.client(server.add_user("editor", name=name)) for name in ("ann", "ben")}
            people["outsider"] = server.client(server.add_user("admin", "other", "outsider"), "other")
            admin = people["admin"]
            facts = {
                "password": PASSWORD,
                "secrets": SECRETS,
                "tokens": set_up(server, admin, model) | {name: each.token for name, each in people.items()},
                "ended": ended(admin, model),
                "under_way": under_way(admin, people["ann"], model),
                "requests": {
                    each["name"]: each["digest"]
                    for each in body_of(admin.get("/approvals", params={"state": "Pending"}))["items"]
                },
                "audit_head": server.run("audit", "verify"),
                "written_at": datetime.now(UTC).isoformat(),
            }
            (HERE / "backup.tar.gz").unlink(missing_ok=True)
            server.admin("backup", (HERE / "backup.tar.gz").resolve())
        with tarfile.open(HERE / "data.tar.gz", "w:gz") as archive:
            archive.add(server.data, "data", filter=without_owner)
    (HERE / "facts.json").write_text(json.dumps(facts, indent=2, ensure_ascii=False) + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
