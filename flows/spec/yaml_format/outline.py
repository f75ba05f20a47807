"""What a console shows of a flow even while it has errors: its graph, and the agents and flows that it names."""

from collections.abc import Iterator

from flows.spec.documents import GraphNode, Kind, Reference
from flows.spec.durations import in_short
from flows.spec.names import RESOURCE_NAME
from flows.spec.report import Report
from flows.spec.wording import one_line
from flows.spec.yaml_format.checked import Checked
from flows.spec.yaml_format.step_graph import StepGraph

_REFERRING_FIELDS: dict[str, Kind] = {"agent": "Agent", "flow": "Flow"}
_SUMMARY_FIELDS = {"agent": "agent", "approval": "target", "wait_event": "name", "flow": "flow"}


def graph_nodes(report: Report, graph: StepGraph) -> Iterator[GraphNode]:
    for step_id, step in graph.by_id.items():
        yield GraphNode(
            id=step_id,
            kind=step["kind"].value or "",
            summary=one_line(_summary(step)),
            description=step["description"].value or "",
            needs=tuple(graph.needs_of(step)),
            when=step["when"].data,
            retry=step["retry"]["max"].value,
            repeat=step["repeat"]["max"].value,
            restart_from=step["restart_from"].value if step["restart_from"].value in graph.by_id else None,
            span=report.span(step.node),
            run_on=None if step["run_on"].value == "success" else step["run_on"].value,
            max_parallel=step.value["max_parallel"] if "for_each" in step else None,
        )


def references(report: Report, graph: StepGraph) -> Iterator[Reference]:
    for step in graph.steps:
        for field, kind in _REFERRING_FIELDS.items():
            name = step[field]
            if name.value and RESOURCE_NAME.fullmatch(name.value):
                yield Reference(kind=kind, name=name.value, version=step["version"].value, span=report.span(name.node))
        for approver in step["approvers"].items:
            role_or_user, _, username = (approver.value or "").partition(":")
            if role_or_user == "user":
                yield Reference(kind="Member", name=username, version=None, span=report.span(approver.node))


def _summary(step: Checked) -> str:
    match step["kind"].value:
        case "run":
            template = step["template"]
            words = [word.data for word in (*template["command"].items, *template["args"].items) if word.data]
            return template["script"].data or " ".join(words) or template["image"].data or ""
        case "sleep" if step["seconds"].value:
            return in_short(step["seconds"].value)
        case kind if kind in _SUMMARY_FIELDS:
            return step[_SUMMARY_FIELDS[kind]].data or ""
    return ""
