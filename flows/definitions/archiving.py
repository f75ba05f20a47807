"""Archiving a flow or an agent, which keeps its history and lets nothing new start, and finding what calls one."""

from django.utils import timezone

from flows.base.write import write
from flows.compiled import document_of
from flows.definitions.triggers import follow_archiving
from flows.definitions.versions import access_version, versions_in
from flows.language.documents import Kind
from flows.models import Definition, Version
from flows.workspaces import audit
from flows.workspaces.models import Member


def lock_definition(member: Member, kind: Kind, name: str) -> Definition:
    """Find and lock it, inside a `write()`."""
    found = access_version(member.workspace, kind, name)
    return Definition.objects.select_for_update(no_key=True).get(pk=found.definition_id)


def archive(member: Member, kind: Kind, name: str) -> None:
    with write():
        definition = lock_definition(member, kind, name)
        if not definition.archived_at:
            definition.archived_at = timezone.now()
            _save(member, definition, "archive")


def unarchive(member: Member, kind: Kind, name: str) -> None:
    """It then has no origin until one applies it again. The next prune would otherwise undo this."""
    with write():
        definition = lock_definition(member, kind, name)
        if definition.archived_at:
            definition.archived_at, definition.origin = None, ""
            _save(member, definition, "unarchive")


def _save(member: Member, definition: Definition, action: str) -> None:
    definition.save(update_fields=["archived_at", "origin"])
    follow_archiving(definition)
    audit.record(member.workspace, member.user, f"{definition.kind.lower()}.{action}", definition.name)


def calling(definition: Definition) -> list[Version]:
    """The current versions of the other flows that name this flow or agent in a step, less the archived ones."""
    flows = versions_in(definition.workspace_id, "Flow").exclude(definition=definition)
    current = flows.filter(current_of__isnull=False, definition__archived_at=None).order_by("definition__name")
    wanted = definition.kind, definition.name
    return [
        flow for flow in current if any((each.kind, each.name) == wanted for each in document_of(flow.pk).references)
    ]
