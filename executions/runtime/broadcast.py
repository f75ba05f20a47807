"""The `broadcast` seam: how open pages learn that an execution changed, and runners that there is work.

A nudge can be lost or late, so it says only which execution changed. Listeners read the journal.
"""

import asyncio
import threading
from typing import Literal, TypedDict

from channels.layers import get_channel_layer
from django.db import transaction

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


class _Sender:
    """Sends a change at once, and gathers those that follow it closely. An end never waits."""

    def __init__(self) -> None:
        # The in-memory layer is not thread-safe, so it is used only on this loop.
        self.loop: asyncio.AbstractEventLoop | None = None
        self._lock = threading.Lock()
        # None while nothing is being sent.
        self._gathered: set[tuple[int, int]] | None = None

    def add(self, change: tuple[int, int], ended: bool) -> None:
        if ended:
            self.send_now(Nudge(type="nudge", changed=[change], ended=True))
        if ended or not (self.loop and self.loop.is_running()):
            return
        with self._lock:
            if self._gathered is None:
                self._gathered = set()
                asyncio.run_coroutine_threadsafe(self._keep_sending(), self.loop)
            self._gathered.add(change)

    def send_now(self, message: Nudge | Call) -> None:
        if self.loop and self.loop.is_running():
            asyncio.run_coroutine_threadsafe(_send(message), self.loop)

    async def _keep_sending(self) -> None:
        while changes := self._take():
            nudge = Nudge(type="nudge", changed=changes, ended=False)
            # A layer that is away must not end this loop.
            await asyncio.gather(_send(nudge), asyncio.sleep(_GATHERING_SECONDS), return_exceptions=True)

    def _take(self) -> list[tuple[int, int]]:
        with self._lock:
            changes = list(self._gathered or ())
            self._gathered = set() if changes else None
        return changes


async def _send(message: Nudge | Call) -> None:
    if layer := get_channel_layer():
        await layer.group_send(GROUP, dict(message))


_sender = _Sender()


def send_on(loop: asyncio.AbstractEventLoop) -> None:
    _sender.loop = loop


def broadcast(workspace_id: int, execution_id: int, *, ended: bool) -> None:
    """Nudge every listener once the current transaction has committed."""
    transaction.on_commit(lambda: _sender.add((workspace_id, execution_id), ended), robust=True)


def call_runner(topic: str) -> None:
    """Once the current transaction has committed. Each server also looks for waiting attempts every few seconds."""
    transaction.on_commit(lambda: _sender.send_now(Call(type="call", topic=topic)), robust=True)
