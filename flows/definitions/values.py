"""Fixing the variables that an execution will read, and which of its secrets are an environment's own.

They are fixed when it starts, as its versions are, so that what runs after an approval is what its request showed.
"""

from collections.abc import Mapping
from typing import NamedTuple

from flows.compiled import plan_of
from flows.definitions.pins import Pins, flows_within, program_of, refuse_missing
from flows.language.environments import environments_of, qualified, resolved, variables_for, within
from flows.workspaces.environments import environment_names, variable_values
from flows.workspaces.secrets import secret_names


class FixedValues(NamedTuple):
    # Both by qualified name. An environment's variables include those that its steps read from the workspace.
    variables: dict[str, str]
    environment_secrets: list[str]


def fix_values(workspace_id: int, pins: Pins, inputs: Mapping[str, str]) -> FixedValues:
    """Fix the values of a root execution and its children. Raises InvalidError if one is missing."""
    wanted, secrets, environments = set[str](), set[str](), set[str]()
    for version_id in flows_within(pins):
        # A child's inputs are not known yet, so each environment that they could choose counts.
        plan, known = plan_of(version_id), inputs if version_id == pins["root"] else {}
        wanted |= plan.variables_read(known)
        for step in (step for step in plan.program_steps if step.environment):
            environments.update(names := environments_of(step.environment, known))
            secrets.update(qualified(each, name) for each in names for name in program_of(step, pins).secrets())
    if not (wanted or environments):
        return FixedValues({}, [])

    flow, available = plan_of(pins["root"]).name, variable_values(workspace_id)
    refuse_missing(flow, "environments that do not exist", environments - environment_names(workspace_id))
    variables = variables_for(wanted.union(*(within(each, available).values() for each in environments)), available)
    refuse_missing(flow, "variables that are not set", wanted - variables.keys())
    existing = secret_names(workspace_id) if secrets else set()
    refuse_missing(
        flow, "secrets that are not set", {each for each in secrets if resolved(each, existing) not in existing}
    )
    return FixedValues(dict(sorted(variables.items())), sorted(secrets & existing))
