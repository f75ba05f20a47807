"""What a workspace holds, for the editor's completion."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from flows.compiled import plan_of
from flows.spec.documents import Kind
from flows.spec.plan import Plan
from flows.versions import access_version
from flows.workspaces.errors import NotFoundError
from flows.workspaces.models import Member, Workspace
from flows.workspaces.roles import Role
from flows.workspaces.secrets import secret_names

_MAX_NAMES = 1000
_RECENT_EXECUTIONS = 10


@dataclass(frozen=True)
class WorkspaceFacts:
    member: Member

    @property
    def workspace(self) -> Workspace:
        return self.member.workspace

    def definitions(self, kind: Kind) -> Collection[str]:
        found = self.workspace.definitions.filter(kind=kind).order_by("name")
        return list(found.values_list("name", flat=True)[:_MAX_NAMES])

    def plan(self, flow: str, version: int | None) -> Plan | None:
        try:
            return plan_of(access_version(self.workspace, "Flow", flow, version).pk)
        except NotFoundError:
            return None

    def drives(self) -> Collection[str]:
        return list(self.workspace.drives.order_by("name").values_list("name", flat=True)[:_MAX_NAMES])

    def models(self) -> Mapping[str, Collection[str]]:
        found = self.workspace.providers.order_by("name").values_list("name", "prices")[:_MAX_NAMES]
        return {name: sorted(prices) for name, prices in found}

    def mcp_servers(self) -> Mapping[str, str]:
        return dict(self.workspace.mcp_servers.order_by("name").values_list("name", "description")[:_MAX_NAMES])

    def secrets(self) -> Collection[str]:
        return sorted(secret_names(self.workspace.pk))[:_MAX_NAMES] if self.member.has_role(Role.EDITOR) else []

    def members(self) -> Mapping[str, str]:
        found = self.workspace.members.filter(user__is_active=True).order_by("user__username")
        return dict(found.values_list("user__username", "role")[:_MAX_NAMES])

    def recent_outputs(self, flow: str) -> Mapping[str, Collection[str]]:
        definition = self.workspace.definitions.filter(kind="Flow", name=flow).first()
        if definition is None:
            return {}
        keys: dict[str, set[str]] = defaultdict(set)
        for steps in definition.executions.order_by("-pk").values_list("steps", flat=True)[:_RECENT_EXECUTIONS]:
            for step_id, step in steps.items():
                keys[step_id].update(step.get("outputs", ()))
        return {step_id: sorted(found) for step_id, found in keys.items()}
