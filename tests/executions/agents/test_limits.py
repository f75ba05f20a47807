"""Budgets, prices and guardrails."""

import pytest

from executions.actions.control import retry_step
from executions.engine.states import State
from flows.base.errors import InvalidError
from flows.connections.providers import Tokens, cost_of
from flows.language import patterns
from flows.models import Provider
from tests.executions.by_hand import work_until_idle
from tests.support.flow_builders import script
from tests.support.model_server import Refusal, Reply, calls

LOOP = calls("list_files")
RETRIED = {"retry": {"max": 2}}
CARD = "4000123412341234"


@pytest.mark.parametrize(
    ("budget", "requests", "spent"),
    [
        ({"requests": 3}, 3, "3 of 3 requests"),
        ({"tokens": 240}, 2, "240 of 240 tokens"),
        ({"usd": 0.01}, 4, "$0.012 of $0.01"),
        ({"usd": 100}, 50, "50 of 50 requests"),
    ],
)
def test_a_spent_budget_ends_the_step_for_good(desk, budget, requests, spent):
    run = desk.run(LOOP, budget=budget, step=RETRIED)
    assert (len(desk.model.requests), run.attempt.n, spent in run.step.reason) == (requests, 1, True)


def test_a_budget_covers_faults_attempts_pauses_and_a_retry_by_hand(desk):
    run = desk.run(*[Refusal(500)] * 4, LOOP, budget={"requests": 6}, approve_tools=["files"], step=RETRIED)
    while run.requests:
        run.decide()
        work_until_idle()
    assert (run.attempt.n, "budget" in run.step.reason) == (2, True)
    retry_step(desk.member, run.execution.name, "a")
    work_until_idle()
    assert (run.attempt.n, len(desk.model.requests)) == (3, 6)


def test_a_budget_covers_rounds(desk):
    desk.run(budget={"requests": 2}, step={"repeat": {"until": "false", "max": 5}})
    assert len(desk.model.requests) == 2


def test_an_unknown_price_is_not_shown_as_free_nor_allowed_a_budget(desk):
    desk.set_provider("openai", prices={})
    usage = desk.run().receipt.usage
    assert (usage.usd, usage.unpriced_requests) == (None, 1)
    with pytest.raises(InvalidError, match="price of local/small is not known"):
        desk.start(budget={"usd": 1})


def test_list_prices_hold_only_at_the_vendor_and_an_admins_come_first():
    tokens = Tokens(input=10**5)
    assert cost_of(Provider(kind="openai"), "gpt-4o", tokens) > cost_of(Provider(kind="openai"), "gpt-4o-mini", tokens)
    assert cost_of(Provider(kind="openai"), "no-such-model", tokens) is None
    assert cost_of(Provider(kind="openai", base_url="http://localhost"), "gpt-4o", tokens) is None
    assert cost_of(Provider(kind="openai", prices={"gpt-4o": {"input": 0.1, "output": 0}}), "gpt-4o", tokens) == 10**7


def test_a_refused_prompt_is_never_sent(desk):
    run = desk.run(guardrails={"deny_input": [r"\d{16}"]}, step={"input": f"Charge {CARD}"} | RETRIED)
    assert run.step.reason == r"Stopped by the guardrail deny_input: `\d{16}` matches the prompt."
    assert (desk.model.requests, run.attempt.n, bool(run.receipt.digest)) == ([], 1, True)


def test_a_refused_result_is_never_sent(desk):
    run = desk.run(
        calls("read_file", path="card"),
        guardrails={"deny_input": [r"\d{16}"]},
        before=[script("save", f"echo {CARD} > card")],
        step={"needs": ["save"]},
    )
    assert ("the result of read_file" in run.step.reason, len(desk.model.requests)) == (True, 1)


def test_a_refused_reply_is_paid_for_and_kept_nowhere(desk):
    guarded = {"guardrails": {"deny_output": [r"\d{16}"]}}
    run = desk.run(Reply(f"It is {CARD}.", [("list_files", {})]), **guarded)
    assert (run.step.final, run.call_states, run.receipt.usage.usd) == (True, [], 0.003)
    assert ("It is" in run.everything_kept(), (run.folder / "a").exists()) == (False, False)
    assert desk.run("Harmless.", **guarded).log == "Harmless.\n"


@pytest.mark.parametrize(
    "reply",
    [
        calls("set_output", key="card", value=CARD),
        calls("set_output", name="card", value=CARD),
        calls("write_file", path="$SAYSO_OUTPUTS", content=f"fine=yes\ncard={CARD}"),
    ],
)
def test_a_refused_output_is_kept_nowhere(desk, reply):
    run = desk.run(reply, "Set.", guardrails={"deny_output": [r"\b\d{16}\b"]})
    assert ("matches an output" in run.step.reason, run.step.final) == (True, True)
    assert (CARD in run.everything_kept(), len(desk.model.requests)) == (False, 1)


def test_refused_arguments_stop_the_whole_reply_however_they_are_escaped(desk):
    asked = [("write_file", {"path": "first", "content": ""}), ("shell", r'{"command": "\u0072m\t-rf x"}')]
    guardrails = {"deny_tool_args": [r"^rm\s+-rf"]}
    run = desk.run(Reply(calls=asked), tools=["files", "shell"], approve_tools=["shell"], guardrails=guardrails)
    assert (run.step.final, run.call_states, run.requests) == (True, ["Cancelled", "Blocked"], [])


def test_a_pattern_that_takes_too_long_counts_as_a_match(desk, monkeypatch):
    monkeypatch.setattr(patterns, "MATCH_SECONDS", 0.05)
    run = desk.run(guardrails={"deny_input": [r"^(a|aa)+\1$"]}, step={"input": "a" * 200 + "!"})
    assert ("took too long" in run.step.reason, desk.model.requests) == (True, [])


@pytest.mark.parametrize(
    ("program", "prompt", "subject"),
    [
        ("touch ran", CARD, "the prompt"),
        (f"echo {CARD[:8]}''{CARD[8:]}", "Go.", "the answer"),
        (f'echo card={CARD[:8]}""{CARD[8:]} >> "$SAYSO_OUTPUTS"', "Go.", "an output"),
    ],
)
def test_guardrails_hold_for_a_command_agent(desk, program, prompt, subject):
    guardrails = {"deny_input": [r"\d{16}"], "deny_output": [r"\d{16}"]}
    run = desk.run(command=["sh", "-c", program], guardrails=guardrails, step={"input": prompt} | RETRIED)
    assert (run.step.reason.endswith(f"matches {subject}."), run.attempt.n) == (True, 1)
    assert (CARD in run.everything_kept(), list(run.folder.iterdir())) == (False, [])


def test_a_command_agent_that_passes_is_logged(desk):
    run = desk.run(command=["cat"], guardrails={"deny_output": ["forbidden"]})
    assert (run.step.state, run.log, run.receipt.usage) == (State.SUCCEEDED, "Begin.", None)
