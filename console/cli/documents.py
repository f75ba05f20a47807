"""From the files that a command has read to the flows and agents that it works on."""

from typing import TYPE_CHECKING

from console.cli.errors import CommandError
from console.cli.sources import SourceFile
from flows.spec.documents import Document
from flows.spec.plan import Plan

if TYPE_CHECKING:
    from flows.spec.toml_format.bundle import Bundle


def to_save(files: list[SourceFile]) -> list[tuple[Document, "str | Bundle"]]:
    """The valid documents, each with what a version of it holds."""
    documents = valid_documents(files)
    bundles = {id(document): file.bundle for file in files for document in file.reading.documents}
    return [(document, bundles[id(document)] or document.source) for document in documents]


def valid_documents(files: list[SourceFile]) -> list[Document]:
    """Every document, each after those that it names. Shows all problems, and refuses if one is an error."""
    for file in files:
        file.print_diagnostics()
    if broken := [file.name for file in files if not file.reading.valid]:
        raise CommandError(f"Not valid: {', '.join(broken)}. Nothing was done.")
    by_name: dict[tuple[str, str], Document] = {}
    for document in (document for file in files for document in file.reading.documents):
        name = document.metadata["name"]
        if by_name.setdefault((document.kind, name), document).source != document.source:
            raise CommandError(f"The {document.kind.lower()} '{name}' is defined twice, differently.")
    ordered: list[Document] = []
    while by_name:
        _move_with_references(next(iter(by_name)), by_name, ordered)
    return ordered


def main_plan(file: SourceFile) -> Plan:
    """The plan of the flow that no other in the file calls. The file must be valid."""
    flows = [document for document in file.reading.documents if document.kind == "Flow"]
    called = {reference.name for flow in flows for reference in flow.references if reference.kind == "Flow"}
    names: list[str] = [flow.metadata["name"] for flow in flows]
    roots = [name for name in names if name not in called] or names[:1]
    if not roots:
        raise CommandError(f"{file.name} holds no flow. Load agents with --with.")
    if len(roots) > 1:
        raise CommandError(
            f"{file.name} holds several flows that could run: {', '.join(roots)}. Give each its own file."
        )
    plan = flows[names.index(roots[0])].compiled
    assert isinstance(plan, Plan)
    return plan


def _move_with_references(key: tuple[str, str], left: dict[tuple[str, str], Document], ordered: list[Document]) -> None:
    if document := left.pop(key, None):
        for reference in document.references:
            _move_with_references((reference.kind, reference.name), left, ordered)
        ordered.append(document)
