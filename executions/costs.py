"""Adding up what model agents have used, with children counted in the steps that called them."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

from django.db.models import QuerySet, Sum

from executions.models import Attempt, Charge, Execution, Receipt
from executions.usage import COUNTS, Usage
from flows.workspaces.prepared import prepared

_SUMS = {name: Sum(f"receipt__{name}", default=0) for name in COUNTS}


def charge_upward(receipt: Receipt) -> None:
    attempt: Attempt | None = receipt.attempt
    while attempt:
        Charge.objects.create(receipt=receipt, attempt=attempt, execution_id=attempt.execution_id)
        attempt = attempt.execution.parent_attempt


def usage_by_execution(executions: QuerySet[Execution]) -> dict[str, Usage]:
    """By name. Those that ran no model agent are left out."""
    return _by_key(_grouped(Charge.objects.filter(execution__in=executions), "execution__name"))


def usage_by_attempt(execution: Execution) -> dict[int, Usage]:
    return _by_key(_grouped_by_attempt(execution.pk))


def usage_of_step(attempt: Attempt) -> Usage:
    """Over all the attempts of this one's step."""
    return _total(Charge.objects.filter(execution_id=attempt.execution_id, attempt__step=attempt.step))


def usage_since(executions: QuerySet[Execution], since: datetime) -> tuple[int, Usage]:
    """How many of them began after that time, and what those used."""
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
