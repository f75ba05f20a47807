"""Who is asking, and whether their role allows it. This runs before a request's body is read."""

from django.conf import settings
from django.http import HttpRequest
from ninja.security import HttpBearer
from ninja.security.base import AuthBase
from ninja.utils import check_csrf

from flows.workspaces.errors import ForbiddenError
from flows.workspaces.members import access_member
from flows.workspaces.models import Member, User
from flows.workspaces.roles import Role
from flows.workspaces.tokens import find_token


class MemberRequest(HttpRequest):
    auth: Member


class ApiToken(HttpBearer):
    def __init__(self, role: Role) -> None:
        super().__init__()
        self.role = role

    def authenticate(self, request: HttpRequest, token: str) -> Member | None:
        found = find_token(token.strip())
        return _member(request, found.user, self.role) if found else None


class SignInCookie(AuthBase):
    """Ninja's own checks CSRF first, and so answers 403 where there are no credentials at all."""

    openapi_type = "apiKey"
    openapi_in = "cookie"
    openapi_name = settings.SESSION_COOKIE_NAME
    # Tells the OpenAPI page to send the token.
    csrf = True

    def __init__(self, role: Role) -> None:
        super().__init__()
        self.role = role

    def __call__(self, request: HttpRequest) -> Member | None:
        if not request.user.is_authenticated:
            return None
        require_csrf(request)
        return _member(request, request.user, self.role)


def require_csrf(request: HttpRequest) -> None:
    if check_csrf(request):
        raise ForbiddenError(
            "The request's CSRF token or origin is wrong. Reload the page; behind a proxy, set SAYSO_PUBLIC_URL."
        )


def _member(request: HttpRequest, user: User, role: Role) -> Member:
    assert request.resolver_match
    return access_member(user, request.resolver_match.kwargs["workspace"], role)


VIEWERS, EDITORS, ADMINS = ([ApiToken(role), SignInCookie(role)] for role in Role)
