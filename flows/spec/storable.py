"""Which text can be kept and passed on."""

import re

NOT_STORABLE = re.compile("[\0\ud800-\udfff]")


def is_storable(text: str) -> bool:
    """Whether every database, and a program's arguments, can hold this text."""
    return not NOT_STORABLE.search(text)


def storable(text: str) -> str:
    """For text that cannot be refused."""
    return NOT_STORABLE.sub("\N{REPLACEMENT CHARACTER}", text)
