"""Compiling a valid TOML flow to a Plan. Its graph and its references are listed even while it has errors."""

import re
from collections.abc import Collection, Iterable, Iterator
from typing import Any, cast

from flows.language.contract import (
    APPROVED,
    OUTCOME,
    REJECTED,
    ArtifactKind,
    AssetInput,
    BoundInput,
    Contract,
    DeclaredOutput,
    PublicOutput,
)
from flows.language.documents import GraphNode, Reference
from flows.language.expressions.evaluation import NUMBER
from flows.language.expressions.tree import Comparison, Condition, Constant, Contains, Logic, Name, Template, as_literal
from flows.language.plan import AgentStep, ApprovalStep, GateStep, Plan, Retry, Rules, RunStep, Step
from flows.language.program import secrets_in
from flows.language.report import Range
from flows.language.toml_format.inlining import Graph, Placed
from flows.language.toml_format.model import Flow, Node, OutcomeTest
from flows.language.toml_format.values import Value
from flows.language.wording import one_line

_WORK_RULES = Rules(skip_spreads=True, retry_counts="attempts", when_spent="block")
# Gates and checkpoints have no limit of their own. The work that they send back has.
_JUDGING_RULES = Rules(skip_spreads=True)
_MAX_NAME_CHARACTERS = 63

_KINDS = {"action": "agent", "run": "run", "gate": "gate", "flow": "flow"}


def compile_flow(flow: Flow, graph: Graph, skippable: Collection[str], refusals: Iterable[str]) -> Plan:
    reviewers = {reviewer for step in graph.steps.values() for reviewer in step.reviewers}
    return Plan(
        name=resource_name(flow.root["name"].data),
        assets=tuple(_asset(flow, declared) for declared in flow.root["inputs"].entries),
        steps=tuple(_step(step, step.id in reviewers, step.id in skippable) for step in graph.steps.values()),
        groups=graph.groups,
        public_outputs=tuple(_public_output(flow, declared) for declared in flow.root["outputs"].entries),
        refusals=tuple(refusals),
    )


def resource_name(name: str) -> str:
    """Make a name that a workspace accepts, since the format allows any."""
    plain = re.sub(r"[^a-z0-9._-]+", "-", name.lower().replace("/", "."))
    return plain.lstrip("._-")[:_MAX_NAME_CHARACTERS] or "flow"


def condition_of(asked: OutcomeTest) -> Condition:
    path = f"steps.{asked.of}.outputs.{OUTCOME}"
    actual, wanted = Name(path, 0, len(path)), Constant(asked.text)
    # `==` would take the outcomes `1.1` and `1.10` for the same number.
    same_text = Logic("&&", (Contains(actual, wanted), Contains(wanted, actual)))
    test = same_text if NUMBER.fullmatch(asked.text) else Comparison("==", actual, wanted)
    return Condition(f"{path} == {as_literal(asked.text)}", test)


def question_of(checkpoint: Placed) -> str:
    return f"Approve the work of {checkpoint.id.rpartition('/')[0]}?"


def _step(step: Placed, is_reviewer: bool, is_skippable: bool) -> Step:
    node = step.node
    common: dict[str, Any] = {"id": step.id, "needs": step.needs, "restart_from": step.restart_from}
    if step.is_checkpoint:
        # A checkpoint is skipped only with all the work it would show, and must not hold up the branch that ran.
        target = Template.literal(question_of(step))
        return ApprovalStep(**common, rules=_JUDGING_RULES, target=target, optional=is_skippable, shows_work=True)
    if node.resource == "gate":
        return GateStep(**common, rules=_JUDGING_RULES, reviewers=step.reviewers)
    common |= {
        "when": step.condition and condition_of(step.condition),
        "skipped_with": step.skipped_with,
        "retry": Retry(max=step.limits["node_attempts"] - 1),
        "rules": _WORK_RULES,
        "contract": _contract(step, is_reviewer),
    }
    if node.program:
        return RunStep(**common, program=node.program)
    assert node.prompt
    return AgentStep(**common, agent=node.value["agent"].data, prompt=node.prompt)


def _contract(step: Placed, is_reviewer: bool) -> Contract:
    value, is_action = step.node.value, step.node.resource == "action"
    inputs, outputs = value["inputs"].entries, value["outputs"].entries
    return Contract(
        inputs=tuple(BoundInput(**_described(each), source=step.sources[each.name]) for each in inputs),
        outputs=tuple(DeclaredOutput(**_described(each), kind=each["kind"].data) for each in outputs),
        # Only an agent can be told what was wrong.
        repair_attempts=step.limits["contract_repair_attempts"] if is_action else 0,
        result_required=is_action,
        outcomes=(APPROVED, REJECTED) if is_reviewer else (),
    )


def _asset(flow: Flow, declared: Value) -> AssetInput:
    return AssetInput(**_described(declared), accepts=flow.accepts[declared.name])


def _public_output(flow: Flow, declared: Value) -> PublicOutput:
    source, kind = flow.published[declared.name], cast(ArtifactKind, flow.published_kinds[declared.name])
    return PublicOutput(**_described(declared), source=source, kind=kind, path=declared["path"].data)


def _described(entry: Value) -> dict[str, Any]:
    return {"key": entry.name, "description": entry["description"].data or ""}


def graph_nodes(graph: Graph) -> Iterator[GraphNode]:
    for step in graph.steps.values():
        value, asked = step.node.value, step.condition
        attempts = step.overrides.get("node_attempts")
        yield GraphNode(
            id=step.id,
            kind="approval" if step.is_checkpoint else _KINDS.get(step.node.resource or "", ""),
            summary=one_line(_summary(step)),
            description="",
            needs=step.needs,
            when=asked and f"{asked.of} is {asked.text}",
            retry=attempts and attempts - 1,
            repeat=None,
            restart_from=step.restart_from,
            span=value.report.span(_place(step)),
            call=step.call,
        )


def references(graph: Graph) -> Iterator[Reference]:
    """List the agents and secrets that the flow names, each once, although a nested flow may be used many times."""
    for node in dict.fromkeys(step.node for step in graph.steps.values()):
        yield from _references_of(node)


def _references_of(node: Node) -> Iterator[Reference]:
    agent = node.value["agent"]
    if agent.data and node.resource == "action":
        yield Reference(kind="Agent", name=agent.data, version=None, span=agent.span)
    for variable, template in node.program.env.items() if node.program else ():
        for name in sorted(secrets_in(template)):
            yield Reference(kind="Secret", name=name, version=None, span=node.value["env"][variable].span)


def _place(step: Placed) -> Range:
    """The range of all a node's lines, by which an editor finds the node of a problem or of the cursor."""
    value = step.node.value["human_approval"] if step.is_checkpoint else step.node.value
    return Range(min(each.key.start for each in (value, *value.entries)), value.end)


def _summary(step: Placed) -> str:
    value = step.node.value
    if step.is_checkpoint:
        return question_of(step)
    match step.node.resource:
        case "action":
            return ": ".join(filter(None, (value["agent"].data, value["uses"]["action"].data)))
        case "run":
            return " ".join(filter(None, value["uses"]["run"].data or ()))
        case resource:
            return value["uses"][resource or ""].data or ""
