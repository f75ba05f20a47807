"""A flow's failures on a channel: one message for those that come together, and one when it has recovered.

Transitions only store news. An `Alert` changes here, once that news is due, so no two executions wait for each other.
"""

from datetime import timedelta
from functools import partial

from django.utils import timezone

from executions.engine.states import State
from executions.models import Alert, Delivery, DeliveryKind, Execution, Mention
from executions.notifications.outbox import Topic, announce_success, page_url
from executions.notifications.sending import gathering, send_to
from flows.base.write import write
from flows.language.wording import clipped

# After a message about a flow's failures, its next ones are gathered for this long.
BETWEEN_ALERTS = timedelta(minutes=5)
_MOST_LISTED = 5
# Each message would open an incident there.
_PAGERS = ("PagerDuty",)


def take_news(news: Delivery) -> None:
    """Add a failure to the channel's next message about the flow, or have a recovery told. Call it in a `write()`."""
    assert news.channel_id
    alert, _ = Alert.objects.get_or_create(channel_id=news.channel_id, flow_id=news.flow_id)
    next_message = partial(gathering, DeliveryKind.CHANNEL, "channel_id", [news.channel_id], news.flow_id)
    if news.topic == Topic.EXECUTION_FAILED:
        [message] = next_message(not_before=alert.quiet_until)
        Mention.objects.create(delivery=message, topic=news.topic, title=news.title, body=news.body)
    elif alert.is_failing:
        [message] = next_message()
        # Or a steady run of successes would keep putting it off.
        Delivery.objects.filter(pk=message.pk).update(gathers_until=message.due_at)


def send_alert(message: Delivery) -> None:
    alert = Alert.objects.select_related("channel", "flow__workspace").get(
        channel=message.channel_id, flow=message.flow_id
    )
    row, failures, success = Alert.objects.filter(pk=alert.pk), message.mentions.order_by("-pk"), _recovery_of(alert)
    if count := failures.count():
        with write():
            row.update(quiet_until=timezone.now() + BETWEEN_ALERTS)
    if success and alert.is_failing and alert.channel.service not in _PAGERS:
        more = f" Before that, {count:,} more had failed." * bool(count)
        link = page_url(alert.flow.workspace, "executions", success)
        send_to(alert.channel, f"Recovered: {alert.flow.name}", f"{success} succeeded.{more}\n\n{link}")
    elif count:
        title, body = _about_failures(alert, list(failures[:_MOST_LISTED]), count)
        send_to(alert.channel, title, f"The flow has recovered since: {success} succeeded.\n\n" * bool(success) + body)
    is_failing = not success and (alert.is_failing or bool(count))
    with write():
        row.update(is_failing=is_failing)
        # A success while the message was on its way has seen no alert.
        if is_failing and _recovery_of(alert):
            announce_success(alert.flow_id, timezone.now())


def _recovery_of(alert: Alert) -> str | None:
    """The name of the flow's last execution to succeed or fail, if it succeeded."""
    # A message is given up long before a day is over.
    recent = Execution.objects.filter(
        workspace=alert.flow.workspace_id, changed_at__gt=timezone.now() - timedelta(days=1)
    )
    concluded = recent.filter(flow=alert.flow_id, depth=0, state__in=(State.SUCCEEDED, State.FAILED))
    last = concluded.order_by("-changed_at", "-pk").values_list("name", "state").first()
    return last[0] if last and last[1] == State.SUCCEEDED else None


def _about_failures(alert: Alert, latest: list[Mention], count: int) -> tuple[str, str]:
    if count == 1:
        return latest[0].title, latest[0].body
    paragraphs = []
    for failure in latest:
        reason, _, link = failure.body.rpartition("\n\n")
        paragraphs.append(f"{failure.title}. {clipped(' '.join(reason.split()), 200)}\n{link}")
    paragraphs += [f"And {count - len(latest):,} more."] * (count > len(latest))
    listing = page_url(alert.flow.workspace, "executions", "").rstrip("/")
    paragraphs.append(f"{listing}?flow={alert.flow.name}&state=Failed")
    return f"Failed: {count:,} executions of {alert.flow.name}", "\n\n".join(paragraphs)
