"""The items of a `for_each`, which an execution shows only as counts."""

from collections import defaultdict
from typing import Any

from django.db.models import Count, F
from django.db.models.functions import Coalesce, Left

from console.schemas.base import Page
from console.schemas.executions import Item, ItemFilter
from executions import models
from flows.compiled import plan_of

_SHOWN_CHARACTERS = 500
_OF_ITS_WORK = {
    "execution": F("child__name"),
    "run_name": F("run__name"),
    "started_at": Coalesce("child__created_at", "run__started_at"),
    "finished_at": Coalesce("child__finished_at", "run__finished_at"),
    "outputs": Coalesce("child__outputs", "run__outputs"),
}


def item_counts(execution: models.Execution) -> dict[int, dict[str, int]]:
    """Count the execution's items by the id of their attempt, and then by state."""
    counts: dict[int, dict[str, int]] = defaultdict(dict)
    if plan_of(execution.version_id).fan_outs:
        items = models.Item.objects.filter(attempt__execution=execution, attempt__item=0)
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
    rows: Any = items.values("n", "state", "reason", "is_kept", item=Left("value", _SHOWN_CHARACTERS), **_OF_ITS_WORK)
    found = [Item.model_validate({**row, "outputs": row["outputs"] or {}}) for row in rows[: query.limit + 1]]
    shown = found[: query.limit]
    return Page(items=shown, next=str(shown[-1].n) if found[query.limit :] else None)
