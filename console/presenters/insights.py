"""A period's figures as the answer of Insights, and as the rows of its CSV."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from console.schemas import insights as schemas
from console.schemas.insights import MOST_ROWS
from executions.engine.states import State
from executions.insights.figures import FlowFigures, Runs, StepFigures, Timing, add_each
from executions.insights.periods import parts_of, period_of, zone_named
from executions.insights.summaries import Period, Reader
from executions.models.usage import Usage
from flows.base.errors import NotFoundError
from flows.compiled import agent_of
from flows.language.agents import model_of
from flows.language.wording import quoted
from flows.models import TRIAL, Version
from flows.workspaces.models import Workspace


def insights(workspace: Workspace, wanted: schemas.InsightsFilter) -> schemas.Insights:
    zone = zone_named(wanted.timezone)
    since, until = period_of(wanted.since, wanted.until, zone)
    grain, parts = parts_of(since, until, zone)
    only = workspace.definitions.filter(kind="Flow", name=wanted.flow).values_list("pk", flat=True).first()
    if wanted.flow and only is None:
        raise NotFoundError(f"There is no flow {quoted(wanted.flow)} in this workspace.")
    reader = Reader(workspace.pk, only)
    figures = reader.figures(Period(since.timestamp(), until.timestamp()))
    series = reader.runs([Period(start.timestamp(), end.timestamp()) for start, end in parts])
    flows = {pk: each for pk, each in figures.flows.items() if only in (None, pk)}
    kinds = {pk: (name, kind) for pk, name, kind in workspace.definitions.values_list("pk", "name", "kind")}
    names = {pk: name for pk, (name, _) in kinds.items()}
    by_flow = (
        schemas.FlowRuns(flow=names[pk], trial=kinds[pk][1] == TRIAL, **_runs(each.runs))
        for pk, each in flows.items()
        if each.runs.states
    )
    return schemas.Insights(
        since=since,
        until=until,
        timezone=zone.key,
        grain=grain,
        total=schemas.RunFigures(**_runs(reader.runs_in(figures))),
        series=[
            schemas.SeriesPoint(since=start, until=end, **_runs(runs))
            for (start, end), runs in zip(parts, series, strict=True)
        ],
        flows=sorted(by_flow, key=lambda each: (-each.runs, each.flow)),
        **_steps({pk: each for pk, each in flows.items() if kinds[pk][1] != TRIAL}, names),
        **_waiting(flows),
        **_spend(flows, names, with_children=only is not None),
    )


def _seconds(milliseconds: float) -> float:
    return round(milliseconds / 1000, 3)


def _runs(runs: Runs) -> dict[str, Any]:
    succeeded, failed = runs.states.get(State.SUCCEEDED, 0), runs.states.get(State.FAILED, 0)
    median, p95 = (None if each is None else _seconds(each) for each in map(runs.percentile, (0.5, 0.95)))
    return {
        "runs": sum(runs.states.values()),
        "succeeded": succeeded,
        "failed": failed,
        "cancelled": runs.states.get(State.CANCELLED, 0),
        "failure_rate": failed / (succeeded + failed) if succeeded or failed else None,
        "median_seconds": median,
        "p95_seconds": p95,
    }


def _times(timing: Timing) -> dict[str, Any]:
    return {"mean_seconds": _seconds(timing.total / (timing.count or 1)), "longest_seconds": _seconds(timing.longest)}


def _steps(flows: Mapping[int, FlowFigures], names: Mapping[int, str]) -> dict[str, Any]:
    steps = {(names[pk], step_id): step for pk, each in flows.items() for step_id, step in each.steps.items()}

    def top(size: Callable[[StepFigures], float]) -> list[schemas.StepRuns]:
        ranked = sorted((-size(step), place) for place, step in steps.items() if size(step))
        chosen = ((*place, steps[place]) for _, place in ranked[:MOST_ROWS])
        return [
            schemas.StepRuns(flow=flow, step=id, runs=it.runs, failed=it.failed, flaky=it.flaky, **_times(it.attempts))
            for flow, id, it in chosen
        ]

    return {
        "slowest_steps": top(lambda step: step.attempts.total / (step.attempts.count or 1)),
        "flakiest_steps": top(lambda step: step.flaky / step.runs),
    }


def _waiting(flows: Mapping[int, FlowFigures]) -> dict[str, Any]:
    requests, approvers, groups = Timing(), dict[str, Timing](), dict[str, Timing]()
    for each in flows.values():
        requests.add(each.requests)
        add_each(approvers, each.approvers, Timing)
        add_each(groups, each.groups, Timing)

    def waits(timing: Timing) -> dict[str, Any]:
        return {"count": timing.count, "total_seconds": _seconds(timing.total), **_times(timing)}

    def top(timings: Mapping[str, Timing]) -> list[schemas.NamedWaits]:
        ranked = sorted(timings, key=lambda name: (-timings[name].total, name))
        return [schemas.NamedWaits(name=name, **waits(timings[name])) for name in ranked[:MOST_ROWS]]

    return {"waiting": waits(requests), "waiting_by_approver": top(approvers), "waiting_by_group": top(groups)}


def _spend(flows: Mapping[int, FlowFigures], names: Mapping[int, str], *, with_children: bool) -> dict[str, Any]:
    """Where every flow is listed, each gives only its own, so that a child's is counted once."""
    parts = [
        (own_flow, version_id, Usage(*counts))
        for pk, each in flows.items()
        for own_flow, spend in each.spend.items()
        if with_children or own_flow == pk
        for version_id, counts in spend.by_version.items()
    ]
    agents = dict(Version.objects.filter(pk__in={part[1] for part in parts}).values_list("pk", "definition__name"))
    by_flow, by_agent, by_model = (defaultdict[str, Usage](Usage) for _ in range(3))
    for flow_id, version_id, usage in parts:
        by_flow[names[flow_id]] += usage
        by_agent[agents[version_id]] += usage
        by_model[model_of(agent_of(version_id)) or ""] += usage

    def top(usages: Mapping[str, Usage]) -> list[dict[str, Any]]:
        ranked = sorted(usages, key=lambda name: (-usages[name].nanodollars, -usages[name].tokens, name))
        return [{"name": name, **usages[name].as_data()} for name in ranked[:MOST_ROWS]]

    return {
        "spend": sum(by_flow.values(), Usage()).as_data(),
        "spend_by_flow": top(by_flow),
        "spend_by_agent": top(by_agent),
        "spend_by_model": top(by_model),
    }


_TABLES = [name for name in schemas.Insights.model_fields if name not in ("since", "until", "timezone", "grain")]
_COLUMNS = (
    *("table", "since", "until", "flow", "step", "name"),
    *dict.fromkeys(
        name
        for shape in (schemas.RunFigures, schemas.StepRuns, schemas.Waits, schemas.NamedUsage)
        for name in shape.model_fields
        if name not in ("flow", "step", "name")
    ),
)


def csv_rows(report: schemas.Insights) -> Iterator[list[str]]:
    """All the tables under one heading. The first column says to which a row belongs."""
    data, zone = report.model_dump(), zone_named(report.timezone)
    yield list(_COLUMNS)
    for table in _TABLES:
        for row in data[table] if isinstance(data[table], list) else [data[table]]:
            times = {name: row.get(name, data[name]).astimezone(zone).isoformat() for name in ("since", "until")}
            cells = row | times | {"table": table}
            yield ["" if cells.get(name) is None else str(cells[name]) for name in _COLUMNS]
