"""Real runners, against real servers."""

import json

import httpx
import pytest

from executions.worker.remote.connection import Connection
from sayso_client import UnreachableError
from tests.support.client import LOCAL, body_of, refusal, until
from tests.support.flow_builders import agent, approval, call, flow_document, http, script
from tests.support.http_service import http_service
from tests.support.packages import add_wheel
from tests.support.runners import Line, Runner, certificate_for
from tests.support.server import Server, refused, sayso, unique

OWN_KEY = "the-runners-own-key"


@pytest.fixture(scope="module")
def service():
    with http_service() as running:
        yield running


@pytest.fixture(scope="module")
def runner(server, admin, service, tmp_path_factory):
    """It reaches the server over HTTPS, through a proxy."""
    folder = tmp_path_factory.mktemp("runner")
    add_wheel(folder / "wheels", "ledger", "1.0")
    certificate, tls = certificate_for("127.0.0.1", folder)
    with Line(server.port, tls=tls) as secure, Line(secure.port, is_proxy=True) as proxy:
        env = {"SAYSO_URL": secure.url, "SSL_CERT_FILE": certificate, "https_proxy": proxy.url, "no_proxy": ""}
        env |= {"UV_FIND_LINKS": str(folder / "wheels"), "UV_OFFLINE": "1", "OWN_KEY": OWN_KEY}
        with Runner(admin, folder, "--secret", "OWN_KEY", SAYSO_LOCAL_PORTS=str(service.server_port), **env) as running:
            until(lambda: body_of(admin.get(f"/runners/{running.name}"))["slots"], "the runner's first call")
            assert proxy.connections
            yield running


def test_files_cross_both_ways_with_modes_links_and_deletions(admin, runner):
    make = "mkdir -p old/deep empty; echo 1 > old/deep/a; echo 0 > k"
    make += "; echo 'echo ran' > tool; chmod 755 tool; ln -s tool link"
    change = (
        "./link; test -d empty; mv old new; chmod 600 k; ln -s /etc/passwd out; mkfifo pipe; head -c 5M /dev/zero > big"
    )
    execution = admin.launch(
        script("make", make),
        script("far", change, needs="make", runner=runner.label),
        script("look", "cat new/deep/a; stat -c %a k; readlink out; stat -c %s big; ls; echo 2 > k", needs="far"),
        script("again", "cat k; test ! -e pipe", needs="look", runner=runner.label),
    )
    ended = execution.ended()
    assert (ended["status"]["state"], execution.log("far"), execution.log("again")) == ("Succeeded", "ran\n", "2\n")
    assert execution.log("look").split() == [
        "1",
        "600",
        "/etc/passwd",
        "5242880",
        "big",
        "empty",
        "k",
        "link",
        "new",
        "out",
        "tool",
    ]
    [attempt] = ended["steps"]["far"]["attempts"]
    assert (attempt["runner"], attempt["command"][-1], execution.file("out")) == (runner.name, change, None)


def test_every_kind_of_step_works_there(admin, runner, service):
    there, environment = {"runner": runner.label}, unique("env")
    body_of(
        admin.put(f"/environments/{environment}", json={"vars": {"A": "a"}, "secrets": {"KEY": "sent-key"}} | there)
    )
    helper = admin.save_agent(unique("agent"), "tr a-z A-Z")
    child = admin.save_flow(script("read", 'cat "$SAYSO_FILES/answer.json"', **there))
    service.replies = [(200, {"ids": [1, 2], "padding": "x" * 9000})]
    reading = {"env": {"KEY": "${{ secrets.KEY }}"}}
    document = flow_document(
        http(service.url, "get", save_to="answer.json", **there),
        script(
            "each", "echo ${{ item }} > item-${{ item }}", for_each="${{ steps.get.json.ids }}", needs="get", **there
        ),
        {"id": "job", "kind": "run", "template": {"python": "job.py", "requirements": ["ledger"]}} | there,
        script("placed", 'test "$KEY" = sent-key; echo ${{ vars.A }} "$KEY"', reading, environment=environment),
        agent("talk", helper, "hello", **there),
        call("child", child, files=["/flow/answer.json"], needs="get"),
        approval(files=["item-2"], needs=["each", "talk", "job", "placed", "child"]),
        script("use", "cat item-1 item-2 talk/answer.md; rm item-2", needs="ask", **there),
        script("last", "test ! -e item-2", needs="use", **there),
        files=["job.py"],
    ) | {"files": {"job.py": "import ledger; print(ledger.VERSION)"}}
    execution = admin.start(body_of(admin.post("/flows", json=document))["metadata"]["name"])
    body_of(admin.decide(execution.approval()))
    assert execution.outcome() == "Succeeded", execution.read()["status"]
    assert (execution.log("placed"), execution.log("use")) == ("a ***\n", "1\n2\nHELLO")
    assert execution.log("job").endswith("1.0\n")
    assert json.loads(execution.child("child").log("read"))["ids"] == [1, 2]
    assert admin.get(f"{execution.path}/steps/talk/answer").text == "HELLO"
    assert not any(b"sent-key" in each.read_bytes() for each in runner.data.rglob("*") if each.is_file())


def test_its_own_secret_reaches_a_step_and_never_the_server(server, admin, runner):
    def launch(text):
        return admin.launch(script("a", text, {"env": {"K": "${{ secrets.OWN_KEY }}"}}, runner=runner.label))

    printed = launch('echo "$K ${#K}"; echo "k=$K" >> "$SAYSO_OUTPUTS"; echo "\\"$K\\"" > "$SAYSO_JSON"')
    assert (printed.ended()["steps"]["a"]["outputs"], printed.log("a")) == ({"k": "***"}, f"*** {len(OWN_KEY)}\n")
    written = launch('echo "key: $K" > settings')
    assert "`settings` holds one of the runner's own secrets" in written.ended()["status"]["reason"]
    assert list(server.flow_folder(written).iterdir()) == []


def test_a_log_is_live_the_work_is_shown_and_a_cancel_stops_it(admin, runner):
    execution = admin.launch(script("a", "echo began; sleep 600", runner=runner.label))
    until(lambda: execution.log("a") == "began\n", "the log")
    shown = body_of(admin.get(f"/runners/{runner.name}"))
    assert (shown["state"], [each["execution"] for each in shown["running"]]) == ("online", [execution.name])
    body_of(execution.post("cancel"))
    until(lambda: not body_of(admin.get(f"/runners/{runner.name}"))["running"], "the program to stop")


def test_its_token_opens_no_other_route_and_no_other_token_opens_its_own(server, admin, runner):
    def call_with(token, name, body="[]", version="0.0.1"):
        headers = {"Authorization": f"Bearer {token}", "Sayso-Version": version}
        return httpx.post(f"{server.url}/api/runner/{name}", content=body, headers=headers, **LOCAL)

    assert admin.get("/flows", headers={"Authorization": f"Bearer {runner.token}"}).status_code == 401
    assert call_with(admin.token, "leave").status_code == 401
    old = body_of(admin.post("/runners", json={"name": unique("old"), "labels": ["old"]}))
    assert "This runner is Sayso 0.0.1, and the server is" in refusal(call_with(old["token"], "offers"), 409)
    assert body_of(admin.get(f"/runners/{old['name']}"))["state"] == "wrong_version"
    assert call_with(old["token"], "list_files", json.dumps(["0" * 32])).status_code == 410
    assert call_with(old["token"], "list_files", '["../x"]').status_code == 422
    assert call_with(old["token"], "_own").status_code == 404


def test_revoking_stops_it_with_its_steps(admin, tmp_path):
    with Runner(admin, tmp_path) as runner:
        execution = admin.launch(script("a", "echo began; sleep 600", runner=runner.label))
        until(lambda: execution.log("a"), "the step to begin")
        body_of(admin.delete(f"/runners/{runner.name}"))
        assert "was revoked" in execution.read()["steps"]["a"]["attempts"][0]["reason"]
        assert (runner.process.wait(60), list(runner.data.iterdir())) == (2, [])
    assert "it was revoked" in runner.log.read_text()


def test_a_call_that_arrives_after_its_process_has_left_does_not_bring_it_back(server, admin):
    made = body_of(admin.post("/runners", json={"name": unique("late"), "labels": ["late"]}))

    def state_after(call, *arguments):
        call(*arguments)
        return body_of(admin.get(f"/runners/{made['name']}"))["state"]

    with Connection(server.url, made["token"]) as first, Connection(server.url, made["token"]) as second:
        assert state_after(first.server.renew, {}) == "online"
        assert state_after(first.server.leave) == "offline"
        assert state_after(first.server.renew, {}) == "offline"
        assert state_after(second.server.renew, {}) == "online"


def test_a_401_that_is_not_the_servers_revokes_nothing():
    with http_service() as proxy:
        proxy.replies = [(401, {"detail": "Sign in."})]
        connection = Connection(f"http://127.0.0.1:{proxy.server_port}", "sayso_runner_x")
        with connection, pytest.raises(UnreachableError):
            connection.server.leave()
    assert not connection.is_revoked.is_set()


def test_a_callers_trace_reaches_a_step_there(admin, runner):
    header, flow = (
        f"00-{'ab' * 16}-{'cd' * 8}-01",
        admin.save_flow(script("a", "echo $TRACEPARENT", runner=runner.label)),
    )
    name = body_of(admin.post("/flow-executions", json={"flow": flow}, headers={"traceparent": header}))["metadata"][
        "name"
    ]
    body_of(admin.get(f"/flow-executions/{name}?wait=30"))
    assert admin.get(f"/flow-executions/{name}/steps/a/logs").text == f"{header}\n"


def test_a_result_outlasts_a_cut_a_restart_of_the_server_and_one_of_the_runner(tmp_path):
    text = 'echo one; until [ -e go ]; do sleep 0.02; done; echo two; echo n=1 >> "$SAYSO_OUTPUTS"'
    with Server(tmp_path) as server, Line(server.port) as line, server.client() as admin:
        with Runner(admin, tmp_path, SAYSO_URL=line.url, SAYSO_DRAIN_SECONDS="60") as runner:
            execution = admin.launch(script("a", text, runner=runner.label))
            until(lambda: execution.log("a"), "the step to begin")
            line.cut()
            server.kill()
            server.launch()
            runner.process.terminate()
            until(lambda: "Waiting up to 60 s" in runner.log.read_text(), "the drain")
            (next(runner.data.glob("*/flow/*")) / "go").touch()
            until(lambda: "has succeeded" in runner.log.read_text(), "the step to end")
            runner.kill()
            server.wait_until_started()
            line.mend()
            runner.start()
            [attempt] = execution.ended()["steps"]["a"]["attempts"]
        assert (attempt["outputs"], execution.log("a"), execution.file("go")) == ({"n": "1"}, "one\ntwo\n", "")
        assert body_of(admin.get(f"/runners/{runner.name}"))["state"] == "offline"


def test_a_server_that_stops_under_an_idle_runner_logs_no_error_and_gets_it_back(tmp_path):
    with Server(tmp_path) as server, server.client() as admin, Runner(admin, tmp_path) as runner:
        until(lambda: body_of(admin.get(f"/runners/{runner.name}"))["slots"], "the runner's first call")
        server.stop()
        assert "ERROR" not in server.log.read_text()
        server.start()
        assert admin.launch(script("a", runner=runner.label)).outcome() == "Succeeded"


def test_commands_add_list_and_revoke_one(admin):
    name = unique("runner")
    added = sayso("runners", "add", name, "--label", "a", "--label", "b", "--flow", "ship", env=admin.cli_env)
    assert (added.stdout[:13], body_of(admin.get(f"/runners/{name}"))["flows"]) == ("sayso_runner_", ["ship"])
    listed = sayso("runners", "list", env=admin.cli_env).stdout.splitlines()
    assert [name, "offline", "a,b", "-", "0"] in [line.split() for line in listed]
    assert sayso("runners", "revoke", name, env=admin.cli_env).returncode == 0
    audited = body_of(admin.get("/audit"))["items"]
    assert [each["action"] for each in audited if each["subject"] == name] == ["runner.revoke", "runner.create"]


def test_a_local_run_has_no_runners_and_runs_the_step_itself(tmp_path):
    (tmp_path / "flow.json").write_text(json.dumps(flow_document(script("a", "echo ran here", runner="private"))))
    done = sayso("run", tmp_path / "flow.json", env={"SAYSO_DATA_DIR": str(tmp_path / "data")})
    assert (done.returncode, "ran here" in done.stdout + done.stderr) == (0, True)


def test_it_refuses_plain_http_beyond_this_machine():
    assert "in the clear" in refused("runner", SAYSO_URL="http://sayso.example.com", SAYSO_TOKEN="x")
