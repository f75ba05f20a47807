"""Whether a workspace has what a document names. The editor asks at every key, so each kind is read only once."""

from functools import cache, cached_property, partial

from flows.mcp_servers import access_mcp_server
from flows.providers import access_provider
from flows.spec.documents import ReferenceKind
from flows.versions import latest_numbers, version_absence
from flows.workspaces.errors import NotFoundError
from flows.workspaces.models import Workspace
from flows.workspaces.secrets import secret_names


class Inventory:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._latest_numbers = cache(partial(latest_numbers, workspace))

    def absence_of(self, kind: ReferenceKind, name: str, version: int | None) -> str | None:
        """A sentence that says what is not there, or None if it is."""
        if kind in ("Secret", "Webhook-secret"):
            return None if name in self._secrets else f"There is no secret {name} in this workspace."
        if kind == "Member":
            return None if name in self._members else f"'{name}' is not an active member of this workspace."
        if kind in ("Flow", "Agent"):
            return version_absence(kind, name, version, self._latest_numbers(kind))
        try:
            (access_provider if kind == "Provider" else access_mcp_server)(self._workspace, name)
        except NotFoundError as error:
            return str(error)
        return None

    @cached_property
    def _secrets(self) -> set[str]:
        return secret_names(self._workspace.pk)

    @cached_property
    def _members(self) -> set[str]:
        return set(self._workspace.members.filter(user__is_active=True).values_list("user__username", flat=True))
