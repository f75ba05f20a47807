"""Describing an attempt to a worker."""

import json
import os
import uuid
from collections.abc import Collection

from executions.agents.setup import server_key
from executions.approvals.protection import enter_drives, secrets_given, withholding
from executions.coordinator.supplies import lock_of, packs_of
from executions.files.drives import mount_for
from executions.files.paths import flow_folder, log_file
from executions.models import Attempt, Execution
from executions.models.attempts import label_for
from executions.models.snapshots import steps_of
from executions.runtime.host import is_trusted
from executions.runtime.tracing import traceparent_of
from executions.store.items import identity_of, scope_of
from executions.worker.leases import job_key
from executions.worker.programs.job import JobSpec, RefusalError
from flows.compiled import agent_of, plan_of
from flows.definitions.pins import pinned, program_of, secrets_within
from flows.language.agents import Agent, Guardrails, ModelAgent
from flows.language.environments import unqualified
from flows.language.plan import AgentStep, ProgramStep
from flows.language.program import SECRETS
from flows.models import McpServer
from flows.protection.claims import protections
from flows.workspaces.environments import environment_names
from flows.workspaces.secrets import secret_values, values_since


def program_step(attempt: Attempt) -> ProgramStep:
    step = plan_of(attempt.execution.version_id).by_id[attempt.step]
    assert isinstance(step, ProgramStep)
    return step


def agent_behind(attempt: Attempt) -> Agent | None:
    step = program_step(attempt)
    return agent_of(pinned(attempt.execution.pins, step)) if isinstance(step, AgentStep) else None


def jobs_of(attempt: Attempt) -> dict[str, bool]:
    """The key of every program that the holder of its lease may have started, with whether that has an image."""
    key, agent = job_key(attempt.lease_token), agent_behind(attempt)
    servers = agent.mcp_servers if isinstance(agent, ModelAgent) else ()
    with_image = McpServer.objects.filter(workspace_id=attempt.execution.workspace_id).exclude(image="")
    return {
        key: attempt.confinement in ("docker", "podman"),
        **{server_key(key, place): with_image.filter(name=name).exists() for place, name in enumerate(servers)},
    }


def job_for(attempt: Attempt, lease_token: str, on_runner: Collection[str] = ()) -> JobSpec:
    """`on_runner` names the secrets that its runner has of its own."""
    execution, step, agent = attempt.execution, program_step(attempt), agent_behind(attempt)
    program = program_of(step, execution.pins)
    named, secrets = secrets_within(execution.pins), _secrets_of(execution, step, on_runner)
    # After the values are read, so that none is given under a protection that is older than it.
    protected = protections(execution.workspace_id) if named or step.environment or attempt.label else {}
    if reason := withholding(execution, step, protected) or _lost_environment(execution, step):
        raise RefusalError(reason)
    enter_drives(execution, program, set(secrets))
    withheld = (named & protected.keys()) - secrets.keys()
    return JobSpec(
        key=job_key(lease_token),
        execution=execution.name,
        step=step.id,
        attempt=attempt.n,
        program=program,
        scope=scope_of(attempt) | {SECRETS + unqualified(name): value for name, value in secrets.items()},
        folder=flow_folder(execution),
        mounts=tuple(mount_for(attempt, wanted) for wanted in program.mounts),
        packs=packs_of(execution),
        lock=lock_of(execution.version_id, program, label=attempt.label),
        log=log_file(attempt),
        timeout_seconds=step.timeout_seconds,
        workspace=execution.workspace_id,
        is_trusted=is_trusted(execution),
        prompt=step.prompt if isinstance(step, AgentStep) else None,
        answer_file=step.answer_path(attempt.item) if isinstance(step, AgentStep) else None,
        guardrails=agent.guardrails if agent else Guardrails(),
        feedback=attempt.feedback,
        store=None if step.contract else execution.store_folder,
        json_reads=json_reads_of(attempt),
        output_schema=agent.output_schema if agent and not step.contract else None,
        idempotency_key=_idempotency_key(attempt, step) if program.request else "",
        traceparent=traceparent_of(attempt),
        is_followed=bool(attempt.item) or step.id in plan_of(execution.version_id).followed_by_program,
        secrets=tuple(secrets_to_hide(execution).union(secrets.values())),
        withheld=tuple(values_since(execution.workspace_id, withheld, execution.created_at).known),
    )


def make_folders(execution: Execution) -> None:
    """Those that a job names. Call it outside any transaction, which it would slow and which may be rolled back."""
    for needed in (execution.own_folder, flow_folder(execution)):
        if not os.path.isdir(needed):  # noqa: PTH112 (every step passes through here)
            needed.mkdir(parents=True, exist_ok=True)


def secrets_to_hide(execution: Execution) -> frozenset[str]:
    """All that its root can reach, and their earlier values: one step may print a file that another wrote."""
    return values_since(execution.workspace_id, secrets_within(execution.pins), execution.created_at).known


def json_reads_of(attempt: Attempt) -> tuple[str, ...]:
    return () if attempt.item else plan_of(attempt.execution.version_id).json_reads.get(attempt.step, ())


def _lost_environment(execution: Execution, step: ProgramStep) -> str | None:
    """Its protection went with it, so the variables that the execution has kept must not be used."""
    name = step.environment.chosen(execution.inputs) if step.environment else None
    is_lost = name and name not in environment_names(execution.workspace_id)
    return f"The environment '{name}' no longer exists. An admin can make it again." if is_lost else None


def _idempotency_key(attempt: Attempt, step: ProgramStep) -> str:
    """The same for every attempt of a step, or of an item, in one round. A name can be used again, so time counts."""
    execution = attempt.execution
    which = (execution.name, execution.created_at.timestamp(), step.id, steps_of(execution)[step.id].first_pass)
    return str(uuid.uuid5(uuid.NAMESPACE_OID, json.dumps([*which, identity_of(attempt) if attempt.item else None])))


def _secrets_of(execution: Execution, step: ProgramStep, on_runner: Collection[str]) -> dict[str, str]:
    names = {name for name in secrets_given(execution, step) if unqualified(name) not in on_runner}
    values = secret_values(execution.workspace_id, names) if names else {}
    if missing := sorted(names - values.keys()):
        if label_for(execution, step):
            advice = f"An admin can set it, or start the runner with `--secret {unqualified(missing[0])}`."
            raise RefusalError(f"Neither the workspace nor the runner has the secret {missing[0]}. {advice}")
        raise RefusalError(f"The secret {missing[0]} no longer exists. An admin can set it again.")
    return values
