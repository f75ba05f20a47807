"""Tokens and password links."""

from datetime import timedelta

import pytest
from django.utils import timezone

from flows.base.errors import ConflictError, InvalidError, NotFoundError
from flows.workspaces.accounts import Claims, account_of, add_user, connect_identity, set_owner
from flows.workspaces.disabling import disable_member, enable_member
from flows.workspaces.members import assign_role, remove_member
from flows.workspaces.models import Token, User
from flows.workspaces.passwords import password_link, password_link_for_member, redeem_password_link
from flows.workspaces.roles import Role
from flows.workspaces.tokens import find_token, issue_token, revoke_token

NEW_PASSWORD = "a new password for tests"
CLAIMS = Claims("https://provider.test", "1", "", "")


def text_of(link):
    return link.partition("#")[2]


def test_a_token_is_kept_as_a_digest_and_expires_after_ninety_days(member, time_machine):
    _, text = issue_token(member.user, "laptop")
    assert text.removeprefix("sayso_") not in str(Token.objects.values().get())
    time_machine.move_to(timezone.now() + timedelta(days=89))
    assert find_token(text).user == member.user
    time_machine.shift(timedelta(days=2))
    assert find_token(text) is None


def test_a_tokens_use_is_noted_without_a_write_each_time(member, time_machine, django_assert_num_queries):
    token, text = issue_token(member.user, "laptop")
    assert token.last_used_at is None
    find_token(text)
    with django_assert_num_queries(1):
        first_use = find_token(text).last_used_at
    time_machine.move_to(first_use + timedelta(minutes=6))
    find_token(text)
    assert Token.objects.get().last_used_at > first_use


def test_a_token_is_revoked_only_through_its_own_account(member, colleague):
    token, text = issue_token(colleague.user, "laptop")
    with pytest.raises(NotFoundError):
        revoke_token(member.user, token.pk, by=member.user)
    revoke_token(colleague.user, token.pk, by=colleague.user)
    assert find_token(text) is None


@pytest.mark.parametrize("name", ["", " ", "two\nlines", "n" * 101])
def test_a_token_needs_a_name(member, name):
    with pytest.raises(InvalidError):
        issue_token(member.user, name)


def test_a_reset_ends_every_other_way_into_the_account(colleague):
    _, token = issue_token(colleague.user, "left behind")
    connect_identity(colleague.user, CLAIMS)
    spare, used = (text_of(password_link(colleague.user, "")) for _ in range(2))

    assert redeem_password_link(used, NEW_PASSWORD).check_password(NEW_PASSWORD)
    assert (find_token(token), account_of(CLAIMS)) == (None, None)
    for link in (used, spare):
        with pytest.raises(InvalidError, match="already used"):
            redeem_password_link(link, NEW_PASSWORD)


def test_a_first_password_leaves_tokens_alone(member):
    _, token = issue_token(member.user, "made before the first sign-in")
    redeem_password_link(text_of(password_link(member.user, "")), NEW_PASSWORD)
    assert find_token(token)


ENDINGS = {
    "a day passes": lambda admin, clock: clock.move_to(timezone.now() + timedelta(hours=25)),
    "they join another workspace": lambda admin, clock: add_user("editor", "other", Role.ADMIN),
    "they become an owner": lambda admin, clock: set_owner(User.objects.get(username="editor"), True),
    "they are removed": lambda admin, clock: remove_member(admin, "editor"),
    "they are disabled": lambda admin, clock: (disable_member(admin, "editor"), enable_member(admin, "editor")),
    "the issuer is demoted": lambda admin, clock: assign_role(admin, "issuer", Role.EDITOR),
    "the issuer is removed": lambda admin, clock: remove_member(admin, "issuer"),
}


@pytest.mark.parametrize("ending", ENDINGS)
def test_an_admins_link_stops_working_once(member, colleague, time_machine, ending):
    link = password_link_for_member(add_user("issuer", "default", Role.ADMIN), "editor", "")
    ENDINGS[ending](member, time_machine)
    with pytest.raises(InvalidError, match="already used, was replaced by a newer one or has expired"):
        redeem_password_link(text_of(link), NEW_PASSWORD)


def test_an_admin_cannot_give_a_password_to_someone_who_uses_single_sign_on(member, colleague):
    connect_identity(colleague.user, CLAIMS)
    with pytest.raises(ConflictError, match="single sign-on"):
        password_link_for_member(member, "editor", "")


def test_an_identity_belongs_to_one_account_and_one_issuer(member, colleague):
    connect_identity(colleague.user, CLAIMS)
    assert account_of(Claims("https://another.test", CLAIMS.subject, "", "")) is None
    with pytest.raises(ConflictError, match="another account"):
        connect_identity(member.user, CLAIMS)
