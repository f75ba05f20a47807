"""Finding the executions that match a filter, newest first, without reading those that do not."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, get_args

from django.db.models import Exists, OuterRef, Q, QuerySet, TextField
from django.db.models.functions import Cast

from executions.actions.access import executions_of, executions_of_flow
from executions.approvals.search import Values, groups_among, having, named_values
from executions.engine.states import State
from executions.insights.figures import CONCLUDED, waited_for
from executions.models import Approval, Attempt, Charge, Execution
from executions.store.indexing import MANUAL, as_words, words_in
from flows.compiled import agent_of
from flows.language.agents import model_of
from flows.language.names import Approver
from flows.language.triggers import TriggerKind
from flows.models import DRAFT, Version
from flows.workspaces.models import Member, User

# How many of an index's newest matches are stepped over to see how rare they are, and for how many values.
_SAMPLE, _MOST_SAMPLED = 500, 6
# Up to this many executions are named in a query by their ids.
_MOST_LISTED = 2000
_LONG_AGO = datetime.min.replace(tzinfo=UTC)


@dataclass(frozen=True, kw_only=True)
class Filter:
    name: str = ""
    flow: str = ""
    state: str | None = None
    started_by: str = ""
    # A kind of trigger, `manual`, or a trigger's name.
    trigger: str = ""
    failed_step: str = ""
    # These five lead from a figure of Insights to its executions. No index narrows `ran_step`, or a role.
    ran_step: str = ""
    flaky_step: str = ""
    waited_for: str = ""
    agent: str = ""
    model: str = ""
    since: datetime | None = None
    until: datetime | None = None
    children: bool = True
    q: str = ""
    inputs: Mapping[str, str] = field(default_factory=dict)
    labels: Mapping[str, str] = field(default_factory=dict)

    def values(self) -> Values:
        """The `SearchValue` rows that a match has, the likeliest to be rare first."""
        values = {**named_values(self.inputs, self.labels), **groups_among([self.waited_for])}
        if self.failed_step:
            values["failed", self.failed_step] = ""
        if self.flaky_step:
            values["again", self.flaky_step] = ""
        if voter := Approver(self.waited_for).username:
            values["voter", voter] = ""
        if self.trigger:
            values["trigger", "kind" if self.trigger in (*get_args(TriggerKind), MANUAL) else "name"] = self.trigger
        # Text with no word in it matches nothing, and not everything.
        words = words_in(self.q) or [""] * bool(self.q.strip())
        return {**values, **as_words(sorted(words, key=lambda word: (word.isalpha(), -len(word))))}


def matching(
    member: Member, wanted: Filter, limit: int, after: tuple[datetime, int] | None = None, only: Q | None = None
) -> list[int]:
    """The ids of the first matches after a place in the listing.

    One index is walked in the order of time, and each entry is checked against the rest. A database cannot know which
    index has the fewest entries for these very values, so each is sampled.
    """
    executions = _by_columns(member, wanted).filter(only or Q())
    indexed = [having(member.workspace_id, *key, value) for key, value in wanted.values().items()]
    walks = [_in_order(each, "execution_id", wanted, after) for each in indexed[:_MOST_SAMPLED]]
    by_columns = _in_order(executions, "id", wanted, after)
    if not walks or wanted.name or wanted.flow or wanted.state or wanted.started_by or only:
        walks.append(by_columns)
    walk = min(walks, key=_reach) if walks[1:] else walks[0]
    column = "id" if walk is by_columns else "execution_id"
    checks: list[QuerySet[Any]] = [each.filter(execution=OuterRef(column)) for each in indexed]
    if walk is not by_columns:
        checks[walks.index(walk)] = executions.filter(pk=OuterRef(column))
    return list(walk.filter(*map(Exists, checks)).values_list(column, flat=True)[:limit])


def _by_columns(member: Member, wanted: Filter) -> QuerySet[Execution]:
    rows = executions_of_flow(member, wanted.flow) if wanted.flow else executions_of(member)
    if wanted.started_by:
        starter = User.objects.filter(username=wanted.started_by).values_list("pk", flat=True).first()
        rows = rows.filter(started_by=starter) if starter else rows.none()
    if wanted.name:
        rows = rows.filter(workspace=member.workspace, name=wanted.name)
    if wanted.state:
        rows = rows.filter(state=wanted.state)
    rows = rows.filter(*map(Exists, _behind_figures(wanted)))
    for versions in _agent_versions(member, wanted):
        rows = rows.filter(_charged_for(versions))
    return rows if wanted.children else rows.filter(depth=0)


def _behind_figures(wanted: Filter) -> Iterator[QuerySet[Any]]:
    """Rows of which an execution must have one."""
    attempts = Attempt.objects.filter(item=0)
    if wanted.ran_step:
        yield attempts.filter(execution=OuterRef("pk"), step=wanted.ran_step, state__in=CONCLUDED)
    if wanted.flaky_step:
        of_step = attempts.filter(step=wanted.flaky_step)
        failed = of_step.filter(execution=OuterRef("execution"), n__lt=OuterRef("n"), state=State.FAILED)
        yield of_step.filter(Exists(failed), execution=OuterRef("pk"), state=State.SUCCEEDED)
    requests = Approval.objects.filter(attempt__execution=OuterRef("pk"))
    if username := Approver(wanted.waited_for).username:
        yield requests.filter(votes__user__username=username, votes__lapsed=False)
    elif wanted.waited_for:
        named = waited_for(requests).annotate(text=Cast("approvers", TextField()))
        yield named.filter(text__contains=json.dumps(wanted.waited_for))


def _agent_versions(member: Member, wanted: Filter) -> Iterator[list[int]]:
    """Lists of versions. An execution, or a flow that it called, must have run one from each."""
    agents = Version.objects.filter(definition__workspace=member.workspace, definition__kind__in=("Agent", DRAFT))
    if wanted.agent:
        yield list(agents.filter(definition__name=wanted.agent).values_list("pk", flat=True))
    if wanted.model:
        yield [pk for pk in agents.values_list("pk", flat=True) if model_of(agent_of(pk)) == wanted.model]


def _charged_for(versions: list[int]) -> Q | Exists:
    """A rare agent's executions are found from its receipts. A child cannot add a `SearchValue` to its callers."""
    charges = Charge.objects.filter(receipt__agent_version__in=versions)
    found = list(charges.values_list("execution", flat=True)[: _MOST_LISTED + 1])
    return Q(pk__in=found) if len(found) <= _MOST_LISTED else Exists(charges.filter(execution=OuterRef("pk")))


def _in_order(rows: QuerySet[Any], column: str, wanted: Filter, after: tuple[datetime, int] | None) -> QuerySet[Any]:
    if wanted.since:
        rows = rows.filter(created_at__gte=wanted.since)
    if wanted.until:
        rows = rows.filter(created_at__lt=wanted.until)
    if after:
        rows = rows.filter(Q(created_at__lt=after[0]) | Q(**{f"{column}__lt": after[1]}), created_at__lte=after[0])
    return rows.order_by("-created_at", f"-{column}")


def _reach(walk: QuerySet[Any]) -> datetime:
    """How far back its sample goes. The rarer its matches, the further."""
    return next(iter(walk.values_list("created_at", flat=True)[_SAMPLE : _SAMPLE + 1]), _LONG_AGO)
