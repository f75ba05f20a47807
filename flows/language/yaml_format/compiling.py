"""Compiling a valid document to a Plan or an agent. Its graph and references are listed even while it has errors."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from operator import itemgetter
from typing import Any

from flows.language.agents import SET_OUTPUT, Agent, Budget, CommandAgent, Guardrails, ModelAgent, one_by_one
from flows.language.documents import GraphNode, Kind, Reference
from flows.language.environments import VARS, Environment
from flows.language.expressions.tree import Call, Expression, Name, Template, with_names
from flows.language.input_types import JSON_TYPES
from flows.language.names import EDITORS, RESOURCE_NAME, Approver
from flows.language.plan import (
    AgentStep,
    ApprovalStep,
    Concurrency,
    Escalation,
    FlowStep,
    ForEach,
    HttpStep,
    Named,
    Plan,
    Repeat,
    Retry,
    RunStep,
    SleepStep,
    Step,
    WaitEventStep,
)
from flows.language.program import DriveMount, Program, own_path
from flows.language.report import Report
from flows.language.triggers import Schedule, Trigger, Webhook
from flows.language.wording import in_short, one_line
from flows.language.yaml_format.checked import Checked
from flows.language.yaml_format.file_rules import python_of
from flows.language.yaml_format.flow_rules import is_computed, named_in
from flows.language.yaml_format.http_rules import compile_request
from flows.language.yaml_format.input_rules import input_of
from flows.language.yaml_format.json_fields import json_text
from flows.language.yaml_format.language import AGENT_SPEC, BUDGET, RESOURCES, RETRIED_KINDS, RETRY
from flows.language.yaml_format.program_rules import normal_path
from flows.language.yaml_format.step_graph import StepGraph

Values = Mapping[str, Any]

_REFERRING_FIELDS: dict[str, Kind] = {"agent": "Agent", "flow": "Flow"}
_SUMMARY_FIELDS = {"agent": "agent", "approval": "target", "wait_event": "name", "flow": "flow"}


def compile_flow(name: str, spec: Values, environments: Mapping[str, Environment]) -> Plan:
    plan = Plan(
        name=name,
        description=spec["description"] or "",
        inputs=tuple(map(input_of, spec["inputs"])),
        triggers=tuple(map(_trigger, spec["triggers"])),
        steps=tuple(_placed(_step(step), environments.get(step["id"])) for step in spec["steps"]),
        outputs=spec["outputs"],
        timeout_seconds=spec["timeout_seconds"],
        on_failure=spec["on_failure"],
        drive=spec["drive"],
        files=tuple(map(own_path, spec["files"])),
        concurrency=_concurrency(spec["concurrency"]),
        unique_key=spec["unique_key"],
        budget=Budget(**spec["budget"]) if spec["budget"] else None,
        guarded_by_caller=spec["guarded_by_caller"],
    )
    return _with_types(plan)


def _with_types(plan: Plan) -> Plan:
    """A typed input or field is stored as text, and read through `fromJSON`, so that it has its type and its parts."""
    declared = {f"inputs.{each.name}": each for each in plan.inputs}
    declared |= {
        f"steps.{step.id}.outputs.{each.name}": each for step in plan.steps_of(ApprovalStep) for each in step.fields
    }
    typed = {path for path, each in declared.items() if each.type in JSON_TYPES}

    def read(name: Name) -> Expression:
        words = name.path.split(".")
        path, keys = (".".join(words[:2]), words[2:]) if words[0] == "inputs" else (name.path, [])
        return Call("fromJSON", (Name(path, name.start, name.end),), tuple(keys)) if path in typed else name

    typed_plan: Plan = with_names(plan, read) if typed else plan
    return typed_plan


def compile_agent(name: str, spec: Values) -> Agent:
    command = tuple(map(Template.literal, spec["command"]))
    common: Values = {
        "name": name,
        "description": spec["description"] or "",
        "program": Program(image=spec["image"], command=command, env=spec["env"], network=spec["network"]),
        "guardrails": Guardrails(**spec["guardrails"] or {}),
        "output_schema": None if spec["output_schema"] is None else json_text(spec["output_schema"]),
    }
    if command:
        return CommandAgent(**common)
    provider, _, model = spec["model"].partition("/")
    return ModelAgent(
        **common,
        provider=provider,
        model=model,
        instructions=spec["instructions"] or "",
        tools=one_by_one((*spec["tools"], SET_OUTPUT)),
        mcp_servers=tuple(dict.fromkeys(spec["mcp_servers"])),
        approve_tools=one_by_one(spec["approve_tools"]),
        approvers=tuple(dict.fromkeys(map(Approver, spec["approvers"] or AGENT_SPEC.defaults["approvers"]))),
        budget=Budget(**spec["budget"] or BUDGET.defaults),
    )


def _trigger(trigger: Values) -> Trigger:
    if trigger["cron"]:
        return Schedule(cron=trigger["cron"], timezone=trigger["timezone"], inputs=trigger["inputs"])
    terms = {name: trigger[name] for name in ("secret", "verify", "when", "inputs", "event", "key")}
    return Webhook(name=trigger["webhook"], **terms)


def _step(step: Values) -> Step:
    common = _common_fields(step)
    match step["kind"]:
        case "agent":
            answer_file = f"{step['id']}/answer.md"
            return AgentStep(
                **common, agent=step["agent"], version=step["version"], prompt=step["input"], answer_file=answer_file
            )
        case "run":
            return RunStep(**common, program=_program(step["template"]))
        case "http":
            return HttpStep(**common, program=Program(request=compile_request(step), network=step["network"]))
        case "approval":
            return ApprovalStep(
                **common,
                target=step["target"] or Template.literal(step["description"] or f"Approve {step['id']}?"),
                approvers=_named(step["approvers"] or [EDITORS]),
                within=tuple(map(Approver, step["within"])),
                exclude=_named(step["exclude"]),
                escalate=tuple(
                    Escalation(after_seconds=level["after_seconds"], to=_named(level["to"]))
                    for level in sorted(step["escalate"], key=itemgetter("after_seconds"))
                ),
                wait_seconds=step["wait_seconds"],
                optional=step["optional"],
                quorum=step["quorum"],
                self_approval=step["self_approval"],
                fields=tuple(map(input_of, step["fields"])),
                files=step["files"],
                restart_from=step["restart_from"],
            )
        case "wait_event":
            return WaitEventStep(**common, name=step["name"], on_timeout=step["on_timeout"], key=step["key"])
        case "sleep":
            return SleepStep(**common, seconds=step["seconds"])
        case "flow":
            return FlowStep(
                **common, flow=step["flow"], version=step["version"], inputs=step["inputs"], files=step["files"]
            )
    raise NotImplementedError(step["kind"])


def _named(stated: Iterable[Template | str]) -> tuple[Named, ...]:
    """A default is plain text."""
    templates = (Template.literal(each) if isinstance(each, str) else each for each in stated)
    return tuple(Approver(each.source) if each.is_fixed else each for each in templates)


def _placed(step: Step, environment: Environment | None) -> Step:
    """Each variable that the step reads is told its environment too, so that nothing can read it without."""

    def placed(name: Name) -> Name:
        return replace(name, environment=environment) if name.path.startswith(VARS) else name

    return replace(with_names(step, placed), environment=environment) if environment else step


def _for_each(step: Values) -> ForEach | None:
    if (stated := step.get("for_each")) is None:
        return None
    is_file = not isinstance(stated, Template)
    source = stated["file"] if is_file else stated
    return ForEach(source=source, is_file=is_file, max_parallel=step["max_parallel"], max_failed=step["max_failed"])


def _concurrency(stated: Values | None) -> Concurrency | None:
    return Concurrency(key=stated["key"] or Template.literal(""), limit=stated["limit"]) if stated else None


def _common_fields(step: Values) -> Values:
    retry = Retry(**step["retry"]) if step["retry"] else Retry(**RETRY.defaults, is_stated=False)
    return {
        "id": step["id"],
        "description": step["description"] or "",
        "needs": tuple(dict.fromkeys(step["needs"])),
        "when": step["when"],
        "run_on": step["run_on"],
        "retry": retry if step["kind"] in RETRIED_KINDS else Retry(max=0),
        "repeat": Repeat(**step["repeat"]) if step["repeat"] else None,
        "timeout_seconds": step["timeout_seconds"],
        "for_each": _for_each(step),
        "allow_failure": step.get("allow_failure", False),
        "runner": step.get("runner"),
    }


def _program(template: Values) -> Program:
    resources: Values = template["requested_resources"] or RESOURCES.defaults
    return Program(
        image=template["image"],
        command=template["command"],
        script=template["script"],
        python=python_of(template["python"], template["requirements"]) if template["python"] else None,
        args=template["args"],
        env=template["env"],
        mounts=tuple(map(_mount, template["datavolume_refs"])),
        cpu_cores=resources["cpu_cores"],
        memory_bytes=resources["memory_bytes"],
        network=template["network"],
        grace_seconds=template["grace_seconds"],
        working_dir=template["working_dir"],
    )


def _mount(mount: Values) -> DriveMount:
    return DriveMount(drive=mount["name"], path=normal_path(mount["mount_path"]), read_only=mount["read_only"])


def graph_nodes(report: Report, graph: StepGraph) -> Iterator[GraphNode]:
    approvals = {step_id for step_id, step in graph.by_id.items() if step["kind"].value == "approval"}
    for step_id, step in graph.by_id.items():
        is_behind_approval = bool(approvals) and not approvals.isdisjoint(graph.ancestors_of(step))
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
            tried_once=is_behind_approval and not step["retry"].value,
        )


def references(report: Report, graph: StepGraph) -> Iterator[Reference]:
    for step in graph.steps:
        for field, kind in _REFERRING_FIELDS.items():
            name = step[field]
            if name.value and RESOURCE_NAME.fullmatch(name.value):
                yield Reference(kind=kind, name=name.value, version=step["version"].value, span=report.span(name.node))
        for item in (*named_in(step), *step["within"].items, *step["exclude"].items):
            approver = Approver("" if is_computed(item) else item.data)
            if approver.group:
                yield Reference(kind="Group", name=approver.group, version=None, span=report.span(item.node))
            elif approver.username and item not in step["exclude"].items:
                yield Reference(kind="Member", name=approver.username, version=None, span=report.span(item.node))


def _summary(step: Checked) -> str:
    match step["kind"].value:
        case "run":
            template = step["template"]
            words = [word.data for word in (*template["command"].items, *template["args"].items) if word.data]
            return template["script"].data or template["python"].data or " ".join(words) or template["image"].data or ""
        case "http":
            return f"{step['method'].value or 'GET'} {step['url'].data or ''}"
        case "sleep" if step["seconds"].value:
            return in_short(step["seconds"].value)
        case kind if kind in _SUMMARY_FIELDS:
            return step[_SUMMARY_FIELDS[kind]].data or ""
    return ""
