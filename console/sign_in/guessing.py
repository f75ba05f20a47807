"""Checking a password, within limits on how often that may fail."""

import threading

from django.contrib.auth import authenticate
from django.http import HttpRequest

from console.sign_in import sessions
from console.sign_in.addresses import client_network
from flows.base.errors import InvalidError
from flows.base.write import release_connection
from flows.workspaces.models import User
from flows.workspaces.rate_limits import Limit, limited

# A check takes 100 MB while it lasts, and anyone may ask for one.
_checks = threading.Semaphore(2)


def check_password(request: HttpRequest, username: str, password: str) -> User:
    """An account that is absent or disabled is answered, and limited, just as a wrong password is."""
    account = User.objects.filter(username=username).first()
    with limited(*_limits(request, username, account)):
        release_connection()
        with _checks:
            user = authenticate(request, username=username, password=password)
        if user is None:
            sessions.record_failure(request, account, "password")
            raise InvalidError("The username or the password is wrong.")
    return user


def confirm_password(request: HttpRequest, user: User, password: str) -> None:
    """Check a signed-in person's password, before a change that a stolen cookie must not be enough for."""
    try:
        check_password(request, user.username, password)
    except InvalidError:
        raise InvalidError("Your current password is wrong.") from None


def address_limit(request: HttpRequest) -> Limit:
    return Limit(("address", client_network(request)), failures=50)


def inviter_limit(inviter: str) -> Limit:
    """Limit refused sign-ups by inviter, across all their links, since a refusal reveals that a name is taken."""
    return Limit(("inviter", inviter), failures=20)


def _limits(request: HttpRequest, username: str, account: User | None) -> list[Limit]:
    # Strangers cannot spend this allowance, so they cannot lock people out of their own browsers.
    if account and sessions.is_known_browser(request, account):
        return [Limit(("known browser", username), failures=10)]
    return [
        Limit(("account at address", username, client_network(request)), failures=10),
        Limit(("account", username), failures=30),
        address_limit(request),
    ]
