"""Listings, a page at a time. A cursor says where the last row stood, so neither new nor deleted rows shift a page."""

from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from itertools import count, islice
from typing import TypeVar

from django.db.models import Model, Q, QuerySet
from ninja import Schema
from pydantic import Field

from console.schemas.base import Page

Row = TypeVar("Row", bound=Model)
Item = TypeVar("Item")
# A test that the database cannot make.
Keep = Callable[[Row], bool] | None

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
_LATEST = (datetime.max.replace(tzinfo=UTC) - _EPOCH) // _MICROSECOND


class Paging(Schema):
    limit: int = Field(50, ge=1, le=500)
    # An id and, where rows are sorted by a time, that time.
    cursor: str = Field("", pattern=r"^([0-9]{1,18}(-[0-9]{1,18})?)?$", description="The `next` of the page before.")

    def place(self) -> tuple[datetime, int] | None:
        """Return the time and the id of the last row seen, from the cursor."""
        pk, _, time = self.cursor.partition("-")
        return (_EPOCH + min(int(time or 0), _LATEST) * _MICROSECOND, int(pk)) if pk else None

    def newest_first(self, rows: QuerySet[Row], present: Callable[[Row], Item], keep: Keep[Row] = None) -> Page[Item]:
        if place := self.place():
            rows = rows.filter(pk__lt=place[1])
        return self.page(filter(keep, self._in_batches(rows.order_by("-pk"))), present)

    def latest_first(
        self, time: str, rows: QuerySet[Row], present: Callable[[Row], Item], keep: Keep[Row] = None
    ) -> Page[Item]:
        if place := self.place():
            last_time, last_pk = place
            rows = rows.filter(Q(**{f"{time}__lt": last_time}) | Q(pk__lt=last_pk), **{f"{time}__lte": last_time})
        return self.page(filter(keep, self._in_batches(rows.order_by(f"-{time}", "-pk"))), present, time)

    def page(self, ordered: Iterator[Row], present: Callable[[Row], Item], time: str | None = None) -> Page[Item]:
        """Make a page of rows that are already past the cursor, and sorted by id or by the column `time`."""
        found = list(islice(ordered, self.limit + 1))
        shown = found[: self.limit]
        return Page(
            items=[present(row) for row in shown], next=_cursor_at(shown[-1], time) if found[self.limit :] else None
        )

    def _in_batches(self, ordered: QuerySet[Row]) -> Iterator[Row]:
        """The first batch fills a page, unless some of its rows are not kept."""
        size = self.limit + 1
        for start in count(0, size):
            yield from (batch := list(ordered[start : start + size]))
            if len(batch) < size:
                return


def _cursor_at(row: Model, time: str | None) -> str:
    return f"{row.pk}-{(getattr(row, time) - _EPOCH) // _MICROSECOND}" if time else str(row.pk)
