"""How messages show names, values and lengths of time."""

from collections.abc import Iterable

_QUOTED_CHARACTERS = 70
_LISTED_WORDS = 16
_LINE_CHARACTERS = 120

_UNITS = ((86400, "day", "d"), (3600, "hour", "h"), (60, "minute", "min"), (1, "second", "s"))


def quoted(text: str) -> str:
    """Quote text from a file, shortened and with its invisible characters shown."""
    shown = text[:_QUOTED_CHARACTERS]
    if not shown.isprintable():
        shown = "".join(char if char.isprintable() else ascii(char)[1:-1] for char in shown)
    if len(text) > _QUOTED_CHARACTERS:
        shown += "…"
    return f"`{shown}`" if shown else "empty text"


def listed(words: Iterable[str], conjunction: str = "or") -> str:
    """One or more words as a phrase: `a`, `b` or `c`."""
    every = list(words)
    shown = [quoted(word) for word in every[:_LISTED_WORDS]]
    if len(every) > _LISTED_WORDS:
        shown.append(f"{len(every) - _LISTED_WORDS:,} more")
    *others, last = shown
    return f"{', '.join(others)} {conjunction} {last}" if others else last


def one_line(text: str) -> str:
    """The first line that is neither blank nor a comment."""
    lines = (line.strip() for line in text.splitlines())
    line = next((line for line in lines if line and not line.startswith("#")), "")
    return clipped(line, _LINE_CHARACTERS)


def clipped(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def printable(text: str) -> str:
    """Replace each line end or control character with a space."""
    return "".join(char if char.isprintable() else " " for char in text)


def did_you_mean(guess: str | None, otherwise: str) -> str:
    return f"Did you mean {quoted(guess)}?" if guess else otherwise


def in_words(seconds: int) -> str:
    """Write seconds in the largest unit that fits exactly: 7200 is "2 hours", and 90 is "90 seconds"."""
    count, unit, _ = _measured(seconds)
    return f"{count} {unit}" if count == 1 else f"{count} {unit}s"


def in_short(seconds: int) -> str:
    """7200 is "2 h"."""
    count, _, symbol = _measured(seconds)
    return f"{count} {symbol}"


def _measured(seconds: int) -> tuple[int, str, str]:
    return next((seconds // size, unit, symbol) for size, unit, symbol in _UNITS if seconds % size == 0)


def quotes_advice(text: str) -> str:
    """A sentence to add to a parser's message, if a word processor has been at this text."""
    is_curly = any(quote in text for quote in "\u201c\u201d\u201e\u2018\u2019")
    return ' Replace the curly quotes with straight ones (").' if is_curly else ""
