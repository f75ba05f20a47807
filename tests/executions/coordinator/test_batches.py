"""What workers record at the same moment shares a transition."""

import pytest

from executions.coordinator.batches import in_shared_transition
from executions.coordinator.claims import claim, hand_in
from executions.engine.result import Failure, Success
from tests.executions import by_hand
from tests.executions.by_hand import fresh, launch, queued
from tests.support.flow_builders import script


@pytest.fixture
def together(at):
    """Each call joins the batch before any is committed, as those of several threads would."""

    def together(execution, *parts):
        answers, waiting = {}, list(enumerate(parts))

        def join_next():
            if waiting:
                place, part = waiting.pop(0)
                try:
                    answers[place] = in_shared_transition(execution, **part)
                except LookupError as error:
                    answers[place] = error

        at("batch: joined", join_next)
        join_next()
        return [answers[place] for place in sorted(answers)]

    return together


def ending(attempt, result):
    by_hand.claim(attempt, attempt.step)
    return {"before": lambda transition: hand_in(transition, attempt, attempt.step, result), "after": lambda each: each}


def test_results_share_one_transition_and_one_decision(member, together):
    execution = launch(member, script("a"), script("b"), script("c", needs=["a", "b"]))
    one, other = together(execution, *(ending(each, Success()) for each in queued()))
    assert one is other
    assert [each.step for each in queued()] == ["c"]
    assert [len(entry.note["closed"]) for entry in execution.journal.all() if "closed" in (entry.note or ())] == [2]


def test_a_claim_sees_the_failure_that_arrives_with_it(member, together):
    execution = launch(member, script("a"), script("b"), on_failure="stop")
    a, b = queued()
    claiming = {"after": lambda transition: claim(transition, b, "b", "none", [])}
    assert together(execution, claiming, ending(a, Failure("No.", retryable=False)))[0] is False
    assert (fresh(b).state, b.started_at) == ("Cancelled", None)


def test_one_fault_fails_no_other_part(member, together):
    execution = launch(member, script("a"))
    fault, _ = together(execution, {"after": lambda _: {}["absent"]}, ending(queued()[0], Success()))
    assert (type(fault), fresh(execution).state) == (KeyError, "Succeeded")
