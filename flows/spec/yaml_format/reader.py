"""Reading a YAML or JSON file of flows and agents: text, node tree, checked values, Plan."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from flows.spec.documents import MAX_SOURCE_BYTES, Document, Kind, Reading
from flows.spec.report import Range, ReadingStoppedError, Report
from flows.spec.wording import quoted
from flows.spec.yaml_format.checked import Checked
from flows.spec.yaml_format.checking import check
from flows.spec.yaml_format.compiling import compile_agent, compile_flow
from flows.spec.yaml_format.flow_rules import check_flow
from flows.spec.yaml_format.json_tree import is_json, json_tree
from flows.spec.yaml_format.language import DOCUMENT
from flows.spec.yaml_format.name_rules import check_names
from flows.spec.yaml_format.outline import graph_nodes, references
from flows.spec.yaml_format.parts import parts_of
from flows.spec.yaml_format.program_rules import check_command
from flows.spec.yaml_format.step_graph import StepGraph
from flows.spec.yaml_format.tree_builder import UNSTORABLE, Size
from flows.spec.yaml_format.yaml_tree import yaml_tree

_FILE_START = Range(0, 0)


def read(source: str | bytes, *, default_kind: Kind = "Flow") -> Reading:
    """Every problem becomes a diagnostic. A part of the file whose YAML cannot be parsed gives no document."""
    # Bytes that are not UTF-8 become lone surrogates, which keeps their place for the message.
    report = Report(source if isinstance(source, str) else source.decode(errors="surrogateescape"))
    documents = []
    with suppress(ReadingStoppedError):
        _check_text(report, source)
        for document in _documents(report, default_kind):
            documents.append(document)
    return Reading(tuple(documents), report.diagnostics)


def _check_text(report: Report, source: str | bytes) -> None:
    size = len(source if isinstance(source, bytes) else source.encode(errors="replace"))
    if size > MAX_SOURCE_BYTES:
        report.stop("too-large", "The file is larger than 4 MiB. Split it up, or move data out of it.", _FILE_START)
    if found := UNSTORABLE.search(report.source):
        place = Range(*found.span())
        if isinstance(source, bytes):
            report.stop("not-utf-8", "This is not UTF-8 text. Save the file as UTF-8.", place)
        report.stop("bad-character", f"A file cannot hold {quoted(found[0])}. Remove it, and save as UTF-8.", place)


def _documents(report: Report, default_kind: Kind) -> Iterator[Document]:
    size = Size()
    part = None
    for part in parts_of(report.source):
        errors_before = report.error_count
        parse = json_tree if is_json(report.source[part.body.start : part.body.end]) else yaml_tree
        if tree := parse(report, part.body, size):
            size = tree.size
            root = check(report, tree.root, replace(DOCUMENT, default_kind=default_kind))
            source = report.source[part.whole.start : part.whole.end]
            yield _document(report, root, root["kind"].value or default_kind, source, errors_before)
    if part is None:
        report.error("no-document", "The file holds no document. Write a flow's `metadata` and `spec`.", _FILE_START)


def _document(report: Report, root: Checked, kind: Kind, source: str, errors_before: int) -> Document:
    name, spec = root["metadata"]["name"].value, root["spec"]
    graph = StepGraph(spec["steps"])
    if kind == "Flow":
        check_flow(report, name, spec, graph)
    else:
        check_command(report, spec["command"])
        check_names(report, spec, scope=None)
    compile_spec = compile_flow if kind == "Flow" else compile_agent
    return Document(
        kind=kind,
        source=source,
        metadata=root["metadata"].data or {},
        spec=spec.data or {},
        compiled=compile_spec(name, spec.value) if report.error_count == errors_before else None,
        references=tuple(references(report, graph)),
        graph=tuple(graph_nodes(report, graph)),
    )
