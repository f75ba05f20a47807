"""Providers, MCP servers, trials, transcripts and cost, on a real server."""

import hashlib
import json

import pytest

from tests.support.client import Execution, body_of, refusal, until
from tests.support.flow_builders import agent, call, script
from tests.support.model_server import KEY, Refusal, Reply, calls
from tests.support.server import unique


@pytest.fixture
def provider(admin, model):
    return admin.add_provider(model)


def listed(client, path, name):
    return next(item for item in body_of(client.get(path, params={"limit": 500}))["items"] if item["name"] == name)


def test_a_key_is_never_shown_nor_sent_to_a_new_address(server, admin, viewer, model, provider):
    path, keyless = f"/providers/{provider}", model.provider() | {"api_key": None}
    assert body_of(admin.put(path, json=keyless))["has_key"]
    for change in ({"base_url": f"{model.url}/other"}, {"base_url": None}, {"kind": "anthropic"}):
        assert "Give `api_key` again" in refusal(admin.put(path, json=keyless | change), 422)
    assert listed(admin, "/providers", provider)["base_url"] == f"{model.url}/v1"
    choices = body_of(viewer.get("/agent-choices"))
    assert {"name": provider, "kind": "openai", "models": ["small"]} in choices["providers"]
    assert KEY not in admin.get("/providers").text + admin.get("/audit").text
    assert not any(KEY.encode() in file.read_bytes() for file in server.data.glob("sayso.sqlite3*"))
    body_of(admin.delete(path))
    assert admin.delete(path).status_code == 404


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("providers/bad", {"kind": "openai"}),
        ("providers/bad", {"kind": "openai", "base_url": "localhost:11434"}),
        ("providers/bad", {"kind": "openai", "base_url": "http://me:hidden@localhost"}),
        ("providers/bad", {"kind": "openai", "api_key": "hidden\nline"}),
        ("providers/bad", {"kind": "openai", "api_key": "hidden\ud800"}),
        ("providers/bad", {"kind": "openai", "api_key": "hidden", "prices": {"m": {"input": -1, "output": 1}}}),
        ("providers/Bad", {"kind": "openai", "api_key": "hidden"}),
        ("mcp-servers/bad", {}),
        ("mcp-servers/bad", {"url": "http://localhost", "command": ["x"]}),
        ("mcp-servers/bad", {"url": "http://localhost?token=hidden"}),
        ("mcp-servers/bad", {"url": "http://localhost", "env": {"A": "hidden"}}),
        ("mcp-servers/bad", {"url": "http://localhost", "headers": {"A": "hidden\r\nB: c"}}),
        ("mcp-servers/bad", {"command": ["x"], "env": {"hidden value": "A"}}),
        ("mcp-servers/bad", {"image": "--privileged"}),
        ("mcp-servers/shell", {"command": ["x"]}),
    ],
)
def test_a_bad_definition_is_refused_without_being_repeated(admin, path, body):
    response = admin.put(f"/{path}", content=json.dumps(body))
    assert "hidden" not in refusal(response, 422)
    assert admin.delete(f"/{path}").status_code == 404


def test_a_servers_secrets_are_never_shown_nor_given_to_a_new_program(admin):
    name = unique("tracker")
    path, program = f"/mcp-servers/{name}", {"command": ["sh", "-c", 'echo "got $TOKEN" >&2; exit 1']}
    body_of(admin.put(path, json=program | {"env": {"TOKEN": KEY}}))
    assert body_of(admin.put(path, json=program | {"description": "Tickets"}))["env_names"] == ["TOKEN"]
    assert "again" in refusal(admin.put(path, json={"command": ["env"]}), 422)
    assert "got ***" in refusal(admin.post(f"{path}/test"), 409)
    assert KEY not in admin.get("/mcp-servers").text + admin.get("/audit").text
    assert body_of(admin.put(path, json={"command": ["env"], "env": {}}))["env_names"] == []


@pytest.mark.parametrize("kind", ["openai", "anthropic"])
def test_an_admin_can_try_a_provider(admin, model, kind):
    path = f"/providers/{admin.add_provider(model, kind)}"
    assert body_of(admin.post(f"{path}/test"))["models"] == ["large", "small"]
    model.script("ready", Refusal(404, "No such model", "model_not_found"))
    assert body_of(admin.post(f"{path}/test", json={"model": "small"}))["answer"] == "ready"
    assert "No such model" in refusal(admin.post(f"{path}/test", json={"model": "huge"}), 409)
    body_of(admin.put(path, json=model.provider(kind) | {"api_key": "a-mistyped-key"}))
    problem = refusal(admin.post(f"{path}/test"), 409)
    assert ("401" in problem, "mistyped" in problem) == (True, False)


def test_what_is_missing_warns_on_saving_and_says_how_to_add_it_on_starting(editor, provider):
    document = {"metadata": {"name": unique("lone")}, "spec": {"model": "absent/small", "mcp_servers": ["absent"]}}
    saved = body_of(editor.post("/agents", json=document))
    assert [found["code"] for found in saved["diagnostics"]] == ["missing-provider", "missing-mcp-server"]
    serverless = editor.save_model_agent(provider, mcp_servers=["absent"])
    for name, page in ((saved["metadata"]["name"], "Providers"), (serverless, "MCP servers")):
        response = editor.post("/flow-executions", json={"flow": editor.save_flow(agent("a", name))})
        assert f"An admin can add it under Settings, {page}" in refusal(response, 422)


def test_text_shows_as_it_comes_and_a_cancel_closes_the_request(editor, model, provider):
    model.script(Reply("Thinking aloud", ending="hang"))
    execution = editor.launch(agent("a", editor.save_model_agent(provider)))
    until(lambda: execution.log("a") == "Thinking aloud", "the streamed text")
    assert execution.read()["usage"]["estimated_requests"] == 1
    body_of(execution.post("cancel"))
    assert model.hung_up.wait(30)
    path = f"/receipts/{execution.read()['receipts'][0]['run']}"
    until(lambda: body_of(editor.get(path))["digest"], "the seal")
    assert body_of(editor.get(path))["state"] == "Cancelled"


def test_a_transcript_is_followed_to_a_receipt_that_the_audit_log_vouches_for(admin, editor, viewer, model, provider):
    model.script(calls("write_file", path="x", content="é"), "Written.")
    helper = editor.save_model_agent(provider, approve_tools=["write_file"], approvers=[f"user:{viewer.name}"])
    execution = editor.launch(agent("a", helper))
    request = execution.approval()
    assert listed(viewer, "/approvals", request["name"])["can_decide"]
    path = f"/receipts/{request['tool_call']['run']}"
    first = body_of(viewer.get(f"{path}/transcript", params={"limit": 3}))
    second = body_of(viewer.get(f"{path}/transcript", params={"cursor": first["next"]}))
    assert (second["items"][0]["call"]["approval"], second["next"], second["complete"]) == (
        request["name"],
        None,
        False,
    )

    body_of(viewer.decide(request, digest=request["digest"]))
    assert execution.outcome() == "Succeeded"
    [decided] = body_of(admin.get("/audit", params={"action": "approval", "subject": request["name"]}))["items"]
    call = decided["detail"]["tool_call"]
    assert (call["agent"], call["tool"]) == (helper, "write_file")
    assert json.loads(call["arguments"]) == {"path": "x", "content": "é"}
    rest = body_of(viewer.get(f"{path}/transcript", params={"cursor": second["cursor"]}))
    assert ([entry["text"] for entry in rest["items"]], rest["complete"]) == (["Wrote 2 bytes.", "Written."], True)

    receipt = body_of(viewer.get(path))
    assert (receipt["model"], receipt["tool_calls"][0]["approved_by"]) == (f"{provider}/small", viewer.name)
    assert receipt["answer_digest"] == f"sha256:{hashlib.sha256(b'Written.').hexdigest()}"
    [entry] = body_of(admin.get("/audit", params={"action": "receipt.seal", "subject": receipt["run"]}))["items"]
    stated = receipt.pop("digest")
    recomputed = hashlib.sha256(json.dumps(receipt, sort_keys=True, separators=(",", ":")).encode()).hexdigest()
    assert stated == entry["detail"]["digest"] == f"sha256:{recomputed}"


def test_cost_adds_up_through_attempts_steps_children_and_the_flow(admin, model, provider):
    model.script(Reply("Cut", ending="length"), "Done.")
    helper = admin.save_model_agent(provider)
    child = admin.save_flow(agent("a", helper), call("deeper", admin.save_flow(agent("a", helper))))
    flow = admin.save_flow(agent("own", helper), call("sub", child, needs=["own"]), script("plain"))
    execution = admin.start(flow)
    whole = execution.ended()
    own, sub, plain = whole["steps"].values()
    assert [attempt["usage"]["usd"] for attempt in own["attempts"]] == [0.003, 0.003]
    assert (own["usage"]["usd"], sub["usage"]["usd"], plain["usage"]) == (0.006, 0.006, None)
    assert (whole["usage"]["usd"], whole["usage"]["input_tokens"]) == (0.012, 400)
    [summary] = body_of(admin.get("/flow-executions", params={"flow": flow}))["items"]
    assert summary["usage"] == whole["usage"] == body_of(admin.get(f"/flows/{flow}/usage"))["usage"]
    assert body_of(admin.get(f"/flows/{child}/usage"))["usage"]["usd"] == 0.006
    body_of(admin.delete(execution.path))
    assert body_of(admin.get(f"/flows/{flow}/usage"))["usage"]["requests"] == 0


def tried(client, **body):
    return Execution(client, body_of(client.post("/agent-trials", json=body))["metadata"]["name"])


def test_a_draft_is_tried_under_the_rules_of_a_step_and_saves_nothing(editor, model, provider):
    model.script(calls("list_files"))
    name, spec = unique("draft"), {"model": f"{provider}/small", "approve_tools": ["files"], "budget": {"requests": 1}}
    trial = tried(editor, source=json.dumps({"metadata": {"name": name}, "spec": spec}), prompt="Say ${{ inputs.x }}")
    body_of(editor.decide(trial.approval()))
    ended = trial.ended()
    assert (ended["spec"]["trial"], "budget" in ended["status"]["reason"]) == (True, True)
    assert "Say ${{ inputs.x }}" in model.requests[0].text
    assert body_of(editor.get(f"/receipts/{ended['receipts'][0]['run']}"))["version"] is None
    for listing in ("/agents", "/flows"):
        assert name not in editor.get(listing, params={"limit": 500}).text
    assert editor.post("/flow-executions", json={"flow": ended["spec"]["flow"]}).status_code == 404


def test_an_old_version_is_tried_and_a_bad_trial_is_refused(editor):
    name = editor.save_agent(unique("echo"), "echo first")
    editor.save_agent(name, "echo second")
    trial = tried(editor, agent=name, version=1, prompt="Go.")
    assert (trial.outcome(), trial.log("agent")) == ("Succeeded", "first\n")
    needs_secret = json.dumps(
        {"metadata": {"name": name}, "spec": {"command": "env", "env": {"A": "${{ secrets.NO }}"}}}
    )
    for body in ({}, {"agent": name, "source": ""}, {"source": "spec: {}"}, {"source": needs_secret}):
        assert editor.post("/agent-trials", json=body | {"prompt": "Go."}).status_code == 422
