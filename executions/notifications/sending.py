"""Sending a stored message once it has gathered others, and trying again while its service is down."""

import logging
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime, timedelta

from django.db.models import Value
from django.db.models.functions import Least
from django.utils import timezone

from executions.models import Channel, Delivery, DeliveryKind
from executions.notifications import slack
from executions.notifications.services import SendingError, send
from executions.runtime.dispatch import alarm
from flows.base.errors import ActionError
from flows.base.write import UNAVAILABLE, release_connection, write
from flows.workspaces.encryption import decrypt
from flows.workspaces.models import Contact

logger = logging.getLogger(__name__)

# The pause after each failed try. After the last, the message is given up.
PAUSES = tuple(timedelta(seconds=seconds) for seconds in (10, 60, 300, 1800, 7200, 21600))
# Longer than any one try. A process that dies while sending leaves the message to be sent again after this.
_CLAIM = timedelta(minutes=2)
# A message to each of a thousand people would otherwise take a sweep each.
_RUN_SECONDS = 2
# Such an error's own words may quote an address with its password.
_UNEXPECTED = "Sayso failed to send the message. The server's log has the cause."

# A message goes once nothing has been added to it for this long, or a minute after it was begun.
QUIET = {
    DeliveryKind.EMAIL: timedelta(seconds=10),
    DeliveryKind.SLACK: timedelta(seconds=3),
    DeliveryKind.CHANNEL: timedelta(seconds=3),
}
LONGEST_GATHERING = timedelta(minutes=1)

Sender = Callable[[Delivery], None]

# The services that this process is sending to: a kind of delivery, with the channel if it has one.
_busy: set[tuple[str, int | None]] = set()
_busy_lock = threading.Lock()


def gathering(
    kind: DeliveryKind, column: str, ids: Sequence[int], flow_id: int | None = None, not_before: datetime | None = None
) -> list[Delivery]:
    """For each contact or channel, the message that can still take a mention. It is put off, for any that follow."""
    now = timezone.now()
    due_at, until = (max(now + wait, not_before or now) for wait in (QUIET[kind], LONGEST_GATHERING))
    begun = Delivery.objects.filter(flow=flow_id, gathers_until__isnull=False, **{f"{column}__in": ids})
    # This also locks them, so none is taken for sending before its mention is stored.
    begun.update(due_at=Least("gathers_until", Value(due_at)))
    found = {getattr(message, column): message for message in begun}
    new = (
        Delivery(kind=kind, flow_id=flow_id, due_at=due_at, gathers_until=until, **{column: pk})
        for pk in ids
        if pk not in found
    )
    return [*found.values(), *Delivery.objects.bulk_create(new)]


def deliver(delivery_id: int, sender: Sender) -> None:
    """Send one message to a service at a time, so that a service that hangs holds one thread, and delays no other."""
    service = Delivery.objects.filter(pk=delivery_id).values_list("kind", "channel_id").first()
    with _busy_lock:
        if service is None or service in _busy:
            return
        _busy.add(service)
    try:
        kind, until = service[0], time.monotonic() + _RUN_SECONDS
        _try_to_send(delivery_id, sender)
        due = Delivery.objects.filter(kind=kind, due_at__lte=timezone.now()).order_by("due_at")
        while kind != DeliveryKind.CHANNEL and time.monotonic() < until and (following := due.first()):
            _try_to_send(following.pk, sender)
    finally:
        _busy.discard(service)
        # For the service's other messages, which were turned away meanwhile.
        alarm.set_by(timezone.now())


def _try_to_send(delivery_id: int, sender: Sender) -> None:
    now, row = timezone.now(), Delivery.objects.filter(pk=delivery_id)
    with write(alone=False):
        claimed = row.filter(due_at__lte=now).update(due_at=now + _CLAIM, gathers_until=None)
        delivery = row.select_related("channel", "contact__user", "slack_post").first()
    if not (claimed and delivery):
        return
    pause, tries = None, delivery.tries
    try:
        sender(delivery)
    except UNAVAILABLE:
        # This costs no try. The message is due again when its claim ends.
        raise
    except Exception as error:
        if not isinstance(error, ActionError):
            logger.exception("A message (%s) could not be sent.", delivery.kind)
        if isinstance(error, SendingError) and error.wait_seconds:
            pause = timedelta(seconds=error.wait_seconds)
        elif tries < len(PAUSES):
            pause, tries = PAUSES[tries], tries + 1
        else:
            logger.warning("A message (%s) was given up. %s", delivery.kind, error)
    with write(alone=False):
        if pause:
            row.update(due_at=timezone.now() + pause, tries=tries)
        else:
            row.delete()


@contextmanager
def noting_result(destination: Channel | Contact) -> Iterator[None]:
    """Have the destination remember whether the block got its message through."""
    row = type(destination).objects.filter(pk=destination.pk)
    try:
        yield
    except UNAVAILABLE:
        raise
    except Exception as error:
        with write(alone=False):
            row.update(last_error=str(error) if isinstance(error, ActionError) else _UNEXPECTED)
        raise
    with write(alone=False):
        row.update(last_error="", last_sent_at=timezone.now())


def send_to(channel: Channel, title: str, body: str) -> None:
    release_connection()
    with noting_result(channel):
        if channel.service == slack.SERVICE:
            slack.post_text(slack.conversation_at(decrypt(channel.url)), title, body)
        else:
            send(decrypt(channel.url), title, body)
