"""Problems found in a source file."""

from dataclasses import asdict, dataclass, field
from typing import Literal


@dataclass(frozen=True, slots=True, order=True)
class Span:
    """A range of a source file.

    Lines and columns count from 1, in code points. The end is just past the last character.
    """

    # The file's path in the project, where a flow has several files.
    file: str = field(default="", kw_only=True)
    line: int
    column: int
    end_line: int
    end_column: int


@dataclass(frozen=True, slots=True)
class Fix:
    """A replacement that mends a problem."""

    title: str
    span: Span
    text: str


@dataclass(frozen=True, slots=True)
class Diagnostic:
    severity: Literal["error", "warning"]
    code: str
    message: str
    span: Span
    fix: Fix | None = None
    # A field that is not there has no place of its own: the span stands for the map that lacks it.
    missing_field: str | None = None
    # The name of the agent, flow or other thing that the source refers to and the workspace lacks.
    missing_name: str | None = None

    def as_data(self) -> dict[str, object]:
        """The flat shape that the API and `--json` give."""
        fix = self.fix and {"title": self.fix.title, "text": self.fix.text, **asdict(self.fix.span)}
        return {"severity": self.severity, "code": self.code, "message": self.message, **asdict(self.span), "fix": fix}
