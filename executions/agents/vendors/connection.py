"""The connection that each vendor's module returns."""

from collections.abc import AsyncIterable, Callable
from dataclasses import dataclass
from typing import Any

import httpx2
from pydantic_ai.models import Model

# A model may think in silence for minutes.
TIMEOUT = httpx2.Timeout(600, connect=15)
# Given to an SDK so that it looks for no key of its own. It is never sent.
PLACEHOLDER_KEY = "unused"


@dataclass(frozen=True)
class Connection:
    model: Callable[[str], Model]
    # Each model that it lists has an `id`.
    list_models: Callable[[], AsyncIterable[Any]]
