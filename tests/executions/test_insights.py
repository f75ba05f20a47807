"""Insights against a plain calculation from the script by which a known set of executions was run."""

import csv
import io
import random
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from statistics import mean, median, quantiles
from zoneinfo import ZoneInfo

import pytest

from console.api.file_responses import csv_text
from console.presenters.insights import csv_rows, insights
from console.schemas.insights import InsightsFilter
from executions.actions.control import cancel_execution, retry_step
from executions.actions.deletion import delete_execution
from executions.actions.finding import Filter, matching
from executions.actions.start import start_execution
from executions.engine.result import Failure, Success
from executions.insights.periods import parts_of
from executions.insights.summaries import summarise
from executions.models import StaleMark, Summary
from flows.base.errors import InvalidError, NotFoundError
from flows.workspaces.accounts import add_user
from flows.workspaces.groups import set_group
from flows.workspaces.roles import Role
from tests.executions.by_hand import claim, decide, launch, queued, release, save
from tests.support.flow_builders import approval, script

# Berlin's clocks go forward on the 29th.
BEGINNING = datetime(2026, 3, 24, tzinfo=UTC)


@dataclass
class Run:
    name: str
    at: datetime
    # How long each attempt took, and how the last ended.
    seconds: list
    state: str
    approver: str = ""
    wait: int = 0


@pytest.fixture
def work(time_machine):
    def run_attempt(seconds, is_good):
        [attempt] = queued()
        claim(attempt, "token")
        time_machine.shift(seconds)
        release(attempt, "token", Success({}) if is_good else Failure("No."))

    time_machine.move_to(BEGINNING, tick=False)
    return run_attempt


@pytest.fixture
def known(member, time_machine, work):
    people = {name: add_user(name, "default", Role.EDITOR) for name in ("ann", "ben")}
    set_group(member, "sre", list(people), None)
    save(member, script("build", retry={"max": 1}), approval(needs="build", approvers=["group:sre"]), name="ship")
    chance, runs = random.Random(1), []
    for number in range(36):
        time_machine.move_to(at := BEGINNING + timedelta(hours=5 * number, seconds=chance.randrange(3600)), tick=False)
        name, results = start_execution(member, "ship", {}).name, chance.choice([[1], [1], [0, 1], [0, 0]])
        runs.append(run := Run(name, at, [chance.randint(1, 900) for _ in results], "Failed"))
        for attempt in zip(run.seconds, results, strict=True):
            work(*attempt)
        if results[-1] and number % 9 == 0:
            run.state = cancel_execution(member, name).state
        elif results[-1]:
            run.state, run.approver, run.wait = "Succeeded", chance.choice(list(people)), chance.randint(1, 5000)
            time_machine.shift(run.wait)
            decide(people[run.approver])
    time_machine.shift(timedelta(days=40))
    return runs


def report(member, **wanted):
    return insights(
        member.workspace, InsightsFilter(**{"since": BEGINNING, "until": BEGINNING + timedelta(10)} | wanted)
    )


def check_runs(found, runs):
    counts = [sum(run.state == state for run in runs) for state in ("Succeeded", "Failed", "Cancelled")]
    assert [found.runs, found.succeeded, found.failed, found.cancelled] == [len(runs), *counts]
    if lengths := [sum(run.seconds) + run.wait for run in runs if run.state != "Cancelled"]:
        assert found.failure_rate == counts[1] / len(lengths)
        p95 = quantiles(lengths * (1 if lengths[1:] else 2), n=20, method="inclusive")[-1]
        assert (found.median_seconds, found.p95_seconds) == pytest.approx((median(lengths), p95), rel=0.02)


def check(member, runs, **wanted):
    found = report(member, **wanted)
    runs = [run for run in runs if found.since <= run.at < found.until]
    check_runs(found.total, runs)
    check_runs(found.flows[0], runs)
    zone = ZoneInfo(found.timezone)
    for point in found.series:
        check_runs(
            point, [run for run in runs if run.at.astimezone(zone).date() == point.since.astimezone(zone).date()]
        )
    [step], lengths = found.slowest_steps, [each for run in runs for each in run.seconds]
    flaky = sum(len(run.seconds) == 2 and run.state != "Failed" for run in runs)
    assert (step.runs, step.flaky, step.longest_seconds) == (len(runs), flaky, max(lengths))
    assert (step.mean_seconds, found.flakiest_steps) == (pytest.approx(mean(lengths), abs=0.001), [step])
    waits = {name: [run.wait for run in runs if run.approver == name] for name in ("ann", "ben")}
    waits["group:sre"] = waits["ann"] + waits["ben"]
    rows = (*found.waiting_by_approver, *found.waiting_by_group)
    assert {each.name: (each.count, each.total_seconds, each.longest_seconds) for each in rows} == {
        name: (len(each), sum(each), max(each)) for name, each in waits.items()
    }


def test_figures_match_a_plain_calculation_with_summaries_and_without_in_any_time_zone(member, known):
    odd = {"since": known[3].at, "until": known[-3].at}
    for prepare in (lambda: None, summarise):
        prepare()
        for zone in ("UTC", "Europe/Berlin", "Asia/Kathmandu"):
            check(member, known, timezone=zone)
            check(member, known, timezone=zone, flow="ship", **odd)
    assert (Summary.objects.exists(), StaleMark.objects.exists()) == (True, False)
    assert len(matching(member, Filter(flaky_step="build"), 100)) == report(member).flakiest_steps[0].flaky
    assert len(matching(member, Filter(waited_for="user:ann"), 100)) == sum(run.approver == "ann" for run in known)
    assert len(matching(member, Filter(waited_for="group:sre"), 100)) == report(member).waiting.count
    table = csv.DictReader(io.StringIO(csv_text(csv_rows(report(member)))))
    assert [(row["flow"], row["runs"]) for row in table if row["table"] == "flows"] == [("ship", "36")]


def test_a_deletion_or_a_retry_shows_at_once_and_stays_right(member, known, work, time_machine, at):
    summarise()
    first, second, third = [run for run in known if run.state == "Failed"][:3]
    known.remove(first)
    delete_execution(member, first.name)
    check(member, known)

    def delete_meanwhile():
        if second in known:
            known.remove(second)
            delete_execution(member, second.name)

    at("summaries: added up", delete_meanwhile)
    summarise()
    check(member, known)
    failed = report(member).total.failed
    retry_step(member, third.name, "build")
    work(1, True)
    decide(add_user("ann", "default", Role.EDITOR))
    retried = report(member)
    assert retried.total.failed == failed - 1
    summarise()
    time_machine.shift(600)
    summarise()
    assert report(member) == retried


def test_another_workspace_sees_none_of_it_and_bad_periods_are_refused(member, work):
    launch(member, approval(), name="ship")
    stranger = add_user("stranger", "other", Role.ADMIN)
    assert (report(member).total.runs, report(stranger).total.runs, report(stranger).flows) == (1, 0, [])
    with pytest.raises(NotFoundError):
        report(stranger, flow="ship")
    for wrong in (
        {"timezone": "Mars/Base"},
        {"timezone": "Europe"},
        {"until": BEGINNING},
        {"since": datetime(2000, 1, 1, tzinfo=UTC)},
    ):
        with pytest.raises(InvalidError):
            report(member, **wrong)


@pytest.mark.parametrize(("days", "grain", "count"), [(1, "hour", 25), (100, "week", 15), (365, "month", 13)])
def test_a_longer_period_has_longer_parts(days, grain, count):
    found, parts = parts_of(BEGINNING, BEGINNING + timedelta(days), ZoneInfo("Asia/Kolkata"))
    assert (found, len(parts)) == (grain, count)
