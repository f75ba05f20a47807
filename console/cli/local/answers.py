"""The decisions and events that a local run is given in advance."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from console.api.json_text import event_data
from console.cli.options import as_meant
from executions.engine.event_data import event_outputs
from flows.base.errors import CommandError, InvalidError
from flows.language.agents import ModelAgent
from flows.language.documents import Document
from flows.language.plan import AgentStep, ApprovalStep, Plan, WaitEventStep


@dataclass(frozen=True)
class Answers:
    verdicts: Mapping[str, Literal["approve", "deny"]]
    fields: Mapping[str, str]
    events: Mapping[str, list[dict[str, Any]]]

    @classmethod
    def from_options(
        cls,
        documents: list[Document],
        approve: list[str],
        deny: list[str],
        fields: Mapping[str, str],
        events: list[str],
    ) -> "Answers":
        """The options are checked before anything runs, since a misspelt name would otherwise show only much later."""
        plans = [document.compiled for document in documents if isinstance(document.compiled, Plan)]
        approvals = {step.id for plan in plans for step in plan.steps_of(ApprovalStep)}
        agents = (document.compiled for document in documents if isinstance(document.compiled, ModelAgent))
        asking = {agent.name for agent in agents if agent.approve_tools}
        approvals |= {step.id for plan in plans for step in plan.steps_of(AgentStep) if step.agent in asking}
        awaited = {step.name for plan in plans for step in plan.steps_of(WaitEventStep)}

        verdicts: dict[str, Literal["approve", "deny"]] = dict.fromkeys(approve, "approve")
        for step in deny:
            if verdicts.setdefault(step, "deny") != "deny":
                raise CommandError(f"Step '{step}' is given to both --approve and --deny.")
        for step in verdicts:
            _check_known("approval step", step, approvals)

        asked = {field.name for plan in plans for step in plan.steps_of(ApprovalStep) for field in step.fields}
        for name in fields:
            _check_known("approval field", name, asked)

        data = defaultdict(list)
        for name, _, text in (event.partition("=") for event in events):
            _check_known("awaited event", name, awaited)
            data[name].append(_data_of(name, text, plans))
        return cls(verdicts, fields, dict(data))


def _check_known(what: str, name: str, known: Collection[str]) -> None:
    if name not in known:
        advice = f"There are: {', '.join(sorted(known))}." if known else "There is none."
        raise CommandError(f"There is no {what} '{name}'. {advice}")


def _data_of(name: str, text: str, plans: list[Plan]) -> dict[str, Any]:
    try:
        data = event_data(as_meant(text))
        for plan in plans:
            if any(step.name == name for step in plan.steps_of(WaitEventStep)):
                event_outputs(plan, name, data)
    except InvalidError as error:
        raise CommandError(f"--event {name}: {error}") from error
    return data
