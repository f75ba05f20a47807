"""When a cron line is due. Times come and go in UTC.

A line with a fixed hour and minute follows the wall clock: a time that the clocks jump over is due as they land, and
one that comes twice is due the first time. Any other line follows the time that really passes.
"""

from collections.abc import Iterator
from datetime import UTC, datetime
from functools import cache, lru_cache
from pathlib import Path
from zoneinfo import ZoneInfo

import tzdata  # type: ignore[import-untyped]
from cronsim import CronSim, CronSimError

from flows.language.suggestions import nearest
from flows.language.triggers import Schedule
from flows.language.wording import did_you_mean, listed, quoted

NICKNAMES = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
}
_RANGES = {
    "minute": "0 to 59",
    "hour": "0 to 23",
    "day-of-month": "1 to 31 in a month that has that day, or `L` for the last",
    "month": "1 to 12 or `JAN` to `DEC`",
    "day-of-week": "0 to 7 or `SUN` to `SAT`",
}
# The calendar repeats, so a line that is due at all is due within decades of any day.
_ANY_DAY = datetime(2000, 1, 1, tzinfo=UTC)


def times_after(schedule: Schedule, moment: datetime) -> Iterator[datetime]:
    times = CronSim(_five_fields(schedule.cron), moment.astimezone(ZoneInfo(schedule.timezone)))
    # From the second of two equal hours, cronsim can answer with a time in the first.
    return (time for local in times if (time := local.astimezone(UTC)) > moment)


def next_time(schedule: Schedule, moment: datetime) -> datetime | None:
    return next(times_after(schedule, moment), None)


def latest_time(schedule: Schedule, due: datetime, now: datetime) -> datetime:
    """Return the latest due time that has passed, given one that has. A long gap takes no longer than a short one."""
    backwards = CronSim(_five_fields(schedule.cron), now.astimezone(ZoneInfo(schedule.timezone)), reverse=True)
    latest = max(due, next((time for local in backwards if (time := local.astimezone(UTC)) <= now), due))
    # Going back from the second of two equal hours passes over the rest of the first.
    while (following := next_time(schedule, latest)) and following <= now:
        latest = following
    return latest


def time_and_days(line: str) -> tuple[list[str], list[str]]:
    """The fields that give the time of day, and those that give the days."""
    fields = _five_fields(line).split()
    return fields[:2], fields[2:]


def in_words(line: str) -> str:
    return CronSim(_five_fields(line), _ANY_DAY).explain()


@lru_cache(maxsize=256)
def line_problem(line: str) -> str | None:
    fields = _five_fields(line).split()
    if line.startswith("@") and len(fields) == 1:
        return f"There is no schedule {quoted(line)}. Use {listed(NICKNAMES)}, or five fields."
    if len(fields) != len(_RANGES):
        order = "minute, hour, day of month, month and day of week"
        return f"A cron line has five fields, and this has {len(fields)}. Write {order}, as in `30 2 * * MON-FRI`."
    try:
        first = next(CronSim(_five_fields(line), _ANY_DAY), None)
    except CronSimError as error:
        name = str(error).removeprefix("Bad ")
        typed = fields[list(_RANGES).index(name)]
        ranges = " A range only runs upwards, so write one that wraps round as a list of two." if "-" in typed else ""
        return f"The {name.replace('-', ' ')} cannot be {quoted(typed)}. Use `*`, or {_RANGES[name]}.{ranges}"
    return None if first else f"No day matches {quoted(line)}, so it would never run. Loosen its days or its months."


def zone_problem(name: str) -> str | None:
    if name in zones():
        return None
    advice = did_you_mean(nearest_zone(name), "Name one such as `Europe/Berlin` or `UTC`.")
    return f"There is no time zone {quoted(name)}. {advice}"


@lru_cache(maxsize=256)
def nearest_zone(name: str) -> str | None:
    by_city = {zone.rpartition("/")[2].lower(): zone for zone in reversed(zones())}
    typed = name.rpartition("/")[2].lower().replace(" ", "_")
    city = nearest(typed, (city for city in by_city if city[0] == typed[:1]))
    # `UTC+2` is near `Etc/GMT+2`, which is two hours behind.
    return by_city[city] if city and not any(map(str.isdigit, name)) else None


@cache
def zones() -> tuple[str, ...]:
    """The time zones. They come from a package, so that a flow is valid on every machine or on none."""
    return tuple(sorted(Path(tzdata.__file__).with_name("zones").read_text(encoding="utf-8").split()))


def _five_fields(line: str) -> str:
    return NICKNAMES.get(line.strip().lower(), line)
