"""Fixing the variables that an execution will read, its environments' own secrets, and where their steps run.

They are fixed when it starts, as its versions are, so that what runs after an approval is what its request showed.
"""

from collections.abc import Mapping
from typing import NamedTuple

from flows.base.errors import InvalidError
from flows.compiled import agent_of, plan_of
from flows.definitions.pins import Pins, flows_within, pinned, program_of, refuse_missing
from flows.language.agents import ModelAgent
from flows.language.environments import environments_of, qualified, resolved, unqualified, variables_for, within
from flows.language.plan import AgentStep, ProgramStep
from flows.workspaces.environments import environment_labels, environment_names, variable_values
from flows.workspaces.runners import OfferedSecrets
from flows.workspaces.secrets import secret_names


class FixedValues(NamedTuple):
    # Both by qualified name. An environment's variables include those that its steps read from the workspace.
    variables: dict[str, str]
    environment_secrets: list[str]
    # The labels of the environments that have a runner.
    runners: dict[str, str]


def fix_values(workspace_id: int, pins: Pins, inputs: Mapping[str, str]) -> FixedValues:
    """Fix the values of a root execution and its children. Raises InvalidError if one is missing."""
    wanted, placed = set[str](), list[tuple[ProgramStep, str]]()
    for version_id in flows_within(pins):
        # A child's inputs are not known yet, so each environment that they could choose counts.
        plan, known = plan_of(version_id), inputs if version_id == pins["root"] else {}
        wanted |= plan.variables_read(known)
        for step in (step for step in plan.program_steps if step.environment or step.runner):
            placed += ((step, environment) for environment in environments_of(step.environment, known))
    if not (wanted or placed):
        return FixedValues({}, [], {})

    flow, available = plan_of(pins["root"]).name, variable_values(workspace_id)
    environments = {environment for _, environment in placed if environment}
    refuse_missing(flow, "environments that do not exist", environments - environment_names(workspace_id))
    variables = variables_for(wanted.union(*(within(each, available).values() for each in environments)), available)
    refuse_missing(flow, "variables that are not set", wanted - variables.keys())
    labels = environment_labels(workspace_id) if environments else {}
    # Each with the label of the runners that could have it in the server's place.
    secrets = set[tuple[str, str]]()
    for step, environment in placed:
        label = _label_of(step, environment, labels, pins)
        secrets.update((qualified(environment, name), label) for name in program_of(step, pins).secrets())
    existing, offered = secret_names(workspace_id) if secrets else set(), OfferedSecrets(workspace_id)
    unset = ((name, label) for name, label in secrets if resolved(name, existing) not in existing)
    missing = {name for name, label in unset if not (label and offered.may_have(label, unqualified(name)))}
    refuse_missing(flow, "secrets that are not set", missing)
    runners = {name: label for name, label in labels.items() if name in environments}
    return FixedValues(dict(sorted(variables.items())), sorted({name for name, _ in secrets} & existing), runners)


def _label_of(step: ProgramStep, environment: str, labels: Mapping[str, str], pins: Pins) -> str:
    """Where the step runs in that environment. Raises InvalidError if it cannot run there."""
    label = labels.get(environment) or step.runner
    if not label:
        return ""
    if step.runner not in (None, label):
        problem = f"It names the runner '{step.runner}', which would take that environment's secrets elsewhere."
    elif isinstance(step, AgentStep) and isinstance(agent_of(pinned(pins, step)), ModelAgent):
        problem = f"'{step.agent}' is a model agent, which runs only on the server."
    elif program_of(step, pins).mounts:
        problem = "It mounts a drive, and drives are on the server. Pass the files through /flow."
    else:
        return label
    cause = f", as the environment '{environment}' requires" if environment in labels else ""
    raise InvalidError(f"Step '{step.id}' cannot run on a runner with the label '{label}'{cause}. {problem}")
