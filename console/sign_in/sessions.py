"""Beginning and ending a browser's sign-in, by password or by single sign-on."""

from typing import Literal

from django.conf import settings
from django.contrib.auth import login, logout
from django.http import HttpRequest, HttpResponse
from django.utils.crypto import constant_time_compare, salted_hmac

from console.sign_in.addresses import client_address
from flows.base.write import write
from flows.workspaces import audit
from flows.workspaces.models import User

Method = Literal["password", "password link", "invitation", "sso"]

_KNOWN_BROWSER_COOKIE = "sayso_browser"
_KNOWN_FOR_SECONDS = 365 * 24 * 60 * 60


def begin(request: HttpRequest, response: HttpResponse, user: User, method: Method) -> None:
    with write():
        request.session.clear_expired()
        login(request, user)
        audit.record_for_account(user, user, "session.sign_in", _circumstances(request, method))
    remember_browser(response, user)


def end(request: HttpRequest) -> None:
    with write():
        user = request.user
        logout(request)
        if user.is_authenticated:
            audit.record_for_account(user, user, "session.sign_out")


def record_failure(request: HttpRequest, user: User | None, method: Method, name: str = "unknown account") -> None:
    with write():
        if user:
            audit.record_for_account(user, None, "session.fail", _circumstances(request, method))
        else:
            audit.record(None, None, "session.fail", name, _circumstances(request, method))


def remember_browser(response: HttpResponse, user: User) -> None:
    response.set_cookie(
        _KNOWN_BROWSER_COOKIE,
        _mark(user),
        max_age=_KNOWN_FOR_SECONDS,
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Strict",
    )


def is_known_browser(request: HttpRequest, user: User) -> bool:
    """Whether this browser has signed in to the account since the password last changed."""
    return constant_time_compare(request.COOKIES.get(_KNOWN_BROWSER_COOKIE, ""), _mark(user))


def _mark(user: User) -> str:
    return salted_hmac("sayso.known-browser", user.get_session_auth_hash(), algorithm="sha256").hexdigest()


def _circumstances(request: HttpRequest, method: Method) -> dict[str, str]:
    return {"method": method, "address": client_address(request)}
