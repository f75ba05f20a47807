"""What a transition stores, and what it costs."""

from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from executions.actions.decisions import Decision, decide_approval
from executions.actions.start import start_execution
from executions.coordinator import tasks
from executions.engine.events import Cancel
from executions.files.paths import flow_folder
from executions.models import Approval
from executions.store import creation
from executions.store.transition import begin_transition
from flows.base.errors import ConflictError
from tests.executions.by_hand import fresh, launch, queued, run_attempt, save, work_until_idle
from tests.support.flow_builders import approval, script


def test_a_step_costs_the_same_queries_however_long_the_flow_is(member):
    def queries_of_first_step(length):
        launch(member, script("s0"), *(script(f"s{n}", needs=[f"s{n - 1}"]) for n in range(1, length)))
        first = queued()[-1]
        with CaptureQueriesContext(connection) as queries:
            run_attempt(first.pk)
        return len(queries)

    # Two transitions, the claim and the result. Savepoints count, as they stand in for their commits.
    assert queries_of_first_step(2) == queries_of_first_step(64) <= 16


def test_the_journal_tells_the_whole_story_in_order(member):
    execution = launch(member, approval(), script("a", needs=["ask"]))
    decide_approval(member, Approval.objects.get().name, Decision("approve"))
    work_until_idle()
    journal = execution.journal.order_by("seq")
    assert [entry.seq for entry in journal] == list(range(1, fresh(execution).seq + 1))
    assert [(entry.type, entry.step, entry.state, entry.actor) for entry in journal if entry.type != "attempt"] == [
        ("execution", "", "Running", "owner"),
        ("step", "ask", "Waiting", "owner"),
        ("approval", "ask", "Pending", "owner"),
        ("execution", "", "Waiting", "owner"),
        ("approval", "ask", "Approved", "owner"),
        ("step", "ask", "Succeeded", "owner"),
        ("step", "a", "Running", "owner"),
        ("execution", "", "Running", "owner"),
        ("step", "a", "Succeeded", ""),
        ("execution", "", "Succeeded", ""),
    ]


def test_a_transition_that_fails_leaves_nothing_behind(member):
    execution = launch(member, approval())

    def cancel_and_crash():
        with begin_transition(execution.pk) as transition:
            transition.apply(Cancel("Enough."))
            raise RuntimeError

    with pytest.raises(RuntimeError):
        cancel_and_crash()
    assert (fresh(execution).state, Approval.objects.get().state) == ("Waiting", "Pending")


def test_an_expired_request_cannot_be_decided_even_before_the_sweeper_comes(member, time_machine):
    execution = launch(member, approval(wait_seconds=60))
    time_machine.move_to(timezone.now() + timedelta(seconds=60))
    with pytest.raises(ConflictError, match="already expired"):
        decide_approval(member, Approval.objects.get().name, Decision("approve"))
    tasks.wake_execution(execution.pk)
    assert (fresh(execution).state, Approval.objects.get().state) == ("Failed", "Expired")


def test_a_name_is_drawn_again_while_a_row_or_a_folder_has_it(member, monkeypatch):
    draws = iter(["aaaaaa", "aaaaaa", "bbbbbb", "cccccc"])
    monkeypatch.setattr(creation, "new_execution_name", lambda flow: f"{flow}-{next(draws)}")
    flow = save(member, approval(), name="pay", drive="shared")
    first = start_execution(member, flow, {})
    flow_folder(first).with_name("pay-bbbbbb").mkdir(parents=True)
    assert start_execution(member, flow, {}).name == "pay-cccccc"
