"""A step with `for_each`. One attempt is one pass over the list, with a child or a program for each item.

The items are no part of the snapshot, which every transition rewrites. Whoever keeps them asks these functions.
"""

from collections import defaultdict, deque
from collections.abc import Iterable, Mapping, Sequence
from typing import Protocol, TypeVar

from executions.engine.changes import StartItems
from executions.engine.result import Failure, Success
from executions.engine.states import BROKEN, State
from executions.engine.working_copy import WorkingCopy
from flows.language.expressions.evaluation import render_inputs
from flows.language.json_values import JsonError, compact, fill_list, item_values, read_items
from flows.language.plan import FAN_OUT_OUTPUTS, FlowStep, ForEach, Step, Working, names_read
from flows.language.wording import clipped

NOT_STARTED = "Not started: more items failed than `max_failed` allows."
_SHOWN_CHARACTERS = 60


class NotAListError(Exception):
    pass


class EndedItem(Protocol):
    # The item, as compact JSON.
    value: str
    state: str
    reason: str
    # Failed in a way that only a person may try again, such as a denial.
    final: bool


Ended = TypeVar("Ended", bound=EndedItem)


def fan_out_work(copy: WorkingCopy, step: Working, for_each: ForEach) -> StartItems:
    current, source = copy.steps[step.id], for_each.source
    text = copy.render(source) if for_each.is_file else fill_list(source, copy.scope(source.names()))
    return StartItems(
        items=() if for_each.is_file else items_in(text, "`for_each`"),
        file=text if for_each.is_file else None,
        scope=copy.scope(names_read(step)),
        first_pass=current.first_pass or current.attempt + 1,
        is_automatic_retry=current.spent > 0,
        feedback="" if isinstance(step, FlowStep) else current.feedback,
    )


def items_in(text: str | bytes, source: str) -> tuple[str, ...]:
    try:
        return read_items(text)
    except JsonError as error:
        raise NotAListError(f"{source} gives no usable JSON list. {error}") from None


def scope_for(step: Working, scope: Mapping[str, str], item: str) -> dict[str, str]:
    return {**scope, **item_values(item, names_read(step))}


def inputs_for(step: FlowStep, scope: Mapping[str, str], item: str) -> dict[str, str]:
    """The inputs of one item's child. Raises EvaluationError."""
    return render_inputs(step.inputs, scope_for(step, scope, item))


def kept_results(items: Iterable[str], earlier: Iterable[Ended]) -> list[Ended | None]:
    """For each item, the earlier result that stands for it. They are matched by value, as a file may have changed."""
    unused: defaultdict[str, deque[Ended]] = defaultdict(deque)
    for each in earlier:
        unused[each.value].append(each)
    return [unused[item].popleft() if unused[item] else None for item in items]


def has_too_many_failed(for_each: ForEach, failed: int) -> bool:
    return for_each.max_failed is not None and failed > for_each.max_failed


def is_tolerated(step: Step, result: Failure) -> bool:
    """Whether the pass ran to its end, with no more failed items than `max_failed`."""
    if not (step.for_each and step.for_each.max_failed and result.outputs):
        return False
    return not has_too_many_failed(step.for_each, int(result.outputs["failed"]))


def result_line(item: str, child: str | None, state: str, outputs: Mapping[str, str] | None, json: str | None) -> str:
    """One entry of a pass's results. The item and its JSON go in as they were read, so that numbers stay as typed."""
    rest = {"execution": child, "state": state, "outputs": dict(outputs or {}) if state == State.SUCCEEDED else {}}
    return f'{{"item":{item},{compact(rest)[1:-1]}' + (f',"json":{json}}}' if json else "}")


def result_of_pass(items: Sequence[EndedItem]) -> Success | Failure:
    failed = [(number, item) for number, item in enumerate(items, 1) if item.state in BROKEN]
    succeeded = sum(item.state == State.SUCCEEDED for item in items)
    outputs = dict(zip(FAN_OUT_OUTPUTS, map(str, (len(items), succeeded, len(failed))), strict=True))
    if not failed:
        return Success(outputs, "" if items else "The list is empty.")
    number, first = failed[0]
    value, left_out = clipped(first.value, _SHOWN_CHARACTERS), len(items) - succeeded - len(failed)
    stopped = f", so {left_out:,} did not start" if left_out else ""
    reason = f"{len(failed):,} of {len(items):,} items failed{stopped}. Item {number} ({value}): {first.reason}"
    return Failure(reason, retryable=not all(item.final for _, item in failed), outputs=outputs)
