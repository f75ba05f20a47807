"""Reading a flow and all that it reaches. Each file is read and checked once, however often it is used."""

import posixpath
from contextlib import suppress

from flows.language.diagnostics import Diagnostic
from flows.language.documents import MAX_SOURCE_BYTES
from flows.language.expressions.tree import Template
from flows.language.project import ProjectError
from flows.language.report import BOM, FILE_START, ReadingStoppedError, Report
from flows.language.text import check_text, report_on
from flows.language.toml_format.checking import check_file
from flows.language.toml_format.language import MAX_CALL_DEPTH, MAX_NODES
from flows.language.toml_format.locators import Finder
from flows.language.toml_format.model import Flow, Node
from flows.language.toml_format.node_rules import check_calls, read_node, read_program
from flows.language.toml_format.order_rules import check_order
from flows.language.toml_format.output_rules import check_outputs
from flows.language.toml_format.values import Value

# Half of what a filled template may hold, which leaves room for all that follows an action in its prompt.
_MAX_ACTION_BYTES = 512 * 1024


class Loader:
    """Reads each file once. A limit on the whole raises ReadingStoppedError; after other problems, reading goes on."""

    def __init__(self, finder: Finder) -> None:
        self._finder = finder
        self._flows: dict[str, Flow | None] = {}
        self._prompts: dict[str, Template | None] = {}
        self._callers: list[str] = []
        self._flow_bytes = 0
        self._reports: list[Report] = []
        self.refusals: list[str] = []

    @property
    def diagnostics(self) -> tuple[Diagnostic, ...]:
        """The diagnostics of each file, in the order in which the files were reached."""
        return tuple(found for report in self._reports for found in report.diagnostics)

    def flow(self, path: str) -> Flow | None:
        """Load a flow's file. None if it has no usable nodes."""
        if path not in self._flows:
            root = self._root_of(path)
            self._callers.append(path)
            self._flows[path] = self._build(root, posixpath.dirname(path)) if root and root["nodes"].fields else None
            self._callers.pop()
        return self._flows[path]

    def _root_of(self, path: str) -> Value | None:
        report, content = self._open(path)
        self._flow_bytes += len(content)
        if self._flow_bytes > MAX_SOURCE_BYTES:
            report.stop("too-large", "A flow and those nested in it may take 4 MiB. Move data out of them.", FILE_START)
        with suppress(ReadingStoppedError):
            check_text(report, content)
            if checked := check_file(report):
                root, refusals = checked
                self.refusals += refusals
                return root
        return None

    def _build(self, root: Value, folder: str) -> Flow:
        flow, size = Flow(root, {}), 0
        for value in root["nodes"].entries:
            flow.nodes[value.name] = node = read_node(value)
            self._load_resource(node, folder)
            size += node.size
            if size > MAX_NODES:
                message = f"This takes the flow past {MAX_NODES:,} nodes, once nested flows are inlined. Split it up."
                root.report.stop("too-large", message, value.key)
        check_order(flow)
        check_calls(flow)
        check_outputs(flow)
        return flow

    def _load_resource(self, node: Node, folder: str) -> None:
        uses = node.value["uses"][node.resource or ""]
        try:
            match node.resource:
                case "action" if uses.data:
                    node.prompt = self._prompt(self._finder.action(uses.data, folder))
                case "flow" if uses.data:
                    node.callee = self._callee(self._finder.flow(uses.data, folder), uses)
                case "run":
                    node.program = read_program(node.value, self._finder, folder)
        except ProjectError as error:
            uses.error("bad-locator", str(error))

    def _callee(self, path: str, uses: Value) -> Flow | None:
        if path in self._callers:
            chain = " → ".join([*self._callers[self._callers.index(path) :], path])
            uses.error("calls-itself", f"This flow reaches itself: {chain}. To repeat work, use `restart_from`.")
            return None
        known = self._flows.get(path)
        if len(self._callers) + (known.depth if known else 1) > MAX_CALL_DEPTH:
            uses.report.stop("too-deep", f"Flows are nested over {MAX_CALL_DEPTH} deep here. Merge some.", uses.place)
        return self.flow(path)

    def _prompt(self, path: str) -> Template | None:
        if path not in self._prompts:
            self._prompts[path] = None
            report, content = self._open(path)
            with suppress(ReadingStoppedError):
                if len(content) > _MAX_ACTION_BYTES:
                    report.stop("too-large", "An action may take 512 KiB. Pass the rest as an input.", FILE_START)
                check_text(report, content)
                self._prompts[path] = Template.literal(report.source.removeprefix(BOM))
        return self._prompts[path]

    def _open(self, path: str) -> tuple[Report, bytes]:
        content = self._finder.files[path].content
        self._reports.append(report_on(content, path))
        return self._reports[-1], content
