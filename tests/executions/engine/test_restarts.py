"""Sending work back."""

from executions.engine.events import AttemptEnded, RetryAsked
from executions.engine.result import Restart
from flows.language.plan import Rules
from tests.executions.engine.driver import start
from tests.support.flow_builders import approval, script

REVIEW = (
    script("setup"),
    script("draft", needs=["setup"], retry={"max": 1}),
    approval("review", needs=["draft"], restart_from="draft"),
)


def send_back(run, step="review", feedback="Shorter.", **options):
    return run.apply(AttemptEnded(step, run[step].attempt, Restart(feedback, "Sent back.", **options)))


def reach_review(*more, **options):
    run = start(*REVIEW, *more, **options)
    run.succeed("setup")
    run.succeed("draft", text="long")
    return run


def test_the_target_and_all_after_it_run_again_and_only_the_target_gets_the_feedback():
    run = reach_review(script("lint", needs=["draft"]), approval("legal", needs=["draft"]), script("aside"))
    run.succeed("legal")
    send_back(run)
    assert run.states == dict.fromkeys(["review", "lint", "legal"], "Pending") | {
        "setup": "Succeeded",
        "draft": "Running",
        "aside": "Running",
    }
    assert (run["draft"].outputs, run.work("draft").feedback) == ({}, "Shorter.")
    run.succeed("draft")
    assert (run["legal"].state, run["lint"].attempt, run.work("lint").feedback) == ("Waiting", 2, "")


def test_feedback_lasts_through_retries_and_a_person_can_replace_it():
    run = reach_review()
    send_back(run)
    run.fail("draft")
    assert run.work("draft").feedback == "Shorter."
    run.fail("draft")
    run.apply(RetryAsked("draft"))
    assert run.work("draft").feedback == "Shorter."
    run.fail("draft", retryable=False)
    run.apply(RetryAsked("draft", feedback="Use the other server."))
    assert run.work("draft").feedback == "Use the other server."


def test_where_every_attempt_counts_restarts_use_them_up_unless_a_person_asked():
    run = reach_review(rules=Rules(retry_counts="attempts", when_spent="block"))
    send_back(run, grants_attempts=True)
    run.succeed("draft")
    send_back(run, grants_attempts=True)
    run.succeed("draft")
    send_back(run)
    assert (run["draft"].state, run["draft"].attempt, run.snapshot.reason[:7]) == ("Waiting", 3, "Blocked")
    run.apply(RetryAsked("draft"))
    assert (run["draft"].state, run["draft"].attempt) == ("Running", 4)
