"""Keeping figures added up by stretches of time, and reading a period from the fewest of them.

No transition writes here. A chore finds what has changed by `changed_at`, and makes those stretches again. Until then,
a reader counts them from the executions themselves, so that it never shows an old figure.
"""

import math
import time
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime, timedelta
from functools import cache, reduce
from itertools import groupby
from operator import or_
from typing import NamedTuple

import msgspec
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from executions.insights.figures import Figures, FlowFigures, Runs, figures_of
from executions.models import Attempt, Execution, StaleMark, Summary, SummaryProgress
from flows.base.fault_points import fault_point
from flows.base.write import streaming, write
from flows.workspaces.models import Workspace

SUMMARY_SECONDS = 30

_HOUR, _DAY = 3600, 86_400
# Each divides the one before. Midnight falls on a quarter of an hour in every time zone.
_LENGTHS = (32 * _DAY, 4 * _DAY, _DAY, 4 * _HOUR, _HOUR, _HOUR // 4)
# A change is dated before its commit, and by its own host's clock. So each search goes back a little.
_CHORE_OVERLAP, _READER_OVERLAP = timedelta(minutes=2), timedelta(seconds=5)
_BATCH = 50


class Stretch(NamedTuple):
    seconds: int
    start: int

    @classmethod
    def around(cls, moment: float, seconds: int = _LENGTHS[-1]) -> "Stretch":
        return cls(seconds, int(moment // seconds) * seconds)


class Period(NamedTuple):
    """In seconds since 1970. It does not include its end."""

    since: float
    until: float

    def executions(self, workspace_id: int) -> QuerySet[Execution]:
        since, until = (datetime.fromtimestamp(each, UTC) for each in self)
        return Execution.objects.filter(workspace=workspace_id, created_at__gte=since, created_at__lt=until)


def mark_deleted(family: Sequence[Execution]) -> None:
    """Call it inside the `write()` that deletes them."""
    _mark(family[0].workspace_id, {Stretch.around(each.created_at.timestamp()) for each in family})


def _mark(workspace_id: int, stretches: Iterable[Stretch]) -> None:
    marks = [StaleMark(workspace_id=workspace_id, **each._asdict()) for each in sorted(stretches)]
    for first in range(0, len(marks), 500):
        batch = marks[first : first + 500]
        StaleMark.objects.filter(_among(workspace_id, (Stretch(each.seconds, each.start) for each in batch))).delete()
        StaleMark.objects.bulk_create(batch)


def _among(workspace_id: int, stretches: Iterable[Stretch]) -> Q:
    by_length = groupby(sorted(stretches), lambda each: each.seconds)
    alike = (Q(workspace=workspace_id, seconds=key, start__in=[each.start for each in its]) for key, its in by_length)
    return reduce(or_, alike, Q(pk__in=[]))


def _marked_at(workspace_id: int) -> datetime | None:
    return SummaryProgress.objects.filter(workspace=workspace_id).values_list("marked_at", flat=True).first()


@streaming()
def _changed(workspace_id: int, since: datetime | None) -> set[Stretch]:
    executions = Execution.objects.filter(workspace=workspace_id)
    changed = (executions.filter(changed_at__gte=since) if since else executions).values_list("created_at", flat=True)
    # A running agent spends with no entry in the journal.
    running = Attempt.objects.filter(lease_until__isnull=False, receipt__isnull=False)
    spending = running.values_list("execution__workspace", "execution__created_at")
    found = {Stretch.around(created_at.timestamp()) for owner, created_at in spending if owner == workspace_id}
    return found | {Stretch.around(created_at.timestamp()) for created_at in changed.iterator()}


def summarise(most_seconds: float = SUMMARY_SECONDS) -> None:
    """Bring the summaries up to date, as far as the time allows. Several nodes may do so at once."""
    deadline = time.monotonic() + most_seconds
    for workspace_id in Workspace.objects.values_list("pk", flat=True):
        now, marked_at = timezone.now(), _marked_at(workspace_id)
        if changed := _changed(workspace_id, marked_at and marked_at - _CHORE_OVERLAP):
            with write():
                _mark(workspace_id, changed)
                SummaryProgress.objects.update_or_create(workspace_id=workspace_id, defaults={"marked_at": now})
    # A stretch that is not over would only be stale again at once.
    over = StaleMark.objects.filter(start__lte=int(timezone.now().timestamp()) - F("seconds")).order_by("-start")
    for seconds in reversed(_LENGTHS):
        while time.monotonic() < deadline and (marks := list(over.filter(seconds=seconds)[:_BATCH])):
            made = {mark: _add_up(mark) for mark in marks}
            fault_point("summaries: added up")
            _store(made)


def _add_up(mark: StaleMark) -> Summary | None:
    period = Period(mark.start, mark.start + mark.seconds)
    if shorter := next((each for each in _LENGTHS if each < mark.seconds), None):
        parts = Summary.objects.filter(workspace=mark.workspace_id, seconds=shorter)
        figures = _sum_of(parts.filter(start__gte=period.since, start__lt=period.until))
    else:
        figures = figures_of(period.executions(mark.workspace_id))
    roots, flows = (msgspec.json.encode(part).decode() for part in (figures.roots, figures.flows))
    place = {"workspace_id": mark.workspace_id, "seconds": mark.seconds, "start": mark.start}
    return Summary(**place, roots=roots, flows=flows) if figures.flows else None


def _sum_of(summaries: QuerySet[Summary], flow_id: int | None = None) -> Figures:
    total = Figures()
    for roots, flows in summaries.values_list("roots", "flows"):
        total.add(Figures(msgspec.json.decode(roots, type=Runs), _decoded(flows, flow_id)))
    return total


def _decoded(flows: str, only: int | None) -> dict[int, FlowFigures]:
    parts = msgspec.json.decode(flows, type=dict[int, msgspec.Raw])
    return {pk: msgspec.json.decode(part, type=FlowFigures) for pk, part in parts.items() if only in (None, pk)}


def _store(made: dict[StaleMark, Summary | None]) -> None:
    with write():
        # A mark that has gone was replaced by a later change, or another node was first.
        standing = StaleMark.objects.filter(pk__in=[mark.pk for mark in made])
        for workspace_id, found in groupby(standing.order_by("workspace"), lambda mark: mark.workspace_id):
            marks = list(found)
            Summary.objects.filter(_among(workspace_id, (Stretch(each.seconds, each.start) for each in marks))).delete()
            Summary.objects.bulk_create(filter(None, map(made.get, marks)))
            if longer := [each for each in _LENGTHS if each > marks[0].seconds]:
                _mark(workspace_id, {Stretch.around(mark.start, longer[-1]) for mark in marks})
        standing.delete()


class Reader:
    """Reads a workspace's figures as they are now, for one flow or for all."""

    def __init__(self, workspace_id: int, flow_id: int | None) -> None:
        self._workspace_id, self._flow_id = workspace_id, flow_id
        self._counted = cache(lambda period: figures_of(period.executions(workspace_id)))
        # In this order, so that a chore which runs meanwhile hides no change.
        marked_at = _marked_at(workspace_id)
        self._has_summaries = marked_at is not None
        stale = _changed(workspace_id, marked_at - _READER_OVERLAP) if marked_at else set()
        marks = StaleMark.objects.filter(workspace=workspace_id).values_list("seconds", "start")
        self._stale = {
            Stretch.around(start, longer)
            for seconds, start in (*stale, *marks)
            for longer in _LENGTHS
            if longer >= seconds
        }

    def figures(self, period: Period) -> Figures:
        stretches, rest = self._split(period)
        total = _sum_of(Summary.objects.filter(_among(self._workspace_id, stretches)), self._flow_id)
        for part in rest:
            total.add(self._counted(part))
        return total

    def runs(self, periods: Sequence[Period]) -> Iterator[Runs]:
        splits = [self._split(period) for period in periods]
        summaries = Summary.objects.filter(_among(self._workspace_id, (each for found, _ in splits for each in found)))
        column = "roots" if self._flow_id is None else "flows"
        stored = {
            Stretch(seconds, start): text for seconds, start, text in summaries.values_list("seconds", "start", column)
        }
        for stretches, rest in splits:
            total = Runs()
            for text in filter(None, map(stored.get, stretches)):
                if self._flow_id is None:
                    total.add(msgspec.json.decode(text, type=Runs))
                else:
                    total.add(self.runs_in(Figures(flows=_decoded(text, self._flow_id))))
            for part in rest:
                total.add(self.runs_in(self._counted(part)))
            yield total

    def runs_in(self, figures: Figures) -> Runs:
        """A flow's own executions, whoever called it. For all flows, those that no other started."""
        return figures.roots if self._flow_id is None else figures.flows.get(self._flow_id, FlowFigures()).runs

    def _split(self, period: Period) -> tuple[list[Stretch], list[Period]]:
        """The stretches whose summaries can be used, and the parts of the period that they leave."""
        stretches = list(self._fresh_within(period, _LENGTHS)) if self._has_summaries else []
        ends = [period.since, *(each.start + each.seconds for each in stretches)]
        starts = [*(each.start for each in stretches), period.until]
        return stretches, [Period(since, until) for since, until in zip(ends, starts, strict=True) if since < until]

    def _fresh_within(self, period: Period, lengths: Sequence[int]) -> Iterator[Stretch]:
        seconds, *shorter = lengths
        for start in range(Stretch.around(period.since, seconds).start, math.ceil(period.until), seconds):
            part = Period(max(start, period.since), min(start + seconds, period.until))
            if part == (start, start + seconds) and (seconds, start) not in self._stale:
                yield Stretch(seconds, start)
            elif shorter:
                yield from self._fresh_within(part, shorter)
