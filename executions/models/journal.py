"""Appending to an execution's journal."""

from datetime import datetime
from typing import Literal

from executions.models import Execution, JournalEntry
from executions.simulation.backtest.notes import Note
from flows.base import rows

EntryType = Literal["execution", "step", "attempt", "approval", "event", "item"]


class Journal:
    """The entries of one transition, written together."""

    def __init__(self, execution: Execution, now: datetime) -> None:
        self._execution = execution
        self.now = now
        self._entries: list[dict[str, object]] = []
        # Who caused what is added from here on. Empty for Sayso itself.
        self.actor = ""
        # It goes with the next entry, and so costs no statement of its own.
        self.note: Note | None = None
        # A caller may be waiting for that, as for the execution's end.
        self.has_closed_request = False

    def add(
        self, type: EntryType, state: str = "", reason: str = "", step: str = "", attempt: int | None = None
    ) -> None:
        self._execution.seq += 1
        self._entries.append(
            {
                "execution_id": self._execution.pk,
                "seq": self._execution.seq,
                "at": self.now,
                "actor": self.actor,
                "type": type,
                "step": step,
                "attempt": attempt,
                "state": state,
                "reason": reason,
                "note": self.note,
            }
        )
        self.note = None

    def add_attempt(self, state: str, reason: str, step: str, attempt: int, item: int) -> None:
        if item:
            self.add("item", state, f"Number {item} of the list. {reason}".rstrip(), step, attempt)
        else:
            self.add("attempt", state, reason, step, attempt)

    def flush(self) -> bool:
        """Write the entries, and return whether there were any."""
        if self._entries:
            rows.insert_many(JournalEntry, self._entries)
        return bool(self._entries)
