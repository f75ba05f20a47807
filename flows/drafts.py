"""Reading a source that is not saved yet, and refusing one that could not be."""

from collections.abc import Sequence

from flows.compiled import read_files, read_source
from flows.spec.diagnostics import Diagnostic
from flows.spec.documents import MAX_SOURCE_BYTES, Document, Kind, Reading
from flows.spec.plan import Plan
from flows.spec.toml_format.bundle import Bundle
from flows.spec.toml_format.project import ProjectError
from flows.spec.toml_format.reader import Compilation
from flows.workspaces.errors import InvalidError, TooLargeError


def check_size(source: str) -> None:
    if len(source.encode()) > MAX_SOURCE_BYTES:
        raise TooLargeError("The source is over the limit of 4 MiB.")


def read_one(source: str, kind: Kind) -> Document:
    check_size(source)
    return only_document(read_source(source, kind), kind)


def plan_of_draft(source: str | Bundle) -> Plan:
    """Refused as saving it would be, if it is not one valid flow."""
    if isinstance(source, Bundle):
        plan = only_document(compile_bundle(source).reading, "Flow").compiled
    else:
        plan = read_one(source, "Flow").compiled
    assert isinstance(plan, Plan)
    return plan


def compile_bundle(bundle: Bundle) -> Compilation:
    try:
        return read_files(bundle)
    except ProjectError as error:
        raise InvalidError(str(error)) from None


def only_document(reading: Reading, kind: Kind) -> Document:
    refuse_errors(kind, reading.diagnostics)
    if len(reading.documents) > 1:
        raise InvalidError("The source holds several documents. Save one at a time, or use `sayso apply`.")
    document = reading.documents[0]
    if document.kind != kind:
        raise InvalidError(f"The source has `kind: {document.kind}`. Save it under {document.kind.lower()}s.")
    return document


def refuse_errors(kind: Kind, diagnostics: Sequence[Diagnostic]) -> None:
    if errors := [found for found in diagnostics if found.severity == "error"]:
        first, *others = errors
        more = f" (and {len(others)} more)" if others else ""
        place = f"Line {first.span.line}" + (first.span.file and f" of {first.span.file}")
        message = f"The {kind.lower()} is not valid. {place}: {first.message}{more}"
        raise InvalidError(message, diagnostics)
