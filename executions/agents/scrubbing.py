"""Making text from a model, a tool or a server fit to store and to pass on."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field

from executions.worker.programs.masking import TELLING_LENGTH, masked_text
from flows.language.text import NOT_STORABLE

_LONGEST_QUOTE = 400


@dataclass(frozen=True)
class Scrubber:
    secrets: tuple[str, ...] = field(repr=False)

    def __call__(self, text: str) -> str:
        storable = NOT_STORABLE.sub("\N{REPLACEMENT CHARACTER}", text)
        return masked_text(storable, self.secrets)

    def quote(self, text: str) -> str:
        """What another server said, as one short line with no full stop."""
        return " ".join(self(text).split())[:_LONGEST_QUOTE].rstrip(".")


def credentials_in(values: Iterable[str]) -> tuple[str, ...]:
    """The texts to mask: each value, and the token in one like `Bearer TOKEN`. Not a placeholder, such as `ollama`."""
    parts = (part for value in values for part in (value, value.rpartition(" ")[2]))
    return tuple({part for part in parts if len(part) >= TELLING_LENGTH})


def also_as_json(secrets: tuple[str, ...]) -> tuple[str, ...]:
    """Arguments, and many results, are JSON, in which a secret with a quote or a backslash is spelt differently."""
    return tuple({*secrets, *(json.dumps(secret)[1:-1] for secret in secrets)})
