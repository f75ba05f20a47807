"""Decoding a source file, and finding characters that cannot be stored or that were pasted in by accident."""

import re

from flows.language.documents import MAX_SOURCE_BYTES
from flows.language.report import FILE_START, Range, Report
from flows.language.wording import quoted

NOT_STORABLE = re.compile("[\0\ud800-\udfff]")

# What comes along with pasted or merged text. Each pattern's group is what to point at.
LEFTOVERS = {
    re.compile(r"(?<![^\r\n\ufeff])(```\w*)"): "This is Markdown's code fence. Remove it, and the other one.",
    re.compile(r"(?<![^\r\n\ufeff])(<{7} )"): "A merge conflict starts here. Keep one side, and remove the marks.",
}


def report_on(source: str | bytes, file: str = "") -> Report:
    # Bytes that are not UTF-8 become lone surrogates, which keeps their place for the message.
    return Report(source if isinstance(source, str) else source.decode(errors="surrogateescape"), file)


def check_text(report: Report, source: str | bytes) -> None:
    size = len(source if isinstance(source, bytes) else source.encode(errors="replace"))
    if size > MAX_SOURCE_BYTES:
        report.stop("too-large", "The file is larger than 4 MiB. Split it up, or move data out of it.", FILE_START)
    if found := NOT_STORABLE.search(report.source):
        place = Range(*found.span())
        if isinstance(source, bytes):
            report.stop("not-utf-8", "This is not UTF-8 text. Save the file as UTF-8.", place)
        report.stop("bad-character", f"A file cannot hold {quoted(found[0])}. Remove it, and save as UTF-8.", place)


def is_storable(text: str) -> bool:
    """Whether every database, and a program's arguments, can hold this text."""
    return not NOT_STORABLE.search(text)


def storable(text: str) -> str:
    """Replace the characters that cannot be stored, in text that cannot be refused."""
    return NOT_STORABLE.sub("\N{REPLACEMENT CHARACTER}", text)
