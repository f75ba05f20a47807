"""What the editor shows: a draft's problems, graph and data, and the workspace's names for completion."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any

from console.schemas.editor import Analysis
from flows.base.errors import NotFoundError
from flows.compiled import plan_of
from flows.definitions.drafts import agents_beside, compile_bundle
from flows.definitions.references import Inventory, diagnose
from flows.definitions.versions import access_version
from flows.language.assistance.analysis import as_typed, subjects_of
from flows.language.bundle import Bundle
from flows.language.diagnostics import Diagnostic
from flows.language.documents import Document, Kind, Reading
from flows.language.editing.draft import Draft
from flows.language.own_files import with_own_files
from flows.language.plan import Plan
from flows.language.yaml_format.paths import text_at
from flows.protection.diagnostics import diagnose_protection
from flows.workspaces.environments import environment_names, variable_values
from flows.workspaces.groups import group_names
from flows.workspaces.models import Member, Workspace
from flows.workspaces.roles import Role
from flows.workspaces.runners import runner_labels
from flows.workspaces.secrets import secret_names

_MAX_NAMES = 1000
_RECENT_EXECUTIONS = 10


def bundle_analysis(member: Member, bundle: Bundle) -> Analysis:
    reading, reached = compilation = compile_bundle(bundle)
    document = next(iter(reading.documents), None)
    beside = dict(agents_beside(bundle, compilation))
    # The spans of these agents' references name no file, so missing references are left to the agents' own pages.
    agents = tuple(replace(agent, references=()) for each in beside.values() for agent in each.documents)
    problems = tuple(found for each in beside.values() for found in each.diagnostics)
    diagnostics = _diagnose(member, Reading(reading.documents + agents, reading.diagnostics + problems))
    return Analysis(
        name=document and document.metadata.get("name"),
        diagnostics=[_shown(found, step=None, path=None) for found in diagnostics],
        graph=document and graph_of(document),
        metadata=document.metadata if document else {},
        spec=document.spec if document else {},
        editable=False,
        reached=list(reached.files),
        agent_files=list(beside),
    )


def source_analysis(member: Member, draft: Draft, files: Bundle | None = None) -> Analysis:
    reading, reached = with_own_files(draft.reading, files or Bundle("", {}))
    diagnostics = _diagnose(member, reading)
    subjects = subjects_of(draft, diagnostics)
    metadata = as_typed(draft, "metadata")
    return Analysis(
        name=text_at(metadata, ("name",)),
        diagnostics=[_shown(found, **about._asdict()) for found, about in zip(diagnostics, subjects, strict=True)],
        graph=graph_of(draft.document) if draft.document else None,
        metadata=metadata,
        spec=as_typed(draft, "spec"),
        editable=draft.syntax_error is None,
        reached=sorted({path for each in reached for path in each}),
    )


def _diagnose(member: Member, reading: Reading) -> list[Diagnostic]:
    found = diagnose(Inventory(member.workspace), reading)
    found += (each for document in reading.documents for each in diagnose_protection(member, document))
    return sorted(found, key=lambda diagnostic: diagnostic.span)


def _shown(diagnostic: Diagnostic, **subject: object) -> dict[str, object]:
    return diagnostic.as_data() | subject | {"missing_name": diagnostic.missing_name}


def graph_of(document: Document) -> dict[str, Any]:
    return {"nodes": document.graph, "triggers": document.triggers, "guards": document.guards}


@dataclass(frozen=True)
class WorkspaceFacts:
    member: Member
    paths: Collection[str] = ()

    @property
    def workspace(self) -> Workspace:
        return self.member.workspace

    def definitions(self, kind: Kind) -> Collection[str]:
        found = self.workspace.definitions.filter(kind=kind, archived_at=None).order_by("name")
        return list(found.values_list("name", flat=True)[:_MAX_NAMES])

    def plan(self, flow: str, version: int | None) -> Plan | None:
        try:
            return plan_of(access_version(self.workspace, "Flow", flow, version).pk)
        except NotFoundError:
            return None

    def own_files(self) -> Collection[str]:
        return self.paths

    def drives(self) -> Collection[str]:
        return list(self.workspace.drives.order_by("name").values_list("name", flat=True)[:_MAX_NAMES])

    def models(self) -> Mapping[str, Collection[str]]:
        found = self.workspace.providers.order_by("name").values_list("name", "prices")[:_MAX_NAMES]
        return {name: sorted(prices) for name, prices in found}

    def mcp_servers(self) -> Mapping[str, str]:
        return dict(self.workspace.mcp_servers.order_by("name").values_list("name", "description")[:_MAX_NAMES])

    def secrets(self) -> Collection[str]:
        return sorted(secret_names(self.workspace.pk))[:_MAX_NAMES] if self.member.has_role(Role.EDITOR) else []

    def variables(self) -> Collection[str]:
        return sorted(variable_values(self.workspace.pk))[:_MAX_NAMES]

    def environments(self) -> Collection[str]:
        return sorted(environment_names(self.workspace.pk))[:_MAX_NAMES]

    def runner_labels(self) -> Collection[str]:
        return sorted(runner_labels(self.workspace.pk))[:_MAX_NAMES]

    def members(self) -> Mapping[str, str]:
        found = self.workspace.members.filter(user__is_active=True).order_by("user__username")
        return dict(found.values_list("user__username", "role")[:_MAX_NAMES])

    def groups(self) -> Collection[str]:
        return group_names(self.workspace.pk)

    def recent_outputs(self, flow: str) -> Mapping[str, Collection[str]]:
        definition = self.workspace.definitions.filter(kind="Flow", name=flow).first()
        if definition is None:
            return {}
        keys: dict[str, set[str]] = defaultdict(set)
        for steps in definition.executions.order_by("-pk").values_list("steps", flat=True)[:_RECENT_EXECUTIONS]:
            for step_id, step in steps.items():
                keys[step_id].update(step.get("outputs", ()))
        return {step_id: sorted(found) for step_id, found in keys.items()}
