"""This process's one listener for broadcasts. It passes them to feeds, and to requests that wait for an execution."""

import asyncio
import contextvars
import logging
import time
from collections import defaultdict
from collections.abc import Coroutine, Iterable
from contextlib import suppress
from typing import Any, cast

from channels.layers import BaseChannelLayer, get_channel_layer
from django.http import HttpResponse

from console.live.feed import Feed, Socket
from executions.models import Execution
from executions.runtime import broadcast
from flows.base.write import UNAVAILABLE, release_connection

logger = logging.getLogger(__name__)

# The awaited executions are also looked up this often, in case a broadcast is lost.
_RECHECK_SECONDS = 2
# The layer drops a group's members after a day.
_REJOIN_SECONDS = 3600
# In the META of a request that was held, and must now be answered.
HAS_WAITED = "sayso.has_waited"


class Held(HttpResponse):
    """A response that is never sent. The handler calls the route again when there may be news, or time is up."""

    def __init__(self, execution_id: int, seconds: float) -> None:
        super().__init__()
        self.execution_id, self.seconds = execution_id, seconds


class Hub:
    def __init__(self) -> None:
        self._feeds: dict[int, Feed] = {}
        self._waiters: defaultdict[int, set[asyncio.Event]] = defaultdict(set)
        # When each recent end was heard, for a request that is on its way from its route to its wait.
        self._just_ended: dict[int, float] = {}
        self.is_closed = False
        self._tasks: set[asyncio.Task[None]] = set()

    def start(self, loop: asyncio.AbstractEventLoop) -> None:
        broadcast.send_on(loop)
        self._keep(loop, self._listen())
        self._keep(loop, self._keep_rechecking())

    def join(self, workspace_id: int, socket: Socket) -> None:
        if workspace_id not in self._feeds:
            self._feeds[workspace_id] = Feed(workspace_id)
            self._keep(asyncio.get_running_loop(), self._run_feed(workspace_id))
        self._feeds[workspace_id].sockets.add(socket)

    def leave(self, socket: Socket) -> None:
        for feed in self._feeds.values():
            feed.sockets.discard(socket)

    async def wait_for_end(self, execution_id: int, since: float, deadline: float) -> None:
        """Wait until the execution, or one of its requests, ends after `since`. Both times are monotonic."""
        if self.is_closed or self._just_ended.get(execution_id, 0) >= since:
            return
        woken, waiters = asyncio.Event(), self._waiters[execution_id]
        waiters.add(woken)
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(deadline - time.monotonic()):
                    await woken.wait()
        finally:
            waiters.discard(woken)
            if not waiters:
                del self._waiters[execution_id]

    def close(self) -> None:
        """Stop the wait of every held request, so that each is answered now."""
        self.is_closed = True
        self._wake(self._waiters)

    def _wake(self, execution_ids: Iterable[int]) -> None:
        for execution_id in execution_ids:
            for waiter in self._waiters.get(execution_id, ()):
                waiter.set()

    async def _keep_rechecking(self) -> None:
        while True:
            began = time.monotonic()
            await asyncio.sleep(_RECHECK_SECONDS)
            self._just_ended = {pk: heard for pk, heard in self._just_ended.items() if heard >= began}
            if awaited := list(self._waiters):
                with suppress(*UNAVAILABLE):
                    self._wake(set(awaited) - await asyncio.to_thread(_under_way, awaited))

    def _keep(self, loop: asyncio.AbstractEventLoop, work: Coroutine[Any, Any, None]) -> None:
        # The task gets its own context, as it outlives the request that began it. The loop holds tasks only weakly.
        task = loop.create_task(work, context=contextvars.Context())
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def _run_feed(self, workspace_id: int) -> None:
        await self._feeds[workspace_id].run()
        del self._feeds[workspace_id]

    async def _listen(self) -> None:
        layer = get_channel_layer()
        assert layer
        while True:
            try:
                await self._listen_for_a_while(layer)
            except Exception as error:
                logger.warning("Live updates come late until their channel is back: %s", error)
                await asyncio.sleep(_RECHECK_SECONDS)

    async def _listen_for_a_while(self, layer: BaseChannelLayer) -> None:
        # A new channel each time, as the Redis layer forgets one whose `receive` was cancelled.
        channel = await layer.new_channel()
        await layer.group_add(broadcast.GROUP, channel)
        with suppress(TimeoutError):
            async with asyncio.timeout(_REJOIN_SECONDS):
                while True:
                    self._pass_on(cast(broadcast.Nudge, await layer.receive(channel)))
        await layer.group_discard(broadcast.GROUP, channel)

    def _pass_on(self, nudge: broadcast.Nudge) -> None:
        for workspace_id, execution_id in nudge["changed"]:
            if feed := self._feeds.get(workspace_id):
                feed.nudge(execution_id)
            if nudge["ended"]:
                self._just_ended[execution_id] = time.monotonic()
                self._wake([execution_id])


def _under_way(execution_ids: list[int]) -> set[int]:
    try:
        return set(Execution.objects.filter(pk__in=execution_ids, finished_at=None).values_list("pk", flat=True))
    finally:
        release_connection()


hub = Hub()
