"""Signing in and out."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.middleware.csrf import get_token
from django.urls import reverse
from ninja import Router

from console.api.auth import require_csrf
from console.schemas.session import (
    Membership,
    PasswordLinkBody,
    PasswordLinkPreview,
    Redirect,
    Session,
    SetPasswordBody,
    SignInBody,
    Sso,
    StartSsoBody,
)
from console.sign_in import sessions, sso
from console.sign_in.guessing import check_password
from executions.coordinator.disk_care import disk_problem
from executions.runtime.host import this_host
from executions.worker.programs.launch import network_problem, sandbox_kind
from flows.workspaces.invitations import access_invitation
from flows.workspaces.passwords import access_password_link, redeem_password_link

# Ninja checks CSRF only as part of cookie auth, so each route here that changes something does it itself.
router = Router(tags=["Session"], auth=None)


@router.get("", response=Session)
def get_session(request: HttpRequest) -> Session:
    """Who is signed in. Also sets the CSRF cookie."""
    get_token(request)
    user = request.user
    if not user.is_authenticated:
        return Session(sso=_sso(request))
    memberships = user.memberships.order_by("workspace__name").values_list("workspace__name", "role")
    host = this_host()
    return Session(
        username=user.username,
        workspaces=[Membership(name=name, role=role) for name, role in memberships],
        unconfined=sandbox_kind(host) == "none" and (host.sandbox != "auto" or host.may_run_unconfined),
        network_problem=network_problem(host.network) if host.sandbox == "auto" else None,
        disk_problem=disk_problem(),
        is_owner=user.is_owner,
        has_password=user.has_usable_password(),
        sso=_sso(request),
    )


@router.post("", response=Session)
def sign_in(request: HttpRequest, response: HttpResponse, body: SignInBody) -> Session:
    """After too many failures the answer is 429, with `Retry-After`."""
    require_csrf(request)
    sessions.begin(request, response, check_password(request, body.username, body.password), "password")
    return get_session(request)


@router.delete("", response={204: None})
def sign_out(request: HttpRequest) -> None:
    require_csrf(request)
    sessions.end(request)


@router.post("/password/preview", response=PasswordLinkPreview)
def preview_password_link(request: HttpRequest, body: PasswordLinkBody) -> PasswordLinkPreview:
    """Whose password a one-time link would set. Changes nothing. It is a POST to keep the token out of access logs."""
    return PasswordLinkPreview(username=access_password_link(body.token).user.username)


@router.post("/password", response=Session)
def set_password(request: HttpRequest, response: HttpResponse, body: SetPasswordBody) -> Session:
    """Set a password through a one-time link, and sign in."""
    require_csrf(request)
    sessions.begin(request, response, redeem_password_link(body.token, body.password), "password link")
    return get_session(request)


@router.post("/sso", response=Redirect)
def start_sso(request: HttpRequest, body: StartSsoBody) -> Redirect:
    """Begin single sign-on. The browser comes back signed in at `next`, or else with `sso.failure` in the session."""
    require_csrf(request)
    if body.invitation is None:
        return Redirect(url=sso.start(request, sso.Intent(body.next)))
    invitation = access_invitation(body.invitation)
    intent = sso.Intent(
        body.next, invitation.pk, invitation.inviter.user.username, invitation.username or body.username
    )
    return Redirect(url=sso.start(request, intent))


def _sso(request: HttpRequest) -> Sso | None:
    if settings.OIDC is None:
        return None
    return Sso(
        name=settings.OIDC.name,
        start=reverse("api:start_sso"),
        connected=request.user.is_authenticated and request.user.identities.exists(),
        failure=sso.last_failure(request),
    )
