"""Retries, rounds and time limits."""

import pytest

from executions.engine.events import AttemptEnded, Cancel, RetryAsked
from executions.engine.result import Success
from executions.engine.retrying import retry_problem
from flows.language.plan import Rules
from tests.executions.engine.driver import start
from tests.support.flow_builders import approval, call, event, script, sleep


def test_a_retry_waits_for_its_backoff():
    run = start(script("a", retry={"max": 1, "backoff_seconds": 120}))
    run.fail("a")
    assert (run.state, run["a"].reason) == ("Running", "It broke. Trying again after 2 minutes.")
    assert run.wait(119) == ()
    run.wait(1)
    run.fail("a")
    assert (run["a"].state, run["a"].reason) == ("Failed", "It broke. Tried 2 times.")


def test_a_failure_that_cannot_go_differently_is_not_retried():
    run = start(script("a", retry={"max": 5}))
    run.fail("a", retryable=False)
    assert (run["a"].state, run["a"].attempt, run["a"].final) == ("Failed", 1, True)


def test_each_round_has_its_own_retries():
    run = start(script("a", retry={"max": 1}, repeat={"until": "steps.a.outputs.done", "max": 2}))
    run.fail("a")
    run.succeed("a", done="0")
    run.fail("a")
    run.succeed("a", done="1")
    assert (run.state, run["a"].attempt) == ("Succeeded", 4)


def test_a_step_whose_until_never_holds_fails():
    run = start(script("a", repeat={"until": "steps.a.state == 'Succeeded' && steps.a.outputs.ok", "max": 2}))
    run.succeed("a")
    run.succeed("a")
    assert run["a"].state == "Failed"
    assert """steps.a.state is "Succeeded", steps.a.outputs.ok is null""" in run["a"].reason


def test_the_result_of_an_earlier_attempt_is_ignored():
    run = start(script("a", retry={"max": 1}))
    run.fail("a")
    assert run.apply(AttemptEnded("a", 1, Success())) == ()


def test_a_childs_oversized_outputs_fail_the_step_for_good():
    run = start(call("sub", "other"))
    run.succeed("sub", text="x" * 5000)
    assert (run["sub"].state, run["sub"].attempt, run["sub"].outputs) == ("Failed", 1, {})


@pytest.mark.parametrize(
    ("step", "seconds", "reason"),
    [
        (approval("a", wait_seconds=60), 60, "Nobody decided within 1 minute."),
        (approval("a", timeout_seconds=90), 90, "Nobody decided within 90 seconds."),
        (approval("a", retry={"max": 3}), 86400, "Nobody decided within 1 day."),
        (event("a", timeout_seconds=7200), 7200, "The event 'go' did not come within 2 hours."),
        (call("a", "other", timeout_seconds=5, retry={"max": 0}), 5, "Timed out after 5 seconds."),
    ],
)
def test_a_wait_runs_out(step, seconds, reason):
    run = start(step)
    assert run.wait(seconds - 1) == ()
    run.wait(1)
    assert (run["a"].state, run["a"].attempt, run["a"].reason) == ("Failed", 1, reason)


def test_a_decision_after_the_deadline_is_late_though_nobody_had_looked():
    run = start(approval(wait_seconds=60), script("deploy", needs=["ask"]))
    run.now = run["ask"].due_at
    run.succeed("ask")
    assert run.states == {"ask": "Failed", "deploy": "Cancelled"}


def test_the_executions_deadline_fails_it_and_keeps_what_ended_before():
    run = start(sleep("short", 30), sleep("long", 90), script("next", needs=["short"]), timeout_seconds=60)
    run.wait(1000)
    assert (run.state, run.snapshot.reason) == ("Failed", "Timed out after 1 minute.")
    assert run.states == {"short": "Succeeded", "long": "Cancelled", "next": "Cancelled"}
    assert run.snapshot.next_due() is None


def test_a_persons_retry_keeps_successes_and_starts_counts_and_deadline_afresh():
    run = start(script("good"), script("bad", retry={"max": 1}), script("cut"), timeout_seconds=60)
    run.succeed("good", kept="yes")
    run.fail("bad")
    run.fail("bad")
    run.wait(3600)
    run.apply(RetryAsked("bad"))
    assert run.states == {"good": "Succeeded", "bad": "Running", "cut": "Running"}
    run.fail("bad")
    assert (run["bad"].attempt, run["good"].outputs) == (4, {"kept": "yes"})
    assert (run.snapshot.deadline - run.now).total_seconds() == 60


def test_only_a_broken_step_of_a_failed_execution_can_be_retried():
    run, cancelled = start(script("good"), script("bad")), start(script("a"))
    assert "this one is running" in retry_problem(run.plan, run.snapshot, "bad")
    run.succeed("good")
    run.fail("bad")
    assert "'good' is succeeded" in retry_problem(run.plan, run.snapshot, "good")
    cancelled.apply(Cancel("Enough."))
    assert cancelled.apply(RetryAsked("a")) == ()


@pytest.mark.parametrize(("age", "asked_again"), [(600, False), (601, True)])
def test_a_retry_asks_again_for_an_old_approval_even_further_up(age, asked_again):
    run = start(approval(wait_seconds=600), script("stage", needs=["ask"]), script("deploy", needs=["stage"]))
    run.succeed("ask")
    run.succeed("stage")
    run.fail("deploy")
    run.wait(age)
    run.apply(RetryAsked("deploy"))
    assert (run["ask"].state, run["deploy"].state) == (
        ("Waiting", "Pending") if asked_again else ("Succeeded", "Running")
    )
    assert run["stage"].state == "Succeeded"


def test_an_approval_that_is_skipped_the_second_time_stops_the_retried_step():
    run = start(
        script("check", run_on="always"),
        approval(needs=["check"], when="steps.check.outputs.due", optional=False, wait_seconds=60),
        script("stage", needs=["ask"]),
        script("deploy", needs=["stage"]),
    )
    run.succeed("check", due="true")
    run.succeed("ask")
    run.succeed("stage")
    run.fail("deploy")
    run.wait(61)
    run.apply(RetryAsked("deploy"))
    run.succeed("check", due="false")
    assert run.states == {"check": "Succeeded", "ask": "Skipped", "stage": "Succeeded", "deploy": "Skipped"}


def test_denying_the_second_request_stops_the_retried_step():
    steps = approval(wait_seconds=60), script("stage", needs=["ask"]), script("deploy", needs=["stage"])
    run = start(*steps, on_failure="continue")
    run.succeed("ask")
    run.succeed("stage")
    run.fail("deploy")
    run.wait(61)
    run.apply(RetryAsked("deploy"))
    run.fail("ask", retryable=False)
    assert (run.state, run["deploy"].state, run["deploy"].attempt) == ("Failed", "Cancelled", 1)


def test_a_format_can_count_every_attempt_and_block_when_they_are_spent():
    step = script("a", retry={"max": 1}, repeat={"until": "steps.a.outputs.done", "max": 5})
    run = start(step, rules=Rules(retry_counts="attempts", when_spent="block"))
    run.succeed("a")
    run.fail("a")
    assert (run.state, run.snapshot.reason[:7]) == ("Waiting", "Blocked")
    run.apply(RetryAsked("a"))
    run.fail("a")
    assert (run["a"].state, run["a"].attempt) == ("Waiting", 3)


def test_an_allowed_failure_is_retried_and_then_stops_nothing():
    run = start(
        script("lint", allow_failure=True, retry={"max": 1}),
        script("next", needs=["lint"], when="steps.lint.state == 'Failed'"),
        script("alert", needs=["lint"], run_on="failure"),
    )
    run.fail("lint")
    assert run.states["next"] == "Pending"
    run.fail("lint")
    run.succeed("next")
    assert (run.state, run.states) == ("Succeeded", {"lint": "Failed", "next": "Succeeded", "alert": "Skipped"})
    assert run.snapshot.failure() is None


def test_a_check_that_failed_cannot_waive_an_approval():
    gate = approval(needs=["scan"], when="steps.scan.outputs.risky == 'true'", optional=True)
    run = start(script("scan", allow_failure=True), gate, script("ship", needs=["ask"]))
    run.fail("scan", retryable=False)
    assert (run.states["ask"], run.states["ship"]) == ("Waiting", "Pending")
    assert run.work("ask").note.startswith("Asked because step 'scan' failed")
