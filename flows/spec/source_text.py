"""From a file's content to text that a reader can work on."""

from flows.spec.documents import MAX_SOURCE_BYTES
from flows.spec.report import FILE_START, Range, Report
from flows.spec.storable import NOT_STORABLE
from flows.spec.wording import quoted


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
