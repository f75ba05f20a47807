"""Where a flow's own text names `/flow`, the execution's folder."""

import re

# What stands before `/flow` in `a/flow`, `./flow`, `${DIR}/flow` and `"$DIR"/flow`.
_INSIDE_PATH = re.compile(r"""[\w./~*?\\)}\]-]["']*\Z""")
# The exceptions: `-I/flow`, `${DIR:-/flow}` and `file:///flow`.
_LEAD_IN = re.compile(r"""((?<!\S)-[A-Za-z]|:-|file://)["']*\Z""")
_CONTEXT_CHARACTERS = 16


def starts_path(text: str, offset: int) -> bool:
    context = max(offset - _CONTEXT_CHARACTERS, 0)
    return not _INSIDE_PATH.search(text, context, offset) or bool(_LEAD_IN.search(text, context, offset))


def leaves_drive(typed: str) -> bool:
    """Whether a path, which starts at `/flow` unless it is absolute, names no file inside that folder."""
    path = typed.removeprefix("/flow/")
    return not path.strip() or path.startswith("/") or ".." in path.split("/")
