"""API tokens."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from django.db.models import QuerySet
from django.utils import timezone

from flows.base.errors import ConflictError, InvalidError, NotFoundError
from flows.base.rows import prepared
from flows.base.write import write
from flows.workspaces import audit, credentials
from flows.workspaces.lifetimes import TOKEN_DAYS
from flows.workspaces.models import Token, User
from flows.workspaces.people import check_approvers
from flows.workspaces.roles import Scope

ONLY_ASKS = "This token can only ask for approval, and read and withdraw its own requests."
# Noting every use would put a synced write in every request.
_USE_NOTED_EVERY = timedelta(minutes=5)


def issue_token(
    user: User,
    name: str,
    days: int = TOKEN_DAYS,
    *,
    by: User | None = None,
    scope: Scope = Scope.ALL,
    approvers: Sequence[str] = (),
) -> tuple[Token, str]:
    """Returns the token and its text, which cannot be had again."""
    if not (name.strip() and name.isprintable() and len(name) <= 100):
        raise InvalidError("A token needs a name of up to 100 characters, on one line.")
    fixed = _checked(approvers, scope)
    if not user.is_active:
        raise ConflictError(f"'{user.username}' is disabled.")
    text, expires_at = f"sayso_{credentials.new_text()}", timezone.now() + timedelta(days=days)
    limits = {"scope": scope.value, "approvers": fixed} if scope != Scope.ALL else {}
    with write():
        digest = credentials.digest_of(text)
        token = user.tokens.create(name=name, digest=digest, expires_at=expires_at, created_by=by, **limits)
        audit.record_for_account(user, by, "token.create", {"name": name, "days": days, **limits})
    return token, text


def fix_approvers(user: User, token_id: int, approvers: Sequence[str], *, by: User) -> Token:
    """Change whom a token asks from now on. Its open requests keep their approvers."""
    with write():
        token = _access_token(user, token_id)
        token.approvers = _checked(approvers, token.scope)
        token.save(update_fields=["approvers"])
        audit.record_for_account(user, by, "token.set_approvers", {"name": token.name, "approvers": token.approvers})
    return token


def _checked(approvers: Sequence[str], scope: str) -> list[str]:
    if approvers and scope != Scope.ASK:
        raise InvalidError("Only a token with the scope `ask` can have fixed approvers.")
    check_approvers(approvers)
    return list(dict.fromkeys(approvers))


def _access_token(user: User, token_id: int) -> Token:
    token = user.tokens.filter(pk=token_id).first()
    if token is None:
        raise NotFoundError(f"'{user.username}' has no such token.")
    return token


def revoke_token(user: User, token_id: int, *, by: User) -> None:
    with write():
        token = _access_token(user, token_id)
        token.delete()
        audit.record_for_account(user, by, "token.revoke", {"name": token.name})


def find_token(text: str) -> Token | None:
    """The token with this text, if it is still valid. Finding it counts as a use."""
    now = timezone.now()
    token = _holding.first(credentials.digest_of(text), now)
    if token and (token.last_used_at is None or now - token.last_used_at > _USE_NOTED_EVERY):
        with write():
            Token.objects.filter(pk=token.pk).update(last_used_at=now)
    return token


@prepared
def _holding(digest: str, now: datetime) -> QuerySet[Token]:
    return credentials.unexpired(Token.objects.select_related("user").filter(digest=digest, user__is_active=True), now)
