"""The limits on failed sign-ins, and whose address a request counts against."""

from datetime import timedelta

import pytest
from django.http import HttpResponse
from django.test import RequestFactory
from django.utils import timezone

from console.sign_in.addresses import client_network
from console.sign_in.guessing import check_password
from console.sign_in.sessions import remember_browser
from flows.base.errors import InvalidError, TooOftenError
from flows.workspaces.accounts import add_user
from flows.workspaces.models import AuditEntry, Guess
from flows.workspaces.roles import Role
from tests.support.server import PASSWORD


@pytest.fixture
def user(member):
    return add_user("editor", "default", Role.EDITOR, PASSWORD).user


def request_from(address, cookies=None, **headers):
    request = RequestFactory().post("/", REMOTE_ADDR=address, **headers)
    request.COOKIES = cookies or {}
    return request


def fail(times, address, username="editor", cookies=None):
    for _ in range(times):
        with pytest.raises(InvalidError):
            check_password(request_from(address, cookies), username, "wrong")


def is_limited(address, username="editor", cookies=None):
    try:
        check_password(request_from(address, cookies), username, PASSWORD)
    except TooOftenError:
        return True
    return False


def cookies_of(user):
    response = HttpResponse()
    remember_browser(response, user)
    return {name: cookie.value for name, cookie in response.cookies.items()}


def test_ten_failures_stop_one_address_for_a_quarter_of_an_hour(user, time_machine):
    time_machine.move_to(timezone.now(), tick=False)
    fail(10, "192.0.2.1")
    assert not is_limited("192.0.2.2")
    time_machine.shift(timedelta(minutes=14))
    for _ in range(10):
        with pytest.raises(TooOftenError) as refused:
            check_password(request_from("192.0.2.1"), "editor", PASSWORD)
    assert refused.value.wait_seconds == 60
    time_machine.shift(timedelta(minutes=1))
    assert not is_limited("192.0.2.1")


def test_signing_in_successfully_counts_for_nothing(user):
    assert not any(is_limited("192.0.2.1") for _ in range(12))


def test_strangers_at_many_addresses_are_stopped_but_lock_no_known_browser_out(member, user):
    for n in range(3):
        fail(10, f"192.0.2.{n}")
    assert is_limited("192.0.2.9")
    assert is_limited("192.0.2.9", cookies=cookies_of(member.user))
    assert not is_limited("192.0.2.1", cookies=cookies_of(user))

    fail(10, "192.0.2.9", cookies=cookies_of(user))
    assert is_limited("192.0.2.9", cookies=cookies_of(user))


def test_one_address_cannot_try_account_after_account(user):
    for n in range(50):
        fail(1, "192.0.2.1", f"guess-{n}")
    assert is_limited("192.0.2.1")


def test_an_unknown_name_is_limited_like_any_other_and_never_stored(user):
    fail(10, "192.0.2.1", "a password in the wrong box")
    assert is_limited("192.0.2.1", "a password in the wrong box")
    assert AuditEntry.objects.filter(action="session.fail", workspace="").count() == 10
    assert "wrong box" not in str([*Guess.objects.values(), *AuditEntry.objects.values()])


@pytest.mark.parametrize(
    ("proxies", "forwarded", "counted"),
    [
        (0, "192.0.2.1", "127.0.0.1"),
        (1, "198.51.100.1, 192.0.2.1", "192.0.2.1"),
        (2, "198.51.100.1, 192.0.2.1, 192.0.2.2", "192.0.2.1"),
        (1, "", "127.0.0.1"),
        (2, "192.0.2.1", "127.0.0.1"),
        (1, "not an address", "127.0.0.1"),
        (1, "2001:db8::1:2:3:4", "2001:db8::/64"),
        (1, "::ffff:192.0.2.1", "192.0.2.1"),
        (1, "192.0.2.1:50000", "192.0.2.1"),
        (1, "[2001:db8::1]:50000", "2001:db8::/64"),
    ],
)
def test_only_what_a_trusted_proxy_wrote_is_believed(settings, proxies, forwarded, counted):
    settings.PROXIES = proxies
    assert client_network(request_from("127.0.0.1", HTTP_X_FORWARDED_FOR=forwarded)) == counted
