"""Warning of what a document names and its workspace lacks."""

from collections.abc import Callable, Iterable
from functools import cache

from flows.base.errors import NotFoundError
from flows.connections.mcp_servers import access_mcp_server
from flows.connections.providers import access_provider
from flows.definitions.versions import archived_notice, version_absence
from flows.language.diagnostics import Diagnostic
from flows.language.documents import Document, Reading, Reference, ReferenceKind
from flows.language.environments import qualified, resolved, unqualified
from flows.workspaces.environments import environment_names, variable_values
from flows.workspaces.groups import group_names
from flows.workspaces.models import Workspace
from flows.workspaces.runners import OfferedSecrets, runner_labels
from flows.workspaces.secrets import secret_names

_READERS: dict[ReferenceKind, Callable[[int], Iterable[str]]] = {
    "Secret": secret_names,
    "Variable": variable_values,
    "Environment": environment_names,
    "Runner": runner_labels,
    "Group": group_names,
}
_ABSENCES = {
    "Secret": "There is no secret {} in this workspace.",
    "Variable": "There is no variable {} in this workspace.",
    "Environment": "There is no environment '{}' in this workspace.",
    "Runner": "No runner of this workspace has the label '{}'.",
    "Group": "There is no group '{}' in this workspace.",
    "Member": "'{}' is not an active member of this workspace.",
}
_EFFECTS = {
    "Member": "They cannot decide until they join.",
    "Group": "It stands for nobody until an admin makes it.",
    "Runner": "The step waits until there is one.",
}


def diagnose(inventory: "Inventory", reading: Reading) -> list[Diagnostic]:
    """The reader's diagnostics, and a warning for each thing named that does not exist yet."""
    defined_here = {(document.kind, document.metadata.get("name")) for document in reading.documents}
    warnings = [
        _warning(each, absence)
        for document in reading.documents
        for each in document.references
        if (each.kind, each.name) not in defined_here and (absence := inventory.absence_in(document, each))
    ]
    return sorted([*reading.diagnostics, *warnings], key=lambda diagnostic: diagnostic.span)


def _warning(reference: Reference, absence: str) -> Diagnostic:
    effect = _EFFECTS.get(reference.kind, "Nothing that needs it can start.")
    code = f"missing-{reference.kind.lower()}"
    return Diagnostic("warning", code, f"{absence} {effect}", reference.span, missing_name=reference.name)


class Inventory:
    """The names that a workspace has. Each kind is read once, however many documents are checked against it."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._definitions, self._names = cache(self._read_definitions), cache(self._read_names)
        self._offered = OfferedSecrets(workspace.pk)
        self.absence_of = cache(self._absence_of)

    def absence_in(self, document: Document, reference: Reference) -> str | None:
        """Like `absence_of`, but an environment's value counts for a step that has that environment."""
        kind, name = reference.kind, reference.name
        if kind in ("Secret", "Variable"):
            existing = self._names(kind)
            if kind == "Secret" and name not in existing and self._offered.has(name):
                return None
            # An agent has the environment of whichever step asks it.
            if document.kind == "Agent" and name in map(unqualified, existing):
                return None
            for environment in reference.environments:
                if resolved(qualified(environment, name), existing) not in existing:
                    return (
                        f"There is no {kind.lower()} {name} in the environment '{environment}', nor in the workspace."
                    )
            if reference.environments:
                return None
        return self.absence_of(kind, name, reference.version)

    def _absence_of(self, kind: ReferenceKind, name: str, version: int | None) -> str | None:
        """A sentence that says what is not there, or None if it is."""
        kind = "Secret" if kind == "Webhook-secret" else kind
        if kind in _ABSENCES:
            return None if name in self._names(kind) else _ABSENCES[kind].format(name)
        if kind in ("Flow", "Agent"):
            numbers, archived = self._definitions(kind)
            return archived_notice(kind, name) if name in archived else version_absence(kind, name, version, numbers)
        try:
            (access_provider if kind == "Provider" else access_mcp_server)(self._workspace, name)
        except NotFoundError as error:
            return str(error)
        return None

    def _read_definitions(self, kind: str) -> tuple[dict[str, int], set[str]]:
        """The latest number of each, and the names of the archived ones."""
        rows = self._workspace.definitions.filter(kind=kind).values_list("name", "current__number", "archived_at")
        return {name: number for name, number, _ in rows}, {name for name, _, archived_at in rows if archived_at}

    def _read_names(self, kind: ReferenceKind) -> set[str]:
        if kind == "Member":
            return set(self._workspace.members.filter(user__is_active=True).values_list("user__username", flat=True))
        return set(_READERS[kind](self._workspace.pk))
