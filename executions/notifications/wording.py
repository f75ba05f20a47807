"""Text from a flow, made safe to put in a chat message or an email."""

import re

_LONGEST = 1000
_LOOK_ALIKES = str.maketrans(
    {"<": "\N{SINGLE LEFT-POINTING ANGLE QUOTATION MARK}", ">": "\N{SINGLE RIGHT-POINTING ANGLE QUOTATION MARK}"}
)
# What chat services read as calling everyone, as an entity, or as a link under another name.
_MARKUP = re.compile(r"@(?=everyone|here|channel|all|room)|&(?=#?\w+;)|\](?=\()", re.IGNORECASE)


def inert(text: str) -> str:
    short = text if len(text) <= _LONGEST else f"{text[:_LONGEST]}…"
    return _MARKUP.sub("\\g<0>\N{ZERO WIDTH SPACE}", short.translate(_LOOK_ALIKES))


def fitted(body: str, room: int) -> str:
    """Shortens the text before the last paragraph, which is the link, or else leaves out whole lines from the end."""
    if len(body) <= room:
        return body
    text, gap, link = body.rpartition("\n\n")
    if (kept := room - len(f"…{gap}{link}")) > 0:
        return f"{text[:kept]}…{gap}{link}"
    return body[: room - 2].rsplit("\n", 1)[0] + "\n…"
