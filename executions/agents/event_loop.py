"""Waiting for the network from a worker's thread, in a way that a stop cuts short.

The libraries for models and MCP are asynchronous, and the database is not. So they get an event loop on a thread of
its own, for as long as the run holds a worker.
"""

from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import AbstractAsyncContextManager, contextmanager
from typing import Any, TypeVar

import anyio
from anyio.from_thread import BlockingPortal, start_blocking_portal

from executions.agents.endings import RunFailedError
from executions.worker.programs.job import Stop
from executions.worker.programs.supervision import STOPPED
from flows.base.write import release_connection

T = TypeVar("T")

_SECONDS_TO_CLOSE = 3


class Background:
    def __init__(self, portal: BlockingPortal, stop: Stop) -> None:
        self._portal = portal
        self._stopped = portal.start_task_soon(anyio.wait_readable, stop.fileno())

    def call(self, work: Callable[[], Awaitable[T]], seconds: float | None = None) -> T:
        """Run asynchronous work and wait for its result. Raises TimeoutError after that many seconds."""
        task = self._portal.start_task_soon(work)
        try:
            return self._first_of([task], seconds)
        finally:
            task.cancel()

    def sleep(self, seconds: float) -> None:
        self.call(lambda: anyio.sleep(seconds))

    @contextmanager
    def entered(self, manager: AbstractAsyncContextManager[T], seconds: float | None = None) -> Iterator[T]:
        """Enter an asynchronous context manager. One task enters and leaves it, as task groups require."""
        value: Future[T] = Future()
        leave = self._portal.call(anyio.Event)

        async def hold() -> Any:
            async with manager as entered:
                value.set_result(entered)
                await leave.wait()

        holder = self._portal.start_task_soon(hold)
        try:
            yield self._first_of([value, holder], seconds)
        finally:
            self._portal.call(leave.set)
            wait([holder], _SECONDS_TO_CLOSE if value.done() else 0)
            holder.cancel()

    def _first_of(self, futures: list[Future[T]], seconds: float | None) -> T:
        awaited: list[Future[Any]] = [*futures, self._stopped]
        wait(awaited, seconds, FIRST_COMPLETED)
        if done := next((future for future in futures if future.done()), None):
            return done.result()
        raise RunFailedError(STOPPED) if self._stopped.done() else TimeoutError("It did not answer in time")

    def close(self) -> None:
        self._portal.call(self._portal.stop, True)


@contextmanager
def background(stop: Stop) -> Iterator[Background]:
    release_connection()
    with start_blocking_portal() as portal:
        running = Background(portal, stop)
        try:
            yield running
        finally:
            running.close()
