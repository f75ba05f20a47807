"""Adding up what model agents have used, with children counted in the steps that called them."""

from collections.abc import Iterable
from dataclasses import astuple, dataclass, fields
from datetime import datetime
from operator import add, sub
from typing import Any, Self

from django.db.models import QuerySet, Sum

from executions.models import Attempt, Charge, Execution, Receipt
from executions.models.attempts import pass_of
from flows.base.rows import prepared
from flows.connections.providers import NANODOLLARS


@dataclass(frozen=True, slots=True)
class Usage:
    requests: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    nanodollars: int = 0
    # Those whose tokens the provider never reported, and those to a model with no known price.
    estimated_requests: int = 0
    unpriced_requests: int = 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(*map(add, astuple(self), astuple(other)))

    def __sub__(self, other: "Usage") -> "Usage":
        return Usage(*map(sub, astuple(self), astuple(other)))

    @classmethod
    def of(cls, row: object) -> Self:
        return cls(*(getattr(row, name) for name in COUNTS))

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    @property
    def usd(self) -> float | None:
        """The cost in dollars, or None where zero would only mean that the price is unknown."""
        return None if self.unpriced_requests and not self.nanodollars else self.nanodollars / NANODOLLARS

    def as_data(self) -> dict[str, float | None]:
        return {name: getattr(self, name) for name in (*COUNTS, "usd") if name != "nanodollars"}


COUNTS = tuple(field.name for field in fields(Usage))


def total(parts: Iterable[Usage | None]) -> Usage | None:
    """The sum of the parts, or None if no model agent ran in any."""
    present = [part for part in parts if part]
    return sum(present, Usage()) if present else None


_SUMS = {name: Sum(f"receipt__{name}", default=0) for name in COUNTS}


def charge_upward(receipt: Receipt) -> None:
    attempt: Attempt | None = pass_of(receipt.attempt) if receipt.attempt.item else receipt.attempt
    while attempt:
        Charge.objects.create(receipt=receipt, attempt=attempt, execution_id=attempt.execution_id)
        attempt = attempt.execution.parent_attempt


def usage_by_execution(executions: QuerySet[Execution]) -> dict[str, Usage]:
    """The usage of each execution, by name. Those that ran no model agent are left out."""
    return _by_key(_grouped(Charge.objects.filter(execution__in=executions), "execution__name"))


def usage_by_attempt(execution: Execution) -> dict[int, Usage]:
    return _by_key(_grouped_by_attempt(execution.pk))


def usage_of_execution(execution: Execution) -> Usage:
    return _total(Charge.objects.filter(execution=execution))


def usage_of_attempt(attempt: Attempt) -> Usage | None:
    """What the attempt's own model agent used, if it ran one."""
    charge = Charge.objects.filter(receipt__attempt=attempt).select_related("receipt").first()
    return Usage.of(charge.receipt) if charge else None


def usage_of_step(attempt: Attempt) -> Usage:
    """The usage of all the attempts at this attempt's step, or at its item of a `for_each`."""
    alike = Attempt.objects.filter(execution=attempt.execution_id, item=attempt.item, step=attempt.step)
    return Usage(**alike.aggregate(**_SUMS))


def usage_since(executions: QuerySet[Execution], since: datetime) -> tuple[int, Usage]:
    """How many of the executions began after that time, and what those used."""
    recent = executions.filter(created_at__gte=since)
    return recent.count(), _total(Charge.objects.filter(execution__in=recent))


def _total(charges: QuerySet[Charge]) -> Usage:
    return Usage(**charges.aggregate(**_SUMS))


def _grouped(charges: QuerySet[Charge], column: str) -> QuerySet[Charge, Any]:
    return charges.values_list(column).annotate(**_SUMS)


@prepared
def _grouped_by_attempt(execution_id: int) -> QuerySet[Charge, Any]:
    return _grouped(Charge.objects.filter(execution=execution_id), "attempt_id")


def _by_key(sums: Iterable[Any]) -> dict[Any, Usage]:
    return {key: Usage(*counts) for key, *counts in sums}
