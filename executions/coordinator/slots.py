"""Sharing one process's slots: a free one goes to the workspace, and then the root execution, that has the fewest."""

import threading
from collections import Counter, OrderedDict, deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, NamedTuple

from django.db.models import BigIntegerField, Exists, OuterRef, QuerySet
from django.db.models.functions import Coalesce

from executions.engine.states import State
from executions.models import Attempt, Execution
from executions.runtime.dispatch import logged
from flows.base.rows import prepared
from flows.workspaces.models import Workspace

# Where there are several workspaces, each may hold this many slots for every one that it leaves free.
_HELD_PER_FREE = 3
_LONGEST_PAUSE_SECONDS = 0.25

_paces: dict[int, threading.Lock] = {}


class Ticket(NamedTuple):
    """A row that waits for a slot, with its workspace and its root execution."""

    row_id: int
    workspace_id: int
    root_id: int
    has_neighbours: bool


def attempt_ticket(attempt_id: int) -> Ticket | None:
    """The attempt's ticket, or None if it is no longer queued."""
    row = _queued_attempt.first(attempt_id)
    return Ticket(*row) if row else None


def execution_ticket(execution_id: int) -> Ticket | None:
    row = _execution.first(execution_id)
    return Ticket(*row) if row else None


@prepared
def _queued_attempt(attempt_id: int) -> QuerySet[Attempt, Any]:
    queued = Attempt.objects.filter(pk=attempt_id, state=State.PENDING, label="")
    return queued.values_list("pk", *_owners("execution__"))


@prepared
def _execution(execution_id: int) -> QuerySet[Execution, Any]:
    return Execution.objects.filter(pk=execution_id).values_list("pk", *_owners(""))


def _owners(execution: str) -> tuple[Any, ...]:
    up = "parent_attempt__execution"
    root = Coalesce(f"{execution}{up}__{up}", f"{execution}{up}", f"{execution}id", output_field=BigIntegerField())
    return f"{execution}workspace", root, Exists(Workspace.objects.exclude(pk=OuterRef(f"{execution}workspace")))


@contextmanager
def paced(workspace_id: int) -> Iterator[None]:
    """Start or record a workspace's steps one at a time, so that other workspaces wait little."""
    pace = _paces.setdefault(workspace_id, threading.Lock())
    # One that waits for a row's lock must not hold up the workspace's other executions.
    is_in = pace.acquire(timeout=_LONGEST_PAUSE_SECONDS)
    try:
        yield
    finally:
        if is_in:
            pace.release()


class Slots:
    def __init__(self, run: Callable[[Ticket], None], count: int, find: Callable[[int], Ticket | None]) -> None:
        self._run, self._free, self._find = run, count, find
        self._threads = ThreadPoolExecutor(count)
        self._lock = threading.Lock()
        # By workspace and root execution. Of two that are level, the one that was served longer ago comes first.
        self._waiting: OrderedDict[int, OrderedDict[int, deque[Ticket]]] = OrderedDict()
        self._queued: set[int] = set()
        self._by_workspace: Counter[int] = Counter()
        self._by_root: Counter[int] = Counter()
        self._is_shared = False
        self._is_open = True

    def submit(self, row_id: int) -> None:
        if row_id not in self._queued and (ticket := self._find(row_id)):
            self.offer(ticket)

    def offer(self, ticket: Ticket) -> bool:
        """Queue the row, unless it already is. Returns whether it got a slot at once."""
        with self._lock:
            if not self._is_open:
                return False
            self._is_shared |= ticket.has_neighbours
            if ticket.row_id not in self._queued:
                self._queued.add(ticket.row_id)
                roots = self._waiting.setdefault(ticket.workspace_id, OrderedDict())
                roots.setdefault(ticket.root_id, deque()).append(ticket)
            self._fill()
            return ticket.row_id not in self._queued

    def reserve(self, ticket: Ticket) -> bool:
        """Take a slot, if one is free and nothing waits. The caller must then `use` it or `release` it."""
        with self._lock:
            self._is_shared |= ticket.has_neighbours
            if is_free := self._is_open and not self._waiting and self._has_room(ticket.workspace_id):
                self._occupy(ticket)
            return is_free

    def use(self, ticket: Ticket, run: Callable[[Ticket], None]) -> None:
        self._threads.submit(self._work, ticket, run)

    def release(self, ticket: Ticket) -> None:
        with self._lock:
            self._free += 1
            for held, key in ((self._by_workspace, ticket.workspace_id), (self._by_root, ticket.root_id)):
                held[key] -= 1
                if not held[key]:
                    del held[key]
            self._fill()

    @property
    def is_wanted(self) -> bool:
        return bool(self._waiting) or not self._is_open

    def take_sibling(self, own: Ticket) -> int | None:
        """The row that would get this one's slot, if only rows of its root are waiting. The caller runs it there."""
        with self._lock:
            roots = self._waiting.get(own.workspace_id, ())
            is_alone = self._is_open and len(self._waiting) == len(roots) == 1 and own.root_id in roots
            return self._take_from(own.workspace_id).row_id if is_alone else None

    def take_no_more(self) -> None:
        with self._lock:
            self._is_open = False

    def close(self) -> None:
        self.take_no_more()
        self._threads.shutdown()

    def _fill(self) -> None:
        while self._is_open and self._free and self._waiting:
            if not self._has_room(workspace := _least_busy(self._waiting, self._by_workspace)):
                return
            self._occupy(ticket := self._take_from(workspace))
            self.use(ticket, self._run)

    def _has_room(self, workspace: int) -> bool:
        held = self._by_workspace[workspace]
        return self._free > 0 and not (self._is_shared and held and held >= _HELD_PER_FREE * (self._free - 1))

    def _occupy(self, ticket: Ticket) -> None:
        self._free -= 1
        self._by_workspace[ticket.workspace_id] += 1
        self._by_root[ticket.root_id] += 1

    def _take_from(self, workspace: int) -> Ticket:
        roots = self._waiting.pop(workspace)
        root = _least_busy(roots, self._by_root)
        tickets = roots.pop(root)
        ticket = tickets.popleft()
        self._queued.remove(ticket.row_id)
        if tickets:
            roots[root] = tickets
        if roots:
            self._waiting[workspace] = roots
        return ticket

    def _work(self, ticket: Ticket, run: Callable[[Ticket], None]) -> None:
        with logged():
            run(ticket)
        self.release(ticket)


def _least_busy(waiting: OrderedDict[int, Any], held: Counter[int]) -> int:
    """No more keys are busy than there are slots, so the search is short however many wait."""
    idle = next((key for key in waiting if not held[key]), None)
    return min(waiting, key=held.__getitem__) if idle is None else idle
