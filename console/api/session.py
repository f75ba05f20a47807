"""Signing in and out."""

from django.contrib.auth import authenticate, login, logout
from django.http import HttpRequest
from django.middleware.csrf import get_token
from ninja import Router

from console.api.auth import require_csrf
from console.api.schemas.people import Membership, Session, SetPasswordBody, SignInBody
from executions.node.jobs import this_host
from executions.runners.launch import sandbox_kind
from flows.workspaces.accounts import redeem_password_link
from flows.workspaces.errors import InvalidError

# Ninja checks CSRF only as part of cookie auth, so each route here that changes something does it itself.
router = Router(tags=["Session"], auth=None)


@router.get("", response=Session)
def get_session(request: HttpRequest) -> Session:
    """Who is signed in. Also sets the CSRF cookie."""
    get_token(request)
    if not request.user.is_authenticated:
        return Session(username=None, workspaces=[], unconfined=False)
    memberships = request.user.memberships.order_by("workspace__name").values_list("workspace__name", "role")
    host = this_host()
    return Session(
        username=request.user.username,
        workspaces=[Membership(name=name, role=role) for name, role in memberships],
        unconfined=sandbox_kind(host) == "none" and (host.sandbox != "auto" or host.may_run_unconfined()),
    )


@router.post("", response=Session)
def sign_in(request: HttpRequest, body: SignInBody) -> Session:
    require_csrf(request)
    user = authenticate(request, username=body.username.strip().lower(), password=body.password)
    if user is None:
        raise InvalidError("The username or the password is wrong.")
    login(request, user)
    return get_session(request)


@router.delete("", response={204: None})
def sign_out(request: HttpRequest) -> None:
    require_csrf(request)
    logout(request)


@router.post("/password", response=Session)
def set_password(request: HttpRequest, body: SetPasswordBody) -> Session:
    """Set a password through a one-time link, and sign in."""
    require_csrf(request)
    login(request, redeem_password_link(body.token, body.password))
    return get_session(request)
