"""Managing where a workspace's notifications go."""

from collections.abc import Collection

from executions.models import Channel
from executions.notifications import slack
from executions.notifications.outbox import Topic
from executions.notifications.sending import send_to
from executions.notifications.services import service_at
from flows.base.errors import InvalidError, NotFoundError, check_resource_name
from flows.base.write import write
from flows.language.wording import listed, quoted
from flows.workspaces import audit
from flows.workspaces.encryption import encrypt
from flows.workspaces.models import Member


def access_channel(member: Member, name: str) -> Channel:
    channel = member.workspace.channels.filter(name=name).first()
    if channel is None:
        raise NotFoundError(f"There is no notification channel '{name}' in this workspace.")
    return channel


def set_channel(
    member: Member,
    name: str,
    url: str | None,
    topics: Collection[Topic],
    flows: Collection[str] | None = None,
    labels: Collection[str] | None = None,
) -> Channel:
    """Without a URL, flows or labels, the channel keeps those that it has."""
    check_resource_name("channel", name)
    values: dict[str, object] = {"topics": [topic.value for topic in Topic if topic in topics]}
    if flows is not None:
        values["flow_ids"] = _flow_ids(member, flows)
    if labels is not None:
        values["labels"] = _checked_labels(labels)
    if url := (url or "").strip():
        values |= {"service": _service_name(url), "url": encrypt(url), "last_error": ""}
    with write():
        if not (url or member.workspace.channels.filter(name=name).exists()):
            raise InvalidError("A new channel needs a `url`.")
        channel, _ = member.workspace.channels.update_or_create(name=name, defaults=values)
        chosen = {key: list(given) for key, given in (("flows", flows), ("labels", labels)) if given is not None}
        audit.record(member.workspace, member.user, "notification.set", name, {"topics": channel.topics} | chosen)
    return channel


def _flow_ids(member: Member, names: Collection[str]) -> list[int]:
    """By id, so that a flow stays chosen when it is renamed."""
    found = dict(member.workspace.definitions.filter(kind="Flow", name__in=names).values_list("name", "pk"))
    if missing := sorted(set(names) - found.keys()):
        raise InvalidError(f"There is no flow {listed(missing)} in this workspace.")
    return list(found.values())


def _checked_labels(labels: Collection[str]) -> list[str]:
    if wrong := [each for each in labels if each.find("=") < 1]:
        raise InvalidError(f"Write a label as NAME=VALUE, such as `team=payments`, and not as {quoted(wrong[0])}.")
    return sorted(set(labels))


def delete_channel(member: Member, name: str) -> None:
    with write():
        access_channel(member, name).delete()
        audit.record(member.workspace, member.user, "notification.delete", name)


def try_channel(member: Member, name: str) -> None:
    body = f"{member.user.username} sent this from the workspace {member.workspace.name}."
    send_to(access_channel(member, name), "A test from Sayso", body)


def _service_name(url: str) -> str:
    if not url.startswith(slack.SCHEME):
        return str(service_at(url).service_name)
    slack.check_slack_is_set_up()
    slack.conversation_at(url)
    return slack.SERVICE
