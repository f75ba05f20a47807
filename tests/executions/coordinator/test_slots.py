"""Who gets a free slot."""

import threading
from collections import Counter, defaultdict

import pytest
from django.db import OperationalError

from executions.coordinator.slots import Slots, Ticket, attempt_ticket
from executions.runtime import dispatch
from flows.workspaces.accounts import add_user
from flows.workspaces.roles import Role
from tests.executions.by_hand import claim, deliver_wakeups, launch, queued, save
from tests.support.flow_builders import call, script


class Crowd:
    """Attempts that hold their slots until the test ends them. An id is `workspace * 1000 + root * 100 + n`."""

    def __init__(self, count, is_shared):
        self.slots, self._is_shared = Slots(self._run, count, attempt_ticket), is_shared
        self._ends, self._started, self.running = defaultdict(threading.Event), threading.Semaphore(0), []
        self._offered = Counter()

    def offer(self, workspace, root, count=1):
        """Returns how many got a slot at once."""
        started = 0
        for _ in range(count):
            key = workspace * 10 + root
            self._offered[key] += 1
            id = key * 100 + self._offered[key]
            self._ends[id].clear()
            if self.slots.offer(Ticket(id, workspace, key, self._is_shared)):
                started += self._started.acquire(timeout=30)
        return started

    def replace(self, id):
        """End this attempt, and return the one that gets its slot."""
        self._ends[id].set()
        assert self._started.acquire(timeout=30)
        return self.running[-1]

    def close(self):
        self.slots.take_no_more()
        for end in self._ends.values():
            end.set()
        self.slots.close()

    def _run(self, ticket):
        id = ticket.row_id
        self.running.append(id)
        self._started.release()
        self._ends[id].wait()


@pytest.fixture
def crowd_of(request):
    def make(count, is_shared=True):
        crowd = Crowd(count, is_shared)
        request.addfinalizer(crowd.close)
        return crowd

    return make


@pytest.mark.parametrize(("count", "held"), [(1, [1, 0, 0]), (2, [1, 1, 0]), (4, [3, 1, 0]), (16, [12, 3, 1])])
def test_no_workspace_takes_the_last_slots(crowd_of, count, held):
    crowd = crowd_of(count)
    assert [crowd.offer(workspace, 1, 20) for workspace in (1, 2, 3)] == held


def test_the_only_workspace_takes_them_all(crowd_of):
    assert crowd_of(16, is_shared=False).offer(1, 1, 20) == 16


def test_a_free_slot_goes_to_the_workspace_that_has_the_fewest(crowd_of):
    crowd = crowd_of(4)
    assert [crowd.offer(1, 1, 9), crowd.offer(2, 1, 9), crowd.offer(3, 1)] == [3, 1, 0]
    assert crowd.replace(1101) == 3101


def test_and_within_it_to_the_root_execution_that_has_the_fewest(crowd_of):
    crowd = crowd_of(4, is_shared=False)
    assert [crowd.offer(1, 1, 9), crowd.offer(1, 2, 9), crowd.offer(1, 3)] == [4, 0, 0]
    assert [crowd.replace(id) for id in (1101, 1102, 1103, 1301, 1104)] == [1201, 1301, 1105, 1202, 1106]


def test_a_worker_takes_a_sibling_only_while_no_other_root_waits(crowd_of):
    crowd, own = crowd_of(1, is_shared=False), Ticket(1101, 1, 11, False)
    crowd.offer(1, 1, 3)
    assert crowd.slots.take_sibling(own) == 1102
    crowd.offer(1, 2)
    assert crowd.slots.take_sibling(own) is None


def test_no_slot_is_reserved_ahead_of_one_that_waits_or_beyond_a_workspaces_share(crowd_of):
    crowd = crowd_of(4)
    assert [crowd.slots.reserve(Ticket(n, 1, 11, True)) for n in range(4)] == [True, True, True, False]
    assert not crowd.slots.is_wanted
    crowd.offer(1, 2)
    assert crowd.slots.is_wanted
    assert not crowd.slots.reserve(Ticket(5, 1, 13, True))


def test_an_attempt_counts_for_its_root_however_deep_it_is(member):
    inner = save(member, script("c"))
    root = launch(member, script("a"), call("sub", save(member, script("b"), call("sub", inner))))
    deliver_wakeups()
    attempts = queued()
    assert [attempt_ticket(each.pk) for each in attempts] == [
        (each.pk, member.workspace_id, root.pk, False) for each in attempts
    ]
    add_user("neighbour", "other", Role.EDITOR)
    claim(attempts[0], "token")
    assert (len(attempts), attempt_ticket(attempts[0].pk), attempt_ticket(attempts[1].pk).has_neighbours) == (
        3,
        None,
        True,
    )


def test_a_database_that_goes_between_a_commit_and_its_message_costs_one_line_of_the_log(
    db, monkeypatch, caplog, django_capture_on_commit_callbacks
):
    def find(_row_id):
        raise OperationalError("the connection is closed")

    slots = Slots(print, 1, find)
    monkeypatch.setattr(dispatch, "senders", [lambda _task, row_id: slots.submit(row_id)])
    with django_capture_on_commit_callbacks(execute=True):
        dispatch.dispatch(dispatch.Task.WAKE_EXECUTION, 1)
    assert [(each.exc_info, "will be made up for" in each.message) for each in caplog.records] == [(None, True)]
