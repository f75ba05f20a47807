"""Doing the workers' part by hand, one message at a time, so that a test can lose or repeat any of them."""

from datetime import timedelta

from django.utils import timezone

from executions.actions.decisions import Decision, decide_approval
from executions.actions.start import start_execution
from executions.coordinator import claims, tasks
from executions.coordinator.attempts import DatabaseCoordinator
from executions.models import Approval, Attempt, Wakeup
from executions.runtime.host import configured_host
from executions.store.transition import begin_transition
from executions.worker.loop import Worker
from executions.worker.protocol import Next
from flows.definitions.versions import save_version
from flows.workspaces.people import set_cover
from tests.support.flow_builders import flow_source


def save(member, *steps, **spec):
    return save_version(member, "Flow", flow_source(*steps, **spec)).definition.name


def launch(member, *steps, **spec):
    return start_execution(member, save(member, *steps, **spec), {})


def queued():
    return list(Attempt.objects.filter(state="Pending").order_by("pk"))


def deliver_wakeups():
    while wakeup := Wakeup.objects.first():
        tasks.wake_execution(wakeup.execution_id)


def run_attempt(attempt_id, *, goes_on=False):
    worker = Worker(configured_host())
    worker.work_on(DatabaseCoordinator(worker.start_of), Next(attempt_id), lambda: goes_on)


def work_until_idle():
    deliver_wakeups()
    while attempts := queued():
        run_attempt(attempts[0].pk)
        deliver_wakeups()


def fresh(row):
    row.refresh_from_db()
    return row


def open_request(step="ask"):
    return Approval.objects.get(state="Pending", attempt__step=step)


def decide(member, verdict="approve", step="ask", **details):
    decide_approval(member, open_request(step).name, Decision(verdict, **details))


def cover(absent, delegate):
    """For an hour."""
    set_cover(absent, absent.user.username, delegate.user.username, timezone.now() + timedelta(hours=1))


def claim(attempt, token, confinement="none"):
    with begin_transition(attempt.execution_id) as transition:
        return claims.claim(transition, attempt, token, confinement, [])


def release(attempt, token, result):
    with begin_transition(attempt.execution_id) as transition:
        return claims.release(transition, attempt, token, result)
