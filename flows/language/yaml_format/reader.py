"""Reading a YAML or JSON file of flows and agents: text, node tree, checked values, Plan."""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache, partial
from typing import NamedTuple

from flows.language.documents import Document, Kind, Reading
from flows.language.report import FILE_START, Range, ReadingStoppedError, Report
from flows.language.text import check_text, report_on
from flows.language.wording import quoted
from flows.language.yaml_format.agent_rules import agent_references, check_agent, count_patterns
from flows.language.yaml_format.checked import Checked
from flows.language.yaml_format.checking import check
from flows.language.yaml_format.compiling import compile_agent, compile_flow, graph_nodes, references
from flows.language.yaml_format.environment_rules import check_environments, check_runners, value_references
from flows.language.yaml_format.file_rules import check_files
from flows.language.yaml_format.flow_rules import check_flow
from flows.language.yaml_format.known_steps import tree_with_known_steps
from flows.language.yaml_format.name_rules import check_names, check_secrets
from flows.language.yaml_format.parsing import is_json, json_tree, yaml_tree
from flows.language.yaml_format.parts import parts_of
from flows.language.yaml_format.paths import document_shape
from flows.language.yaml_format.step_graph import StepGraph
from flows.language.yaml_format.tree_builder import Size, Tree
from flows.language.yaml_format.trigger_rules import check_triggers, webhook_secrets

_MAX_REMEMBERED_CHARACTERS = 256 * 1024


class Examination(NamedTuple):
    """A reading, with what an editor needs beside it."""

    reading: Reading
    # One for each of the reading's documents.
    roots: tuple[Checked, ...]


def read(source: str | bytes, *, default_kind: Kind = "Flow") -> Reading:
    """Read a source. Every problem becomes a diagnostic, and a part that cannot be parsed gives no document."""
    return _examine(source, default_kind).reading


def read_old(source: str, default_kind: Kind) -> Reading:
    """Read a source that the first release saved, with a field under `template` that it ignored and is now an error."""
    return _examine(source, default_kind, is_old=True).reading


def examine(source: str, default_kind: Kind) -> Examination:
    """Cached: an editor asks about one text several times, and the result of an edit is the source of the next."""
    return (_examine if len(source) > _MAX_REMEMBERED_CHARACTERS else _remembered)(source, default_kind)


def parse(report: Report, body: Range, size: Size) -> Tree | None:
    return (json_tree if is_json(report.source[body.start : body.end]) else yaml_tree)(report, body, size)


def _examine(source: str | bytes, default_kind: Kind, *, is_old: bool = False, remembers: bool = False) -> Examination:
    report = report_on(source)
    documents, roots = [], []
    with suppress(ReadingStoppedError):
        check_text(report, source)
        for document, root in _documents(report, default_kind, is_old, remembers):
            documents.append(document)
            roots.append(root)
    return Examination(Reading(tuple(documents), report.diagnostics), tuple(roots))


_remembered = lru_cache(maxsize=8)(partial(_examine, remembers=True))


def _documents(report: Report, default_kind: Kind, is_old: bool, remembers: bool) -> Iterator[tuple[Document, Checked]]:
    size = Size()
    names: dict[tuple[Kind, str], Checked] = {}
    patterns: list[str] = []
    part = None
    for part in parts_of(report.source):
        errors_before = report.error_count
        shortcut = tree_with_known_steps(report.source, part.body, size) if remembers else None
        tree, known = shortcut or (parse(report, part.body, size), None)
        if tree:
            size = tree.size
            root = check(report, tree.root, document_shape(default_kind), is_old=is_old, known=known)
            kind = root["kind"].value or default_kind
            _check_name_is_new(report, kind, root["metadata"]["name"], names)
            count_patterns(report, root["spec"], patterns)
            source = report.source[part.whole.start : part.whole.end]
            yield _document(report, root, kind, source, errors_before), root
    if part is None:
        report.error("no-document", "The file holds no document. Write a flow's `metadata` and `spec`.", FILE_START)


def _check_name_is_new(report: Report, kind: Kind, name: Checked, seen: dict[tuple[Kind, str], Checked]) -> None:
    first = seen.setdefault((kind, name.value), name)
    if name.value is not None and first is not name:
        line = report.line_number(first.node.start)
        message = f"The {kind.lower()} {quoted(name.value)} is already defined on line {line}. Rename or remove one."
        report.error("duplicate-name", message, name.node)


def _document(report: Report, root: Checked, kind: Kind, source: str, errors_before: int) -> Document:
    name, spec = root["metadata"]["name"].value, root["spec"]
    graph = StepGraph(spec["steps"])
    if kind == "Flow":
        check_flow(report, name, spec, graph)
    else:
        check_agent(report, spec)
        check_names(report, spec, scope=None)
    file_uses = check_files(report, spec, graph)
    triggers = tuple(check_triggers(report, spec))
    environments = check_environments(report, spec)
    values = [*check_secrets(report, spec, environments), *webhook_secrets(report, spec)]
    values += (*value_references(report, spec, environments), *check_runners(report, spec))
    compile_spec = partial(compile_flow, environments=environments) if kind == "Flow" else compile_agent
    return Document(
        kind=kind,
        source=source,
        metadata=root["metadata"].data or {},
        spec=spec.data or {},
        compiled=compile_spec(name, spec.value) if report.error_count == errors_before else None,
        references=(*references(report, graph), *agent_references(report, spec), *values),
        graph=tuple(graph_nodes(report, graph)),
        triggers=triggers,
        file_uses=file_uses,
    )
