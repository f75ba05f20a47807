"""Listings, a page at a time. A cursor names the last row seen, so new rows never shift a page."""

from collections.abc import Callable
from typing import TypeVar

from django.db.models import Model, Q, QuerySet
from ninja import Schema
from pydantic import Field

from console.api.schemas.base import Page

Row = TypeVar("Row", bound=Model)
Item = TypeVar("Item")


class Paging(Schema):
    limit: int = Field(50, ge=1, le=500)
    cursor: str = Field("", pattern=r"^[0-9]{0,18}$", description="The `next` of the page before.")

    def newest_first(self, rows: QuerySet[Row], present: Callable[[Row], Item]) -> Page[Item]:
        rest = rows.filter(pk__lt=self.cursor) if self.cursor else rows
        return self.page(rest.order_by("-pk"), present)

    def latest_first(self, time: str, rows: QuerySet[Row], present: Callable[[Row], Item]) -> Page[Item]:
        """By a column that never changes. The cursor's row may have left `rows` since."""
        if self.cursor:
            last = rows.model._default_manager.filter(pk=self.cursor).values(time)[:1]
            rows = rows.filter(Q(**{f"{time}__lt": last}) | Q(pk__lt=self.cursor), **{f"{time}__lte": last})
        return self.page(rows.order_by(f"-{time}", "-pk"), present)

    def page(self, ordered: QuerySet[Row], present: Callable[[Row], Item]) -> Page[Item]:
        """For rows that are sorted, and already past the cursor."""
        found = list(ordered[: self.limit + 1])
        shown = found[: self.limit]
        return Page(items=[present(row) for row in shown], next=str(shown[-1].pk) if found[self.limit :] else None)
