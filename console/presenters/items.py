"""The items of a `for_each`, which an execution shows only as counts."""

from collections import defaultdict
from typing import Any

from django.db.models import Count, F
from django.db.models.functions import Left

from console.schemas.base import Page
from console.schemas.executions import Item, ItemFilter
from executions import models
from flows.compiled import plan_of

_SHOWN_CHARACTERS = 500
_OF_THE_CHILD = {"execution": "name", "started_at": "created_at", "finished_at": "finished_at", "outputs": "outputs"}


def item_counts(execution: models.Execution) -> dict[int, dict[str, int]]:
    """Count the execution's items by the id of their attempt, and then by state."""
    counts: dict[int, dict[str, int]] = defaultdict(dict)
    if plan_of(execution.version_id).fan_outs:
        items = models.Item.objects.filter(attempt__execution=execution)
        for attempt_id, state, count in items.values_list("attempt_id", "state").annotate(Count("pk")):
            counts[attempt_id][state] = count
    return counts


def item_page(attempt: models.Attempt | None, query: ItemFilter) -> Page[Item]:
    if attempt is None:
        return Page(items=[], next=None)
    place = query.place()
    items = attempt.items.filter(n__gt=place[1] if place else 0).order_by("n")
    if query.state:
        items = items.filter(state__in=query.state)
    joined = {name: F(f"child__{column}") for name, column in _OF_THE_CHILD.items()}
    rows: Any = items.values("n", "state", "reason", "is_kept", item=Left("value", _SHOWN_CHARACTERS), **joined)
    found = [Item.model_validate({**row, "outputs": row["outputs"] or {}}) for row in rows[: query.limit + 1]]
    shown = found[: query.limit]
    return Page(items=shown, next=str(shown[-1].n) if found[query.limit :] else None)
