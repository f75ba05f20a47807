"""The credentials that a socket was opened with. A socket lives long, so they are checked again before each send."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib.sessions.models import Session
from django.http.request import split_domain_port, validate_host
from django.utils import timezone

from flows.base.errors import ForbiddenError, NotFoundError
from flows.workspaces.credentials import bearer_token, unexpired
from flows.workspaces.members import access_member
from flows.workspaces.models import Member, Token
from flows.workspaces.roles import Scope
from flows.workspaces.tokens import find_token


@dataclass(frozen=True)
class Credentials:
    member: Member
    # Either the token or the session is set.
    token_id: int | None = None
    session_key: str | None = None


def admit(scope: Mapping[str, Any]) -> Credentials | None:
    headers = {name.decode("latin-1"): value.decode("latin-1") for name, value in scope["headers"]}
    workspace = scope["url_route"]["kwargs"]["workspace"]
    text = bearer_token(headers.get("authorization", ""))
    try:
        if text and (token := find_token(text)) and token.scope == Scope.ALL:
            return Credentials(access_member(token.user, workspace, token=token), token_id=token.pk)
        if scope["user"].is_authenticated and _is_own_page(headers):
            return Credentials(access_member(scope["user"], workspace), session_key=scope["session"].session_key)
    except (NotFoundError, ForbiddenError):
        pass
    return None


def still_valid(held: Collection[Credentials]) -> set[Credentials]:
    """Check the credentials of any number of sockets, in three queries at most."""
    members = Member.objects.filter(pk__in=[each.member.pk for each in held], user__is_active=True)
    accounts = {pk: mark for pk, *mark in members.values_list("pk", "user__password", "user__times_disabled")}
    tokens = Token.objects.filter(pk__in=[each.token_id for each in held if each.token_id])
    sessions = Session.objects.filter(pk__in=[each.session_key for each in held if each.session_key])
    token_ids = set(unexpired(tokens).values_list("pk", flat=True))
    session_keys = set(sessions.filter(expire_date__gt=timezone.now()).values_list("pk", flat=True))

    def holds(each: Credentials) -> bool:
        if each.token_id:
            return each.token_id in token_ids
        # A new password ends every sign-in, and so does being disabled, however briefly.
        user = each.member.user
        return each.session_key in session_keys and accounts[each.member.pk] == [user.password, user.times_disabled]

    return {each for each in held if each.member.pk in accounts and holds(each)}


def _is_own_page(headers: Mapping[str, str]) -> bool:
    """Whether the console opened the socket. A browser sends its cookie for any page, even one on another port."""
    origin, host = headers.get("origin", ""), headers.get("host", "")
    if origin and origin == settings.PUBLIC_URL:
        return True
    # The public host without its TLS is a page that anyone on the network could have written.
    is_direct = origin == f"http://{host}" and host != urlsplit(settings.PUBLIC_URL).netloc
    return is_direct and validate_host(split_domain_port(host)[0], settings.ALLOWED_HOSTS)
