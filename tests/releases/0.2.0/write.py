"""Has the installed release 0.2.0 write `data.tar.gz`, `backup.tar.gz` and `facts.json` beside this file.

It does all that 0.1.0 was made to do, and then uses what is new.

Usage, from the repository's root: PYTHONPATH=. python tests/releases/0.2.0/write.py PATH/TO/sayso
The keys, tokens and passwords in those files were made for them, and open nothing else.
"""

import json
import runpy
import sys
import tarfile
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path
from types import SimpleNamespace

from tests.support.browser_session import BrowserSession
from tests.support.client import Client, body_of, until
from tests.support.http_service import http_service
from tests.support.model_server import model_server
from tests.support.server import PASSWORD

HERE = Path(__file__).resolve().parent
first = SimpleNamespace(**runpy.run_path(HERE.with_name("0.1.0") / "write.py"))
ROTATED = {"value": "the second value"}


def set_up(server, admin, service):
    """Returns the new kinds of credential."""
    production = {"vars": {"REGION": "eu"}, "secrets": {"KEY": "a production key"}}
    puts = {
        "/groups/managers": {"members": ["ann", "cy"]},
        "/members/ann/delegate": {"to": "cy", "until": (datetime.now(UTC) + timedelta(days=7)).isoformat()},
        "/vars/REGION": {"value": "anywhere"},
        "/vars/SERVICE": {"value": service.url},
        "/secrets/ROTATED": {"value": "the first value"},
        "/environments/production": production | {"requires_approval_by": "group:managers"},
        "/budget": {"tokens": 1_000_000},
    }
    server.add_user("editor", name="cy")
    for path, body in puts.items():
        body_of(admin.put(path, json=body))
    runner = body_of(admin.post("/runners", json={"name": "far", "labels": ["far"]}))
    server.run("apply", "-f", HERE / "project/flows.yaml", env=admin.cli_env)
    # Children now queue too, and several of these must wait for people at once.
    source = body_of(admin.get("/flows/ask-one"))["source"].replace("limit: 1", "limit: 3")
    server.run("apply", "-f", "-", stdin=source, env=admin.cli_env)
    with BrowserSession(server.url) as browser:
        body_of(browser.sign_in("olga"))
        invitation = body_of(browser.post("/workspaces/default/invitations", json={"role": "viewer"}))
    return {
        "runner": runner["token"],
        "invitation": invitation["url"].partition("#")[2],
        "asker": server.admin("token", "ben", "--scope", "ask"),
        "cy": server.admin("token", "cy"),
    }


def under_way(admin, service):
    started = {flow: admin.start(flow) for flow in ("items", "giver", "far")}
    started["keyed"] = admin.start("keyed", order="A-1")
    body_of(admin.post("/events/paid?key=A-2", content='{"amount": 2.50}'))
    service.replies = [(200, {"name": "order 7", "manager": "ann"})]
    started["reprice"] = admin.start("reprice", order="7", author="ben")
    started["reprice"].approval()
    body_of(admin.put("/secrets/ROTATED", json=ROTATED))
    body_of(admin.put("/environments/production", json={"vars": {"REGION": "us"}}))
    started["items"].ended()
    first.reach(started["giver"], give="Waiting")

    started["paused"] = admin.start("receiver")
    body_of(started["paused"].post("pause"))
    body_of(admin.post("/flows/first-name/pause"))
    started["held"] = admin.start("first-name")
    body_of(admin.post("/flows/first-name/rename", json={"to": "second-name"}))
    body_of(admin.post("/flows/retired/archive"))
    return {role: execution.name for role, execution in started.items()}


def bulk_actions(admin):
    """One that has finished, and one that is only proposed."""
    cancel = {"kind": "cancel", "filter": {"flow": "keyed", "input": ["order=B-1"]}}
    admin.start("keyed", order="B-1")
    done = body_of(admin.post("/bulk-actions", json=cancel))["id"]
    body_of(admin.post(f"/bulk-actions/{done}/confirm"))
    until(lambda: body_of(admin.get(f"/bulk-actions/{done}"))["finished_at"])
    admin.start("keyed", order="B-1")
    return {"finished": done, "proposed": body_of(admin.post("/bulk-actions", json=cancel))["id"]}


def main(executable):
    with tempfile.TemporaryDirectory(dir="/var/tmp") as folder, model_server() as model, http_service() as service:
        server = first.Release(folder, executable)
        server.env["SAYSO_LOCAL_PORTS"] = str(service.server_port)
        with server:
            people = {"admin": server.client()}
            people |= {name: server.client(server.add_user("editor", name=name)) for name in ("ann", "ben")}
            people["outsider"] = server.client(server.add_user("admin", "other", "outsider"), "other")
            admin = people["admin"]
            tokens = first.set_up(server, admin, model) | set_up(server, admin, service)
            question = {"target": "Deploy?", "details": {"command": "./deploy"}, "files": {"plan.txt": "a plan\n"}}
            facts = {
                "password": PASSWORD,
                "secrets": first.SECRETS | {"ROTATED": ROTATED},
                "tokens": tokens | {name: each.token for name, each in people.items()},
                "ended": first.ended(admin, model),
                "under_way": first.under_way(admin, people["ann"], model) | under_way(admin, service),
                "ask": body_of(Client(server.url, "ben", tokens["asker"]).post("/approvals", json=question))["name"],
                "bulk_actions": bulk_actions(admin),
                "requests": {
                    each["name"]: each["digest"]
                    for each in body_of(admin.get("/approvals", params={"state": "Pending"}))["items"]
                },
                "audit_head": server.run("audit", "verify"),
                "written_at": datetime.now(UTC).isoformat(),
            }
            (HERE / "backup.tar.gz").unlink(missing_ok=True)
            server.admin("backup", HERE / "backup.tar.gz")
        # The ballast only holds room, and a server makes it again.
        (server.data / "ballast").unlink()
        with tarfile.open(HERE / "data.tar.gz", "w:gz") as archive:
            archive.add(server.data, "data", filter=first.without_owner)
    (HERE / "facts.json").write_text(json.dumps(facts, indent=2, ensure_ascii=False) + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
