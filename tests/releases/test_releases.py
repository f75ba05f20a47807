"""What each release wrote opens whole, and its work goes on. A release's folder is never written again."""

import hashlib
import hmac
import io
import itertools
import json
import subprocess
import sys
import tarfile
import tempfile
import time
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path

import httpx
import pytest
from django.conf import settings

from console.operations.backup.layout import LAST_IDS
from tests.support import forked
from tests.support.browser_session import BrowserSession
from tests.support.client import ENDED, LOCAL, Client, Execution, body_of, until
from tests.support.cluster import Cluster
from tests.support.model_server import KEY, model_server
from tests.support.server import Node, Server, clean_environment

HERE = Path(__file__).parent
# Newest first, so that the tests for only some of them share their servers with the rest.
RELEASES = ["0.2.0", "0.1.0"]
# A data folder holds an SQLite database, so only the backup leads to PostgreSQL.
SOURCES = ["backup"] if settings.CLUSTER else ["data", "backup"]


def since(release):
    cases = list(itertools.product(RELEASES[: RELEASES.index(release) + 1], SOURCES))
    return pytest.mark.parametrize("upgraded", cases, ids="-".join, indirect=True, scope="module")


@pytest.fixture(scope="module", params=itertools.product(RELEASES, SOURCES), ids="-".join)
def upgraded(request):
    release, source = request.param
    with tempfile.TemporaryDirectory(dir="/var/tmp") as folder:
        server = Cluster(request.getfixturevalue("services"), folder) if settings.CLUSTER else Server(folder)
        if source == "backup":
            server.admin("restore", str(HERE / release / "backup.tar.gz"))
        else:
            subprocess.run(["tar", "-xzf", HERE / release / "data.tar.gz", "--no-same-owner", "-C", folder], check=True)
        server.release, server.facts = release, json.loads((HERE / release / "facts.json").read_text())
        # By then the sleeps, the lease, the escalation and the schedule are due, and no request or token has expired.
        opened_at = datetime.fromisoformat(server.facts["written_at"]) + timedelta(minutes=15)
        shift = partial(forked.shift_clock, opened_at.timestamp() - time.time())
        for node in server.nodes if settings.CLUSTER else [server]:
            node.prelude = shift
        with server:
            yield server


@pytest.fixture
def facts(upgraded):
    return upgraded.facts


@pytest.fixture
def client(upgraded, facts):
    def client_of(name):
        person = Client(upgraded.url, name, facts["tokens"][name])
        person.facts = facts
        return person

    return client_of


@pytest.fixture
def admin(client):
    return client("admin")


def under_way(admin, role):
    return Execution(admin, admin.facts["under_way"][role])


def outputs_of(execution):
    ended = execution.ended()
    assert ended["status"]["state"] == "Succeeded", ended["status"]
    return ended["outputs"]


def approve(person, request, **body):
    """A request that a release opened must still be the one that its approver read then."""
    body_of(person.decide(request, digest=person.facts["requests"].get(request["name"]), **body))


def approve_until_ended(admin, *executions):
    """In whichever order they and their children ask."""

    def have_ended():
        names = {each.name for each in executions}
        for request in body_of(admin.get("/approvals", params={"state": "Pending"}))["items"]:
            if request["execution"] in names or request["execution"].startswith("ask-one-"):
                approve(admin, request)
        return all(each.read()["status"]["state"] in ENDED for each in executions)

    until(have_ended, "the executions to end")


def test_a_quorum_keeps_its_vote_its_files_and_its_protected_secret(admin, client, facts):
    execution = under_way(admin, "quorum")
    request = execution.approval()
    assert (request["name"] in facts["requests"], [vote["by"] for vote in request["votes"]]) == (True, ["ann"])
    assert admin.get(f"/approvals/{request['name']}/files/plan.txt").text == "pay 10 €\n"
    assert execution.log("plan") == "planned\n"
    assert admin.decide(request, fields={"region": "eu"}).status_code == 403
    approve(client("ben"), request, fields={"region": "eu"})
    assert outputs_of(execution) == {"did": "pay 10 € in eu", "key": facts["secrets"]["DEPLOY_KEY"]["value"].upper()}


def test_an_early_event_is_still_there(admin):
    execution = under_way(admin, "early-event")
    approve(admin, execution.approval())
    assert outputs_of(execution) == {"price": "1.10"}


def test_an_approval_that_was_given_still_holds(admin):
    execution = under_way(admin, "approved-then-waiting")
    body_of(execution.post("events/go", json={}))
    assert outputs_of(execution) == {"did": "approved"}


def test_timers_run_out_and_a_lost_attempt_is_retried(admin):
    assert outputs_of(under_way(admin, "timers")) == {"timed_out": "true"}
    attempts = under_way(admin, "running").ended()["steps"]["long"]["attempts"]
    assert [attempt["state"] for attempt in attempts] == ["Failed", "Succeeded"]


def test_a_fan_out_and_a_child_go_on(admin):
    fan_out, parent = under_way(admin, "fan-out"), under_way(admin, "parent")
    approve_until_ended(admin, fan_out, parent)
    assert (outputs_of(fan_out), outputs_of(parent)) == ({"succeeded": "4"}, {"greeted": "z"})


def test_a_queue_keeps_its_order(admin):
    first, second = under_way(admin, "queue"), under_way(admin, "queued")
    assert second.read()["status"]["state"] == "Pending"
    approve_until_ended(admin, first, second)
    assert (first.outcome(), second.outcome()) == ("Succeeded", "Succeeded")


def test_a_failed_execution_can_be_retried(admin):
    execution = under_way(admin, "fails-once")
    body_of(execution.post("steps/try/retry", json={"feedback": "Again."}))
    assert execution.outcome() == "Succeeded"


def test_each_request_learns_its_kind(upgraded, admin):
    show = "from executions.models import Approval; print(*Approval.objects.values_list('name', 'kind'), sep='\\n')"
    environment = clean_environment(**upgraded.env, DJANGO_SETTINGS_MODULE="console.settings")
    rows = subprocess.check_output([sys.executable, "-m", "django", "shell", "-c", show], env=environment, text=True)
    for role, kind in {"checkpoint": "step", "blocked": "block", "tool-call": "tool_call"}.items():
        assert repr((under_way(admin, role).approval()["name"], kind)) in rows


@pytest.mark.parametrize("role", ["checkpoint", "blocked"])
def test_a_toml_flow_goes_on_and_publishes(admin, role, facts):
    execution = under_way(admin, role)
    assert execution.approval()["name"] in facts["requests"]
    approve_until_ended(admin, execution)
    assert admin.get(f"{execution.path}/artifacts/page.txt").text == "Hallo, revised\n"


def test_an_agent_goes_on_from_its_pending_call(upgraded, admin):
    execution = under_way(admin, "tool-call")
    with model_server() as model:
        # Through the API, a new address would need the key to be given again.
        move = f"from flows.models import Provider; Provider.objects.update(base_url='{model.url}/v1')"
        environment = clean_environment(**upgraded.env, DJANGO_SETTINGS_MODULE="console.settings")
        subprocess.run([sys.executable, "-m", "django", "shell", "-c", move], env=environment, check=True)
        approve(admin, execution.approval())
        assert outputs_of(execution) == {"kept": "yes", "mark": "x"}
    [request] = model.requests
    assert (request.headers["authorization"], "Leave a mark." in request.text) == (f"Bearer {KEY}", True)


def test_credentials_open_what_they_did(upgraded, client, facts):
    statuses = {name: client(name).get("/flows").status_code for name in ("ann", "service", "revoked", "outsider")}
    assert statuses == {"ann": 200, "service": 200, "revoked": 401, "outsider": 404}
    assert client("service").post("/flow-executions", json={"flow": "picky"}).status_code == 403
    with BrowserSession(upgraded.url) as browser:
        assert browser.sign_in("ben", facts["password"]).status_code == 200


def test_secrets_keep_their_protection(admin, facts):
    secrets = body_of(admin.get("/secrets"))["items"]
    assert {each["name"]: (each["requires_approval_by"], each["flows"]) for each in secrets} == {
        name: (secret.get("requires_approval_by"), secret.get("flows")) for name, secret in facts["secrets"].items()
    }


def test_schedules_keep_their_times_and_their_pauses(admin):
    nightly, paused, _ = body_of(admin.get("/flows/triggered/triggers"))["items"]
    [firing] = until(lambda: body_of(admin.get(f"/flows/triggered/triggers/{nightly['id']}/log"))["items"])
    assert outputs_of(Execution(admin, firing["execution"])) == {"branch": "nightly"}
    assert paused["paused_by"] == "admin"
    assert body_of(admin.get(f"/flows/triggered/triggers/{paused['id']}/log"))["items"] == []


def test_a_webhook_takes_its_token_and_its_secret_and_knows_a_repeat(upgraded, admin, facts):
    def deliver(headers):
        return body_of(
            httpx.post(f"{upgraded.url}/hooks/default/triggered/push", content=body, headers=headers, **LOCAL)
        )

    body = b'{"ref": "main"}'
    token = {"Authorization": f"Bearer {facts['tokens']['webhook']}"}
    signature = hmac.new(facts["secrets"]["HOOK"]["value"].encode(), body, "sha256").hexdigest()
    for headers in (token, {"X-Hub-Signature-256": f"sha256={signature}"}):
        assert outputs_of(Execution(admin, deliver(headers)["execution"])) == {"branch": "main"}
    assert deliver(token | {"Idempotency-Key": "first"})["outcome"] == "skipped"


def test_the_audit_chain_holds_and_so_do_the_receipts_that_it_seals(upgraded, admin, facts):
    upgraded.run("audit", "verify", "--head", facts["audit_head"])
    runs = [each["run"] for name in facts["ended"] for each in Execution(admin, name).read()["receipts"]]
    seals = admin.get("/audit.csv").text
    assert len(runs) == 6
    for run in runs:
        receipt = body_of(admin.get(f"/receipts/{run}"))
        del receipt["digest"]
        assert hashlib.sha256(json.dumps(receipt, sort_keys=True, separators=(",", ":")).encode()).hexdigest() in seals


def test_ended_executions_read_as_they_did(admin, facts):
    executions = [Execution(admin, name) for name in facts["ended"]]
    assert {each.name: {"state": each.outcome(), "steps": each.states()} for each in executions} == facts["ended"]


def test_insights_counts_what_was_stored(admin):
    listed = body_of(admin.get("/flow-executions", params={"children": False, "limit": 500}))["items"]
    since = min(each["status"]["created_at"] for each in listed)
    found = body_of(admin.get("/insights", params={"since": since}))
    assert found["total"]["runs"] == len(listed)
    assert found["spend"]["requests"] == sum(each["usage"]["requests"] for each in listed if each["usage"]) > 0


def test_every_source_is_valid_and_no_backtest_of_it_finds_a_difference(admin, facts):
    replayed = set()
    for name in (each["metadata"]["name"] for each in body_of(admin.get("/flows"))["items"]):
        flow = body_of(admin.get(f"/flows/{name}"))
        draft = flow["bundle"] or {}
        draft |= {} if draft.get("entry") else {"source": flow["source"]}
        backtest = body_of(admin.post(f"/flows/{name}/backtest", json=draft))
        assert (name, backtest["findings"], backtest["same"]) == (name, [], backtest["total"])
        replayed |= {name} if backtest["total"] else set()
    assert replayed >= {name.rpartition("-")[0] for name in facts["ended"]} | {"ask-one", "picky"}


@since("0.2.0")
def test_an_escalated_request_is_approved_and_its_step_runs_with_its_json_its_files_and_its_environment(admin, client):
    execution = under_way(admin, "reprice")
    until(lambda: "group:managers" in execution.approval()["approvers"], "the escalation")
    request = execution.approval()
    assert (request["target"], client("ben").decide(request).status_code) == ("Reprice order 7?", 403)
    assert body_of(admin.get("/members/ann"))["delegate"]["to"] == "cy"
    approve(client("cy"), request)
    assert outputs_of(execution) == {"did": "A-399 in eu with A PRODUCTION KEY"}
    assert admin.start("reprice", order="007", author="ben").name == execution.name
    for query in ({"input": "order=7"}, {"label": "team=shop"}, {"q": "ben"}):
        found = body_of(admin.get("/flow-executions", params=query))["items"]
        assert [each["metadata"]["name"] for each in found] == [execution.name]


@since("0.2.0")
def test_an_ask_is_answered_and_its_token_can_still_do_nothing_else(admin, client, facts):
    asker, path = client("asker"), f"/approvals/{facts['ask']}"
    assert admin.get(f"{path}/files/plan.txt").text == "a plan\n"
    approve(admin, body_of(asker.get(path)))
    assert (body_of(asker.get(path))["state"], asker.get("/flows").status_code) == ("Approved", 403)


@since("0.2.0")
def test_a_wait_keeps_its_key_and_so_does_an_event_that_nobody_took(admin):
    body_of(admin.post("/events/paid?key=A-1", json={"amount": 1}))
    assert outputs_of(under_way(admin, "keyed")) == {"amount": "1"}
    assert outputs_of(admin.start("keyed", order="A-2")) == {"amount": "2.50"}


@since("0.2.0")
def test_a_retry_keeps_the_items_that_succeeded(admin):
    execution = under_way(admin, "items")
    body_of(execution.post("steps/each/retry", json={}))
    assert outputs_of(execution) == {"ran": "1223", "last": "3"}


@since("0.2.0")
def test_a_child_still_has_the_files_that_it_was_handed(admin):
    execution = under_way(admin, "giver")
    body_of(execution.child("give").post("events/go"))
    assert outputs_of(execution) == {"got": "handed"}


@since("0.2.0")
def test_a_runner_takes_the_step_that_waited_for_it(upgraded, admin, facts, tmp_path):
    env = {"SAYSO_URL": upgraded.url, "SAYSO_TOKEN": facts["tokens"]["runner"], "SAYSO_DATA_DIR": str(tmp_path / "own")}
    runner = Node(["runner"], "Sayso is a runner", tmp_path / "log", env)
    with runner:
        assert outputs_of(under_way(admin, "far")) == {"ran": "there"}


@since("0.2.0")
def test_pauses_archives_and_new_names_hold(admin):
    held = under_way(admin, "held")
    assert (held.read()["status"]["state"], under_way(admin, "paused").read()["status"]["reason"]) == (
        "Pending",
        "Paused by admin.",
    )
    assert admin.post("/flow-executions", json={"flow": "retired"}).status_code == 409
    body_of(admin.post("/flows/second-name/resume", json={}))
    assert (held.outcome(), held.read()["spec"]["flow"]) == ("Succeeded", "second-name")


@since("0.2.0")
def test_bulk_actions_an_invitation_and_the_budget_are_kept(upgraded, admin, facts):
    finished, proposed = (f"/bulk-actions/{each}" for each in facts["bulk_actions"].values())
    body_of(admin.post(f"{proposed}/confirm"))
    until(lambda: body_of(admin.get(proposed))["finished_at"])
    assert [body_of(admin.get(each))["done"] for each in (finished, proposed)] == [1, 1]
    assert body_of(admin.get("/budget"))["tokens"] == 1_000_000
    with BrowserSession(upgraded.url) as browser:
        invitation = body_of(browser.post("/invitation/preview", json={"token": facts["tokens"]["invitation"]}))
    assert (invitation["role"], invitation["invited_by"]) == ("viewer", "olga")


def test_a_restore_gives_no_id_out_twice_though_it_migrates(tmp_path):
    """To change a table, SQLite makes it anew and forgets its last id. Steps' files are named by ids."""
    with tarfile.open(HERE / "0.1.0/backup.tar.gz") as source, tarfile.open(old := tmp_path / "old", "w:gz") as target:
        last_ids = {table: number + 1000 for table, number in json.load(source.extractfile(LAST_IDS)).items()}
        for entry in source:
            content = source.extractfile(entry).read() if entry.isreg() else b""
            content = json.dumps(last_ids).encode() if entry.name == LAST_IDS else content
            entry.size = len(content)
            target.addfile(entry, io.BytesIO(content))
    server = Server(tmp_path)
    server.admin("restore", old)
    server.admin("backup", new := tmp_path / "new")
    with tarfile.open(new) as backup:
        kept = json.load(backup.extractfile(LAST_IDS))
    assert [table for table in kept if kept[table] < last_ids.get(table, 0)] == []
