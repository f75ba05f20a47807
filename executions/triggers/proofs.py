"""How a webhook's caller shows that it knows the secret."""

import hmac

from flows.models import Trigger
from flows.spec.triggers import Webhook
from flows.triggers import access_trigger, written
from flows.workspaces import audit
from flows.workspaces.errors import ConflictError
from flows.workspaces.models import Member
from flows.workspaces.secrets import secret_values
from flows.workspaces.write import write


def proof_problem(trigger: Trigger, body: bytes, signature: str, authorization: str) -> str | None:
    """For the log. The caller is told no cause."""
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
    """It opens one webhook, and does not tell the secret, which others may share."""
    address = f"{trigger.flow.workspace.name}/{trigger.flow.name}/{trigger.name}"
    return f"sayso_hook_{_digest(secret, f'token for {address}'.encode())}"


def _digest(secret: str, message: bytes) -> str:
    return hmac.new(secret.encode(), message, "sha256").hexdigest()


def _same(given: str, right: str) -> bool:
    return hmac.compare_digest(given.encode(), right.encode())
