"""What holds on every wire protocol: the loop, keys, and the faults of providers."""

import json
import re

import pytest

from executions.agents.event_loop import Background
from executions.engine.states import State
from flows.connections.providers import set_provider
from tests.executions.by_hand import work_until_idle
from tests.support.model_server import KEY, Refusal, Reply, calls, model_server
from tests.support.server import free_port


def test_a_run_goes_through_a_tool_and_a_pause_to_its_answer(any_desk):
    first = Reply("Let me see.", [("set_output", {"key": "n", "value": 7}), ("list_files", {})])
    run = any_desk.run(first, "All is well.", instructions="Be brief.", approve_tools=["list_files"])
    run.decide()
    work_until_idle()

    assert (run.step.state, run.step.outputs) == (State.SUCCEEDED, {"n": "7"})
    assert (run.folder / "a/answer.md").read_text() == "All is well."
    for said in ("Be brief.", "Begin.", "Let me see.", "Set: n.", "The folder is empty."):
        assert any_desk.last_told.count(said) == 1
    assert [entry.kind for entry in run.transcript] == [
        *("instructions", "prompt", "reply", "tool_call", "tool_call"),
        *("tool_result", "tool_approval", "tool_result", "reply"),
    ]
    assert run.log.splitlines() == [
        "Let me see.",
        '[sayso: set_output { "key": "n", "value": 7 }]',
        "[sayso: list_files {}]",
        "All is well.",
    ]
    usage = run.receipt.usage
    assert (usage.requests, usage.input_tokens, usage.output_tokens, usage.usd) == (2, 200, 40, 0.006)
    assert usage.estimated_requests == 0


def test_nothing_of_the_servers_environment_is_sent(any_desk, monkeypatch):
    for name in ("API_KEY", "ADMIN_KEY", "AUTH_TOKEN", "ORG_ID", "PROJECT_ID"):
        for vendor in ("OPENAI", "ANTHROPIC"):
            monkeypatch.setenv(f"{vendor}_{name}", "ambient")
            monkeypatch.setenv(f"{vendor}_CUSTOM_HEADERS", "X-Team: ambient\nAuthorization: Bearer ambient")
            monkeypatch.setenv(f"{vendor}_BASE_URL", f"{any_desk.model.url}/ambient")
    any_desk.run()
    [request] = any_desk.model.requests
    assert "ambient" not in str(request)
    assert request.headers.get("x-api-key", request.headers.get("authorization")) in (KEY, f"Bearer {KEY}")


@pytest.mark.parametrize("kind", ["openai", "anthropic"])
def test_a_provider_with_no_key_is_sent_none(desk, monkeypatch, kind):
    monkeypatch.setenv(f"{kind.upper()}_API_KEY", "ambient")
    desk.set_provider(kind, key="")
    assert desk.run().step.state is State.SUCCEEDED
    assert desk.model.requests[0].headers.keys().isdisjoint({"authorization", "x-api-key"})


def test_the_vendors_are_asked_to_store_nothing_and_to_cache(desk, monkeypatch):
    for kind in ("openai", "anthropic"):
        desk.become_vendor(monkeypatch, kind)
        desk.run()
    openai, anthropic = desk.model.requests
    assert (openai.body["store"], "cache_control" in anthropic.text) == (False, True)


def test_a_redirect_is_not_followed_with_the_key(any_desk):
    with model_server() as elsewhere:
        run = any_desk.run(lambda request: Refusal(307, headers={"Location": elsewhere.url + request.path}))
        assert (run.step.state, elsewhere.requests) == (State.FAILED, [])


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (Refusal(429), "limiting the rate"),
        (Refusal(503, "Back soon"), "failed (503): Back soon."),
        (Reply("Half an ans", [("list_files", {})], ending="cut"), "cut its reply short"),
    ],
    ids=["429", "503", "cut"],
)
def test_a_passing_fault_is_retried_and_then_named(any_desk, fault, cause):
    mended = any_desk.run(fault, "Whole.")
    assert ((mended.folder / "a/answer.md").read_text(), mended.call_states) == ("Whole.", [])
    assert "Half" not in any_desk.last_told

    broken = any_desk.run(fault)
    assert cause in broken.step.reason
    assert (broken.step.final, broken.receipt.usage.requests) == (False, 4)


def test_retry_after_is_waited_out_unless_it_is_long(any_desk, monkeypatch):
    waits = []
    monkeypatch.setattr(Background, "sleep", lambda _, seconds: waits.append(seconds))
    run = any_desk.run(Refusal(429, headers={"Retry-After": "17"}), Refusal(429, headers={"Retry-After": "3600"}))
    assert (waits, run.step.final) == ([17], True)
    assert "a pause of 1 hour" in run.step.reason


def test_a_wrong_key_is_named_and_not_repeated(any_desk):
    run = any_desk.run(Refusal(401, f"Incorrect key: {KEY}", "authentication_error"), step={"retry": {"max": 2}})
    assert "refused its key" in run.step.reason
    assert KEY not in run.everything_kept()
    assert (len(any_desk.model.requests), run.receipt.usage.usd) == (1, 0)


def test_a_context_overflow_is_named(any_desk):
    overflow = Refusal(400, "prompt is too long: 9000 tokens > 8192 maximum", "context_length_exceeded")
    anthropic_overflow = Refusal(400, overflow.message, "invalid_request_error")
    run = any_desk.run(lambda request: anthropic_overflow if "messages" in request.path else overflow)
    assert ("context window" in run.step.reason, run.step.final) == (True, True)


def test_malformed_arguments_are_told_to_the_model(any_desk):
    slips = [
        ("read_file", '{"path": '),
        ("read_file", "[1]"),
        ("read_file", {"file": "x"}),
        ("shell", {"command": ":"}),
    ]
    run = any_desk.run(Reply(calls=slips), "Sorry.", approve_tools=["files"])
    assert (run.step.state, run.call_states) == (State.SUCCEEDED, ["Invalid"] * 4)
    for advice in ("valid JSON object", "not an object", "path: Field required", "no such tool"):
        assert advice in any_desk.last_told


def test_an_empty_answer_gets_a_reminder_and_then_a_reason(any_desk):
    assert any_desk.run(calls("list_files"), "", "There.").step.state is State.SUCCEEDED
    assert "Your reply was empty" in any_desk.last_told
    assert "empty answer 3 times" in any_desk.run(" ").step.reason


def test_no_call_of_a_truncated_reply_is_made(any_desk):
    run = any_desk.run(Reply("So", [("write_file", {"path": "x", "content": ""})], ending="length"))
    assert ("cut off" in run.step.reason, list(run.folder.iterdir())) == (True, [])


def test_a_reply_with_an_unknown_ending_is_not_taken_for_whole(any_desk):
    def abort(events):
        return json.loads(re.sub('"(stop|end_turn|completed)"', '"abort"', json.dumps(events)))

    run = any_desk.run(Reply("Half an ans", rewrite=abort))
    assert "cut its reply short: it ended with 'abort'. Asked 4 times." in run.step.reason


def test_a_reply_with_no_usage_is_estimated(any_desk):
    run = any_desk.run(Reply("word " * 60, [("list_files", {})], usage=None), budget={"tokens": 2000})
    usage = run.receipt.usage
    assert "of 2,000 tokens" in run.step.reason
    assert usage.estimated_requests == usage.requests < 6
    assert usage.output_tokens >= 100 * usage.requests


def test_a_provider_that_is_down_is_named(desk):
    set_provider(desk.member, "local", "openai", f"http://127.0.0.1:{free_port()}", "", {})
    run = desk.run()
    assert ("could not be reached: Connection refused." in run.step.reason, run.receipt.usage.input_tokens) == (True, 0)
    set_provider(desk.member, "local", "openai", desk.model.url.replace("http:", "https:"), "", {})
    assert "could not be reached: [SSL" in desk.run().step.reason


def test_a_reply_that_never_ends_is_cut_off(desk, monkeypatch):
    monkeypatch.setattr("executions.agents.chat.MAX_ANSWER_BYTES", 100)
    run = desk.run(Reply("and so on " * 20, ending="hang"))
    assert "ran on past" in run.step.reason
    assert desk.model.hung_up.wait(30)


def test_a_timeout_closes_the_request_and_keeps_its_estimate(desk, no_timeout_until):
    no_timeout_until(lambda: desk.model.requests)
    run = desk.run(Reply("Thinking", ending="hang"), step={"timeout_seconds": 1})
    assert (run.step.reason, run.receipt.usage.estimated_requests) == ("Timed out after 1 second.", 1)
    assert desk.model.hung_up.wait(30)
