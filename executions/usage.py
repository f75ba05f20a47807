"""What model agents have used."""

from collections.abc import Iterable
from dataclasses import astuple, dataclass, fields
from operator import add, sub
from typing import Self

from flows.prices import NANODOLLARS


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
        """None where zero would only mean that the price is unknown."""
        return None if self.unpriced_requests and not self.nanodollars else self.nanodollars / NANODOLLARS

    def as_data(self) -> dict[str, float | None]:
        return {name: getattr(self, name) for name in (*COUNTS, "usd") if name != "nanodollars"}


COUNTS = tuple(field.name for field in fields(Usage))


def total(parts: Iterable[Usage | None]) -> Usage | None:
    """None if no model agent ran in any part."""
    present = [part for part in parts if part]
    return sum(present, Usage()) if present else None
