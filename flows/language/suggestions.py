"""Guessing what a misspelt word was meant to be."""

from collections.abc import Iterable
from itertools import islice, zip_longest

# A guess is a courtesy, and not worth a long search.
_MAX_CHOICES = 256
# The limit for one file. With more words than this wrong, the cause is not a typo.
MAX_GUESSES = 50


def nearest(word: str, choices: Iterable[str]) -> str | None:
    """The choice that is the fewest typos away from the word, if any is close. Case, `-` and `_` do not count."""
    typed = _folded(word)
    candidates = [(choice, _folded(choice)) for choice in islice(choices, _MAX_CHOICES)]
    for edits in range(_edits_allowed(typed) + 1):
        for choice, candidate in candidates:
            if _within(edits, typed, candidate):
                return choice
    return None


def same_word(word: str, choices: Iterable[str]) -> str | None:
    """The choice that differs from the word only in case, `-` and `_`."""
    typed = _folded(word)
    return next((choice for choice in choices if _folded(choice) == typed), None)


def _folded(word: str) -> str:
    return word.lower().replace("_", "").replace("-", "")


def _edits_allowed(word: str) -> int:
    if len(word) < 2:
        return 0
    return 1 if len(word) < 6 else 2


def _within(edits: int, one: str, other: str) -> bool:
    """Whether so many insertions, deletions, replacements or swaps of neighbours turn one word into the other."""
    if one == other:
        return True
    if edits == 0 or abs(len(one) - len(other)) > edits:
        return False
    shared = next(index for index, (mine, theirs) in enumerate(zip_longest(one, other)) if mine != theirs)
    one, other = one[shared:], other[shared:]
    rests = [(one[1:], other), (one, other[1:]), (one[1:], other[1:])]
    if one[:2] == other[1::-1]:
        rests.append((one[2:], other[2:]))
    return any(_within(edits - 1, *rest) for rest in rests)
