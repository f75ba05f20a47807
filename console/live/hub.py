"""This process's one listener for broadcasts. It passes them to feeds, and to the requests that are held."""

import asyncio
import contextvars
import logging
import time
from collections import defaultdict
from collections.abc import Coroutine, Iterable, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any, cast

from channels.layers import BaseChannelLayer, get_channel_layer
from django.conf import settings
from django.http import HttpResponse

from console.live.feed import Feed, Socket
from executions.coordinator.runners import queued_by_topic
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

# An execution's id, for its end or that of one of its requests. A text is the topic of a call to runners.
Topic = int | str


class Held(HttpResponse):
    """A response that is never sent. The handler calls the route again when there may be news, or time is up."""

    def __init__(self, awaited: int | Sequence[str], seconds: float) -> None:
        super().__init__()
        self.topics: Sequence[Topic] = [awaited] if isinstance(awaited, int) else awaited
        self.seconds = seconds


class Hub:
    def __init__(self) -> None:
        self._feeds: dict[int, Feed] = {}
        # Each in the order in which they came.
        self._waiters: defaultdict[Topic, dict[asyncio.Event, None]] = defaultdict(dict)
        # When each recent topic was heard, for a request that is on its way from its route to its wait.
        self._just_heard: dict[Topic, float] = {}
        self.is_closed = False
        # On the monotonic clock: when it closed or, since then, when a held request was last answered.
        self.last_answered_at = 0.0
        self._tasks: set[asyncio.Task[None]] = set()

    def start(self, loop: asyncio.AbstractEventLoop) -> None:
        broadcast.send_on(loop, None if settings.CLUSTER else self)
        if settings.CLUSTER:
            self._keep(loop, self._listen())
        self._keep(loop, self._keep_rechecking())

    def follows(self, workspace_id: int) -> bool:
        return workspace_id in self._feeds

    def join(self, workspace_id: int, socket: Socket) -> None:
        if workspace_id not in self._feeds:
            self._feeds[workspace_id] = Feed(workspace_id)
            self._keep(asyncio.get_running_loop(), self._run_feed(workspace_id))
        self._feeds[workspace_id].sockets.add(socket)

    def leave(self, socket: Socket) -> None:
        for feed in self._feeds.values():
            feed.sockets.discard(socket)

    async def wait_for(self, topics: Sequence[Topic], since: float, deadline: float) -> None:
        """Wait until one of the topics has news from after `since`. Both times are monotonic."""
        if self.is_closed or any(self._just_heard.get(topic, 0) >= since for topic in topics):
            return
        woken = asyncio.Event()
        for topic in topics:
            self._waiters[topic][woken] = None
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(deadline - time.monotonic()):
                    await woken.wait()
        finally:
            for topic in topics:
                del self._waiters[topic][woken]
                if not self._waiters[topic]:
                    del self._waiters[topic]

    def close(self) -> None:
        """Stop the wait of every held request, so that each is answered now."""
        self.is_closed, self.last_answered_at = True, time.monotonic()
        self._wake(self._waiters)

    def _wake(self, topics: Iterable[Topic], most: int | None = None) -> None:
        for topic in topics:
            for waiter in islice((each for each in self._waiters.get(topic, ()) if not each.is_set()), most):
                waiter.set()

    async def _keep_rechecking(self) -> None:
        while True:
            began = time.monotonic()
            await asyncio.sleep(_RECHECK_SECONDS)
            self._just_heard = {pk: heard for pk, heard in self._just_heard.items() if heard >= began}
            awaited = [topic for topic in self._waiters if isinstance(topic, int)]
            with suppress(*UNAVAILABLE):
                if len(awaited) < len(self._waiters):
                    for topic, count in (await asyncio.to_thread(_queued)).items():
                        self._wake([topic], count)
                if awaited:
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
                    self.hear(cast(broadcast.Nudge | broadcast.Call, await layer.receive(channel)))
        await layer.group_discard(broadcast.GROUP, channel)

    def hear(self, nudge: broadcast.Nudge | broadcast.Call, /) -> None:
        if nudge["type"] == "call":
            self._just_heard[nudge["topic"]] = time.monotonic()
            self._wake([nudge["topic"]], 1)
            return
        for workspace_id, execution_id in nudge["changed"]:
            if feed := self._feeds.get(workspace_id):
                feed.nudge(execution_id)
            if nudge["ended"]:
                self._just_heard[execution_id] = time.monotonic()
                self._wake([execution_id])


def _under_way(execution_ids: list[int]) -> set[int]:
    try:
        return set(Execution.objects.filter(pk__in=execution_ids, finished_at=None).values_list("pk", flat=True))
    finally:
        release_connection()


def _queued() -> dict[str, int]:
    try:
        return queued_by_topic()
    finally:
        release_connection()


hub = Hub()
