"""Telling which argument of a command is a shell's script."""

import re
from collections.abc import Sequence

from flows.spec.shebang import is_shell

_SHORT_OPTIONS = re.compile(r"[-+][A-Za-z]+")
_LONG_OPTION = re.compile(r"--[a-z][a-z-]*")
_LONG_OPTIONS_WITH_VALUE = {"--rcfile", "--init-file", "--emulate"}


def script_index(argv: Sequence[str]) -> int | None:
    """The script is the first argument after the options, if `-c` is among them. It need not follow `-c` itself."""
    if not argv or not is_shell(argv[0]):
        return None
    index, takes_script = 1, False
    while index < len(argv):
        word = argv[index]
        if _SHORT_OPTIONS.fullmatch(word):
            takes_script |= "c" in word
            index += 1 + word.lower().count("o")  # `-o pipefail`, `-O extglob`
        elif _LONG_OPTION.fullmatch(word):
            index += 2 if word in _LONG_OPTIONS_WITH_VALUE else 1
        else:
            index += word in ("-", "--")
            break
    return index if takes_script and index < len(argv) else None
