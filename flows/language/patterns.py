"""The patterns of guardrails and inputs. Neither compiling nor matching one can hold a thread for long.

`regex` is imported where it is used, so that checking a flow does not wait for it.
"""

import math
import re
import time
from collections.abc import Collection, Iterable

MATCH_SECONDS = 2.0

# Compiling writes a counted repeat out in full, so counts inside counts multiply.
_LARGEST = 20_000
# The limits for one file, since each pattern is compiled to check it.
_MOST_PATTERNS, _LARGEST_TOGETHER = 500, 100_000
_COUNT = re.compile(r"([)}?*+]?)\{(\d+)")
# Spaces and comments could hide a count.
_VERBOSE_FLAG = re.compile(r"\(\?[\w-]*x[\w-]*[:)]")


def pattern_problem(pattern: str, *, may_match_nothing: bool = False) -> str | None:
    import regex

    if _VERBOSE_FLAG.search(pattern):
        return "the flag `x` is not supported"
    if _size_written_out(pattern) > _LARGEST:
        return "it is too large once its counted repeats are written out"
    try:
        matches_anything = regex.compile(pattern).search("", timeout=MATCH_SECONDS)
    # The `regex` parser lets several kinds of error through, beside its own.
    except Exception as error:
        return str(error)
    return "it matches even empty text" if matches_anything and not may_match_nothing else None


def excess_of(patterns: Collection[str]) -> str | None:
    """Say which limit a file with these patterns exceeds, if any."""
    if len(patterns) > _MOST_PATTERNS:
        return f"over {_MOST_PATTERNS} patterns"
    if sum(size for size in map(_size_written_out, patterns) if size <= _LARGEST) > _LARGEST_TOGETHER:
        return f"over {_LARGEST_TOGETHER:,} characters of patterns, with their counted repeats written out"
    return None


def first_match(patterns: Iterable[str], texts: list[str]) -> str | None:
    """The first pattern that is found in any text. Raises TimeoutError, with the pattern, if time runs out first."""
    deadline = time.monotonic() + MATCH_SECONDS
    return next((pattern for pattern in patterns if any(_is_found(pattern, text, deadline) for text in texts)), None)


def matches_whole(pattern: str, text: str, deadline: float) -> bool:
    """Raises TimeoutError, with the pattern, at the monotonic deadline."""
    return _is_found(pattern, text, deadline, whole=True)


def _size_written_out(pattern: str) -> int:
    """An upper bound on a pattern's compiled size, which takes every repeated group to hold all the rest."""
    counts = [(bool(follows_group), max(int(count), 1)) for follows_group, count in _COUNT.findall(pattern)]
    inner = len(pattern) + sum(count for follows_group, count in counts if not follows_group)
    return inner * math.prod(count for follows_group, count in counts if follows_group)


def _is_found(pattern: str, text: str, deadline: float, *, whole: bool = False) -> bool:
    import regex

    find = regex.fullmatch if whole else regex.search
    try:
        return bool(find(pattern, text, timeout=max(deadline - time.monotonic(), 0), concurrent=True))
    except (TimeoutError, MemoryError):
        raise TimeoutError(pattern) from None
