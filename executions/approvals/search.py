"""Finding requests by their words, and by the inputs and labels of their executions."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal

from django.db.models import QuerySet

from executions.approvals.masking import Mask, mask_of
from executions.content.store import digest_of
from executions.models import Approval, Execution, RequestText, SearchValue
from flows.base.rows import insert_many
from flows.compiled import document_of
from flows.language.names import Approver
from flows.language.text import storable

# In characters: what is searched of the question and of each value, and of a request in all.
SEARCHED_OF_EACH, SEARCHED_IN_ALL = 4000, 16_000
# PostgreSQL indexes rows of up to 2,700 bytes.
_LONGEST_INDEXED = 200

Kind = Literal["input", "label", "word", "trigger", "failed", "again", "voter", "group"]
Values = Mapping[tuple[Kind, str], str]


@dataclass(frozen=True)
class Search:
    """A request must hold every word somewhere, and have exactly these values."""

    words: tuple[str, ...]
    values: Values

    def narrow(self, rows: QuerySet[Approval], workspace_id: int) -> QuerySet[Approval]:
        for word in self.words:
            rows = rows.filter(search_text__text__contains=storable(word))
        for (kind, name), value in self.values.items():
            rows = rows.filter(attempt__execution__in=having(workspace_id, kind, name, value).values("execution"))
        return rows

    def holds_for(self, approval: Approval) -> bool:
        """Whether a request that was found still matches. Its text may have become a secret since it was indexed."""
        if not (self.words or self.values):
            return True
        mask = mask_of(approval.attempt.execution)
        if not mask.values.known:
            return True
        values = _values_of(approval, mask)
        text = _text_of(approval, mask, values)
        return all(word in text for word in self.words) and self.values.items() <= values.items()


def index_request(approval: Approval, mask: Mask) -> None:
    values = _values_of(approval, mask)
    insert_many(RequestText, [{"approval_id": approval.pk, "text": _text_of(approval, mask, values)}])
    # Any other execution's values were indexed when it was made.
    if approval.attempt.execution.is_ask:
        add_values(approval.attempt.execution, values)


def groups_among(approvers: Iterable[str]) -> Values:
    return {("group", group): "" for each in approvers if (group := Approver(each).group)}


def having(workspace_id: int, kind: Kind, name: str, value: str) -> QuerySet[SearchValue]:
    return SearchValue.objects.filter(workspace=workspace_id, kind=kind, name=_key(name), value=_key(value))


def add_values(execution: Execution, values: Values, *, follows_state: bool = False) -> None:
    insert_many(SearchValue, columns_of(execution, values, follows_state=follows_state), ignore_conflicts=True)


def columns_of(execution: Execution, values: Values, *, follows_state: bool = False) -> list[dict[str, object]]:
    """The `SearchValue` rows of an execution, given its masked values."""
    owner = {"execution_id": execution.pk, "workspace_id": execution.workspace_id, "created_at": execution.created_at}
    return [
        {**owner, "kind": kind, "name": _key(name), "value": _key(text), "follows_state": follows_state}
        for (kind, name), text in values.items()
    ]


def _key(text: str) -> str:
    return storable(text) if len(text) <= _LONGEST_INDEXED else digest_of(storable(text))


def shown_inputs(approval: Approval, mask: Mask) -> dict[str, str]:
    """The inputs of a request's execution, or the details of one from outside."""
    given = approval.attempt.execution.inputs if approval.details is None else approval.details
    return {name: mask.text(value) for name, value in given.items()}


def words_of(name: str, question: str, values: Values) -> str:
    """All that a search reads. A request's name begins with its flow's."""
    # The short ones first, so that a few long values do not push an order's number out.
    parts = [name, question, *sorted((f"{each}={value}" for (_, each), value in values.items()), key=len)]
    return storable("\n".join(part[:SEARCHED_OF_EACH] for part in parts)[:SEARCHED_IN_ALL].casefold())


def _text_of(approval: Approval, mask: Mask, values: Values) -> str:
    return words_of(approval.name, mask.text(approval.target), values)


def _values_of(approval: Approval, mask: Mask) -> Values:
    of_flow = document_of(approval.attempt.execution.version_id).metadata.get("labels", {})
    return named_values(shown_inputs(approval, mask), {**of_flow, **approval.labels})


def named_values(inputs: Mapping[str, str], labels: Mapping[str, str]) -> Values:
    kinds: dict[Kind, Mapping[str, str]] = {"input": inputs, "label": labels}
    return {(kind, name): value for kind, values in kinds.items() for name, value in values.items()}
