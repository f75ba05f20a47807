"""Who is asking, and whether their role allows it. This runs before a request's body is read."""

from django.conf import settings
from django.http import HttpRequest
from ninja.security import HttpBearer
from ninja.security.base import AuthBase
from ninja.utils import check_csrf

from flows.base.errors import ForbiddenError
from flows.workspaces.members import access_member
from flows.workspaces.models import Member, Token, User
from flows.workspaces.roles import Role, Scope
from flows.workspaces.tokens import ONLY_ASKS, find_token


class MemberRequest(HttpRequest):
    auth: Member


class AccountRequest(HttpRequest):
    auth: User


class ApiToken(HttpBearer):
    def __init__(self, role: Role | None, *, is_enough: bool = True, is_for_asking: bool = False) -> None:
        super().__init__()
        self.role, self.is_enough, self.is_for_asking = role, is_enough, is_for_asking

    def authenticate(self, request: HttpRequest, token: str) -> Member | User | None:
        found = find_token(token.strip())
        asker = _asker(request, found.user, self.role, found) if found else None
        if found and found.scope == Scope.ASK and not self.is_for_asking:
            raise ForbiddenError(ONLY_ASKS)
        if asker and not self.is_enough:
            raise ForbiddenError("A token cannot make or change credentials. Sign in to the console for this.")
        return asker


class SignInCookie(AuthBase):
    """Sign-in by cookie. Ninja's class checks CSRF first, and so answers 403 to a request with no credentials."""

    openapi_type = "apiKey"
    openapi_in = "cookie"
    openapi_name = settings.SESSION_COOKIE_NAME
    # Tells the OpenAPI page to send the token.
    csrf = True

    def __init__(self, role: Role | None) -> None:
        super().__init__()
        self.role = role

    def __call__(self, request: HttpRequest) -> Member | User | None:
        if not request.user.is_authenticated:
            return None
        require_csrf(request)
        return _asker(request, request.user, self.role)


def require_csrf(request: HttpRequest) -> None:
    if check_csrf(request):
        raise ForbiddenError(
            "The request's CSRF token or origin is wrong. Reload the page; behind a proxy, set SAYSO_PUBLIC_URL."
        )


def _asker(request: HttpRequest, user: User, role: Role | None, token: Token | None = None) -> Member | User:
    """Return the caller as a member of the workspace, or as a user if the route has no role and so no workspace."""
    assert request.resolver_match
    return access_member(user, request.resolver_match.kwargs["workspace"], role, token) if role else user


VIEWERS, EDITORS, ADMINS = ([ApiToken(role), SignInCookie(role)] for role in Role)
# Every member, also with a token that can only ask.
ASKERS = [ApiToken(Role.VIEWER, is_for_asking=True), SignInCookie(Role.VIEWER)]
ACCOUNTS = [ApiToken(None), SignInCookie(None)]
# For routes that make credentials. A leaked token could otherwise make one that outlasts it.
SIGNED_IN_ADMINS = [ApiToken(Role.ADMIN, is_enough=False), SignInCookie(Role.ADMIN)]
SIGNED_IN_ACCOUNTS = [ApiToken(None, is_enough=False), SignInCookie(None)]
