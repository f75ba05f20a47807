"""This process's one listener for nudges. It passes them to feeds, and to requests that wait for an ending."""

import asyncio
import contextvars
import logging
from collections import defaultdict
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any, cast

from asgiref.sync import async_to_sync, sync_to_async
from channels.layers import BaseChannelLayer, get_channel_layer

from console.live.feed import Feed, Socket
from executions import broadcast
from executions.models import Execution
from flows.workspaces.write import release_connection

logger = logging.getLogger(__name__)

# A waiting request also looks for itself this often, in case its nudge is lost.
_RECHECK_SECONDS = 2
# The layer drops a group's members after a day.
_REJOIN_SECONDS = 3600


class Hub:
    def __init__(self) -> None:
        self._feeds: dict[int, Feed] = {}
        self._waiters: defaultdict[int, set[asyncio.Event]] = defaultdict(set)
        self._held: set[asyncio.Event] = set()
        self._is_closed = False
        self._tasks: set[asyncio.Task[None]] = set()

    def start(self, loop: asyncio.AbstractEventLoop) -> None:
        broadcast.send_on(loop)
        self._keep(loop, self._listen())

    def join(self, workspace_id: int, socket: Socket) -> None:
        if workspace_id not in self._feeds:
            self._feeds[workspace_id] = Feed(workspace_id)
            self._keep(asyncio.get_running_loop(), self._run_feed(workspace_id))
        self._feeds[workspace_id].sockets.add(socket)

    def leave(self, socket: Socket) -> None:
        for feed in self._feeds.values():
            feed.sockets.discard(socket)

    def wait_for_end(self, execution_id: int, seconds: float) -> None:
        """Holds a request's thread. The waiting is done on the loop, where a client that hangs up cancels it."""
        woken = asyncio.Event()
        # Listed before the check, so that `close` cannot miss it.
        self._held.add(woken)
        try:
            if not self._is_closed:
                async_to_sync(self._wait)(execution_id, seconds, woken)
        finally:
            self._held.discard(woken)

    async def close(self) -> None:
        """Lets every waiting request go. Once the loop stopped, its thread would keep the process from exiting."""
        self._is_closed = True
        for woken in self._held.copy():
            woken.set()
        while self._held:
            await asyncio.sleep(0.01)

    async def _wait(self, execution_id: int, seconds: float, woken: asyncio.Event) -> None:
        self._waiters[execution_id].add(woken)
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(seconds):
                    while not woken.is_set() and await sync_to_async(_is_under_way)(execution_id):
                        with suppress(TimeoutError):
                            await asyncio.wait_for(woken.wait(), _RECHECK_SECONDS)
        finally:
            self._waiters[execution_id].discard(woken)
            if not self._waiters[execution_id]:
                del self._waiters[execution_id]

    def _keep(self, loop: asyncio.AbstractEventLoop, work: Coroutine[Any, Any, None]) -> None:
        # In a context of its own, as it outlives the request that began it. The loop holds tasks only weakly.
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
            for waiter in self._waiters.get(execution_id, ()) if nudge["ended"] else ():
                waiter.set()


def _is_under_way(execution_id: int) -> bool:
    is_under_way = Execution.objects.filter(pk=execution_id, finished_at=None).exists()
    release_connection()
    return is_under_way


hub = Hub()
