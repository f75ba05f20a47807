"""A step is claimed in a commit that happens anyway: the one that queues it, or that stores a sibling's result."""

from contextlib import nullcontext

import pytest
from django.conf import settings as all_settings

from executions.actions.control import cancel_execution, pause_execution
from executions.actions.start import start_execution
from executions.coordinator.attempts import DatabaseCoordinator
from executions.coordinator.slots import Ticket
from executions.coordinator.workers import Workers
from executions.files.paths import flow_folder
from executions.models import Attempt
from executions.runtime.host import configured_host
from executions.store import transition
from executions.worker.leases import leases
from executions.worker.loop import Worker
from executions.worker.protocol import Next
from flows.base.write import write
from tests.executions.by_hand import fresh, launch, queued, save
from tests.support.client import until
from tests.support.flow_builders import approval, script

embedded = pytest.mark.skipif(bool(all_settings.CLUSTER), reason="A cluster's server runs no step.")


@pytest.fixture
def workers(transactional_db, member, settings, monkeypatch, request):
    settings.SLOTS = getattr(request, "param", 2)
    workers = Workers()
    monkeypatch.setattr(transition, "takers", [workers.take_from])
    yield workers
    workers.close()


def free_slots(workers):
    taken = 0
    while workers.reserve(Ticket(0, 0, 0, False)):
        taken += 1
    for _ in range(taken):
        workers.release(Ticket(0, 0, 0, False))
    return taken


@embedded
def test_a_start_claims_as_many_steps_as_there_are_free_slots_and_none_runs_before_the_commit(member, workers):
    flow = save(member, *(script(id, f"echo {id} >> ran") for id in "abc"))
    with write():
        execution = start_execution(member, flow, {})
        assert [each.state for each in execution.attempts.order_by("pk")] == ["Running", "Running", "Pending"]
        assert not execution.own_folder.exists()
        assert {each.actor for each in execution.journal.filter(type="attempt", state="Running")} == {""}
    until(lambda: free_slots(workers) == 2)
    assert fresh(execution).state == "Succeeded"
    assert sorted((flow_folder(execution) / "ran").read_text().split()) == ["a", "b", "c"]


@embedded
@pytest.mark.parametrize("workers", [6], indirect=True)
def test_one_commit_claims_at_most_four_steps_however_many_slots_are_free(member, workers):
    flow = save(member, *(script(id) for id in "abcdef"))
    with write():
        execution = start_execution(member, flow, {})
        assert [each.state for each in execution.attempts.order_by("pk")] == ["Running"] * 4 + ["Pending"] * 2
    until(lambda: free_slots(workers) == 6)
    assert fresh(execution).state == "Succeeded"


@embedded
@pytest.mark.parametrize("is_inner", [False, True])
def test_a_start_that_is_rolled_back_runs_nothing_and_keeps_no_slot(member, workers, is_inner):
    flow, started = save(member, script("a")), []

    def start_and_fail():
        with write():
            started.append(start_execution(member, flow, {}))
            assert free_slots(workers) == 1
            raise LookupError

    with write() if is_inner else nullcontext(), pytest.raises(LookupError):
        start_and_fail()
    assert (free_slots(workers), leases.held(), Attempt.objects.count()) == (2, [], 0)
    assert not started[0].own_folder.exists()


@embedded
def test_a_step_behind_an_approval_is_not_claimed_by_the_start(member, workers):
    execution = launch(member, approval(), script("a", needs=["ask"]))
    assert ([each.step for each in execution.attempts.all()], free_slots(workers)) == (["ask"], 2)


class Watched(DatabaseCoordinator):
    """Notes which attempts took a call of their own, and acts just before the first result."""

    def __init__(self, worker, siblings, meanwhile):
        super().__init__(worker.start_of, lambda: siblings.pop(0) if siblings else None)
        self.described, self._meanwhile = [], [meanwhile]

    def describe(self, attempt_id, token):
        self.described.append(attempt_id)
        return super().describe(attempt_id, token)

    def finish(self, *arguments):
        while self._meanwhile:
            self._meanwhile.pop()()
        return super().finish(*arguments)


def run_in_one_slot(first, *siblings, meanwhile=lambda: None):
    worker = Worker(configured_host())
    coordinator = Watched(worker, [each.pk for each in siblings], meanwhile)
    worker.work_on(coordinator, Next(first.pk), lambda: True)
    return coordinator.described


def test_a_result_claims_a_sibling_of_its_own_execution_and_hands_on_any_other(member):
    executions = launch(member, script("a"), script("b")), launch(member, script("c"))
    a, b, c = queued()
    assert run_in_one_slot(a, b, c) == [a.pk, c.pk]
    assert [fresh(each).state for each in executions] == ["Succeeded", "Succeeded"]


@pytest.mark.parametrize(("stop", "state"), [(pause_execution, "Pending"), (cancel_execution, "Cancelled")])
def test_a_sibling_that_may_no_longer_start_does_not(member, stop, state):
    execution = launch(member, script("a"), script("b", "touch ran"))
    a, b = queued()
    run_in_one_slot(a, b, meanwhile=lambda: stop(member, execution.name))
    assert (fresh(b).state, b.started_at, (flow_folder(execution) / "ran").exists()) == (state, None, False)
