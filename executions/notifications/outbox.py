"""What is worth a notification. Messages are stored with the change that causes them, and sent after its commit."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from enum import StrEnum
from functools import partial
from urllib.parse import quote

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from executions.files.paths import address_file
from executions.models import NEVER, Approval, Channel, Delivery, Execution
from executions.notifications.services import inert
from executions.runtime.dispatch import alarm
from flows.language.wording import in_words
from flows.models import Trigger
from flows.workspaces.models import Workspace

_LONGEST_NOTICE = timedelta(hours=1)


class Topic(StrEnum):
    APPROVAL_REQUESTED = "approval_requested"
    APPROVAL_EXPIRING = "approval_expiring"
    EXECUTION_FAILED = "execution_failed"


def announce_request(approval: Approval, question: str) -> None:
    """Notify people of a new request. The caller has masked the secrets in `question`."""
    channels = list(Channel.objects.filter(workspace_id=approval.workspace_id))
    if not channels:
        return
    subject, body = _about(approval, question)
    _post(channels, Topic.APPROVAL_REQUESTED, approval.created_at, f"Approval needed: {subject}", body, approval)
    if approval.expires_at != NEVER:
        notice = min((approval.expires_at - approval.created_at) / 4, _LONGEST_NOTICE)
        title = f"Approval expires in {_roughly(notice)}: {subject}"
        _post(channels, Topic.APPROVAL_EXPIRING, approval.expires_at - notice, title, body, approval)


def announce_added(approval: Approval, _approvers: Sequence[str], news: str, question: str, now: datetime) -> None:
    """Tell those whom an escalation or a reassignment has added. `news` says which it was, and to whom."""
    if channels := list(Channel.objects.filter(workspace_id=approval.workspace_id)):
        subject, body = _about(approval, question)
        _post(
            channels,
            Topic.APPROVAL_REQUESTED,
            now,
            f"Approval needed: {subject}",
            f"{inert(news)}.\n\n{body}",
            approval,
        )


def _about(approval: Approval, question: str) -> tuple[str, str]:
    """The subject and the body of a message about a request."""
    execution = approval.attempt.execution
    source = f"from {inert(execution.starter)}" if approval.is_ask else f"step {approval.attempt.step}"
    return (
        f"{execution.name}, {source}",
        f"{inert(question)}\n\n{page_url(execution.workspace, 'inbox', approval.name)}",
    )


def announce_failure(execution: Execution, now: datetime) -> None:
    if channels := list(Channel.objects.filter(workspace_id=execution.workspace_id)):
        body = f"{inert(execution.reason)}\n\n{page_url(execution.workspace, 'executions', execution.name)}"
        _post(channels, Topic.EXECUTION_FAILED, now, f"Failed: {execution.name}", body, None)


def announce_failure_to_start(trigger: Trigger, reason: str, now: datetime) -> None:
    flow = trigger.flow
    if channels := list(Channel.objects.filter(workspace_id=flow.workspace_id)):
        body = f"{inert(reason)}\n\n{page_url(flow.workspace, 'flows', flow.name)}/triggers"
        _post(channels, Topic.EXECUTION_FAILED, now, f"Not started: {flow.name}, by its {trigger.kind}", body, None)


def announce_orphaned(workspace: Workspace, starter: str, flows: list[str]) -> None:
    if channels := list(Channel.objects.filter(workspace=workspace)):
        pages = "\n".join(f"{page_url(workspace, 'flows', flow)}/triggers" for flow in flows)
        body = f"They start nothing until an editor resumes them, and so becomes their starter.\n\n{pages}"
        title = f"Triggers paused: {inert(starter)} is no longer an editor"
        _post(channels, Topic.EXECUTION_FAILED, timezone.now(), title, body, None)


def announce_low_disk(room: str) -> None:
    """Notify every workspace, since any admin may have something to delete."""
    body = f"{room} Steps that write are stopped. Delete executions, or enlarge the disk."
    title = "The server's disk is nearly full"
    _post(list(Channel.objects.all()), Topic.EXECUTION_FAILED, timezone.now(), title, body, None)


def _post(
    channels: list[Channel], topic: Topic, due_at: datetime, title: str, body: str, approval: Approval | None
) -> None:
    wanted = [channel for channel in channels if topic in channel.topics]
    Delivery.objects.bulk_create(
        Delivery(channel=channel, approval=approval, due_at=due_at, title=title, body=body) for channel in wanted
    )
    if wanted:
        transaction.on_commit(partial(alarm.set_by, due_at))


def _roughly(time_left: timedelta) -> str:
    seconds = max(int(time_left.total_seconds()), 1)
    return in_words(seconds - seconds % 60 or seconds)


def base_url() -> str:
    """The console's address, for links in messages. It is empty where no server has said where it is."""
    if settings.BASE_URL or not address_file().exists():
        return settings.BASE_URL
    return address_file().read_text()


def page_url(workspace: Workspace, page: str, name: str) -> str:
    """A link to a page of the console. No link decides anything: that takes a signed-in person's own click."""
    return f"{base_url()}/w/{workspace.name}/{page}/{quote(name)}"
