"""What is worth a notification. Messages are stored with the change that causes them, and sent after its commit."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, timedelta
from enum import StrEnum
from functools import partial
from urllib.parse import quote

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from executions.engine.states import ApprovalState, State
from executions.files.paths import address_file
from executions.models import (
    NEVER,
    Alert,
    Approval,
    ApprovalKind,
    Channel,
    Delivery,
    DeliveryKind,
    Execution,
    SlackPost,
)
from executions.models.attempts import callers_of
from executions.models.snapshots import steps_of
from executions.notifications.services import inert
from executions.runtime.dispatch import alarm
from flows.base.rows import prepared
from flows.base.write import on_commit
from flows.compiled import document_of
from flows.language.wording import in_words
from flows.models import Trigger
from flows.workspaces.models import Workspace
from flows.workspaces.topics import Medium, PersonalTopic

_LONGEST_NOTICE = timedelta(hours=1)


class Topic(StrEnum):
    APPROVAL_REQUESTED = "approval_requested"
    APPROVAL_EXPIRING = "approval_expiring"
    APPROVAL_DENIED = "approval_denied"
    EXECUTION_FAILED = "execution_failed"
    BUDGET_WARNING = "budget_warning"


def _channels_for(execution: Execution, request: Approval | None = None) -> list[Channel]:
    """Those that have chosen its flow or a flow that called it, or that hear of all."""
    channels = _channels_in(execution.workspace_id)
    if not any(channel.flow_ids or channel.labels for channel in channels):
        return channels
    family = (execution, *(call.execution for call in callers_of(execution)))
    return _choosing(channels, [(each.flow_id, each.version_id) for each in family], request.labels if request else {})


@prepared
def _channels_in(workspace_id: int) -> QuerySet[Channel]:
    return Channel.objects.filter(workspace=workspace_id)


def _choosing(channels: Iterable[Channel], flows: Sequence[tuple[int, int]], own: Mapping[str, str]) -> list[Channel]:
    """Each flow is given by its id and a version's. A request from outside has labels of its own."""
    maps = (own, *(document_of(version_id).metadata.get("labels") or {} for _, version_id in flows))
    about = {*(pk for pk, _ in flows), *(f"{name}={value}" for each in maps for name, value in each.items())}
    chosen = ((channel, {*channel.flow_ids, *channel.labels}) for channel in channels)
    return [channel for channel, choices in chosen if not choices or choices & about]


def announce_request(approval: Approval, question: str) -> None:
    """Notify people of a new request. The caller has masked the secrets in `question`."""
    channels = _channels_for(approval.attempt.execution, approval)
    if not (channels or media_in_use()):
        return
    subject, body = _about(approval, question)
    _post_request(channels, approval, PersonalTopic.REQUEST, approval.created_at, f"Approval needed: {subject}", body)
    if approval.expires_at != NEVER:
        notice = min((approval.expires_at - approval.created_at) / 4, _LONGEST_NOTICE)
        title = f"Approval expires in {_roughly(notice)}: {subject}"
        _post_request(channels, approval, PersonalTopic.REMINDER, approval.expires_at - notice, title, body)


def announce_added(approval: Approval, approvers: Sequence[str], news: str, question: str, now: datetime) -> None:
    """Tell of an escalation or a reassignment. `news` says which it was, and to whom."""
    channels = _channels_for(approval.attempt.execution, approval)
    subject, body = _about(approval, question)
    is_reassigned = any(approval.added.get(each) == "reassignment" for each in approvers)
    topic = PersonalTopic.REQUEST if is_reassigned else PersonalTopic.ESCALATION
    _post_request(channels, approval, topic, now, f"Approval needed: {subject}", f"{inert(news)}.\n\n{body}")


def announce_closing(approval: Approval, now: datetime) -> None:
    """Drop what was still to be said of an open request, update it in Slack, and tell its starter."""
    if _deliveries_about(approval.pk):
        approval.deliveries.all().delete()
    if settings.SLACK_APP:
        update_slack_posts(approval.slack_posts.all())
    if approval.state != ApprovalState.CANCELLED:
        _post_to_people(approval, PersonalTopic.DECISION, now)


@prepared
def _deliveries_about(approval_id: int) -> QuerySet[Delivery, tuple[int]]:
    return Delivery.objects.filter(approval=approval_id).values_list("pk")[:1]


def announce_denial(approval: Approval, words: str, now: datetime) -> None:
    """The caller has masked the secrets in `words`."""
    if channels := _channels_for(approval.attempt.execution, approval):
        subject, body = _about(approval, words)
        _post(channels, Topic.APPROVAL_DENIED, now, f"Denied: {subject}", body)


def update_slack_posts(posts: Iterable[SlackPost]) -> None:
    _store([Delivery(kind=DeliveryKind.SLACK_UPDATE, slack_post=post, due_at=timezone.now()) for post in posts])


def media_in_use() -> list[Medium]:
    set_ups = {Medium.EMAIL: settings.MAIL_SERVER, Medium.SLACK: settings.SLACK_APP}
    return [medium for medium, set_up in set_ups.items() if set_up]


def _about(approval: Approval, question: str) -> tuple[str, str]:
    """The subject and the body of a message about a request."""
    execution = approval.attempt.execution
    source = f"from {inert(execution.starter)}" if approval.is_ask else f"step {approval.attempt.step}"
    return (
        f"{execution.name}, {source}",
        f"{inert(question)}\n\n{page_url(execution.workspace, 'inbox', approval.name)}",
    )


def announce_failure(execution: Execution, now: datetime) -> None:
    channels = _channels_for(execution)
    if channels and not _was_denied(execution):
        body = f"{inert(execution.reason)}\n\n{page_url(execution.workspace, 'executions', execution.name)}"
        about = {"kind": DeliveryKind.NEWS, "flow_id": execution.flow_id, "topic": Topic.EXECUTION_FAILED}
        _post(channels, Topic.EXECUTION_FAILED, now, f"Failed: {execution.name}", body, **about)


def announce_success(flow_id: int, now: datetime) -> None:
    """It is news only to the channels that were told that the flow fails."""
    told = [alert.channel for alert in _failing(flow_id)]
    _post(told, Topic.EXECUTION_FAILED, now, "", "", kind=DeliveryKind.NEWS, flow_id=flow_id)


@prepared
def _failing(flow_id: int) -> QuerySet[Alert]:
    return Alert.objects.filter(flow=flow_id, is_failing=True).select_related("channel")


def announce_failure_to_start(trigger: Trigger, reason: str, now: datetime) -> None:
    flow = trigger.flow
    if channels := _choosing(
        Channel.objects.filter(workspace_id=flow.workspace_id), [(flow.pk, trigger.version_id)], {}
    ):
        body = f"{inert(reason)}\n\n{page_url(flow.workspace, 'flows', flow.name)}/triggers"
        _post(channels, Topic.EXECUTION_FAILED, now, f"Not started: {flow.name}, by its {trigger.kind}", body)


def announce_orphaned(workspace: Workspace, starter: str, flows: list[str]) -> None:
    if channels := list(Channel.objects.filter(workspace=workspace)):
        found = workspace.definitions.filter(kind="Flow", name__in=flows).values_list("pk", "current")
        pages = "\n".join(f"{page_url(workspace, 'flows', flow)}/triggers" for flow in flows)
        body = f"They start nothing until an editor resumes them, and so becomes their starter.\n\n{pages}"
        title = f"Triggers paused: {inert(starter)} is no longer an editor"
        _post(_choosing(channels, list(found), {}), Topic.EXECUTION_FAILED, timezone.now(), title, body)


def announce_budget(workspace: Workspace, words: str, *, is_spent: bool, execution: Execution | None = None) -> None:
    """Of the execution's budget, or else of the workspace's, which concerns every flow."""
    channels = _channels_for(execution) if execution else list(workspace.channels.all())
    link = page_url(workspace, *(("executions", execution.name) if execution else ("settings", "budget")))
    title = f"Budget {'spent' if is_spent else 'nearly spent'}: {(execution or workspace).name}"
    _post(channels, Topic.BUDGET_WARNING, timezone.now(), title, f"{words}\n\n{link}")


def announce_low_disk(room: str) -> None:
    """Notify every workspace, since any admin may have something to delete."""
    body = f"{room} Steps that write are stopped. Delete executions, or enlarge the disk."
    title = "The server's disk is nearly full"
    _post(list(Channel.objects.all()), Topic.EXECUTION_FAILED, timezone.now(), title, body)


def _post_request(
    channels: list[Channel], approval: Approval, topic: PersonalTopic, due_at: datetime, title: str, body: str
) -> None:
    of_channels = Topic.APPROVAL_EXPIRING if topic is PersonalTopic.REMINDER else Topic.APPROVAL_REQUESTED
    _post(channels, of_channels, due_at, title, body, kind=DeliveryKind.NEWS, approval=approval, topic=topic)
    _post_to_people(approval, topic, due_at)


def _post_to_people(approval: Approval, topic: PersonalTopic, due_at: datetime) -> None:
    """One row, however many people will hear it, so that the transition stays short."""
    if media_in_use():
        _store([Delivery(kind=DeliveryKind.PEOPLE, approval=approval, topic=topic, due_at=due_at)])


def _post(channels: list[Channel], wanted: Topic, due_at: datetime, title: str, body: str, **about: object) -> None:
    wanting = (channel for channel in channels if wanted in channel.topics)
    _store([Delivery(channel=channel, due_at=due_at, title=title, body=body, **about) for channel in wanting])


def _store(deliveries: list[Delivery]) -> None:
    if deliveries:
        Delivery.objects.bulk_create(deliveries)
        on_commit(partial(alarm.set_by, deliveries[0].due_at))


def _was_denied(execution: Execution) -> bool:
    """Whether nothing but a denial made the execution fail, in one of its own steps or in a child."""
    failed = {
        id: step for id, step in steps_of(execution).items() if step.state is State.FAILED and not step.is_excused
    }
    if execution.timed_out_at or not failed:
        return False
    for step_id, step in failed.items():
        attempts = execution.attempts.filter(step=step_id, n=step.attempt)
        children = Execution.objects.filter(parent_attempt__in=attempts, state=State.FAILED)
        denials = Approval.objects.filter(attempt__in=attempts, kind=ApprovalKind.STEP, state=ApprovalState.DENIED)
        if not (denials.exists() or (children and all(map(_was_denied, children)))):
            return False
    return True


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
