"""The commands that talk to a server."""

import json
import subprocess
import threading
from wsgiref.simple_server import make_server

import pytest

from tests.support.client import body_of, until
from tests.support.contract_builders import commit_all, git
from tests.support.flow_builders import SLOW_TO_STOP, agent, approval, call, event, flow_source, script
from tests.support.server import SAYSO, Server, clean_environment, free_port, sayso, unique
from tests.support.terminal import read_until


@pytest.fixture
def command(editor):
    def run(*arguments, code=0, stdin="", **env):
        done = sayso(*arguments, env=editor.cli_env | env, stdin=stdin)
        assert done.returncode == code, done.stderr
        return done

    return run


def test_apply_takes_a_folder_and_saves_what_is_named_first(command, tmp_path):
    flow, helper = unique("flow"), unique("agent")
    source = flow_source(agent("a", helper), name=flow).replace("\n", "\r\n")
    (tmp_path / "a.json").write_bytes(source.encode())
    (tmp_path / "z.YML").write_text(f"kind: Agent\nmetadata: {{name: {helper}}}\nspec: {{command: cat}}\n")
    (tmp_path / "notes.txt").write_text("Not a flow.")
    done = command("apply", "-f", tmp_path)
    assert (done.stdout, done.stderr) == (
        f"The agent '{helper}' is at version 1.\nThe flow '{flow}' is at version 1.\n",
        "",
    )
    assert json.loads(command("flows", "get", flow, "--json").stdout)["source"] == source
    assert flow in command("flows", "list").stdout


def test_apply_saves_nothing_if_one_document_is_invalid(command, editor):
    good = unique("good")
    both = f"{flow_source(event(), name=good)}\n---\n{flow_source(event(needs=['absent']))}"
    assert "<stdin>:" in command("flows", "apply", "-f", "-", stdin=both, code=2).stderr
    assert editor.get(f"/flows/{good}").status_code == 404


def test_a_request_is_shown_with_its_evidence_and_what_follows(command, editor):
    flow = editor.save_flow(
        script("plan", r"printf 'one\033[2J\ntwo' > plan.txt; echo hosts=3 >> $SAYSO_OUTPUTS"),
        approval(needs=["plan"], files=["plan.txt"]),
        script("apply", "resize ${{ steps.plan.outputs.hosts }}\nreport", needs=["ask"], when="inputs.x == 'go'"),
        inputs=[{"name": "x", "default": "go"}],
    )
    request = editor.start(flow).approval()
    assert command("approvals", "get", request["name"]).stdout.split("\n\n")[3:] == [
        "Inputs\n  x: go",
        "Outputs of plan\n  hosts: 3",
        "plan.txt (11 bytes)\n  one\ufffd[2J\n  two",
        "After it: apply\n  Only if inputs.x == 'go'\n  Script:\n    resize 3\n    report\n",
    ]


def test_an_execution_is_steered_from_start_to_end(command, editor):
    flow = editor.save_flow(
        approval(),
        event(needs=["ask"]),
        script("a", "echo ${{ inputs.x }}", needs=["wait"]),
        inputs=[{"name": "x"}],
        outputs={"n": "${{ steps.wait.outputs.n }}"},
    )
    name = command("flows", "start", flow, "--input", "x=né").stdout.strip()
    assert "May it run?" in command("approvals", "list", "--execution", name).stdout
    assert "chose to deny: No." in command("approvals", "deny", f"{name}.ask.1", "-m", "No.").stdout
    assert "ask  Waiting for a decision." in command("executions", "retry", name, "ask").stdout
    command("approvals", "approve", f"{name}.ask.2")
    command("executions", "send", name, "go", '{"n": 2.50}')

    followed = command("executions", "get", name, "--follow")
    assert (followed.stdout, "a │ né" in followed.stderr) == ("n=2.50\n", True)
    assert command("executions", "logs", name, "a").stdout == "né\n"
    assert command("executions", "json", name, "wait").stdout == '{"n":2.50}\n'
    assert name in command("executions", "list", "--flow", flow, "--state", "succeeded").stdout
    assert "already ended" in command("executions", "cancel", name, code=2).stderr


def test_a_vote_is_withdrawn(command, editor):
    name = editor.launch(approval(quorum=2)).approval()["name"]
    assert "chose to approve" in command("approvals", "approve", name).stdout
    assert "chose to approve" not in command("approvals", "withdraw", name).stdout
    assert "no vote" in command("approvals", "withdraw", name, code=2).stderr


def test_a_cancelled_execution_is_followed_until_its_childs_program_has_exited(server, editor):
    execution = editor.launch(call("sub", editor.save_flow(script("a", SLOW_TO_STOP))))
    child = execution.child("sub")
    command = [SAYSO, "executions", "get", execution.name, "--follow"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=clean_environment(**editor.cli_env)) as run:
        read_until(run.stderr, "began")
        execution.post("cancel")
        read_until(run.stderr, "sub  Stopping")
        (server.flow_folder(child) / "go").touch()
        rest = run.stderr.read()
    assert rest.index("sub/a │ tidied") < rest.index("sub  Cancelled")


def test_following_a_failure_exits_1(command, editor):
    done = command("executions", "start", editor.save_flow(script("a", "exit 3")), "--follow", "--json", code=1)
    assert json.loads(done.stdout)["status"]["state"] == "Failed"


def test_a_wrong_address_or_token_is_named(command, server):
    assert "Set SAYSO_TOKEN" in command("flows", "list", code=2, SAYSO_TOKEN="").stderr
    assert "does not accept SAYSO_TOKEN" in command("flows", "list", code=2, SAYSO_TOKEN="wrong").stderr
    assert "no workspace 'absent'" in command("flows", "list", code=2, SAYSO_WORKSPACE="absent").stderr
    assert "Cannot reach" in command("flows", "list", code=2, SAYSO_URL=f"http://127.0.0.1:{free_port()}").stderr
    assert "SAYSO_URL is" in command("flows", "list", code=2, SAYSO_URL="127.0.0.1").stderr
    with_tls = server.url.replace("http:", "https:")
    assert "SSL_CERT_" in command("flows", "list", code=2, SAYSO_URL=with_tls, SSL_CERT_FILE="/absent").stderr
    assert "not as Sayso does" in command("flows", "list", code=2, SAYSO_URL=f"{server.url}/w/default").stderr


@pytest.mark.parametrize(("kind", "cause"), [("application/json", "No database."), ("text/html", "not running")])
def test_a_server_with_no_database_is_told_from_a_proxy_with_no_server(kind, cause):
    def unavailable(_, start_response):
        start_response("503 Service Unavailable", [("Content-Type", kind)])
        return [b'{"detail": "No database."}']

    with make_server("127.0.0.1", 0, unavailable) as proxy:
        threading.Thread(target=proxy.handle_request, daemon=True).start()
        env = {"SAYSO_URL": f"http://127.0.0.1:{proxy.server_port}", "SAYSO_TOKEN": "any"}
        assert cause in sayso("flows", "list", env=env).stderr


def test_an_admin_vouches_for_one_version(editor, admin):
    helper = editor.save_agent(unique("agent"), "echo One.")
    editor.save_agent(helper, "echo Two.")
    done = sayso("flows", "vouch", helper, "1", "--agent", env=admin.cli_env)
    assert "now counts as saved by an admin" in done.stdout
    versions = body_of(editor.get(f"/agents/{helper}/versions"))["items"]
    assert [(each["version"], each["vouched"]) for each in versions] == [(2, False), (1, True)]


def test_a_step_that_has_no_slot_is_shown_as_queued(tmp_path):
    with Server(tmp_path, SAYSO_SLOTS="1", SAYSO_DRAIN_SECONDS="1") as server:
        admin = server.client()
        execution = admin.start(admin.save_flow(script("a", "sleep 30"), script("b", "sleep 30")))
        shown = sayso("executions", "get", execution.name, env=admin.cli_env).stdout
        assert "b  Queued: Waiting for a free slot." in shown


def test_a_followed_step_is_shown_as_queued_until_it_has_a_slot(tmp_path):
    with Server(tmp_path, SAYSO_SLOTS="1", SAYSO_DRAIN_SECONDS="1") as server:
        admin = server.client()
        ahead = admin.start(admin.save_flow(script("a", "sleep 30")))
        until(lambda: "a  Running" in sayso("executions", "get", ahead.name, env=admin.cli_env).stdout)
        execution = admin.start(admin.save_flow(script("b", "echo begun; sleep 30")))
        command = [SAYSO, "executions", "get", execution.name, "--follow"]
        env = clean_environment(**admin.cli_env)
        with subprocess.Popen(command, env=env, stderr=subprocess.PIPE, text=True) as follower:
            try:
                assert "b  Queued: Waiting for a free slot." in read_until(follower.stderr, "b  ")
                sayso("executions", "cancel", ahead.name, env=admin.cli_env)
                assert "b  Running" in read_until(follower.stderr, "begun")
            finally:
                follower.kill()


def test_apply_records_the_commit_and_describes_a_change_as_markdown(command, editor, tmp_path):
    flow, file = unique("flow"), tmp_path / "flows" / "a.json"
    file.parent.mkdir()
    file.write_text(flow_source(approval(), script("ship", needs=["ask"]), name=flow))
    commit_all(tmp_path)
    apply = "apply", "-f", file.parent, "--source", unique("repo"), "--prune"
    command(*apply)
    file.write_text(flow_source(script("ship", "echo '```'"), name=flow))
    markdown = command(*apply, "--dry-run").stdout

    assert f"### Change the flow `{flow}`\n\n- **Warning:**" in markdown
    assert "\n````diff\n" in markdown
    saved = body_of(editor.get(f"/flows/{flow}"))
    assert (saved["version"], saved["origin"]["path"]) == (1, "flows/a.json")
    assert (saved["commit"], saved["author"]) == (git(tmp_path, "rev-parse", "HEAD").strip(), "Tests <tests@localhost>")
    assert json.loads(command(*apply, "--json").stdout)["items"][0]["commit"].endswith("-dirty")


def test_many_are_cancelled_only_once_that_is_confirmed(command, editor):
    flow = editor.save_flow(approval(), inputs=[{"name": "order"}])
    executions = [editor.start(flow, order=order) for order in "12"]
    chosen = "--flow", flow, "--since", "2h"
    assert "order=2" in command("executions", "list", *chosen).stdout
    assert "Cancel 2 unfinished executions? Nothing was done" in command("executions", "cancel", *chosen, code=2).stderr
    command("executions", "cancel", "--flow", "", "--since", "2h", "--yes", code=2)
    done = json.loads(command("executions", "cancel", *chosen, "--yes", "--json").stdout)
    assert [(each["execution"], each["outcome"]) for each in done["targets"]] == [
        (each.name, "done") for each in executions
    ]
