"""Replaying a flow's last executions under a draft of it, in a fixed number of queries."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from operator import attrgetter, itemgetter

from msgspec import structs

from executions.engine.opening import business_key
from executions.engine.snapshot import Snapshot
from executions.engine.states import ENDED, State
from executions.engine.step_json import JSON_FORM, StepJson
from executions.models import Event, Execution, JournalEntry
from executions.simulation.backtest.findings import Finding
from executions.simulation.backtest.history import History, Received
from executions.simulation.backtest.replaying import Replayer, inputs_for_draft
from flows.base.write import streaming
from flows.compiled import plan_of
from flows.definitions.versions import access_version
from flows.language.expressions.evaluation import EvaluationError
from flows.language.json_values import compact
from flows.language.plan import Plan
from flows.workspaces.models import Member

MOST_EXECUTIONS = 1000


@dataclass
class Backtest:
    # Each execution counts once. One that is known to differ is not also unknown, even if its end is.
    same: int = 0
    different: int = 0
    unknown: int = 0
    # With the names of the executions that each is true of, newest first.
    findings: dict[Finding, list[str]] = field(default_factory=lambda: defaultdict(list))


@streaming()
def backtest(member: Member, flow: str, draft: Plan, limit: int) -> Backtest:
    current = access_version(member.workspace, "Flow", flow)
    ended = current.definition.executions.filter(state__in=ENDED)
    replayer, result = Replayer(draft, plan_of(current.pk)), Backtest()
    executions = list(ended.order_by("-created_at").defer("pins")[:limit])
    unstarted = _kept_from_starting(draft, plan_of(current.pk), executions) if draft.unique_key else {}
    for history in histories_of(executions):
        findings = unstarted.get(history.origin.name) or replayer.findings(history)
        for finding in findings:
            result.findings[finding].append(history.origin.name)
        if not findings:
            result.same += 1
        elif any(finding.certain for finding in findings):
            result.different += 1
        else:
            result.unknown += 1
    return result


def _kept_from_starting(draft: Plan, current: Plan, newest_first: list[Execution]) -> dict[str, list[Finding]]:
    """The executions that the draft's `unique_key` would not have let start, by name."""
    assert draft.unique_key
    found, seen = {}, set()
    for history in map(_bare_history, reversed(newest_first)):
        inputs = inputs_for_draft(draft, current, history)
        # The replay says what is wrong with these.
        if isinstance(inputs, Finding) or draft.variables_read(inputs) - history.origin.variables.keys():
            continue
        try:
            key = business_key(draft.unique_key, structs.replace(history.origin, inputs=inputs))
        except EvaluationError:
            found[history.origin.name] = [
                Finding("would have been refused: its `unique_key` is not usable", certain=True)
            ]
            continue
        if key in seen and draft.unique_key != history.plan.unique_key:
            text = "would not have started, as an earlier execution has its `unique_key`"
            found[history.origin.name] = [Finding(text, certain=True)]
        seen.add(key)
    return found


def histories_of(executions: list[Execution]) -> Iterator[History]:
    """The executions' histories, newest first. Their notes and events are streamed, since they can be large."""
    by_id = {execution.pk: execution for execution in executions}
    events = _events_by_execution(by_id)
    upcoming = next(events, None)
    entries = JournalEntry.objects.filter(execution__in=by_id, note__isnull=False).order_by("-execution_id", "-seq")
    for owner, rows in groupby(entries.values_list("execution", "seq", "note").iterator(), itemgetter(0)):
        execution = by_id[owner]
        # A retry may have reopened the execution since its row was read.
        notes = [note for _, seq, note in rows if note and seq <= execution.seq][::-1]
        while upcoming and upcoming[0] > owner:
            upcoming = next(events, None)
        history = _bare_history(execution)
        history.fill(notes, upcoming[1] if upcoming and upcoming[0] == owner else ())
        yield history


def _events_by_execution(ids: Iterable[int]) -> Iterator[tuple[int, list[Received]]]:
    events = Event.objects.filter(execution__in=ids).order_by("-execution_id", "pk")
    for owner, own in groupby(events.iterator(), attrgetter("execution_id")):
        yield owner, [Received(event.name, event.data, event.at, _json_of(event)) for event in own]


def _json_of(event: Event) -> StepJson:
    """Of an event that the first release stored, only the text of each value is known."""
    return JSON_FORM.decode(event.json) if event.json else StepJson.whole(compact(event.data).encode())


def _bare_history(execution: Execution) -> History:
    plan = plan_of(execution.version_id)
    origin = Snapshot(
        name=execution.name,
        url=execution.url,
        started_by=execution.starter,
        scheduled_at=execution.scheduled_at,
        load=execution.load,
        inputs=execution.inputs,
        variables=execution.variables,
        steps={},
        # Only an execution that queued has an admission on record.
        obeys_concurrency=plan.concurrency is not None and execution.obeys_concurrency,
        behind_approval=execution.behind_approval,
    )
    return History(
        plan=plan,
        origin=origin,
        state=State(execution.state),
        outputs=execution.outputs,
        final_states={step_id: step["state"] for step_id, step in execution.steps.items()},
    )
