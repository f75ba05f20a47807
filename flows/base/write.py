"""Transactions, locks and connections, behind one interface for SQLite and PostgreSQL."""

import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from contextvars import ContextVar

from django.conf import settings
from django.db import InterfaceError, InternalError, OperationalError, connection, transaction
from django.db.models import Model

from flows.base.disk import WAYS_TO_MAKE_ROOM, data_disk, make_room
from flows.base.rows import this_thread

# The database is away, full or busy, or has ended the transaction. Trying again can help.
UNAVAILABLE = (OperationalError, InterfaceError, InternalError)

# SQLite has one writer. Threads that queue here wait far less than in its busy timeout, which polls.
_turn = threading.RLock()
# What to close when each open transaction ends. It belongs to whoever has that turn.
_undoing: list[ExitStack] = []
# On PostgreSQL: whether a block around this one has taken a turn, which then holds for this one too.
_has_turn = ContextVar("has_turn", default=False)


class DiskFullError(OperationalError):
    """The disk has no room for new work. Trying again helps once there is room. The message is for whoever asked."""


@contextmanager
def write(workspace_id: int | None = None, *, alone: bool = True) -> Iterator[None]:
    """One transaction, synced to disk when the outermost block ends.

    Blocks take turns, across a whole cluster, so what one reads still holds when it writes. On PostgreSQL, one that
    names a workspace runs beside those of other workspaces, so it and the blocks within it must change nothing
    else. One that locks its own rows says `alone=False`, and runs beside any other.
    """
    with _on_postgresql(workspace_id, alone) if settings.CLUSTER else _on_sqlite():
        make_room(settings.DATA_DIR)
        yield


def on_commit(action: Callable[[], object]) -> None:
    """Act once the current transaction, if any, has committed. A fault is logged, and keeps no other action back."""
    # Django's log of a fault needs a function with a name.
    this_thread.database.on_commit(lambda: action(), robust=True)


def on_rollback(action: Callable[[], object]) -> None:
    """Act when the outermost `write()` ends, unless the current block is committed with it. Only for SQLite."""
    undo = _undoing[-1].enter_context(ExitStack())
    undo.callback(action)
    on_commit(undo.pop_all)


@contextmanager
def streaming() -> Iterator[None]:
    """Wrap a read that uses `iterator()`. Behind PgBouncer, its cursor can be found only within one transaction."""
    with transaction.atomic() if settings.CLUSTER else nullcontext():
        yield


def check_disk_is_not_full() -> None:
    """Refuse new work on a full disk, since it must not use up the room that the ballast gives."""
    if data_disk(settings.DATA_DIR).is_full:
        raise DiskFullError(f"The server's disk is full. {WAYS_TO_MAKE_ROOM}")


def reserve(name: str) -> bool:
    """Lock a name that has no row yet, until this `write()` ends. Return False if another transaction has it."""
    if not settings.CLUSTER:
        return True
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_try_advisory_xact_lock(hashtextextended(%s, 0))", [name])
        return bool(cursor.fetchone()[0])


def reserve_id(model: type[Model], pk: int) -> bool:
    """Lock an id that this transaction found free. Return False if one in another workspace has taken it since."""
    if not settings.CLUSTER:
        return True
    return reserve(f"{model.__name__} {pk}") and not model._default_manager.filter(pk=pk).exists()


def release_connection() -> None:
    """Give this thread's connection back before a long wait, since a cluster's threads share a few."""
    if settings.CLUSTER and not connection.in_atomic_block:
        connection.close()


@contextmanager
def _on_sqlite() -> Iterator[None]:
    with _turn:
        if is_outermost := not this_thread.database.in_atomic_block:
            _undoing.append(ExitStack())
        try:
            with transaction.atomic():
                yield
        finally:
            if is_outermost:
                _undoing.pop().close()


@contextmanager
def _on_postgresql(workspace_id: int | None, alone: bool) -> Iterator[None]:
    had_turn = _has_turn.get()
    statements, takes_turn = [], alone and not had_turn
    if not connection.in_atomic_block:
        # A node that freezes must not keep its locks. Behind PgBouncer, a setting holds only for its transaction.
        statements.append(f"SET LOCAL idle_in_transaction_session_timeout = '{max(settings.LEASE_SECONDS, 10)}s'")
    if takes_turn and workspace_id:
        statements.append("SELECT pg_advisory_xact_lock_shared(hashtext('sayso'))")
        statements.append(f"SELECT pg_advisory_xact_lock(hashtext('sayso'), {workspace_id:d})")
    elif takes_turn:
        statements.append("SELECT pg_advisory_xact_lock(hashtext('sayso'))")
    _has_turn.set(alone or had_turn)
    try:
        with transaction.atomic():
            if statements:
                with connection.cursor() as cursor:
                    cursor.execute("; ".join(statements))
            yield
            # What waits for the commit runs in no transaction.
            _has_turn.set(had_turn)
    finally:
        _has_turn.set(had_turn)
