"""How a file is best shown."""

import posixpath
from typing import Literal

import webencodings

from executions.content.members import TreeMember

Display = Literal["text", "markdown", "diff", "image", "binary"]

IMAGE_TYPES = {
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".gif": "image/gif",
    ".webp": "image/webp",
}
_BY_SUFFIX: dict[str, Display] = {".md": "markdown", ".markdown": "markdown", ".diff": "diff", ".patch": "diff"}
_SAMPLE_BYTES = 64 * 1024


def display_of(name: str, file: TreeMember) -> Display:
    if suffix_of(name) in IMAGE_TYPES:
        return "image"
    with file.open() as content:
        start = decoded(content.read(_SAMPLE_BYTES))
    if "\0" in start:
        return "binary"
    # A declared output is named by its key, which has no suffix.
    return _BY_SUFFIX.get(suffix_of(name), "diff" if start.startswith(("diff --git ", "--- ")) else "text")


def decoded(content: bytes) -> str:
    """Decode as a browser does: UTF-8, unless the content starts with the byte order mark of UTF-16."""
    text: str = webencodings.decode(content, "utf-8")[0]
    return text


def suffix_of(name: str) -> str:
    return posixpath.splitext(name)[1].lower()
