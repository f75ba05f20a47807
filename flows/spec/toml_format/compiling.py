"""From the graph of a flow that has no errors to what the engine runs."""

import re
from collections.abc import Collection, Iterable
from typing import Any, cast

from flows.spec.contract import (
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
from flows.spec.expressions.evaluation import NUMBER
from flows.spec.expressions.mistakes import as_literal
from flows.spec.expressions.tree import Comparison, Condition, Constant, Contains, Logic, Name, Template
from flows.spec.plan import AgentStep, ApprovalStep, GateStep, Plan, Retry, Rules, RunStep, Step
from flows.spec.toml_format.inlining import Graph, Placed
from flows.spec.toml_format.model import Flow, Outcome
from flows.spec.toml_format.values import Value

_WORK_RULES = Rules(skip_spreads=True, retry_counts="attempts", when_spent="block")
# Gates and checkpoints have no limit of their own. The work that they send back has.
_JUDGING_RULES = Rules(skip_spreads=True)
_MAX_NAME_CHARACTERS = 63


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
    """The format allows any name, and a workspace does not."""
    plain = re.sub(r"[^a-z0-9._-]+", "-", name.lower().replace("/", "."))
    return plain.lstrip("._-")[:_MAX_NAME_CHARACTERS] or "flow"


def condition_of(asked: Outcome) -> Condition:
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
        # It is skipped only with all the work that it would show, and then must not hold up the branch that did run.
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
