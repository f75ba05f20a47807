"""Reading a TOML flow: its files, their checked values, one inlined graph, a Plan."""

from contextlib import suppress
from typing import NamedTuple

from flows.language.bundle import Bundle
from flows.language.documents import Document, Reading
from flows.language.project import Project
from flows.language.report import ReadingStoppedError
from flows.language.toml_format.branches import Branches, check_restarts
from flows.language.toml_format.compiling import compile_flow, graph_nodes, references, resource_name
from flows.language.toml_format.inlining import Graph
from flows.language.toml_format.loading import Loader
from flows.language.toml_format.locators import Finder
from flows.language.toml_format.model import Flow
from flows.language.toml_format.output_rules import check_collisions


class Compilation(NamedTuple):
    # The reading has one document, or none if the flow's own file shows no nodes or a limit was passed.
    reading: Reading
    # Every file that was reached, and no other.
    bundle: Bundle


def read_project(project: Project, locator: str) -> Compilation:
    """Raises ProjectError if the locator, read from the root, names no file. Other problems are diagnostics."""
    finder = Finder(project)
    entry = finder.flow(locator, ".")
    loader, documents = Loader(finder), []
    with suppress(ReadingStoppedError):
        if flow := loader.flow(entry):
            documents.append(_document(flow, loader))
    return Compilation(Reading(tuple(documents), loader.diagnostics), finder.bundle(entry))


def read_bundle(bundle: Bundle) -> Compilation:
    return read_project(bundle, f"./{bundle.entry}")


def _document(flow: Flow, loader: Loader) -> Document:
    graph = Graph(flow)
    branches = Branches(graph)
    check_restarts(graph, branches)
    check_collisions(flow)
    is_valid = Reading((), loader.diagnostics).valid
    name = flow.root["name"].data
    return Document(
        kind="Flow",
        source=flow.root.report.source,
        metadata={"name": resource_name(name)} if name else {},
        spec=flow.root.data,
        compiled=compile_flow(flow, graph, branches.skippable, loader.refusals) if is_valid else None,
        references=tuple(references(graph)),
        graph=tuple(graph_nodes(graph)),
    )
