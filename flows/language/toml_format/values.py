"""A value of a flow's file that knows where it is written."""

from __future__ import annotations

import json
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from flows.language.diagnostics import Span
from flows.language.report import Code, Range, Report
from flows.language.suggestions import MAX_GUESSES, nearest
from flows.language.wording import did_you_mean, listed, quoted


@dataclass(eq=False, slots=True)
class Value:
    report: Report
    # The value's own key, and where that is written.
    name: str
    key: Range
    place: Range
    # Plain data. None if it is absent or has been refused, so that no rule reports it a second time.
    data: Any = None
    stated: bool = True
    fields: dict[str, Value] = field(default_factory=dict)
    items: list[Value] = field(default_factory=list)

    def __getitem__(self, name: str) -> Value:
        return self.fields.get(name) or Value(self.report, name, self.key, self.key, stated=False)

    @property
    def entries(self) -> Collection[Value]:
        return self.fields.values()

    @property
    def refused(self) -> bool:
        return self.stated and self.data is None

    @property
    def span(self) -> Span:
        return self.report.span(self.place)

    @property
    def end(self) -> int:
        """The end of the last thing that is written for this value, in whichever table."""
        return max([self.place.end, *(entry.end for entry in self.entries)])

    def error(self, code: Code, message: str, mended: str | list[str] | None = None) -> None:
        written = json.dumps(mended, ensure_ascii=False)
        fix = self.report.fix(f"Change to {quoted(written)}", self.place, written) if mended else None
        self.report.error(code, message, self.place, fix)

    def key_error(self, code: Code, message: str) -> None:
        self.report.error(code, message, self.key)

    def unknown(self, code: Code, problem: str, word: str, choices: Collection[str], spelling: str = "{}") -> None:
        """Report a word of this value that is none of the choices. `spelling` makes a whole value of a choice."""
        guess = nearest(word, choices) if self.report.error_count < MAX_GUESSES else None
        advice = did_you_mean(guess, f"Use {listed(choices)}." if choices else "Declare it first.")
        self.error(code, f"{problem} {advice}", guess and spelling.replace("{}", guess))
