"""Something that can be written at a place in a document."""

from dataclasses import dataclass
from typing import Literal

OfferKind = Literal["field", "key", "value", "step", "agent", "flow", "drive", "approver", "name", "function"]


@dataclass(frozen=True, slots=True)
class Offer:
    label: str
    kind: OfferKind
    # A few words to show beside it, and sentences to show on request.
    detail: str = ""
    help: str = ""
