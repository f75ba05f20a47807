"""The request that an http step sends."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from flows.language.expressions.tree import Template

METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS")
STATUS = "status"
LONGEST_RETRY_AFTER = 24 * 60 * 60
# The start of an address, up to where nothing more can change its host or port.
PAST_THE_HOST = re.compile(r"https?://[^/?#]+[/?#]", re.IGNORECASE)
VALUE_IN_HOST = (
    "A value cannot be part of the host or the port. Put a `/` before it, or let one value give the whole start of "
    "the address."
)


@dataclass(frozen=True, slots=True, kw_only=True)
class Request:
    method: str = "GET"
    # Each value in it, but one at its very start, is percent-encoded by its expression.
    url: Template
    query: Mapping[str, Template] = field(default_factory=dict)
    headers: Mapping[str, Template] = field(default_factory=dict)
    # At most one of these three. `json` gives JSON text whatever its values are.
    json: Template | None = None
    form: Mapping[str, Template] = field(default_factory=dict)
    body: Template | None = None
    # The statuses that succeed, beside those from 200 to 299.
    expect: tuple[int, ...] = ()
    # Where in the drive folder the response's body goes, if anywhere.
    save_to: Template | None = None

    def body_templates(self) -> Iterator[Template]:
        yield from filter(None, (self.json, self.body, *self.form.values()))

    def templates(self) -> Iterator[Template]:
        yield from (self.url, *self.query.values(), *self.headers.values(), *self.body_templates())
        if self.save_to:
            yield self.save_to
