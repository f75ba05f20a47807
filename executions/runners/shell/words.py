"""Words of a script that the shell reads a second time, as code, however well they are quoted.

Bash runs the command in `a[$(command)]` wherever it takes that text for arithmetic or for a variable's name.
"""

import re
from collections.abc import Sequence
from itertools import dropwhile, pairwise

from executions.runners.shell.invocation import script_index

# Marks a value's place in a script. No script can hold it otherwise.
HOLE = "\0"

_BEFORE_COMMAND = re.compile(
    r"if|then|elif|else|while|until|do|time|coproc|command|builtin|!|\{|-.*|\w+(\[.*\])?\+?=.*", re.DOTALL
)
_CODE_COMMANDS = {"eval", "trap", "alias", "let", "integer", "float", "compgen"}
_NAME_COMMANDS = {"read", "unset", "mapfile", "readarray", "getopts", "wait"}
_DECLARATIONS = {"declare", "typeset", "local", "export", "readonly"}
_EVALUATING_OPTION = re.compile(r"-\w*[inaAEF]\w*")
_NUMERIC_TESTS = {"-eq", "-ne", "-lt", "-le", "-gt", "-ge"}


class UncertainPlaceError(Exception):
    """A value stands where no quoting is sure to keep it text. The message says where, as in "in backticks"."""


def check_command(words: Sequence[str]) -> None:
    """Check the words of one simple command, without their quotes and without redirections."""
    if words and words[0] == "function":
        words = words[2:]
    name, *arguments = list(dropwhile(_BEFORE_COMMAND.fullmatch, words)) or [""]
    if name in _CODE_COMMANDS | _NAME_COMMANDS:
        _forbid(arguments, f"in an argument of {name}")
    elif name in _DECLARATIONS:
        _check_declaration(name, arguments)
    elif name in ("test", "[", "printf"):
        _forbid([word for option, word in pairwise(arguments) if option == "-v"], "as a variable's name")
    for start in range(len(words)):
        if index := script_index(words[start:]):
            _forbid([words[start + index]], "in the script of another shell")


def check_conditionals(words: Sequence[str]) -> None:
    """Check each `[[ … ]]` in a run of commands. One can span lines, `&&` and parentheses."""
    inside = False
    for before, word in pairwise(words):
        inside = before == "[[" or (inside and before != "]]")
        if inside and (before in _NUMERIC_TESTS or word in _NUMERIC_TESTS):
            _forbid([before, word], "in a comparison of numbers in [[ … ]]")
        elif inside and before == "-v":
            _forbid([word], "as a variable's name")


def _check_declaration(name: str, arguments: Sequence[str]) -> None:
    _forbid([word.partition("=")[0] for word in arguments], "as a variable's name")
    for option in filter(_EVALUATING_OPTION.fullmatch, arguments):
        _forbid(arguments, f"in an argument of {name} {option}")


def _forbid(words: Sequence[str], place: str) -> None:
    if any(HOLE in word for word in words):
        raise UncertainPlaceError(place)
