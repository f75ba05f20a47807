"""What workers record at the same moment shares a transition."""

import pytest

from executions.coordinator.batches import in_shared_transition
from executions.coordinator.claims import claim, hand_in
from executions.engine.result import Failure, Success
from executions.models import Execution
from flows.base.errors import NotFoundError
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
                    answers[place] = in_shared_transition(**{"execution": execution} | part)
                except (LookupError, NotFoundError) as error:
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


@pytest.mark.parametrize("is_deleted", [False, True])
def test_each_execution_has_its_own_transition_also_if_another_has_gone(member, together, is_deleted):
    first, second, third = (launch(member, script("a")) for _ in range(3))
    parts = [ending(each, Success()) | {"execution": each.execution} for each in queued()]
    if is_deleted:
        Execution.objects.filter(pk=second.pk).delete()
    one, two, three = together(first, *parts)
    assert (one.execution, three.execution) == (first, third)
    assert isinstance(two, NotFoundError) if is_deleted else two.execution == second
    assert {each.state for each in Execution.objects.all()} == {"Succeeded"}


def test_a_long_line_takes_several_commits(member, together):
    execution = launch(member, *(script(f"s{n}") for n in range(40)))
    transitions = together(execution, *(ending(each, Success()) for each in queued()))
    assert (len(set(transitions)), fresh(execution).state) == (2, "Succeeded")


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
