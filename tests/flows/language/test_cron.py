import random
from datetime import UTC, datetime, timedelta
from itertools import islice, takewhile

import pytest

from flows.language.cron import in_words, latest_time, line_problem, next_time, times_after
from flows.language.triggers import Schedule

NIGHTLY = Schedule(cron="30 2 * * *", timezone="Europe/Berlin")


def utc(text):
    return datetime.fromisoformat(text).replace(tzinfo=UTC)


@pytest.mark.parametrize(
    ("after", "times"),
    [
        ("2026-03-28 00:00", ["2026-03-28 01:30", "2026-03-29 01:00", "2026-03-30 00:30"]),
        ("2026-10-24 00:00", ["2026-10-24 00:30", "2026-10-25 00:30", "2026-10-26 01:30"]),
        # At 02:10 for the second time.
        ("2026-10-25 01:10", ["2026-10-26 01:30"]),
    ],
)
def test_a_fixed_time_comes_once_on_the_days_when_the_clocks_change(after, times):
    assert list(islice(times_after(NIGHTLY, utc(after)), len(times))) == list(map(utc, times))


@pytest.mark.parametrize(
    ("first", "last", "count"),
    [("2026-03-28 23:00", "2026-03-29 22:00", 23), ("2026-10-24 22:00", "2026-10-25 23:00", 25)],
)
def test_an_hourly_line_keeps_its_pace(first, last, count):
    hourly = Schedule(cron="@hourly", timezone="Europe/Berlin")
    assert len(list(takewhile(utc(last).__ge__, times_after(hourly, utc(first))))) == count


@pytest.mark.parametrize("line", ["30 2 * * *", "0,30 0-3 * * *", "*/20 * * * *", "15 * * * *", "*/30 0,2 * * *"])
@pytest.mark.parametrize(
    ("zone", "change"),
    [
        ("Europe/Berlin", "2026-03-29 01:00"),
        ("Europe/Berlin", "2026-10-25 01:00"),
        ("America/Santiago", "2026-09-06 04:00"),
        ("America/Santiago", "2026-04-05 03:00"),
    ],
)
def test_every_moment_around_a_change_agrees_on_the_last_time_and_the_next(line, zone, change):
    schedule, start = Schedule(cron=line, timezone=zone), utc(change) - timedelta(days=2)
    times = list(takewhile((start + timedelta(days=5)).__gt__, times_after(schedule, start)))
    assert times == sorted(set(times))
    for now in (utc(change) + timedelta(minutes=minutes) for minutes in range(-120, 180, 10)):
        assert latest_time(schedule, times[0], now) == max(time for time in times if time <= now)
        assert next_time(schedule, now) == min(time for time in times if time > now)


def test_any_line_has_a_problem_or_a_next_time_and_words():
    draw = random.Random(1)
    pieces = ["*", "*", "*", "1", "5", "0", "31", "L", "LW", "MON", "FEB", "/", "-", ",", "#", "?", "²"]
    accepted = 0
    for _ in range(20_000):
        fields = ["*"] * 5
        for place in draw.sample(range(5), 2):
            fields[place] = "".join(draw.choices(pieces, k=draw.choice([1, 1, 2, 3, 3, 5])))
        if line_problem(line := " ".join(fields)) is None:
            accepted += 1
            assert in_words(line)
            assert next_time(Schedule(cron=line, timezone="Asia/Tokyo"), utc("2026-01-01 00:00"))
    assert accepted > 50


def test_a_range_that_wraps_round_is_told_how_to_be_written():
    assert "as a list of two" in line_problem("0 22-2 * * *")
    assert line_problem("0 22-23,0-2 * * *") is None
