"""Keeping the `SearchValue` rows by which an execution is found."""

import re
from collections.abc import Iterable, Mapping
from itertools import islice
from typing import NamedTuple, Self

from executions.approvals.masking import mask_of
from executions.approvals.search import Values, add_values, named_values
from executions.engine.states import State
from executions.models import Execution, SearchValue
from flows.base import rows
from flows.compiled import document_of

# What the trigger is called for an execution that a person or a program started.
MANUAL = "manual"
# Of its inputs together, and of a reason. Each word is a row.
MOST_WORDS = 100
_READ_OF_EACH = 2000
_WORD = re.compile(r"[^\W_]+")
# People ask for `ORD1234` by its number, as they do for `ORD-1234`.
_NUMBERED = re.compile(r"\D+(\d{3,})")


def words_in(*texts: str) -> list[str]:
    """The different runs of letters and digits, with their case folded."""
    words = (word for text in texts for word in _WORD.findall(text[:_READ_OF_EACH].casefold()))
    return list(islice(dict.fromkeys(words), MOST_WORDS))


def as_words(words: Iterable[str]) -> Values:
    return {("word", word): "" for word in words}


def fixed_values(execution: Execution, inputs: Mapping[str, str], labels: Mapping[str, str], key: str = "") -> Values:
    """What never changes of an execution, given its masked inputs."""
    # The short ones first, so that a few long values do not push an order's number out.
    given = sorted((f"{name} {value}" for name, value in inputs.items() if value), key=len)
    words = [*words_in(key), *words_in(*given)]
    numbers = (found[1] for word in words if (found := _NUMBERED.fullmatch(word)))
    return {
        **named_values(inputs, labels),
        **as_words([*words_in(execution.name), *words, *numbers]),
        ("trigger", "kind"): execution.trigger_kind or MANUAL,
        **({("trigger", "name"): execution.trigger_name} if execution.trigger_kind else {}),
    }


class Condition(NamedTuple):
    """What is searched of an execution's state. A step that simply runs changes none of it."""

    reason: str
    failed_steps: list[str]

    @classmethod
    def of(cls, execution: Execution) -> Self:
        steps = execution.steps if execution.step_counts.get(State.FAILED) else {}
        return cls(execution.reason, [step_id for step_id, step in steps.items() if step.get("state") == State.FAILED])

    def values(self) -> Values:
        return {**as_words(words_in(self.reason)), **{("failed", step_id): "" for step_id in self.failed_steps}}


def index_execution(execution: Execution, key: str) -> None:
    mask, labels = mask_of(execution), document_of(execution.version_id).metadata.get("labels", {})
    inputs = {name: mask.text(value) for name, value in execution.inputs.items()}
    add_values(execution, fixed_values(execution, inputs, labels, mask.text(key)))
    add_values(execution, Condition.of(execution).values(), follows_state=True)


def index_key(execution: Execution, key: str) -> None:
    """The key of a wait still finds its execution once the wait is over."""
    words = words_in(key)
    execution.search_values.filter(kind="word", name__in=words, follows_state=True).delete()
    add_values(execution, as_words(words))


def follow_state(execution: Execution, before: Condition) -> None:
    if (after := Condition.of(execution)) != before and not execution.is_ask:
        if any(before):
            rows.delete(SearchValue, {"execution_id": execution.pk, "follows_state": True})
        add_values(execution, after.values(), follows_state=True)
