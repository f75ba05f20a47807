"""Trying an agent out. A trial is a real execution of one step, so every rule that holds for a step holds for it.

Its flow, and the agent's draft, are stored as versions of special kinds, which no listing shows and no flow can name.
"""

from executions.actions.start import start_version
from executions.models import Execution
from flows.base.write import write
from flows.compiled import plan_of
from flows.definitions.drafts import documents_of
from flows.definitions.pins import key_of_pin, pin_versions
from flows.definitions.versions import add_version, check_not_archived
from flows.language.plan import AgentStep
from flows.language.yaml_format.writer import write_document
from flows.models import DRAFT, TRIAL, Definition, Version
from flows.workspaces.models import Member

PROMPT_INPUT = "prompt"


def try_version(member: Member, agent: Version, prompt: str) -> Execution:
    check_not_archived(agent.definition)
    with write():
        flow = trial_flow(member, agent.definition.name)
        [step] = plan_of(flow.pk).steps_of(AgentStep)
        pins = pin_versions(member.workspace, flow, {key_of_pin(step): agent.pk})
        return start_version(member, flow, pins, {PROMPT_INPUT: prompt})


def try_draft(member: Member, source: str, prompt: str) -> Execution:
    with write():
        return try_version(member, keep_draft(member, source), prompt)


def keep_draft(member: Member, source: str) -> Version:
    agent = documents_of(source, "Agent")[0]
    return keep_hidden(member, DRAFT, agent.metadata["name"], agent.source)


def trial_flow(member: Member, agent: str) -> Version:
    name = f"try-{agent}"[:63]
    prompt = f"${{{{ inputs.{PROMPT_INPUT} }}}}"
    step = {"id": "agent", "kind": "agent", "agent": agent, "input": prompt, "retry": {"max": 0}}
    spec = {"inputs": [{"name": PROMPT_INPUT, "required": True}], "steps": [step]}
    return keep_hidden(member, TRIAL, name, write_document("Flow", {"name": name}, spec))


def keep_hidden(member: Member, kind: str, name: str, source: str) -> Version:
    definitions = Definition.objects.select_for_update()
    definition, _ = definitions.get_or_create(workspace=member.workspace, kind=kind, name=name)
    current = definition.current
    return current if current and current.source == source else add_version(member, definition, source)
