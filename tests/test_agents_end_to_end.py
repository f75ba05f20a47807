"""Model agents from the outside: under `sayso run`, across a crash, and in a flow with a container."""

import json
from datetime import datetime
from pathlib import Path

from tests.support.client import body_of, until
from tests.support.flow_builders import agent, approval, flow_source
from tests.support.model_server import KEY, Reply, calls
from tests.support.server import Server, sayso
from tests.support.terminal import read_until, run_at_terminal

EXAMPLE = Path(__file__).parent.parent / "examples" / "pr-review.yaml"
LIBRARIES = {"pydantic_ai", "openai", "anthropic", "mcp", "genai_prices", "regex"}


def variables(model, vendor="OPENAI"):
    return {f"{vendor}_API_KEY": KEY, f"{vendor}_BASE_URL": model.provider(vendor.lower())["base_url"]}


def test_the_review_example_needs_only_a_key(model):
    model.script(
        calls("read_file", path="change.diff"), "Injection.", calls("set_output", key="advice", value="fix"), "No."
    )
    done = sayso("run", EXAMPLE, "--approve", "sign-off", "--json", env=variables(model))
    assert json.loads(done.stdout)["outputs"] == {"advice": "fix", "approved_by": "local"}, done.stderr
    assert ("OFFSET" in model.requests[1].text, "Model requests: 4, tokens: 480\n" in done.stderr) == (True, True)
    keyless = sayso("run", EXAMPLE)
    assert (keyless.returncode, "set OPENAI_API_KEY" in keyless.stderr) == (2, True)


def test_a_local_run_answers_calls_from_its_options_and_at_the_terminal(model, tmp_path):
    spec = {"model": "anthropic/small", "tools": ["shell"], "approve_tools": ["shell"]}
    steps = [agent("a", "ops"), agent("b", "ops", needs=["a"]), agent("c", "ops", needs=["b"])]
    (flow := tmp_path / "flow.yaml").write_text(
        f"{json.dumps({'kind': 'Agent', 'metadata': {'name': 'ops'}, 'spec': spec})}\n---\n{flow_source(*steps)}"
    )
    model.script(*[calls("shell", command="echo ran-in-$SAYSO_STEP"), "Done."] * 3)
    with run_at_terminal(flow, "--approve", "a", "--deny", "b", env=variables(model, "ANTHROPIC")) as (run, type_in):
        read_until(run.stderr, "Approve this call of step 'c'?")
        type_in("y")
        run.communicate()
    told = [request.text for request in model.requests[1::2]]
    assert (run.returncode, "ran-in-a" in told[0], "denied" in told[1], "ran-in-c" in told[2]) == (0, True, True, True)


def imported(server):
    """The modules that a server started with PYTHONPROFILEIMPORTTIME has loaded."""
    return {line.rpartition("|")[2].strip() for line in server.log.read_text().splitlines()}


def test_a_waiting_call_and_a_counted_request_survive_a_crash(model, tmp_path):
    with Server(tmp_path, **variables(model)) as server:
        admin = server.client()
        helper = admin.save_model_agent("openai", tools=["shell"], approve_tools=["shell"], budget={"requests": 2})
        model.script(
            Reply(calls=[("set_output", {"key": "kept", "value": "yes"}), ("shell", {"command": "echo x >> ran"})])
        )
        waiting = admin.launch(agent("a", helper))
        request = waiting.approval()
        model.script(Reply("Hm", ending="hang"))
        cut_off = admin.launch(agent("a", admin.save_model_agent("openai", budget={"requests": 1})))
        until(lambda: cut_off.log("a") == "Hm")

        server.kill()
        model.script("Done.")
        server.env["OPENAI_API_KEY"] = "read-on-the-first-start-only"
        server.start()
        [pause] = waiting.read()["steps"]["a"]["attempts"][0]["pauses"]
        assert pause["ended_at"] is None
        body_of(admin.decide(request))
        [over] = waiting.read()["steps"]["a"]["attempts"][0]["pauses"]
        assert pause["began_at"] == over["began_at"]
        assert datetime.fromisoformat(over["began_at"]) < datetime.fromisoformat(over["ended_at"])
        assert (waiting.ended()["steps"]["a"]["outputs"], waiting.file("ran")) == ({"kept": "yes"}, "x\n")
        ended = cut_off.ended()
        assert ("1 of 1 requests" in ended["status"]["reason"], ended["usage"]["estimated_requests"]) == (True, 1)
        lost = body_of(admin.get(f"/receipts/{ended['receipts'][0]['run']}"))
        assert (lost["reason"].startswith("Lost"), bool(lost["digest"]), bool(lost["prompt_digest"])) == (True,) * 3
        assert [each.headers["authorization"] for each in model.requests] == [f"Bearer {KEY}"] * 3


def test_a_triage_goes_down_both_branches_and_only_it_loads_the_libraries(model, podman, tmp_path):
    image = podman.import_busybox("localhost/lander:1", programs={"land": 'echo "landed $1"'})

    def reviewer(request):
        if "tool_call_id" in request.text or "Rate" not in request.text:
            return "Noted."
        return calls(
            "write_file", path="$ASTRAEUS_OUTPUTS", content=f"rating={'good' if 'tidy' in request.text else 'poor'}"
        )

    model.script(reviewer)
    with Server(tmp_path, PYTHONPROFILEIMPORTTIME="1", **podman.env) as server:
        admin = server.client()
        helper, is_good = admin.save_model_agent(admin.add_provider(model)), "steps.rate.outputs.rating == 'good'"
        lander = {"image": image, "command": "land", "args": ["${{ inputs.branch }}"]}
        flow = admin.save_flow(
            agent("rate", helper, "Rate ${{ inputs.branch }}."),
            agent("licences", helper, "Check the licences."),
            approval(needs=["rate", "licences"]),
            {"id": "land", "kind": "run", "needs": ["ask"], "when": is_good, "template": lander},
            agent("explain", helper, "Explain /flow/rate/answer.md.", needs=["ask"], when=f"!({is_good})"),
            inputs=[{"name": "branch"}],
            drive="triage",
        )
        assert admin.launch(agent("a", admin.save_agent("plain", "cat"))).outcome() == "Succeeded"
        assert imported(server).isdisjoint(LIBRARIES)

        good, poor = (admin.start(flow, branch=branch) for branch in ("tidy", "messy"))
        for execution in (good, poor):
            body_of(admin.decide(execution.approval()))
            assert execution.outcome() == "Succeeded"
        assert (good.log("land"), good.states()["explain"]) == ("landed tidy\n", "Skipped")
        assert (poor.states()["land"], poor.file("explain/answer.md")) == ("Skipped", "Noted.")
        assert imported(server) & {"pydantic_ai", "anthropic", "mcp"} == {"pydantic_ai"}
