"""Reading a source that is not saved yet, and refusing one that could not be."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from flows.base.errors import InvalidError, TooLargeError
from flows.compiled import read_files, read_source
from flows.language.bundle import Bundle
from flows.language.diagnostics import Diagnostic
from flows.language.documents import MAX_SOURCE_BYTES, Document, Kind, Reading
from flows.language.own_files import with_own_files
from flows.language.plan import Plan
from flows.language.project import ProjectError
from flows.language.toml_format.reader import Compilation


def check_size(source: str) -> None:
    if len(source.encode()) > MAX_SOURCE_BYTES:
        raise TooLargeError("The source is over the limit of 4 MiB.")


def read_draft(source: str | Bundle, kind: Kind) -> Compilation:
    """A flow that comes as text alone has no files, which is an error if it lists any."""
    if isinstance(source, Bundle):
        return compile_bundle(source)
    check_size(source)
    nothing = Bundle("", {}, source=source)
    return Compilation(with_own_files(read_source(source, kind), nothing)[0], nothing)


def documents_of(source: str | Bundle, kind: Kind) -> list[Document]:
    """The draft's first document of that kind, then those that would be saved with it. An error refuses all."""
    compilation = read_draft(source, kind)
    beside = agents_beside(source, compilation) if isinstance(source, Bundle) and source.entry else ()
    readings = [compilation.reading, *(reading for _, reading in beside)]
    refuse_errors(kind, [found for reading in readings for found in reading.diagnostics])
    documents = [document for reading in readings for document in reading.documents]
    own = next((document for document in documents if document.kind == kind), documents[0])
    return [_of_kind(own, kind), *(document for document in documents if document is not own)]


def agents_beside(bundle: Bundle, compilation: Compilation) -> Iterator[tuple[str, Reading]]:
    """Each YAML file of the project that defines agents which its flow names, read for those agents alone."""
    reading, reached = compilation
    wanted = {each.name for flow in reading.documents for each in flow.references if each.kind == "Agent"}
    for path, file in sorted(bundle.files.items()):
        if not wanted or path in reached.files or not path.endswith((".yaml", ".yml")):
            continue
        found = read_source(file.content.decode(errors="surrogateescape"), "Flow")
        if agents := [each for each in found.documents if each.kind == "Agent" and each.metadata.get("name") in wanted]:
            wanted -= {agent.metadata["name"] for agent in agents}
            diagnostics = (replace(each, span=replace(each.span, file=path), fix=None) for each in found.diagnostics)
            yield path, Reading(tuple(agents), tuple(diagnostics))


def plan_of_draft(source: str | Bundle) -> Plan:
    """The Plan of the draft's first flow. A draft with an error is refused, as saving it would be."""
    plan = documents_of(source, "Flow")[0].compiled
    assert isinstance(plan, Plan)
    return plan


def compile_bundle(bundle: Bundle) -> Compilation:
    check_size(bundle.source)
    try:
        return read_files(bundle)
    except ProjectError as error:
        raise InvalidError(str(error)) from None


def only_document(reading: Reading, kind: Kind) -> Document:
    refuse_errors(kind, reading.diagnostics)
    if len(reading.documents) > 1:
        raise InvalidError("The source holds several documents. Send the others as `also`, or use `sayso apply`.")
    return _of_kind(reading.documents[0], kind)


def _of_kind(document: Document, kind: Kind) -> Document:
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
