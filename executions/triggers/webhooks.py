"""Taking a delivery to a webhook, and checking that its caller knows the secret."""

import hashlib
import hmac
import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db.models import QuerySet
from django.utils import timezone

from executions.models import Execution, Firing, FiringOutcome
from executions.notifications.outbox import announce_failure_to_start
from executions.triggers.firing import entries, log, start
from executions.triggers.pausing import held_by, pause_orphans
from flows.base.errors import ActionError, ConflictError, InvalidError, TooLargeError, TooOftenError
from flows.base.write import write
from flows.definitions.pins import read_ahead
from flows.definitions.triggers import access_trigger, locked, written
from flows.language.expressions.evaluation import Scope, judge
from flows.language.triggers import Webhook
from flows.models import Trigger
from flows.workspaces import audit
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
    signature: str
    authorization: str
    event: str
    # The same whenever its sender repeats it. Empty if it has none.
    key: str
    # The values of these names. It raises InvalidError, and is asked only once the call is proven.
    read: Callable[[Iterable[str]], Scope]


def receive(workspace: str, flow: str, name: str, call: WebhookCall) -> Firing:
    """Take a delivery, or raise if it is refused. A refusal takes no lock, unless it is one of the few logged."""
    webhooks = Trigger.objects.filter(kind="webhook", removed=False, flow__workspace__name=workspace, flow__name=flow)
    found = webhooks.filter(name=name).select_related("flow__workspace").first()
    if len(call.body) > MAX_BODY_BYTES:
        raise _refusal(found, call, TooLargeError("The body is over the limit of 4 MiB."))
    if found is None:
        raise UnprovenError
    if problem := authentication_problem(found, call.body, call.signature, call.authorization):
        raise _refusal(found, call, UnprovenError(), problem)
    try:
        return _take(found, call)
    except TooOftenError as error:
        raise _refusal(found, call, error) from None


def _take(proven: Trigger, call: WebhookCall) -> Firing:
    read_ahead(proven.version_id)
    webhook = written(proven)
    assert isinstance(webhook, Webhook)
    try:
        scope: Scope | InvalidError = call.read(webhook.names_read())
    except InvalidError as error:
        scope = error
    with write():
        pause_orphans(Trigger.objects.filter(pk=proven.pk))
        trigger = locked(proven.pk)
        if trigger is None or trigger.removed:
            raise UnprovenError
        if trigger.version_id == proven.version_id:
            return _act(_entry(trigger, call), webhook, call, scope)
    # A save came between, and its webhook may have another secret or read other names.
    return receive(proven.flow.workspace.name, proven.flow.name, proven.name, call)


def _act(entry: Firing, webhook: Webhook, call: WebhookCall, scope: Scope | InvalidError) -> Firing:
    trigger = entry.trigger
    if call.event == "ping":
        return log(entry, FiringOutcome.SKIPPED, "A ping. The address and the secret are right.")
    key = f"hook:{trigger.flow_id}:{trigger.name}:{hashlib.sha256(call.key.encode()).hexdigest()}" if call.key else None
    earlier = Execution.objects.filter(workspace_id=trigger.flow.workspace_id, idempotency_key=key)
    if key and (name := earlier.values_list("name", flat=True).first()):
        return log(entry, FiringOutcome.SKIPPED, "It repeats a delivery that already has an execution.", name)
    if isinstance(scope, InvalidError):
        return log(entry, FiringOutcome.FAILED, str(scope))
    verdict = judge(webhook.when, scope) if webhook.when else None
    if verdict and verdict.error:
        return log(entry, FiringOutcome.FAILED, f"In `when`, {verdict.error}")
    if verdict and not verdict.holds:
        return log(entry, FiringOutcome.SKIPPED, f"Its condition was false: {verdict.shown}")
    if trigger.paused_by_id:
        return _hold(entry, scope, key)
    _check_rate(trigger)
    return start(entry, scope, key)


def _hold(entry: Firing, scope: Scope, key: str | None) -> Firing:
    trigger = entry.trigger
    full = f"The webhook is paused and holds {MOST_HELD:,} deliveries, so it refuses more until it is resumed."
    room = MOST_HELD - held_by(trigger).count()
    if room <= 0:
        raise TooOftenError(full, 60)
    entry.reason = "The webhook was paused."
    start(entry, scope, key, held_because=f"Held: the webhook '{trigger.name}' is paused.")
    if room == 1 and entry.outcome is FiringOutcome.HELD:
        announce_failure_to_start(trigger, full, entry.at)
    return entry


def _check_rate(trigger: Trigger) -> None:
    """Apply the rate limit. It is counted in the database, so that it holds across restarts and servers."""
    recent = Execution.objects.filter(flow=trigger.flow_id, created_at__gt=timezone.now() - timedelta(minutes=1))
    own = recent.filter(trigger_kind=trigger.kind, trigger_name=trigger.name, depth=0).order_by("-created_at")
    if seconds := _seconds_until_room(own.values_list("created_at", flat=True), STARTS_A_MINUTE):
        raise TooOftenError(f"The webhook starts at most {STARTS_A_MINUTE:,} executions a minute.", seconds)


def _refusal_times(trigger: Trigger) -> QuerySet[Firing, datetime]:
    return entries(trigger, FiringOutcome.REFUSED).values_list("at", flat=True)


def _refusal(trigger: Trigger | None, call: WebhookCall, error: ActionError, reason: str = "") -> ActionError:
    if trigger and not _seconds_until_room(_refusal_times(trigger), LOGGED_REFUSALS_A_MINUTE):
        with write():
            if locked(trigger.pk):
                log(_entry(trigger, call), FiringOutcome.REFUSED, reason or str(error))
    return error


def _seconds_until_room(newest_first: QuerySet[Firing | Execution, datetime], a_minute: int) -> int:
    oldest = newest_first[a_minute - 1 :].first()
    return max(0, math.ceil((oldest + timedelta(minutes=1) - timezone.now()).total_seconds())) if oldest else 0


def _entry(trigger: Trigger, call: WebhookCall) -> Firing:
    event, delivery = ("".join(filter(str.isprintable, text[:64])) for text in (call.event, call.key))
    return Firing(trigger=trigger, event=event, delivery=delivery)


def authentication_problem(trigger: Trigger, body: bytes, signature: str, authorization: str) -> str | None:
    """Why the call is not authentic, for the trigger's log. The caller is given no cause."""
    try:
        secret = _secret_of(trigger)
    except ConflictError as error:
        return str(error)
    scheme, _, token = authorization.partition(" ")
    has_token = scheme.lower() == "bearer"
    if _same(signature.lower(), f"sha256={_digest(secret, body)}"):
        return None
    if has_token and any(_same(token.strip(), right) for right in (_token(trigger, secret), secret)):
        return None
    if signature:
        return "Its X-Hub-Signature-256 was not made from this body with this secret."
    return (
        "Its bearer token was not made from this secret." if has_token else "It had no signature and no bearer token."
    )


def reveal_token(admin: Member, flow: str, trigger_id: int) -> str:
    trigger = access_trigger(admin, flow, trigger_id)
    token = _token(trigger, _secret_of(trigger))
    with write():
        audit.record(admin.workspace, admin.user, "trigger.reveal_token", flow, {trigger.kind: trigger.name})
    return token


def _secret_of(trigger: Trigger) -> str:
    webhook = written(trigger)
    if not isinstance(webhook, Webhook):
        raise ConflictError("A schedule has no token. Only a webhook does.")
    found = secret_values(trigger.flow.workspace_id, [webhook.secret])
    if not found:
        raise ConflictError(f"The secret {webhook.secret} is not set. An admin can set it under Settings, Secrets.")
    # A value that came from a file ends in a line break, which neither a header nor GitHub's form can hold.
    return found[webhook.secret].rstrip("\r\n") or found[webhook.secret]


def _token(trigger: Trigger, secret: str) -> str:
    """The webhook's token. It opens only that webhook, and does not reveal the secret, which others may share."""
    address = f"{trigger.flow.workspace.name}/{trigger.flow.name}/{trigger.name}"
    return f"sayso_hook_{_digest(secret, f'token for {address}'.encode())}"


def _digest(secret: str, message: bytes) -> str:
    return hmac.new(secret.encode(), message, "sha256").hexdigest()


def _same(given: str, right: str) -> bool:
    return hmac.compare_digest(given.encode(), right.encode())
