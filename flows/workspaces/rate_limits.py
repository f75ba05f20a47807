"""Limits on guessing. They are counted in the database, so they hold across restarts and servers."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta

from django.utils import timezone
from django.utils.crypto import salted_hmac

from flows.base.errors import TooOftenError
from flows.base.write import write
from flows.workspaces.models import Guess

WINDOW = timedelta(minutes=15)


@dataclass(frozen=True)
class Limit:
    key: tuple[str, ...]
    failures: int

    @property
    def bucket(self) -> str:
        # A key may hold a password that was typed as a username.
        return salted_hmac("sayso.rate-limit", repr(self.key), algorithm="sha256").hexdigest()


@contextmanager
def limited(*limits: Limit) -> Iterator[None]:
    """A block that raises counts as a failure. It is counted beforehand, so that tries sent together gain nothing."""
    guesses = count_try("failed tries", *limits)
    yield
    with write():
        Guess.objects.filter(pk__in=[guess.pk for guess in guesses]).delete()


def count_try(what: str, *limits: Limit) -> list[Guess]:
    """Count one more against each limit, or refuse, saying that there were too many of `what`."""
    with write():
        Guess.objects.filter(at__lte=timezone.now() - WINDOW).delete()
        if seconds := max(map(_seconds_to_wait, limits)):
            raise TooOftenError(f"Too many {what}. Try again in {math.ceil(seconds / 60)} min.", seconds)
        return Guess.objects.bulk_create(Guess(bucket=limit.bucket) for limit in limits)


def _seconds_to_wait(limit: Limit) -> int:
    latest = Guess.objects.filter(bucket=limit.bucket).order_by("-at")
    blocking = latest[limit.failures - 1 :].first()
    return max(1, math.ceil((blocking.at + WINDOW - timezone.now()).total_seconds())) if blocking else 0
