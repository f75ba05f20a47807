"""Which flows name a person as an approver."""

from django.db.models import QuerySet

from flows.compiled import plan_of
from flows.models import Version
from flows.spec.plan import ApprovalStep
from flows.workspaces.models import Workspace


def flows_naming(workspace: Workspace, username: str) -> list[str]:
    """Those whose current version does."""
    current = _mentioning(workspace, username).filter(current_of__isnull=False).order_by("definition__name")
    return [name for pk, name in current.values_list("pk", "definition__name") if _names(pk, username)]


def is_ever_named(workspace: Workspace, username: str) -> bool:
    """An old version counts: it can still be started, and its requests may still be open."""
    return any(_names(pk, username) for pk in _mentioning(workspace, username).values_list("pk", flat=True))


def _mentioning(workspace: Workspace, username: str) -> QuerySet[Version]:
    versions = Version.objects.filter(definition__workspace=workspace, definition__kind="Flow")
    return versions.filter(source__contains=f"user:{username}")


def _names(version_id: int, username: str) -> bool:
    approvals = (step for step in plan_of(version_id).steps if isinstance(step, ApprovalStep))
    return any(f"user:{username}" in step.approvers for step in approvals)
