"""Running the items of a `for_each`, with its files under /flow. A transition touches only the items under way."""

import json
import posixpath
from collections.abc import Iterable
from dataclasses import replace

from django.db.models import Q, QuerySet

from executions.approvals.approved_files import approved_files, change_in_words
from executions.approvals.masking import mask_of
from executions.content.folders import open_file, write_file
from executions.content.store import digest_of
from executions.engine.changes import StartItems
from executions.engine.events import AttemptEnded, AttemptUnderWay, EngineEvent
from executions.engine.fan_out import NotAListError, inputs_for, items_in, kept_results, result_of_pass
from executions.engine.result import Failure, Result
from executions.engine.states import ENDED, UNDER_WAY, State
from executions.files.paths import flow_folder
from executions.models import Attempt, Execution, Item
from executions.models.journal import Journal
from executions.store.family import result_of, start_child, those_that_acted, wake
from flows.base import rows
from flows.base.errors import ActionError
from flows.base.rows import prepared
from flows.compiled import plan_of
from flows.language.expressions.evaluation import EvaluationError
from flows.language.plan import FlowStep

# So that a high `max_parallel` does not hold the database for long.
_MOST_STARTS_AT_ONCE = 3
_UNCHANGED = Q(state=State.RUNNING, child__state__in=(State.PENDING, State.RUNNING)) | Q(
    state=State.WAITING, child__state=State.WAITING
)

MAX_LIST_BYTES = 4 * 1024 * 1024


def begin_pass(attempt: Attempt, work: StartItems, journal: Journal) -> EngineEvent:
    try:
        values = work.items if work.file is None else items_in_file(attempt, work.file)
    except NotAListError as error:
        return AttemptEnded(attempt.step, attempt.n, Failure(str(error), retryable=False))
    pairs = zip(values, kept_results(values, _standing_results(attempt, work)), strict=True)
    Item.objects.bulk_create(_item(attempt, n, value, kept) for n, (value, kept) in enumerate(pairs, 1))
    return _advance(attempt, journal)


def item_events(execution: Execution, journal: Journal) -> list[EngineEvent]:
    """Record what the items' children have done, and start as many more as there is room for."""
    steps = () if execution.state in ENDED else plan_of(execution.version_id).fan_outs
    passes = [each for step in steps for each in _open_passes(execution.pk, step.id)]
    for each in passes:
        each.execution = execution
    return [_advance(each, journal) for each in passes]


@prepared
def _open_passes(execution_id: int, step_id: str) -> QuerySet[Attempt]:
    return Attempt.objects.filter(execution=execution_id, step=step_id, state__in=UNDER_WAY)


@prepared
def _changed_items(attempt_id: int) -> QuerySet[Item]:
    under_way = Item.objects.filter(attempt=attempt_id, state__in=UNDER_WAY)
    return under_way.exclude(_UNCHANGED).select_related("child")


@prepared
def _states_under_way(attempt_id: int) -> QuerySet[Item, tuple[str]]:
    return Item.objects.filter(attempt=attempt_id, state__in=UNDER_WAY).values_list("state")


@prepared
def _next_items(attempt_id: int) -> QuerySet[Item]:
    return Item.objects.filter(attempt=attempt_id, state=State.PENDING).order_by("n")[:_MOST_STARTS_AT_ONCE]


def abandon_pass(attempt: Attempt) -> None:
    """End a pass that timed out or was cancelled. Its children find out by themselves."""
    unfinished = attempt.items.exclude(state__in=ENDED)
    if unfinished.update(state=State.CANCELLED, reason="Its step was stopped."):
        write_results(attempt)


def _standing_results(attempt: Attempt, work: StartItems) -> list[Item]:
    stands = Q(state=State.SUCCEEDED, is_kept=False)
    passes = _passes(attempt).filter(n__gte=work.first_pass, n__lt=attempt.n)
    if work.is_automatic_retry:
        acted = () if _step_of(attempt).retry.is_stated else those_that_acted(passes)
        stands |= Q(attempt__n=attempt.n - 1) & ~Q(state=State.SUCCEEDED) & (Q(final=True) | Q(child__in=acted))
    return list(Item.objects.filter(stands, attempt__in=passes).order_by("n"))


def _passes(attempt: Attempt) -> QuerySet[Attempt]:
    return attempt.execution.attempts.filter(step=attempt.step)


def _step_of(attempt: Attempt) -> FlowStep:
    step = plan_of(attempt.execution.version_id).by_id[attempt.step]
    assert isinstance(step, FlowStep)
    return step


def _item(attempt: Attempt, n: int, value: str, kept: Item | None) -> Item:
    result = {name: getattr(kept, name) for name in ("state", "reason", "final", "child_id")} if kept else {}
    return Item(attempt=attempt, n=n, value=value, is_kept=kept is not None, **result)


def _advance(attempt: Attempt, journal: Journal) -> EngineEvent:
    for item in _changed_items(attempt.pk):
        item.attempt = attempt
        _follow_child(item, journal)
    states = [state for (state,) in _states_under_way(attempt.pk)]
    if _start_more(attempt, len(states), journal) or State.RUNNING in states:
        return AttemptUnderWay(attempt.step, attempt.n, State.RUNNING)
    if states:
        return AttemptUnderWay(attempt.step, attempt.n, State.WAITING, "Waiting on its child executions.")
    problem = write_results(attempt)
    return AttemptEnded(attempt.step, attempt.n, Failure(problem) if problem else _result(attempt))


def _result(attempt: Attempt) -> Result:
    items = list(attempt.items.order_by("n"))
    result = result_of_pass(items)
    if not (isinstance(result, Failure) and result.retryable):
        return result
    to_try_again = {item.child_id for item in items if item.state != State.SUCCEEDED and not item.final}
    return replace(result, has_acted=to_try_again <= those_that_acted(_passes(attempt)))


def _follow_child(item: Item, journal: Journal) -> None:
    assert item.child
    item.state = item.child.state
    item.reason = item.child.reason
    if item.state in ENDED and isinstance(result := result_of(item.child), Failure):
        item.reason, item.final = result.reason, not result.retryable
    _save(item, journal)


def _start_more(attempt: Attempt, under_way: int, journal: Journal) -> bool:
    """Start further items, and return whether any were due. A wake-up follows if more is to be done."""
    step = _step_of(attempt)
    assert step.for_each
    room = step.for_each.max_parallel - under_way
    due = _next_items(attempt.pk)[:room] if room > 0 else []
    for item in due:
        item.attempt = attempt
        _start(item, step, journal)
    if len(due) == _MOST_STARTS_AT_ONCE or any(item.child is None for item in due):
        wake(attempt.execution_id)
    return bool(due)


def _start(item: Item, step: FlowStep, journal: Journal) -> None:
    try:
        item.child = start_child(item.attempt, step, inputs_for(step, item.attempt.scope, item.value))
    except (ActionError, EvaluationError) as error:
        item.state, item.reason, item.final = State.FAILED, str(error), True
        _save(item, journal)
    else:
        item.state = State.RUNNING
        rows.update(Item, {"id": item.pk}, state=item.state, child_id=item.child.pk)


def _save(item: Item, journal: Journal) -> None:
    rows.update(Item, {"id": item.pk}, state=item.state, reason=item.reason, final=item.final)
    about = f"Number {item.n} of the list. {item.reason}".rstrip()
    journal.add("item", item.state, about, item.attempt.step, item.attempt.n)


def items_in_file(attempt: Attempt, path: str) -> tuple[str, ...]:
    name, inside = f"The file {path[:200]!r}", path.removeprefix("/flow/")
    try:
        with open_file(flow_folder(attempt.execution), inside) as file:
            content = file.read(MAX_LIST_BYTES + 1)
    except FileNotFoundError:
        raise NotAListError(f"{name} should hold the list, but there is no such regular file under /flow.") from None
    if len(content) > MAX_LIST_BYTES:
        raise NotAListError(f"{name} is over 4 MiB. List names or paths, and let each child fetch the rest.")
    # The very bytes that were read, since a program may be writing the file.
    for approved in approved_files(attempt.execution, attempt.step):
        if approved.path == posixpath.normpath(inside) and approved.digest != digest_of(content):
            raise NotAListError(change_in_words(approved))
    items, mask = items_in(content, name), mask_of(attempt.execution)
    # Every member can read the items, and a masked one would be changed data.
    if number := next((n for n, item in enumerate(items, 1) if mask.text(item) != item), None):
        raise NotAListError(
            f"{name} holds the value of a secret, in item {number}. Let the child read it in its `env`."
        )
    return items


def write_results(attempt: Attempt) -> str | None:
    """Write the items' results under /flow. Returns the reason if that fails."""
    rows = attempt.items.order_by("n").values_list("value", "child__name", "state", "child__outputs")
    folder, path = flow_folder(attempt.execution), f"{attempt.step}/results.json"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        write_file(folder, path, ("[" + ",".join(_lines(rows)) + "\n]\n").encode())
    except OSError as error:
        return f"/flow/{path} could not be written: {error.strerror}."
    return None


def _lines(rows: Iterable[tuple[str, str | None, str, object]]) -> Iterable[str]:
    """The item goes in as it was read, so that its numbers stay as they were typed."""
    for item, execution, state, outputs in rows:
        rest = {"execution": execution, "state": state, "outputs": outputs if state == State.SUCCEEDED else {}}
        yield f'\n  {{"item": {item}, {json.dumps(rest, ensure_ascii=False)[1:]}'
