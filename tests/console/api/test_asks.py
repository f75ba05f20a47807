"""Requests that come from outside, with no flow."""

from base64 import b64encode
from concurrent.futures import ThreadPoolExecutor

import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from tests.console.api.test_access import OPEN_TO_ALL, ROUTES
from tests.support.client import body_of, refusal
from tests.support.flow_builders import approval, script


def ask(client, key="", **body):
    return client.post("/approvals", json={"target": "Drop it?"} | body, headers={"Idempotency-Key": key})


def held(client, request):
    return body_of(client.get(f"/approvals/{request['name']}", params={"wait": 60}))


def test_it_is_shown_as_given_decided_and_audited_and_is_no_execution(inbox):
    given = {"target": "Drop ${{ inputs.digest }}?", "details": {"rows": 10**30, "of": ["a"]}, "labels": {"by": "ci"}}
    files = {"files": {"plans/a.txt": "one"}, "binaries": {"b.bin": b64encode(b"\0").decode()}}
    request = body_of(ask(inbox.asker, **given, **files, fields=[{"name": "why", "required": True}]))
    assert (request["target"], request["details"]) == (given["target"], {"rows": str(10**30), "of": '["a"]'})
    assert inbox.approver.get(f"/approvals/{request['name']}/files/plans/a.txt").text == "one"
    assert body_of(inbox.approver.get(f"/approvals/{request['name']}/briefing"))["inputs"] == {}
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(held, inbox.asker, request)
        inbox.answer(fields={"why": "Stale."}, digest=request["digest"])
        assert (waiting.result()["state"], waiting.result()["votes"][0]["fields"]) == ("Approved", {"why": "Stale."})
    assert [body_of(inbox.approver.get(path))["items"] for path in ("/flows", "/flow-executions")] == [[], []]
    assert inbox.approver.get(f"/flow-executions/{request['name']}").status_code == 404
    decided, asked, *_ = inbox.team.audit()
    assert (asked["action"], decided["detail"]["details"]) == ("approval.ask", request["details"])


def test_the_digest_covers_the_details(inbox):
    first, second = (body_of(ask(inbox.asker, details={"table": name})) for name in ("a", "b"))
    assert "digest differs" in refusal(inbox.approver.decide(second, digest=first["digest"]), 409)


def test_a_key_asks_once_and_only_the_same(inbox):
    with ThreadPoolExecutor() as pool:
        names = set(pool.map(lambda _: body_of(ask(inbox.asker, "k", files={"a": "1"}))["name"], range(4)))
    assert len(names) == 1
    for other in ({"files": {"a": "2"}}, {"files": {"a": "1"}, "quorum": 2}):
        assert "another request" in refusal(ask(inbox.asker, "k", **other), 409)
    assert body_of(ask(inbox.approver, "k"))["name"] not in names


def test_it_expires_or_is_withdrawn(inbox):
    assert held(inbox.asker, body_of(ask(inbox.asker, wait_seconds=1)))["state"] == "Expired"
    request = body_of(ask(inbox.asker))
    path = f"/approvals/{request['name']}/cancel"
    assert inbox.team.client(inbox.team.join("viewer")).post(path).status_code == 403
    assert [body_of(inbox.asker.post(path))["state"] for _ in range(2)] == ["Cancelled"] * 2
    assert inbox.approver.decide(request).status_code == 409


def test_a_flows_request_can_be_awaited_but_not_withdrawn(inbox):
    request = inbox.approver.launch(approval(), approval("later", needs=["ask"]), script("a")).approval()
    assert "Cancel that execution" in refusal(inbox.approver.post(f"/approvals/{request['name']}/cancel"), 409)
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(held, inbox.approver, request)
        body_of(inbox.approver.decide(request))
        assert waiting.result(30)["state"] == "Approved"


def test_no_token_of_the_account_decides_but_its_person_can(inbox):
    request, full = body_of(ask(inbox.asker)), inbox.token()
    for verdict in ("approve", "deny"):
        assert "Sign in" in refusal(full.decide(request, verdict), 403)
    assert body_of(full.get("/inbox"))["waiting"] == 0
    path = f"{inbox.team.path}/approvals/{request['name']}/decision"
    assert body_of(inbox.person.post(path, json={"decision": "approve"}))["state"] == "Approved"


def test_a_token_that_only_asks_opens_nothing_else(inbox, server):
    others = body_of(ask(inbox.token(scope="ask")))["name"]
    names = dict.fromkeys(("n", "id", "artifact", "trigger", "bulk"), 1)
    for operation, (method, path) in ROUTES.items():
        if operation not in {*OPEN_TO_ALL, "ask"}:
            words = [names.get(word[1:-1], others) if word.startswith("{") else word for word in path.split("/")]
            address = (server.url if path.startswith("/api/") else "") + "/".join(map(str, words))
            assert inbox.asker.request(method, address).status_code == 403, operation
    socket = f"{server.url.replace('http', 'ws')}/ws/workspaces/{inbox.team.name}"
    full, asking = ({"Authorization": f"Bearer {each.token}"} for each in (inbox.approver, inbox.asker))
    with connect(socket, additional_headers=full), pytest.raises(InvalidStatus):
        connect(socket, additional_headers=asking).__enter__()


def test_fixed_approvers_cannot_be_widened(inbox):
    bound = inbox.token(scope="ask", approvers=["role:admin"])
    assert body_of(ask(bound))["approvers"] == body_of(ask(bound, approvers=[]))["approvers"] == ["role:admin"]
    for wider in ({"approvers": ["role:viewer"]}, {"escalate": [{"after_seconds": 1, "to": ["role:viewer"]}]}):
        assert "cannot name role:viewer" in refusal(ask(bound, **wider), 403)


def test_an_admin_changes_whom_a_service_accounts_token_asks(inbox):
    team = inbox.team
    account = body_of(inbox.approver.post("/service-accounts", json={"name": "ci", "role": "viewer"}))["username"]
    path = f"{team.path}/service-accounts/{account}/tokens"
    made, full = (body_of(team.owner.post(path, json={"name": "ci", "scope": scope})) for scope in ("ask", "all"))
    fixed = {"approvers": ["role:admin"]}
    assert "scope `ask`" in refusal(team.owner.put(f"{path}/{full['id']}/approvers", json=fixed), 422)
    body_of(team.owner.put(f"{path}/{made['id']}/approvers", json=fixed))
    assert team.audit()[0]["detail"] == {"name": "ci", **fixed}
    assert body_of(ask(team.client_with(made["token"])))["approvers"] == ["role:admin"]


def test_bad_requests_are_told_why_and_leave_nothing(inbox):
    for body, status, words in [
        ({"target": " "}, 422, "blank"),
        ({"target": "x" * 70_000}, 413, "64 KiB"),
        ({"details": {"a": "x" * 70_000}}, 413, "as a file"),
        ({"approvers": ["admins"]}, 422, "role:admin"),
        ({"approvers": ["user:a"], "quorum": 2}, 422, "2 people"),
        ({"approvers": []}, 422, "is empty"),
        ({"approvers": ["user:absent", "group:absent"]}, 422, "Nobody could approve"),
        ({"approvers": ["role:admin"], "quorum": 2}, 422, "Too few people"),
        ({"exclude": ["group:absent"]}, 422, "does not exist"),
        ({"fields": [{"nmae": "a"}]}, 422, "name"),
        ({"wait_seconds": 10**9}, 422, "wait_seconds"),
        ({"files": {"../a": ""}}, 422, "plain path"),
        ({"files": {"a" * 300: ""}}, 422, ""),
        ({"files": dict.fromkeys(map(str, range(21)), "")}, 422, "20"),
        ({"files": {"a": "x" * (8 * 2**20 + 1)}}, 413, "8 MiB"),
    ]:
        assert words in refusal(ask(inbox.asker, **body), status)
    assert inbox.open_requests() == []
