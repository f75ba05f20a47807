"""Agents and their versions."""

from ninja import Query, Router

from console.api import definitions
from console.api.auth import EDITORS, VIEWERS, MemberRequest
from console.api.paging import Paging
from console.api.schemas.base import Page
from console.api.schemas.definitions import Definition, SaveBody, VersionSummary
from flows.models import Version
from flows.versions import access_version

router = Router(tags=["Agents"])


@router.get("/agents", response=Page[Definition], auth=VIEWERS)
def list_agents(request: MemberRequest, paging: Query[Paging], q: str = "") -> Page[Definition]:
    agents = definitions.search(request.auth, "Agent", q)
    return paging.newest_first(agents, lambda agent: _present(request, definitions.current_of(agent)))


@router.post("/agents", response=Definition, auth=EDITORS)
def save_agent(request: MemberRequest, body: SaveBody) -> Definition:
    """Save a new version, unless the source is that of the current one."""
    return _present(request, definitions.save(request.auth, "Agent", body))


@router.get("/agents/{name}", response=Definition, auth=VIEWERS)
def get_agent(request: MemberRequest, name: str) -> Definition:
    return _present(request, access_version(request.auth.workspace, "Agent", name))


@router.get("/agents/{name}/versions", response=Page[VersionSummary], auth=VIEWERS)
def list_agent_versions(request: MemberRequest, name: str, paging: Query[Paging]) -> Page[VersionSummary]:
    return definitions.list_versions(request.auth, "Agent", name, paging)


@router.get("/agents/{name}/versions/{int:n}", response=Definition, auth=VIEWERS)
def get_agent_version(request: MemberRequest, name: str, n: int) -> Definition:
    return _present(request, access_version(request.auth.workspace, "Agent", name, n))


def _present(request: MemberRequest, version: Version) -> Definition:
    return Definition(**definitions.fields_of(request.auth, version))
