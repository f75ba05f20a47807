"""What a request shows, and who may open an execution's files, where there are secrets."""

import hashlib
import subprocess

import pytest

from tests.console.api.test_artifacts import bundle
from tests.console.api.test_secrets_in_steps import new_secret
from tests.support.client import body_of, refusal, until
from tests.support.contract_builders import shell
from tests.support.flow_builders import approval, event, script
from tests.support.server import unique


def evidence(admin, env, text, *files, **fields):
    execution = admin.launch(script("make", text, {"env": env}), approval(needs=["make"], files=files, **fields))
    return execution, execution.approval()


def read(client, request, path):
    return client.get(f"/approvals/{request['name']}/files/{path}")


@pytest.mark.parametrize("encoding", ["UTF-8", "UTF-16LE", "UTF-16BE"])
def test_a_file_is_masked_and_readable_in_any_encoding(server, admin, viewer, encoding):
    _, env = new_secret(admin, value := unique("s3crét"))
    make = rf"""printf '\357\273\277Zoë;%s\r\n' "$KEY" | iconv -f UTF-8 -t {encoding} > pay.csv; echo plain > other"""
    execution, request = evidence(admin, env, make, "pay.csv", "other")
    real, shown = (f"\ufeffZoë;{each}\r\n".encode(encoding) for each in (value, "***"))

    assert (read(viewer, request, "pay.csv").content, admin.get(f"{execution.path}/files/pay.csv").content) == (
        shown,
        real,
    )
    csv, other = request["files"]
    assert (csv["kind"], csv["size"], csv["masked"], other["masked"]) == ("text", len(shown), True, False)
    assert hashlib.sha256(real).hexdigest() not in csv["digest"]
    assert request["note"] == "A secret is shown as *** in 'pay.csv'."
    command = [*server.program, "approvals", "get", request["name"]]
    printed = subprocess.run(command, env=viewer.cli_env, capture_output=True, text=True, check=True).stdout
    assert "\n  Zoë;***\n" in printed
    body_of(admin.decide(request, digest=request["digest"]))
    assert execution.outcome() == "Succeeded"


def test_a_value_stays_masked_when_it_is_replaced_or_deleted(admin, viewer):
    name, env = new_secret(admin, unique("first"))
    execution = admin.launch(
        script("make", 'echo "key=$KEY" > conf', {"env": env}),
        event(needs=["make"]),
        script("print", "cat conf", needs=["wait"]),
        approval(needs=["print"], files=["conf"]),
    )
    until(lambda: execution.states()["wait"] == "Waiting")
    body_of(admin.put(f"/secrets/{name}", json={"value": unique("second")}))
    body_of(execution.post("events/go", json={}))
    request = execution.approval()
    admin.delete(f"/secrets/{name}").raise_for_status()
    body_of(admin.decide(request, "deny"))
    assert (execution.log("print"), read(viewer, request, "conf").text) == ("key=***\n", "key=***\n")


def test_the_question_the_values_and_the_changes_are_masked(admin, viewer):
    _, env = new_secret(admin, value := unique("s3cret"))
    flow = admin.save_flow(
        script("make", 'echo "$SAYSO_ATTEMPT $KEY" > conf', {"env": env}),
        approval(needs=["make"], target="Use ${{ inputs.key }}?", files=["conf"], restart_from="make"),
        script("use", "echo ${{ inputs.key }}", needs=["ask"]),
        inputs=[{"name": "key"}],
    )
    execution = admin.start(flow, key=value)
    body_of(admin.decide(execution.approval(), "request_changes", comment="Again."))
    request = execution.approval()
    briefing = viewer.get(f"/approvals/{request['name']}/briefing")
    assert (request["target"], request["note"]) == ("Use ***?", "A secret is shown as *** in the question, 'conf'.")
    assert (value in briefing.text, briefing.json()["masked"]) == (False, True)
    assert briefing.json()["changes"] == [{"subject": "conf", "diff": "@@ -1 +1 @@\n-1 ***\n+2 ***"}]


def test_a_checkpoint_is_masked(admin, editor):
    _, env = new_secret(admin, value := unique("s3cret"))
    node = shell('echo "key=$KEY" | tee conf > "$1"', makes=["note"], human_approval=True, env=env)
    request = editor.start(body_of(editor.post("/flows", json=bundle({"a": node})))["metadata"]["name"]).approval()
    for path in ("changes.diff", "a/note"):
        text = read(editor, request, path).text
        assert ("key=***" in text, value in text) == (True, False)


def test_files_are_for_admins_and_approvers_once_a_step_has_a_protected_secret(admin, editor, viewer):
    name, env = new_secret(admin, unique("s3cret"))
    body_of(admin.put(f"/secrets/{name}", json={"requires_approval_by": "role:admin"}))
    execution = editor.launch(
        script("plan", "echo plan > plan"),
        approval(needs=["plan"], approvers=["role:admin"], files=["plan"]),
        script("log-in", 'echo "$KEY" > npmrc', {"env": env}, needs=["ask"]),
        approval("check", needs=["log-in"], approvers=[f"user:{viewer.name}"], files=["npmrc"]),
        drive=(drive := unique("work")),
    )
    before = execution.approval()
    assert (execution.file("plan"), execution.read()["files_closed"]) == ("plan\n", None)
    body_of(admin.decide(before))
    after = execution.approval()

    reason = execution.read()["files_closed"]
    assert f"protected secret {name}" in reason
    own = [f"{execution.path}/{way}" for way in ("files", "files/npmrc", "files.zip", "artifacts.zip")]
    in_drive = [f"/drives/{drive}/files{way}" for way in (f"?path={execution.name}", f"/{execution.name}/npmrc")]
    for path in (*own, *in_drive, f"/approvals/{after['name']}/files/npmrc"):
        assert (path, refusal(editor.get(path), 403)) == (path, reason)
    assert admin.get(f"{execution.path}/files/npmrc").status_code == 200
    assert (read(viewer, after, "npmrc").text, read(editor, before, "plan").text) == ("***\n", "plan\n")
