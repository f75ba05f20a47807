"""The period that a report covers, and its parts in a chart, by the clock of one time zone."""

from datetime import UTC, datetime, time, timedelta
from itertools import pairwise
from typing import Literal
from zoneinfo import ZoneInfo

from django.utils import timezone

from flows.base.errors import InvalidError
from flows.language.wording import quoted

Grain = Literal["hour", "day", "week", "month"]

DEFAULT_DAYS, MOST_DAYS = 30, 1100
# The grain for periods of up to so many days.
_GRAINS: dict[int, Grain] = {2: "hour", 45: "day", 200: "week", MOST_DAYS: "month"}


def zone_named(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise InvalidError(f"There is no time zone {quoted(name)}. Use a name such as Europe/Berlin.") from None


def period_of(since: datetime | None, until: datetime | None, zone: ZoneInfo) -> tuple[datetime, datetime]:
    """By default it ends when today does, and is 30 days long."""
    if any(each and not 1970 < each.year < 9000 for each in (since, until)):
        raise InvalidError("`since` and `until` must be times after 1970, and before the year 9000.")
    until = until or _next_start(timezone.now(), "day", zone)
    since = since or (until.astimezone(zone) - timedelta(days=DEFAULT_DAYS)).astimezone(UTC)
    if not timedelta(0) < until - since <= timedelta(days=MOST_DAYS):
        raise InvalidError(f"A period must end after it begins, and be at most {MOST_DAYS:,} days long.")
    return since, until


def parts_of(since: datetime, until: datetime, zone: ZoneInfo) -> tuple[Grain, list[tuple[datetime, datetime]]]:
    grain = next(grain for days, grain in _GRAINS.items() if (until - since).days <= days)
    edges = [since]
    while edges[-1] < until:
        edges.append(min(_next_start(edges[-1], grain, zone), until))
    return grain, list(pairwise(edges))


def _next_start(moment: datetime, grain: Grain, zone: ZoneInfo) -> datetime:
    local = moment.astimezone(zone)
    if grain == "hour":
        # In UTC, where no hour is skipped or repeated.
        return moment + timedelta(
            hours=1, minutes=-local.minute, seconds=-local.second, microseconds=-local.microsecond
        )
    day = local.date()
    following = {
        "day": day + timedelta(days=1),
        "week": day + timedelta(days=7 - day.weekday()),
        "month": (day.replace(day=1) + timedelta(days=31)).replace(day=1),
    }
    # Where midnight comes twice, the moment may lie between the two.
    midnights = (datetime.combine(following[grain], time(fold=fold), zone).astimezone(UTC) for fold in (0, 1))
    return next(each for each in midnights if each > moment)
