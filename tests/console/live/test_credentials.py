"""What opens a socket behind a proxy, and what keeps it open."""

from datetime import timedelta
from types import SimpleNamespace

import pytest
from django.utils import timezone

from console.live.credentials import Credentials, admit, still_valid
from flows.workspaces.tokens import issue_token


def test_a_socket_ends_when_its_token_expires(member, time_machine):
    token, _ = issue_token(member.user, "listener", days=1)
    held = {Credentials(member, token_id=token.pk)}
    assert still_valid(held) == held
    time_machine.move_to(timezone.now() + timedelta(days=2))
    assert still_valid(held) == set()


@pytest.mark.parametrize(("origin", "admitted"), [(b"https://sayso.test", True), (b"http://sayso.test", False)])
def test_a_cookie_needs_the_public_origin_with_its_tls(member, settings, origin, admitted):
    settings.PUBLIC_URL, settings.ALLOWED_HOSTS = "https://sayso.test", ["sayso.test"]
    scope = {
        "headers": [(b"host", b"sayso.test"), (b"origin", origin)],
        "url_route": {"kwargs": {"workspace": "default"}},
        "user": member.user,
        "session": SimpleNamespace(session_key="key"),
    }
    assert bool(admit(scope)) == admitted
