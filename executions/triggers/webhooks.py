"""Taking a delivery to a webhook, and checking that its caller knows the secret."""

import hashlib
import math
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial
from typing import NamedTuple

from django.db.models import QuerySet
from django.utils import timezone

from executions.actions.keyed_events import sent_before, store_event
from executions.models import Execution, Firing, FiringOutcome, KeyedEvent
from executions.notifications.outbox import announce_failure_to_start
from executions.runtime.tracing import accepted
from executions.triggers.firing import entries, log, start
from executions.triggers.pausing import held_count, pause_orphans
from executions.triggers.signatures import SENDERS, Headers, hex_digest, is_among
from flows.base.errors import ActionError, ConflictError, InvalidError, TooLargeError, TooOftenError
from flows.base.write import write
from flows.definitions.pins import read_ahead
from flows.definitions.triggers import access_trigger, locked, written
from flows.language.expressions.evaluation import EvaluationError, Scope, judge, render, whole_value
from flows.language.expressions.functions import to_json
from flows.language.expressions.tree import Name
from flows.language.triggers import Webhook
from flows.models import Trigger
from flows.workspaces import audit
from flows.workspaces.credentials import bearer_token
from flows.workspaces.models import Member
from flows.workspaces.secrets import secret_values

MAX_BODY_BYTES = 4 * 1024 * 1024
# Senders such as GitHub never try again, so these only stop a runaway. What starts nothing does not count.
STARTS_A_MINUTE = 1000
MOST_HELD = 1000
LOGGED_REFUSALS_A_MINUTE = 10


class UnprovenError(ActionError):
    def __init__(self) -> None:
        super().__init__(
            "The signature or the token is wrong, or no webhook has this address. The flow's Triggers tab says which."
        )


@dataclass(frozen=True, kw_only=True)
class WebhookCall:
    # The body is cut off just past the size limit.
    body: bytes
    headers: Headers
    # The values of these names. It raises InvalidError, and is asked about the body only once the call is proven.
    read: Callable[[Iterable[str]], Scope]


class Reply(NamedTuple):
    entry: Firing
    # Slack checks a new address by asking for this text back.
    challenge: str | None = None
    # Slack asks for the status 200.
    must_be_ok: bool = False


class _Identity(NamedTuple):
    """What a delivery says of itself."""

    kind: str
    # The same whenever its sender repeats it. Empty if it has none.
    id: str


def receive(workspace: str, flow: str, name: str, call: WebhookCall) -> Reply:
    """Take a delivery, or raise if it is refused. A refusal takes no lock, unless it is one of the few logged."""
    webhooks = Trigger.objects.filter(kind="webhook", removed=False, flow__workspace__name=workspace, flow__name=flow)
    found = webhooks.filter(name=name, flow__archived_at=None).select_related("flow__workspace").first()
    if len(call.body) > MAX_BODY_BYTES:
        raise _refusal(found, call, TooLargeError("The body is over the limit of 4 MiB."))
    if found is None:
        raise UnprovenError
    if problem := authentication_problem(found, call):
        raise _refusal(found, call, UnprovenError(), problem)
    try:
        return _take(found, call)
    except TooOftenError as error:
        raise _refusal(found, call, error) from None


def _take(proven: Trigger, call: WebhookCall) -> Reply:
    read_ahead(proven.version_id)
    webhook, identity = _webhook_of(proven), _identity_of(proven, call, is_proven=True)
    is_slack = webhook.verify == "slack"
    is_ping = (webhook.verify, identity.kind) in (("github", "ping"), ("slack", "url_verification"))
    try:
        scope: Scope | InvalidError = call.read(webhook.names_read())
    except InvalidError as error:
        scope = error
    with write(proven.flow.workspace_id):
        pause_orphans(Trigger.objects.filter(pk=proven.pk))
        trigger = locked(proven.pk)
        if trigger is None or trigger.removed or trigger.flow.archived_at:
            raise UnprovenError
        if trigger.version_id == proven.version_id:
            entry = _entry(trigger, identity)
            if is_ping:
                log(entry, FiringOutcome.SKIPPED, "A ping. The address and the secret are right.")
                return Reply(entry, call.read(["body.challenge"]).get("body.challenge") if is_slack else None)
            traceparent = accepted(call.headers.get("traceparent", ""))
            return Reply(_act(entry, webhook, identity.id, scope, traceparent), must_be_ok=is_slack)
    # A save came between, and its webhook may have another secret or read other names.
    return receive(proven.flow.workspace.name, proven.flow.name, proven.name, call)


def _act(entry: Firing, webhook: Webhook, delivery: str, scope: Scope | InvalidError, traceparent: str) -> Firing:
    trigger = entry.trigger
    key = f"hook:{trigger.flow_id}:{trigger.name}:{hashlib.sha256(delivery.encode()).hexdigest()}" if delivery else None
    earlier = Execution.objects.filter(workspace_id=trigger.flow.workspace_id, idempotency_key=key)
    if key and (name := earlier.values_list("name", flat=True).first()):
        return log(entry, FiringOutcome.SKIPPED, "It repeats a delivery that already has an execution.", name)
    if webhook.event and sent_before(trigger.flow.workspace_id, key):
        return log(entry, FiringOutcome.SKIPPED, "It repeats a delivery that has already sent its event.")
    if isinstance(scope, InvalidError):
        return log(entry, FiringOutcome.FAILED, str(scope))
    verdict = judge(webhook.when, scope) if webhook.when else None
    if verdict and verdict.error:
        return log(entry, FiringOutcome.FAILED, f"In `when`, {verdict.error}")
    if verdict and not verdict.holds:
        return log(entry, FiringOutcome.SKIPPED, f"Its condition was false: {verdict.shown}")
    begin = partial(start, entry, scope, key, traceparent=traceparent)
    act = partial(_send, entry, webhook, scope, key) if webhook.event else begin
    if trigger.paused_by_id:
        return _hold(entry, act)
    _check_rate(trigger, webhook)
    return act()


def _send(entry: Firing, webhook: Webhook, scope: Scope, idempotency_key: str | None, held_because: str = "") -> Firing:
    """Send the webhook's event, or hold it, and save `entry` in the trigger's log with the result."""
    assert webhook.event
    assert webhook.key
    trigger, body = entry.trigger, whole_value(Name("body", 0, 0), scope)
    event = KeyedEvent(workspace_id=trigger.flow.workspace_id, name=webhook.event, trigger=trigger)
    event.idempotency_key, event.body = idempotency_key, "{}" if body is None else to_json(body)
    try:
        event.key = render(webhook.key, scope).strip()
        store_event(event, is_held=bool(held_because))
    except (InvalidError, TooLargeError, EvaluationError) as error:
        return log(entry, FiringOutcome.FAILED, str(error))
    what = f"The event '{event.name}' with the key '{event.key}'"
    if held_because:
        return log(entry, FiringOutcome.HELD, f"{what} came while the webhook was paused.")
    if taker := event.takings.order_by("pk").values_list("execution", flat=True).first():
        return log(entry, FiringOutcome.SENT, f"{what} was taken.", taker)
    return log(entry, FiringOutcome.SENT, f"{what} came before any step waited for it.")


def _hold(entry: Firing, act: Callable[..., Firing]) -> Firing:
    trigger = entry.trigger
    full = f"The webhook is paused and holds {MOST_HELD:,} deliveries, so it refuses more until it is resumed."
    room = MOST_HELD - held_count(trigger)
    if room <= 0:
        raise TooOftenError(full, 60)
    entry.reason = "The webhook was paused."
    act(held_because=f"Held: the webhook '{trigger.name}' is paused.")
    if room == 1 and entry.outcome is FiringOutcome.HELD:
        announce_failure_to_start(trigger, full, entry.at)
    return entry


def _check_rate(trigger: Trigger, webhook: Webhook) -> None:
    """Apply the rate limit. It is counted in the database, so that it holds across restarts and servers."""
    since = timezone.now() - timedelta(minutes=1)
    recent = Execution.objects.filter(flow=trigger.flow_id, created_at__gt=since)
    own = recent.filter(trigger_kind=trigger.kind, trigger_name=trigger.name, depth=0).order_by("-created_at")
    sent = trigger.events.filter(at__gt=since).order_by("-at").values_list("at", flat=True)
    if seconds := _seconds_until_room(
        sent if webhook.event else own.values_list("created_at", flat=True), STARTS_A_MINUTE
    ):
        verb, noun = ("sends", "events") if webhook.event else ("starts", "executions")
        raise TooOftenError(f"The webhook {verb} at most {STARTS_A_MINUTE:,} {noun} a minute.", seconds)


def _refusal_times(trigger: Trigger) -> QuerySet[Firing, datetime]:
    return entries(trigger, FiringOutcome.REFUSED).values_list("at", flat=True)


def _refusal(trigger: Trigger | None, call: WebhookCall, error: ActionError, reason: str = "") -> ActionError:
    if trigger and not _seconds_until_room(_refusal_times(trigger), LOGGED_REFUSALS_A_MINUTE):
        with write():
            if locked(trigger.pk):
                log(
                    _entry(trigger, _identity_of(trigger, call, is_proven=False)),
                    FiringOutcome.REFUSED,
                    reason or str(error),
                )
    return error


def _seconds_until_room(newest_first: QuerySet[Firing | Execution | KeyedEvent, datetime], a_minute: int) -> int:
    oldest = newest_first[a_minute - 1 :].first()
    return max(0, math.ceil((oldest + timedelta(minutes=1) - timezone.now()).total_seconds())) if oldest else 0


def _identity_of(trigger: Trigger, call: WebhookCall, *, is_proven: bool) -> _Identity:
    sender, values = SENDERS[_webhook_of(trigger).verify], dict[str, str]()
    for place in ("headers.", "body.") if is_proven else ("headers.",):
        with suppress(InvalidError):
            values.update(call.read(name for name in (sender.kind, *sender.ids) if name.startswith(place)))
    return _Identity(values.get(sender.kind, ""), next(filter(None, map(values.get, sender.ids)), ""))


def _entry(trigger: Trigger, identity: _Identity) -> Firing:
    event, delivery = ("".join(filter(str.isprintable, text[:64])) for text in identity)
    return Firing(trigger=trigger, event=event, delivery=delivery)


def authentication_problem(trigger: Trigger, call: WebhookCall) -> str | None:
    """Why the call is not authentic, for the trigger's log. The caller is given no cause."""
    try:
        secret = _secret_of(trigger)
    except ConflictError as error:
        return str(error)
    verify = _webhook_of(trigger).verify
    problem = SENDERS[verify].problem(secret, call.headers, call.body)
    if not problem or verify != "github":
        return problem
    token = bearer_token(call.headers.get("Authorization", ""))
    if token and is_among(token, (_token(trigger, secret), secret)):
        return None
    if call.headers.get("X-Hub-Signature-256"):
        return problem
    if token is None:
        return "It had no signature and no bearer token."
    return "Its bearer token was not made from this secret."


def reveal_token(admin: Member, flow: str, trigger_id: int) -> str:
    trigger = access_trigger(admin, flow, trigger_id)
    if (verify := _webhook_of(trigger).verify) != "github":
        raise ConflictError(f"This webhook takes only what `verify: {verify}` says, so it has no token.")
    token = _token(trigger, _secret_of(trigger))
    with write():
        audit.record(admin.workspace, admin.user, "trigger.reveal_token", flow, {trigger.kind: trigger.name})
    return token


def _webhook_of(trigger: Trigger) -> Webhook:
    webhook = written(trigger)
    if not isinstance(webhook, Webhook):
        raise ConflictError("A schedule has no token. Only a webhook does.")
    return webhook


def _secret_of(trigger: Trigger) -> str:
    webhook = _webhook_of(trigger)
    found = secret_values(trigger.flow.workspace_id, [webhook.secret])
    if not found:
        raise ConflictError(f"The secret {webhook.secret} is not set. An admin can set it under Settings, Secrets.")
    # A value that came from a file ends in a line break, which neither a header nor GitHub's form can hold.
    return found[webhook.secret].rstrip("\r\n") or found[webhook.secret]


def _token(trigger: Trigger, secret: str) -> str:
    """The webhook's token. It opens only that webhook, and does not reveal the secret, which others may share."""
    address = f"{trigger.flow.workspace.name}/{trigger.flow.name}/{trigger.name}"
    return f"sayso_hook_{hex_digest(secret, f'token for {address}'.encode())}"
