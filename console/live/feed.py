"""One workspace's changes, read from the journal once and sent to all of its sockets in this process."""

import asyncio
import logging
import operator
from contextlib import suppress
from datetime import datetime, timedelta
from functools import reduce
from typing import Protocol

from channels.db import database_sync_to_async
from django.db.models import F, Q
from django.utils import timezone

from console.live.credentials import Credentials, still_valid
from console.live.deletions import Deletions
from console.presenters.executions import journal_entry
from executions.models import Execution, JournalEntry

logger = logging.getLogger(__name__)

# How often the feed looks for changes whose broadcast was lost, and how far back it allows for a slow commit.
_POLL_SECONDS = 3
_SLACK = timedelta(seconds=30)
_BATCH = 200
# Lets the changes of a busy execution gather, so that reading them does not slow the execution down.
_PAUSE_SECONDS = 0.02


class Socket(Protocol):
    credentials: Credentials

    async def deliver(self, messages: list[str]) -> None: ...

    async def turn_away(self) -> None: ...


class Feed:
    def __init__(self, workspace_id: int) -> None:
        self.sockets: set[Socket] = set()
        self._workspace_id = workspace_id
        self._nudged: set[int] = set()
        self._woken = asyncio.Event()
        self._opened = self._polled = timezone.now()
        # The last entry sent of each execution that changed lately. Of any other, all before `_floor` is settled.
        self._sent: dict[int, JournalEntry] = {}
        # The feed starts a little early, for a change that was under way while the feed opened.
        self._floor = self._opened - timedelta(seconds=1)
        self._deletions = Deletions(workspace_id, self._floor)

    def nudge(self, execution_id: int) -> None:
        self._nudged.add(execution_id)
        self._woken.set()

    async def run(self) -> None:
        """Send changes until the last socket has gone."""
        while self.sockets:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._woken.wait(), _POLL_SECONDS)
            self._woken.clear()
            try:
                await self._send_changes()
            except Exception:
                logger.exception("Live updates failed, and will be tried again.")
            await asyncio.sleep(_PAUSE_SECONDS)

    async def _send_changes(self) -> None:
        sockets, nudged = list(self.sockets), self._nudged
        self._nudged = set()
        messages, valid = await database_sync_to_async(self._read)(nudged, [each.credentials for each in sockets])
        for socket in sockets:
            await (socket.deliver(messages) if socket.credentials in valid else socket.turn_away())

    def _read(self, nudged: set[int], held: list[Credentials]) -> tuple[list[str], set[Credentials]]:
        valid, now = still_valid(held), timezone.now()
        is_poll = now - self._polled >= timedelta(seconds=_POLL_SECONDS)
        changed = sorted(nudged | self._unsent() if is_poll else nudged)
        found = [pair for start in range(0, len(changed), _BATCH) for pair in self._after(changed[start:][:_BATCH])]
        messages = [journal_entry(name, entry) for name, entry in found]
        # A broadcast with nothing new in the journal may be about a deletion.
        if is_poll or nudged - {entry.execution_id for _, entry in found}:
            messages += self._deletions.unsent()
        self._sent |= {entry.execution_id: entry for _, entry in found}
        if is_poll:
            self._forget_before(now - _SLACK)
            self._polled = now
        return [message.model_dump_json() for message in messages], valid

    def _unsent(self) -> set[int]:
        since = max(self._opened, self._floor)
        recent = Execution.objects.filter(workspace_id=self._workspace_id, changed_at__gte=since)
        return {pk for pk, seq in recent.values_list("pk", "seq") if pk not in self._sent or self._sent[pk].seq < seq}

    def _after(self, execution_ids: list[int]) -> list[tuple[str, JournalEntry]]:
        unseen = (
            Q(execution_id=pk, seq__gt=self._sent[pk].seq)
            if pk in self._sent
            else Q(execution_id=pk, at__gte=self._floor)
            for pk in execution_ids
        )
        entries = JournalEntry.objects.filter(reduce(operator.or_, unseen)).order_by("execution_id", "seq")
        return [(entry.name, entry) for entry in entries.annotate(name=F("execution__name"))]

    def _forget_before(self, floor: datetime) -> None:
        self._floor = max(self._floor, floor)
        self._sent = {pk: entry for pk, entry in self._sent.items() if entry.at >= self._floor}
