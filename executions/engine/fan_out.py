"""A flow step with `for_each`. One attempt is one pass over the list, with a child for each item.

The items are no part of the snapshot, which every transition rewrites. Whoever keeps them asks these functions.
"""

from collections import defaultdict, deque
from collections.abc import Iterable, Mapping, Sequence
from typing import Protocol, TypeVar

from executions.engine.changes import StartItems
from executions.engine.result import Failure, Result, Success
from executions.engine.states import State
from executions.engine.working_copy import WorkingCopy
from flows.language.expressions.evaluation import render_inputs
from flows.language.expressions.tree import Name
from flows.language.json_values import JsonError, fill_list, item_values, read_items
from flows.language.plan import FAN_OUT_OUTPUTS, FlowStep, ForEach
from flows.language.wording import clipped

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


def fan_out_work(copy: WorkingCopy, step: FlowStep, for_each: ForEach) -> StartItems:
    current, source = copy.steps[step.id], for_each.source
    text = copy.render(source) if for_each.is_file else fill_list(source, copy.scope(source.names()))
    return StartItems(
        items=() if for_each.is_file else items_in(text, "`for_each`"),
        file=text if for_each.is_file else None,
        scope=copy.scope(_names_read(step)),
        first_pass=current.first_pass or current.attempt + 1,
        is_automatic_retry=current.spent > 0,
    )


def items_in(text: str | bytes, source: str) -> tuple[str, ...]:
    try:
        return read_items(text)
    except JsonError as error:
        raise NotAListError(f"{source} gives no usable JSON list. {error}") from None


def inputs_for(step: FlowStep, scope: Mapping[str, str], item: str) -> dict[str, str]:
    """The inputs of one item's child. Raises EvaluationError."""
    values = {**scope, **item_values(item, _names_read(step))}
    return render_inputs(step.inputs, values)


def kept_results(items: Iterable[str], earlier: Iterable[Ended]) -> list[Ended | None]:
    """For each item, the earlier result that stands for it. They are matched by value, as a file may have changed."""
    unused: defaultdict[str, deque[Ended]] = defaultdict(deque)
    for each in earlier:
        unused[each.value].append(each)
    return [unused[item].popleft() if unused[item] else None for item in items]


def result_of_pass(items: Sequence[EndedItem]) -> Result:
    failed = [(number, item) for number, item in enumerate(items, 1) if item.state != State.SUCCEEDED]
    outputs = counts_of(len(items), len(failed))
    if not failed:
        return Success(outputs, "" if items else "The list is empty.")
    number, first = failed[0]
    value = clipped(first.value, _SHOWN_CHARACTERS)
    reason = f"{len(failed):,} of {len(items):,} items failed. Item {number} ({value}): {first.reason}"
    return Failure(reason, retryable=not all(item.final for _, item in failed), outputs=outputs)


def counts_of(total: int, failed: int) -> dict[str, str]:
    return dict(zip(FAN_OUT_OUTPUTS, map(str, (total, total - failed, failed)), strict=True))


def _names_read(step: FlowStep) -> list[Name]:
    return [name for template in step.inputs.values() for name in template.names()]
