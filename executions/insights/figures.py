"""The figures of Insights for a set of executions, in a form in which those of two sets can be added."""

import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Mapping
from datetime import datetime, timedelta
from itertools import accumulate, groupby
from operator import add, itemgetter
from typing import Protocol, Self, TypeVar

from django.db.models import Max, QuerySet
from msgspec import Struct, field

from executions.engine.states import ApprovalState, State
from executions.models import Approval, ApprovalKind, Attempt, Charge, Execution, Vote
from executions.models.usage import COUNTS
from flows.compiled import plan_of
from flows.language.names import Approver
from flows.language.plan import Working

# The states in which an execution or an attempt has run its course. One that was cancelled says nothing of its flow.
CONCLUDED = (State.SUCCEEDED, State.FAILED)
# Each band of durations ends 2% above its start.
_BAND = math.log(1.02)
_MILLISECOND = timedelta(milliseconds=1)


class Timing(Struct, array_like=True):
    """Lengths of time, in milliseconds."""

    count: int = 0
    total: int = 0
    longest: int = 0

    def note(self, start: datetime, end: datetime) -> None:
        length = _length(start, end)
        self.add(Timing(1, length, length))

    def add(self, other: "Timing") -> None:
        self.count += other.count
        self.total += other.total
        self.longest = max(self.longest, other.longest)


class Runs(Struct, array_like=True):
    states: dict[str, int] = field(default_factory=dict)
    # For each band of durations: how many fell in it, and their sum in milliseconds.
    counts: dict[int, int] = field(default_factory=dict)
    totals: dict[int, int] = field(default_factory=dict)

    def note(self, state: str, started_at: datetime | None, finished_at: datetime | None) -> None:
        _add_counts(self.states, {state: 1})
        if started_at and finished_at and state in CONCLUDED:
            length = _length(started_at, finished_at)
            band = int(math.log(length + 1) / _BAND)
            _add_counts(self.counts, {band: 1})
            _add_counts(self.totals, {band: length})

    def add(self, other: "Runs") -> None:
        _add_counts(self.states, other.states)
        _add_counts(self.counts, other.counts)
        _add_counts(self.totals, other.totals)

    def percentile(self, share: float) -> float | None:
        """In milliseconds, between the two nearest durations. Each stands as the mean of its band."""
        bands = sorted(self.counts)
        if not bands:
            return None
        reached = list(accumulate(self.counts[band] for band in bands))
        place = (reached[-1] - 1) * share
        nearest = (bands[bisect_right(reached, rank)] for rank in (math.floor(place), math.ceil(place)))
        low, high = (self.totals[band] / self.counts[band] for band in nearest)
        return low + (high - low) * (place % 1)


class StepFigures(Struct, array_like=True):
    # The executions in which it concluded; those in which an attempt failed; those in which a later one succeeded.
    runs: int = 0
    failed: int = 0
    flaky: int = 0
    attempts: Timing = field(default_factory=Timing)

    def add(self, other: "StepFigures") -> None:
        self.runs += other.runs
        self.failed += other.failed
        self.flaky += other.flaky
        self.attempts.add(other.attempts)


class Spend(Struct, array_like=True):
    # The fields of `Usage`, by the agent's version.
    by_version: dict[int, list[int]] = field(default_factory=dict)

    def add(self, other: "Spend") -> None:
        for version_id, counts in other.by_version.items():
            self.by_version[version_id] = list(map(add, self.by_version.get(version_id, [0] * len(COUNTS)), counts))


class FlowFigures(Struct, array_like=True):
    runs: Runs = field(default_factory=Runs)
    steps: dict[str, StepFigures] = field(default_factory=dict)
    # Until each closed request closed; the same by each group or role that it named; until each person's vote.
    requests: Timing = field(default_factory=Timing)
    groups: dict[str, Timing] = field(default_factory=dict)
    approvers: dict[str, Timing] = field(default_factory=dict)
    # By the flow whose step ran the agent: this one, or one that it called.
    spend: dict[int, Spend] = field(default_factory=dict)

    def add(self, other: "FlowFigures") -> None:
        self.runs.add(other.runs)
        self.requests.add(other.requests)
        add_each(self.steps, other.steps, StepFigures)
        add_each(self.groups, other.groups, Timing)
        add_each(self.approvers, other.approvers, Timing)
        add_each(self.spend, other.spend, Spend)


class Figures(Struct):
    # Of the executions that no other started.
    roots: Runs = field(default_factory=Runs)
    flows: dict[int, FlowFigures] = field(default_factory=dict)

    def add(self, other: "Figures") -> None:
        self.roots.add(other.roots)
        add_each(self.flows, other.flows, FlowFigures)


class _Addable(Protocol):
    def add(self, other: Self, /) -> None: ...


_Key = TypeVar("_Key")
_Value = TypeVar("_Value", bound=_Addable)
_ByFlow = defaultdict[int, FlowFigures]


def add_each(sums: dict[_Key, _Value], more: Mapping[_Key, _Value], empty: Callable[[], _Value]) -> None:
    for key, value in more.items():
        if key not in sums:
            sums[key] = empty()
        sums[key].add(value)


def _add_counts(sums: dict[_Key, int], more: Mapping[_Key, int]) -> None:
    for key, count in more.items():
        sums[key] = sums.get(key, 0) + count


def _length(start: datetime, end: datetime) -> int:
    # The two times may come from the clocks of two hosts.
    return max(round((end - start) / _MILLISECOND), 0)


def figures_of(executions: QuerySet[Execution]) -> Figures:
    roots, flows = Runs(), _ByFlow(FlowFigures)
    runs = executions.values_list("flow_id", "depth", "is_ask", "state", "started_at", "finished_at")
    for flow_id, depth, is_ask, state, started_at, finished_at in runs:
        if not is_ask:
            flows[flow_id].runs.note(state, started_at, finished_at)
            if not depth:
                roots.note(state, started_at, finished_at)
    if runs:
        _count_steps(executions, flows)
        _count_waits(executions, flows)
        _count_spend(executions, flows)
    return Figures(roots, dict(flows))


def _count_steps(executions: QuerySet[Execution], flows: _ByFlow) -> None:
    """Only steps that work, or waits would be the slowest. A pass over a list is one attempt."""
    concluded = Attempt.objects.filter(execution__in=executions, item=0, state__in=CONCLUDED)
    columns = ("execution_id", "execution__flow_id", "execution__version_id", "step")
    attempts = sorted(concluded.values_list(*columns, "n", "pk", "state", "started_at", "finished_at"))
    paused = _pauses(concluded)
    for (_, flow_id, version_id, step_id), of_step in groupby(attempts, itemgetter(0, 1, 2, 3)):
        if not isinstance(plan_of(version_id).by_id[step_id], Working):
            continue
        step = flows[flow_id].steps.setdefault(step_id, StepFigures())
        has_failed = is_flaky = False
        for *_, pk, state, started_at, finished_at in of_step:
            is_flaky |= has_failed and state == State.SUCCEEDED
            has_failed |= state == State.FAILED
            if started_at and finished_at:
                step.attempts.note(started_at + paused[pk], finished_at)
        step.add(StepFigures(1, int(has_failed), int(is_flaky)))


def _pauses(attempts: QuerySet[Attempt]) -> dict[int, timedelta]:
    """How long each attempt's agent waited for people. Calls that were asked about together make one wait."""
    paused: dict[int, timedelta] = defaultdict(timedelta)
    calls = Approval.objects.filter(attempt__in=attempts, kind=ApprovalKind.TOOL_CALL, closed_at__isnull=False)
    for attempt_id, began, ended in calls.values_list("attempt_id", "created_at").annotate(last=Max("closed_at")):
        paused[attempt_id] += ended - began
    return paused


def waited_for(requests: QuerySet[Approval]) -> QuerySet[Approval]:
    """The requests that were decided, or ran out of time."""
    return requests.exclude(state__in=(ApprovalState.PENDING, ApprovalState.CANCELLED))


def _count_waits(executions: QuerySet[Execution], flows: _ByFlow) -> None:
    requests = Approval.objects.filter(attempt__execution__in=executions)
    closed = waited_for(requests).values_list("attempt__execution__flow_id", "approvers", "created_at", "closed_at")
    for flow_id, approvers, opened_at, closed_at in closed:
        assert closed_at
        flows[flow_id].requests.note(opened_at, closed_at)
        for group in (each for each in approvers if not Approver(each).username):
            flows[flow_id].groups.setdefault(group, Timing()).note(opened_at, closed_at)
    votes = Vote.objects.filter(approval__in=requests, lapsed=False)
    columns = ("approval__attempt__execution__flow_id", "user__username", "approval__created_at", "at")
    for flow_id, username, opened_at, voted_at in votes.values_list(*columns):
        flows[flow_id].approvers.setdefault(username, Timing()).note(opened_at, voted_at)


def _count_spend(executions: QuerySet[Execution], flows: _ByFlow) -> None:
    charges = Charge.objects.filter(receipt__attempt__execution__in=executions)
    of_receipt = (f"receipt__{name}" for name in ("id", "attempt__execution__flow_id", "agent_version_id", *COUNTS))
    # A set, since a flow that calls an earlier version of itself is charged twice.
    for flow_id, _, own_flow_id, version_id, *counts in set(charges.values_list("execution__flow_id", *of_receipt)):
        flows[flow_id].spend.setdefault(own_flow_id, Spend()).add(Spend({version_id: counts}))
