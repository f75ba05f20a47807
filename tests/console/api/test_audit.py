"""What the audit log holds, who sees it, and its export."""

import csv
import io
import json
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from tests.support.client import body_of, refusal
from tests.support.flow_builders import approval, script
from tests.support.server import sayso
from tests.support.team import Team


def actions(entries):
    return [entry["action"] for entry in reversed(entries)]


def test_a_persons_whole_stay_is_on_record(team):
    person = team.join("editor")
    member = f"{team.path}/members/{person.name}"
    flow = team.client(person).save_flow(approval())
    body_of(person.delete("/session"))
    refusal(person.sign_in(person.name, "wrong"), 422)
    body_of(team.owner.put(member, json={"role": "viewer"}))
    body_of(team.owner.post(f"{member}/disable"))
    body_of(team.owner.delete(member))

    assert actions(team.audit(subject=person.name.upper())) == [
        "member.add",
        "session.sign_in",
        "token.create",
        "session.sign_out",
        "session.fail",
        "member.change_role",
        "account.disable",
        "member.remove",
    ]
    assert actions(team.audit(action="invitation")) == ["invitation.create", "invitation.accept"]
    assert team.audit(action="invit") == []
    [saved] = team.audit(actor=person.name, action="flow.save")
    assert (saved["subject"], saved["detail"]) == (flow, {"version": 1})
    assert team.audit(since=saved["at"], subject=flow) == [saved]
    assert team.audit(until=saved["at"], subject=flow) == []
    refusal(team.owner.get(f"{team.path}/audit", params={"since": "yesterday"}), 422)


def test_a_decision_is_on_record_in_full_after_its_execution_is_deleted(team):
    admin = team.client(team.owner)
    body_of(admin.put("/secrets/KEY", json={"value": "a value to keep"}))
    keyed = script("a", template={"env": {"KEY": "${{ secrets.KEY }}"}})
    execution = admin.launch(keyed, approval(target="Pay 10?", fields=[{"name": "amount"}], needs=["a"]))
    request = execution.approval()
    body_of(admin.decide(request, comment="With a value to keep.", fields={"amount": "9"}))
    flow = execution.ended()["spec"]["flow"]
    body_of(admin.delete(execution.path))

    [entry] = team.audit(action="approval")
    assert entry["detail"] == {
        "flow": flow,
        "question": "Pay 10?",
        "comment": "With ***.",
        "fields": {"amount": "9"},
        "digest": request["digest"],
    }
    [row] = csv.DictReader(io.StringIO(admin.get("/audit.csv", params={"action": "approval"}).text))
    assert json.loads(row["detail"]) == entry["detail"]


def test_entries_are_found_by_exact_flow_and_by_someone_who_has_left(team):
    person = team.join("editor")
    client = team.client(person)
    for name in ("pay", "pay-abcdef", "repay", "pa"):
        execution = client.launch(approval(), name=name)
        body_of(client.decide(execution.approval()))
    body_of(team.owner.put(f"{team.path}/secrets/pay", json={"value": "a value to keep"}))
    body_of(team.owner.delete(f"{team.path}/members/{person.name}"))

    assert actions(team.audit(flow="pay")) == ["flow.save", "execution.start", "approval.approve"]
    assert team.audit(flow="p.y") == []
    with Team(team.server) as other:
        stranger = other.join("viewer")
    actors = body_of(team.owner.get(f"{team.path}/audit/actors"))["usernames"]
    assert (person.name in actors, stranger.name in actors) == (True, False)


def test_an_admin_sees_nothing_of_other_workspaces_or_of_a_members_past(team):
    admin = team.join("admin")
    with Team(team.server) as other:
        person = other.join("editor")
        body_of(person.post("/invitation/accept", json={"token": team.invite()}))
        flow = other.client(person).save_flow(approval())
        body_of(person.sign_in(person.name))
        refusal(person.sign_in("absent"), 422)

    seen = admin.get(f"{team.path}/audit")
    assert not [text for text in (other.name, flow, "unknown account") if text in seen.text]
    sign_ins = body_of(admin.get(f"{team.path}/audit", params={"actor": person.name, "action": "session"}))["items"]
    assert [entry["detail"] for entry in sign_ins] == [{"method": "password", "address": "127.0.0.1"}]
    assert team.audit(subject="unknown account")


def test_the_export_has_the_same_entries_and_no_formula(team):
    service = body_of(team.owner.post(f"{team.path}/service-accounts", json={"name": "ci", "role": "viewer"}))
    body_of(team.owner.post(f"{team.path}/service-accounts/{service['username']}/tokens", json={"name": "a;=1+1"}))
    export = team.owner.get(f"{team.path}/audit.csv", params={"subject": team.name})
    rows = list(csv.DictReader(io.StringIO(export.text)))
    assert export.headers["Content-Disposition"] == f'attachment; filename="audit-{team.name}.csv"'
    assert [row["action"] for row in rows] == actions(team.audit(subject=team.name))
    assert "a;'=1+1" in rows[-1]["detail"]


def test_verify_passes_after_concurrent_changes(team):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda n: body_of(team.owner.put(f"{team.path}/secrets/S{n}", json={"value": "v"})), range(24)))
    verified = sayso("audit", "verify", env=team.server.env)
    assert verified.returncode == 0, verified.stderr
    assert sayso("audit", "verify", "--head", verified.stdout, env=team.server.env).returncode == 0


def test_verify_names_an_altered_entry(tmp_path):
    env = {"SAYSO_DATA_DIR": str(tmp_path)}
    assert sayso("admin", "add-user", "reviewer", "--role", "viewer", env=env).returncode == 0
    with closing(sqlite3.connect(tmp_path / "sayso.sqlite3", isolation_level=None)) as database:
        database.execute("UPDATE workspaces_auditentry SET actor = 'another' WHERE number = 2")
    broken = sayso("audit", "verify", env=env)
    assert (broken.returncode, broken.stdout) == (1, "")
    assert "Entry 2 was altered" in broken.stderr


def test_verify_checks_against_the_head_that_it_is_given(server):
    assert "rewritten" in sayso("audit", "verify", "--head", f"1:{'0' * 64}", env=server.env).stderr
    assert sayso("audit", "verify", "--head", "", env=server.env).returncode == 2
