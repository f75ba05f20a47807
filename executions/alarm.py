"""Tells this process's sweeper when to look next."""

import threading
from datetime import datetime

from django.utils import timezone


class Alarm:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._at: datetime | None = None

    def set_by(self, at: datetime) -> None:
        """Ring at this time, unless it is set to ring earlier."""
        with self._changed:
            if self._at is None or at < self._at:
                self._at = at
                self._changed.notify()

    def wait(self) -> None:
        with self._changed:
            while self._at is None or self._at > timezone.now():
                self._changed.wait((self._at - timezone.now()).total_seconds() if self._at else None)
            self._at = None


alarm = Alarm()
