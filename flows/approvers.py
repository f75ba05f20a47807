"""Which flows and agents name a person as an approver."""

from django.db.models import QuerySet

from flows.compiled import document_of
from flows.models import Version
from flows.spec.agents import ModelAgent
from flows.spec.documents import Kind
from flows.spec.plan import ApprovalStep, Plan
from flows.workspaces.models import Workspace


def naming(workspace: Workspace, kind: Kind, username: str) -> list[str]:
    """The flows, or the agents, whose current version names the person as an approver."""
    current = _mentioning(workspace, username).filter(definition__kind=kind, current_of__isnull=False)
    current = current.order_by("definition__name")
    return [name for pk, name in current.values_list("pk", "definition__name") if _names(pk, username)]


def is_ever_named(workspace: Workspace, username: str) -> bool:
    """An old version counts: it can still be started, and its requests may still be open."""
    return any(_names(pk, username) for pk in _mentioning(workspace, username).values_list("pk", flat=True))


def _mentioning(workspace: Workspace, username: str) -> QuerySet[Version]:
    return Version.objects.filter(definition__workspace=workspace, source__contains=f"user:{username}")


def _names(version_id: int, username: str) -> bool:
    match document_of(version_id).compiled:
        case Plan() as plan:
            return any(f"user:{username}" in step.approvers for step in plan.steps_of(ApprovalStep))
        case ModelAgent(approvers=approvers):
            return f"user:{username}" in approvers
    return False
