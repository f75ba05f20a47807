"""The `broadcast` seam: how open pages learn that an execution changed, and runners that there is work.

A nudge can be lost or late, so it says only which execution changed. Listeners read the journal.
"""

import asyncio
import threading
from typing import Literal, Protocol, TypedDict

from channels.layers import get_channel_layer

from flows.base.write import on_commit

GROUP = "changes"
# A busy execution changes hundreds of times a second, and each nudge takes time from it.
_GATHERING_SECONDS = 0.02


class Nudge(TypedDict):
    type: Literal["nudge"]
    # Each is a workspace's id and an execution's.
    changed: list[tuple[int, int]]
    # The execution has ended, or one of its requests has.
    ended: bool


class Call(TypedDict):
    """Wakes one of the runners that wait on the topic."""

    type: Literal["call"]
    topic: str


def label_topic(workspace_id: int, label: str) -> str:
    return f"{workspace_id}/{label}"


def runner_topic(runner_id: int) -> str:
    return f"runner {runner_id}"


class Listener(Protocol):
    """The only listener there is, in an embedded server. It is told with no channel layer between."""

    def follows(self, workspace_id: int) -> bool:
        """Whether it wants more of the workspace than the ends of its executions and requests."""

    def hear(self, message: Nudge | Call, /) -> None: ...


class _Sender:
    """Sends a change at once, and gathers those that follow it closely. An end never waits."""

    def __init__(self) -> None:
        # A listener and a layer are each used only on this loop.
        self.loop: asyncio.AbstractEventLoop | None = None
        self.listener: Listener | None = None
        self._lock = threading.Lock()
        # None while nothing is being sent.
        self._gathered: set[tuple[int, int]] | None = None

    def add(self, change: tuple[int, int], ended: bool) -> None:
        if ended:
            self.send_now(Nudge(type="nudge", changed=[change], ended=True))
        if ended or not (self.loop and self.loop.is_running()):
            return
        if self.listener and not self.listener.follows(change[0]):
            return
        with self._lock:
            if self._gathered is None:
                self._gathered = set()
                asyncio.run_coroutine_threadsafe(self._keep_sending(), self.loop)
            self._gathered.add(change)

    def send_now(self, message: Nudge | Call) -> None:
        if not (self.loop and self.loop.is_running()):
            return
        if self.listener:
            self.loop.call_soon_threadsafe(self.listener.hear, message)
        else:
            asyncio.run_coroutine_threadsafe(self._send(message), self.loop)

    async def _keep_sending(self) -> None:
        while changes := self._take():
            nudge = Nudge(type="nudge", changed=changes, ended=False)
            # A layer that is away must not end this loop.
            await asyncio.gather(self._send(nudge), asyncio.sleep(_GATHERING_SECONDS), return_exceptions=True)

    def _take(self) -> list[tuple[int, int]]:
        with self._lock:
            changes = list(self._gathered or ())
            self._gathered = set() if changes else None
        return changes

    async def _send(self, message: Nudge | Call) -> None:
        if self.listener:
            self.listener.hear(message)
        elif layer := get_channel_layer():
            await layer.group_send(GROUP, dict(message))


_sender = _Sender()


def send_on(loop: asyncio.AbstractEventLoop, listener: Listener | None = None) -> None:
    _sender.loop, _sender.listener = loop, listener


def broadcast(workspace_id: int, execution_id: int, *, ended: bool) -> None:
    """Nudge every listener once the current transaction has committed."""
    on_commit(lambda: _sender.add((workspace_id, execution_id), ended))


def call_runner(topic: str) -> None:
    """Once the current transaction has committed. Each server also looks for waiting attempts every few seconds."""
    on_commit(lambda: _sender.send_now(Call(type="call", topic=topic)))
