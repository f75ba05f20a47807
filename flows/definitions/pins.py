"""Fixing the versions that an execution will use, and refusing a start that could not go through with them."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import lru_cache, partial

from flows.base.errors import ConflictError, InvalidError, NotFoundError
from flows.compiled import agent_of, document_of, plan_of
from flows.connections.mcp_servers import access_mcp_server
from flows.connections.providers import Tokens, access_provider, cost_of
from flows.definitions.inputs import check_input_names
from flows.definitions.versions import access_version, check_not_archived
from flows.language.agents import Agent, ModelAgent
from flows.language.documents import ReferenceKind
from flows.language.environments import qualified
from flows.language.plan import MAX_DEPTH, AgentStep, FlowStep, ProgramStep, target_of
from flows.language.program import Program
from flows.models import Provider, Version
from flows.protection.claims import protections
from flows.protection.rule import Claimant, reserved_for_webhooks, saved_claimant
from flows.workspaces.models import Workspace
from flows.workspaces.secrets import secret_names

# The version ids that an execution and its children use, by what their steps name.
Pins = Mapping[str, int]


def pinned(pins: Pins, step: AgentStep | FlowStep) -> int:
    return pins[key_of_pin(step)]


def program_of(step: ProgramStep, pins: Pins) -> Program:
    return agent_of(pinned(pins, step)).program if isinstance(step, AgentStep) else step.program


def secrets_within(pins: Pins) -> set[str]:
    """The secrets that a root flow names, or any flow or agent that it reaches, in every environment that they name."""
    if not (secrets := _named_within(pins, "Secret")):
        return secrets
    return {qualified(where, name) for where in ("", *_named_within(pins, "Environment")) for name in secrets}


def can_claim(pins: Pins) -> bool:
    """Whether anything is named that could be protected."""
    return bool(secrets_within(pins) or _named_within(pins, "Environment") or _named_within(pins, "Runner"))


def _named_within(pins: Pins, kind: ReferenceKind) -> set[str]:
    references = (reference for version_id in set(pins.values()) for reference in document_of(version_id).references)
    return {reference.name for reference in references if reference.kind == kind}


def flows_within(pins: Pins) -> list[int]:
    return sorted({version_id for key, version_id in pins.items() if not key.startswith("Agent/")})


def claimants(workspace_id: int, pins: Pins) -> Iterator[Claimant]:
    return (saved_claimant(workspace_id, version_id, partial(pinned, pins)) for version_id in flows_within(pins))


def programs_of(version_id: int, pins: Pins) -> dict[str, Program]:
    """The programs of a flow's steps, by step id."""
    return {step.id: program_of(step, pins) for step in plan_of(version_id).program_steps}


def usable_provider(workspace: Workspace, agent: ModelAgent, *, needs_price: bool = False) -> Provider:
    provider = access_provider(workspace, agent.provider)
    if (agent.budget.usd or needs_price) and cost_of(provider, agent.model, Tokens()) is None:
        raise InvalidError(
            f"The agent '{agent.name}' runs under a budget in dollars, and the price of {agent.full_model} is not "
            "known. An admin can set it under Settings, Providers."
        )
    return provider


def pin_versions(workspace: Workspace, root: Version, chosen: Pins | None = None) -> Pins:
    """Fix every version that `root` can reach, so that what runs after an approval is what existed before it."""
    if plan_of(root.pk).guarded_by_caller:
        raise InvalidError(
            f"The flow '{root.definition.name}' has `guarded_by_caller`, so it runs only as a child. "
            "Start a flow that calls it."
        )
    pins = {"root": root.pk, **(chosen or {})}
    level = {root.pk: [root.definition.name]}
    # The versions that run under a budget in dollars, their own or a caller's.
    priced: set[int] = set()
    while level:
        below: dict[int, list[str]] = {}
        for version_id, chain in level.items():
            plan = plan_of(version_id)
            needs_price = version_id in priced or bool(plan.budget and plan.budget.usd)
            for agent_step in plan.steps_of(AgentStep):
                _pin(workspace, pins, agent_step, chain)
                _check_agent(workspace, agent_of(pinned(pins, agent_step)), agent_step, chain, needs_price)
            for step in plan.steps_of(FlowStep):
                _pin(workspace, pins, step, chain)
                _check_call(step, pinned(pins, step), chain)
                below[pinned(pins, step)] = [*chain, step.flow]
                if needs_price:
                    priced.add(pinned(pins, step))
        level = below
    if can_claim(pins):
        _check_secrets(workspace, pins, root.definition.name)
        _check_protected(workspace, pins)
    return pins


@lru_cache(maxsize=512)
def read_ahead(version_id: int) -> None:
    """Compile a flow before the `write()` that starts it, so that no other write waits while a large one is read."""
    root = Version.objects.select_related("definition__workspace").defer("source", "bundle").get(pk=version_id)
    with suppress(InvalidError):
        pin_versions(root.definition.workspace, root)


def _check_agent(workspace: Workspace, agent: Agent, step: AgentStep, chain: list[str], needs_price: bool) -> None:
    if not isinstance(agent, ModelAgent):
        return
    try:
        usable_provider(workspace, agent, needs_price=needs_price)
        for name in agent.mcp_servers:
            access_mcp_server(workspace, name)
    except (NotFoundError, InvalidError) as error:
        raise _refusal(step, chain, error) from None


def _check_secrets(workspace: Workspace, pins: Pins, flow: str) -> None:
    """Those of a step with an environment or a runner are checked with the inputs, which may choose that."""
    every = (step for each in flows_within(pins) for step in plan_of(each).program_steps)
    steps = (step for step in every if not (step.environment or step.runner))
    needed = {name for step in steps for name in program_of(step, pins).secrets()}
    refuse_missing(flow, "secrets that are not set", needed - secret_names(workspace.pk))


def refuse_missing(flow: str, what: str, missing: set[str]) -> None:
    if missing:
        raise InvalidError(f"The flow '{flow}' needs {what}: {', '.join(sorted(missing))}.")


def _check_protected(workspace: Workspace, pins: Pins) -> None:
    """An old version, or a newer agent or child, was not checked on saving."""
    protected, reserved = protections(workspace.pk), reserved_for_webhooks(workspace.pk)
    for claimant in claimants(workspace.pk, pins) if protected or reserved else ():
        if refusal := next(claimant.refusals(protected, reserved), None):
            raise InvalidError(f"The flow '{claimant.plan.name}' cannot start. {refusal.message}")


def key_of_pin(step: AgentStep | FlowStep) -> str:
    kind, name = target_of(step)
    return f"{kind}/{name}/{step.version or 'current'}"


def _pin(workspace: Workspace, pins: dict[str, int], step: AgentStep | FlowStep, chain: list[str]) -> None:
    if key_of_pin(step) not in pins:
        try:
            version = access_version(workspace, *target_of(step), step.version)
            check_not_archived(version.definition)
        except (NotFoundError, ConflictError) as error:
            raise _refusal(step, chain, error) from None
        pins[key_of_pin(step)] = version.pk


def _check_call(step: FlowStep, child_version_id: int, chain: list[str]) -> None:
    if len(chain) == MAX_DEPTH:
        raise InvalidError(f"Flows go at most {MAX_DEPTH} deep, and this is deeper: {' → '.join([*chain, step.flow])}.")
    if plan_of(child_version_id).contracts:
        cause = InvalidError(f"The flow '{step.flow}' needs a working tree of its own, so it must be started directly.")
        raise _refusal(step, chain, cause)
    try:
        check_input_names(plan_of(child_version_id), step.inputs)
    except InvalidError as error:
        raise _refusal(step, chain, error) from None


def _refusal(step: AgentStep | FlowStep, chain: list[str], cause: Exception) -> InvalidError:
    return InvalidError(f"Step '{step.id}' of '{chain[-1]}' cannot run. {cause}")
