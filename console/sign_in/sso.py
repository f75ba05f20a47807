"""Single sign-on: leaving for the provider, and deciding whose account comes back."""

from dataclasses import asdict, dataclass
from urllib.parse import urlencode, urlsplit

from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_GET

from console.environment import Oidc
from console.sign_in import sessions
from console.sign_in.guessing import inviter_limit
from flows.base.errors import ActionError, ForbiddenError, InvalidError, NotFoundError
from flows.base.write import write
from flows.definitions import joining
from flows.workspaces.accounts import Claims, account_of, connect_identity
from flows.workspaces.contacts import adopt_email
from flows.workspaces.groups import follow_provider
from flows.workspaces.models import User
from flows.workspaces.rate_limits import limited

_INTENT = "sso_intent"
_FAILURE = "sso_failure"


@dataclass(frozen=True)
class Intent:
    """What the person set out to do. It waits in their session while they are at the provider."""

    next: str
    invitation_id: int | None = None
    # These two are for a newcomer with an invitation.
    inviter: str = ""
    username: str = ""
    # The signed-in account that the identity is to be connected to.
    connect_to: int | None = None


def start(request: HttpRequest, intent: Intent) -> str:
    """Begin single sign-on, and return where to send the browser."""
    _configured()
    is_path = intent.next.startswith("/") and intent.next.isprintable()
    if not (is_path and url_has_allowed_host_and_scheme(intent.next, allowed_hosts=None)):
        raise InvalidError("`next` must be a path on this server.")
    from console.sign_in import provider

    url = provider.authorization_url(request)
    request.session[_INTENT] = asdict(intent)
    request.session.pop(_FAILURE, None)
    return url


def last_failure(request: HttpRequest) -> str | None:
    return request.session.get(_FAILURE)


@require_GET
def callback(request: HttpRequest) -> HttpResponse:
    intent = Intent(**request.session.get(_INTENT, {"next": "/"}))
    try:
        return _finish(request, intent)
    except ActionError as error:
        # The message is not put in the address, where anyone could put their own words on the sign-in page.
        request.session[_FAILURE] = str(error)
        return HttpResponseRedirect(_page_for_failure(request, intent))


def _page_for_failure(request: HttpRequest, intent: Intent) -> str:
    if intent.connect_to and request.user.is_authenticated:
        return urlsplit(intent.next)._replace(query="sso=failed").geturl()
    return f"/sign-in?{urlencode({'sso': 'failed', 'next': intent.next})}"


def _finish(request: HttpRequest, intent: Intent) -> HttpResponse:
    if _INTENT not in request.session:
        raise ForbiddenError("This browser has no sign-on under way.")
    from console.sign_in import provider

    claims = provider.proven_claims(request)
    del request.session[_INTENT]
    try:
        user = _admit(request, claims, intent)
    except ActionError:
        sessions.record_failure(request, account_of(claims), "sso", claims.email or claims.subject)
        raise
    if claims.groups is not None:
        follow_provider(user, claims.groups)
    # With no domain, nobody answers for the address still being this person's.
    if claims.domain:
        adopt_email(user, claims.email)
    response = HttpResponseRedirect(intent.next)
    sessions.begin(request, response, user, "sso")
    return response


def _admit(request: HttpRequest, claims: Claims, intent: Intent) -> User:
    if intent.connect_to:
        if not request.user.is_authenticated or request.user.pk != intent.connect_to:
            raise ForbiddenError("You were signed out meanwhile. Sign in, and connect again.")
        connect_identity(request.user, claims)
    user = account_of(claims)
    if user is None:
        return _admit_invited(claims, intent) if intent.invitation_id else _admit_uninvited(claims)
    if not user.is_active:
        raise ForbiddenError("Your account is disabled.")
    if intent.invitation_id:
        joining.accept_invitation(intent.invitation_id, user)
    return user


def _admit_invited(claims: Claims, intent: Intent) -> User:
    assert intent.invitation_id
    if not (username := intent.username or claims.email):
        raise InvalidError("The provider gave no verified email. Open the invitation again, and pick a username.")
    with limited(inviter_limit(intent.inviter)), write():
        user = joining.accept_as_newcomer(intent.invitation_id, username, None).user
        connect_identity(user, claims)
    return user


def _admit_uninvited(claims: Claims) -> User:
    oidc = _configured()
    if claims.domain not in oidc.join_domains:
        raise ForbiddenError(
            "No account here is connected to that identity. Ask an admin for an invitation, or sign in with "
            "your password and connect single sign-on in your settings."
        )
    with write():
        user = joining.join_uninvited(oidc.join_workspace, claims.email).user
        connect_identity(user, claims)
    return user


def _configured() -> Oidc:
    if settings.OIDC is None:
        raise NotFoundError("Single sign-on is not set up on this server.")
    return settings.OIDC
