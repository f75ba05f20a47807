"""Agents, their versions, and trying them out."""

from typing import Literal

from django.utils import timezone
from ninja import Query, Router

from console.api import definitions
from console.api.auth import ADMINS, EDITORS, VIEWERS, MemberRequest
from console.presenters.executions import whole
from console.schemas.agents import AgentChoices, ProviderChoice, TrialBody
from console.schemas.base import Page
from console.schemas.definitions import Callers, Definition, RenameBody, SaveBody, VersionSummary
from console.schemas.executions import Execution
from console.schemas.paging import Paging
from executions.actions.trials import try_draft, try_version
from flows.base.errors import InvalidError
from flows.definitions.archiving import archive, unarchive
from flows.definitions.references import Inventory
from flows.definitions.renaming import rename
from flows.definitions.versions import access_version, vouch_for_version
from flows.models import Version

router = Router(tags=["Agents"])


@router.get("/agents", response=Page[Definition], auth=VIEWERS)
def list_agents(
    request: MemberRequest, paging: Query[Paging], q: str = "", show: Literal["archived"] | None = None
) -> Page[Definition]:
    agents = definitions.search(request.auth, "Agent", q, archived=bool(show))
    inventory = Inventory(request.auth.workspace)
    return paging.newest_first(agents, lambda agent: _present(request, definitions.current_of(agent), inventory))


@router.post("/agents", response=Definition, auth=EDITORS)
def save_agent(request: MemberRequest, body: SaveBody) -> Definition:
    """Save a new version, unless the source is that of the current one."""
    member, asked_at = request.auth, timezone.now()
    saved = definitions.save(member, "Agent", body)
    weakenings = definitions.weakenings_of(member, saved, asked_at)
    return Definition(**definitions.fields_of(Inventory(member.workspace), saved), weakenings=weakenings)


@router.get("/agents/{name}", response=Definition, auth=VIEWERS)
def get_agent(request: MemberRequest, name: str) -> Definition:
    return _present(request, access_version(request.auth.workspace, "Agent", name))


@router.get("/agents/{name}/versions", response=Page[VersionSummary], auth=VIEWERS)
def list_agent_versions(request: MemberRequest, name: str, paging: Query[Paging]) -> Page[VersionSummary]:
    return definitions.list_versions(request.auth, "Agent", name, paging)


@router.get("/agents/{name}/versions/{int:n}", response=Definition, auth=VIEWERS)
def get_agent_version(request: MemberRequest, name: str, n: int) -> Definition:
    return _present(request, access_version(request.auth.workspace, "Agent", name, n))


@router.post("/agents/{name}/versions/{int:n}/vouch", response={204: None}, auth=ADMINS)
def vouch_for_agent(request: MemberRequest, name: str, n: int) -> None:
    """Let a version that an editor saved count as an admin's, for protected secrets and the drives used with them."""
    vouch_for_version(request.auth, access_version(request.auth.workspace, "Agent", name, n))


@router.get("/agents/{name}/callers", response=Callers, auth=VIEWERS)
def get_agent_callers(request: MemberRequest, name: str) -> Callers:
    return definitions.callers_of(request.auth, "Agent", name)


@router.post("/agents/{name}/archive", response=Callers, auth=EDITORS)
def archive_agent(request: MemberRequest, name: str) -> Callers:
    """Keep its history, and let nothing new ask it. The flows in the answer can no longer start."""
    archive(request.auth, "Agent", name)
    return get_agent_callers(request, name)


@router.post("/agents/{name}/unarchive", response={204: None}, auth=EDITORS)
def unarchive_agent(request: MemberRequest, name: str) -> None:
    unarchive(request.auth, "Agent", name)


@router.post("/agents/{name}/rename", response=Definition, auth=EDITORS)
def rename_agent(request: MemberRequest, name: str, body: RenameBody) -> Definition:
    """Save a version with the new name, and one of each flow that calls it."""
    rename(request.auth, "Agent", name, body.to)
    return get_agent(request, body.to)


@router.get("/agent-choices", response=AgentChoices, auth=VIEWERS)
def get_agent_choices(request: MemberRequest) -> AgentChoices:
    """The names for an agent's `model` and `mcp_servers`, without what only admins may see."""
    workspace = request.auth.workspace
    providers = [
        ProviderChoice(name=provider.name, kind=provider.kind, models=sorted(provider.prices))
        for provider in workspace.providers.order_by("name")
    ]
    return AgentChoices(providers=providers, mcp_servers=list(workspace.mcp_servers.order_by("name")))


@router.post("/agent-trials", response=Execution, auth=EDITORS)
def try_agent(request: MemberRequest, body: TrialBody) -> Execution:
    """Try a draft or a saved version on a prompt. This starts a real execution whose one step is `agent`.

    It is not retried. Its budget, guardrails, approvals, receipt and cost are those of any step.
    """
    member = request.auth
    if body.source is not None and body.agent is None and body.version is None:
        return whole(try_draft(member, body.source, body.prompt).pk)
    if body.source is None and body.agent is not None:
        version = access_version(member.workspace, "Agent", body.agent, body.version)
        return whole(try_version(member, version, body.prompt).pk)
    raise InvalidError("Send either `source`, or `agent` with an optional `version`.")


def _present(request: MemberRequest, version: Version, inventory: Inventory | None = None) -> Definition:
    return Definition(**definitions.fields_of(inventory or Inventory(request.auth.workspace), version))
