"""Sending a stored message, and trying again while its service is down."""

import threading
from datetime import timedelta

from django.utils import timezone

from executions.models import Channel, Delivery
from executions.notifications.services import SendingError, send
from executions.runtime.dispatch import alarm
from flows.base.errors import ActionError
from flows.base.write import release_connection, write
from flows.workspaces.encryption import decrypt

# The pause after each failed try. After the last, the message is given up.
PAUSES = tuple(timedelta(seconds=seconds) for seconds in (10, 60, 300, 1800, 7200, 21600))
# Longer than any one try. A process that dies while sending leaves the message to be sent again after this.
_CLAIM = timedelta(minutes=2)

# The channels that this process is sending to.
_busy: set[int] = set()
_busy_lock = threading.Lock()


def deliver(delivery_id: int) -> None:
    """Send one message to a channel at a time, so that a service that hangs holds one thread, and delays no other."""
    channel_id = Delivery.objects.filter(pk=delivery_id).values_list("channel_id", flat=True).first()
    with _busy_lock:
        if channel_id is None or channel_id in _busy:
            return
        _busy.add(channel_id)
    try:
        _try_to_send(delivery_id)
    finally:
        _busy.discard(channel_id)
        # For the channel's other messages, which were turned away meanwhile.
        alarm.set_by(timezone.now())


def _try_to_send(delivery_id: int) -> None:
    now, row = timezone.now(), Delivery.objects.filter(pk=delivery_id)
    with write(alone=False):
        claimed = row.filter(due_at__lte=now).update(due_at=now + _CLAIM)
        delivery = row.select_related("channel").first()
    if not (claimed and delivery and delivery.channel):
        return
    error = send_to(delivery.channel, delivery.title, delivery.body)
    with write(alone=False):
        if error and delivery.tries < len(PAUSES):
            row.update(due_at=timezone.now() + PAUSES[delivery.tries], tries=delivery.tries + 1)
        else:
            row.delete()


def send_to(channel: Channel, title: str, body: str) -> str | None:
    """Send a message and return what went wrong, which the channel also remembers."""
    release_connection()
    try:
        send(decrypt(channel.url), title, body)
    except (SendingError, ActionError) as error:
        outcome: dict[str, object] = {"last_error": str(error)}
    else:
        outcome = {"last_error": "", "last_sent_at": timezone.now()}
    with write(alone=False):
        Channel.objects.filter(pk=channel.pk).update(**outcome)
    return str(outcome["last_error"]) or None
