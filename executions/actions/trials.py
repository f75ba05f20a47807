"""Trying an agent out. A trial is a real execution of one step, so every rule that holds for a step holds for it."""

from executions.actions.start import start_version
from executions.models import Execution
from flows.compiled import plan_of
from flows.models import Version
from flows.pins import key_of_pin, pin_versions
from flows.spec.plan import AgentStep
from flows.trials import PROMPT_INPUT, keep_draft, trial_flow
from flows.workspaces.models import Member
from flows.workspaces.write import write


def try_version(member: Member, agent: Version, prompt: str) -> Execution:
    with write():
        flow = trial_flow(member, agent.definition.name)
        [step] = plan_of(flow.pk).steps_of(AgentStep)
        pins = pin_versions(member.workspace, flow, {key_of_pin(step): agent.pk})
        return start_version(member, flow, pins, {PROMPT_INPUT: prompt})


def try_draft(member: Member, source: str, prompt: str) -> Execution:
    with write():
        return try_version(member, keep_draft(member, source), prompt)
