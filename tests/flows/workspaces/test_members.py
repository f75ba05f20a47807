"""Roles, removal and disabling, and how far one workspace's admin reaches."""

import pytest

from flows.base.errors import ConflictError, ForbiddenError, InvalidError, NotFoundError
from flows.workspaces.accounts import add_user, create_service_account, create_workspace, ensure_owner, set_owner
from flows.workspaces.disabling import disable_member, disable_user, enable_member
from flows.workspaces.members import assign_role, remove_member, standing_changed
from flows.workspaces.models import User
from flows.workspaces.passwords import password_link, password_link_for_member
from flows.workspaces.roles import Role
from flows.workspaces.tokens import find_token, issue_token

POWERS = [disable_member, enable_member, lambda admin, name: password_link_for_member(admin, name, "")]


@pytest.fixture
def announced():
    heard = []

    def listen(user, workspace, **_):
        heard.append((user.username, workspace.name))

    standing_changed.connect(listen)
    yield heard
    standing_changed.disconnect(listen)


def test_each_change_of_standing_is_announced_once_a_workspace(member, colleague, announced):
    add_user("editor", "other", Role.VIEWER)
    assign_role(member, "editor", Role.EDITOR)
    assert announced == []

    assign_role(member, "editor", Role.VIEWER)
    for _ in range(2):
        disable_user(colleague.user, by=None)
    remove_member(member, "editor")
    assert sorted(announced) == [("editor", "default")] * 3 + [("editor", "other")]


@pytest.mark.parametrize("power", POWERS)
def test_an_account_that_reaches_beyond_the_workspace_is_out_of_its_admins_hands(member, colleague, stranger, power):
    add_user("stranger", "default", Role.VIEWER)
    set_owner(colleague.user, True)
    for name in ("stranger", "editor"):
        with pytest.raises(ForbiddenError, match="reaches beyond"):
            power(member, name)


@pytest.mark.parametrize("power", [*POWERS, remove_member, lambda admin, name: assign_role(admin, name, Role.VIEWER)])
def test_an_account_elsewhere_looks_like_none_at_all(member, stranger, power):
    for name in ("stranger", "absent"):
        with pytest.raises(NotFoundError, match=f"^'{name}' is not a member of this workspace"):
            power(member, name)


def test_only_an_owner_creates_workspaces_and_adds_accounts_unasked(member, stranger):
    with pytest.raises(ForbiddenError):
        create_workspace(member.user, "new")
    set_owner(member.user, True)
    assert assign_role(create_workspace(member.user, "new"), "stranger", Role.EDITOR).workspace.name == "new"
    with pytest.raises(ConflictError):
        create_workspace(member.user, "other")
    with pytest.raises(InvalidError):
        create_workspace(member.user, "Not/a name")


def test_the_first_account_owns_the_server(db):
    assert ensure_owner().user.is_owner


def test_a_disabled_admin_does_not_count_as_one(member):
    add_user("second", "default", Role.ADMIN)
    disable_member(member, "second")
    for leave in (disable_member, remove_member, lambda admin, name: assign_role(admin, name, Role.EDITOR)):
        with pytest.raises(ConflictError, match="only admin"):
            leave(member, "owner")


def test_enabling_an_account_revives_neither_tokens_nor_sign_ins(member, colleague):
    _, token = issue_token(colleague.user, "laptop")
    sign_in = colleague.user.get_session_auth_hash()
    disable_member(member, "editor")
    with pytest.raises(ConflictError, match="disabled"):
        issue_token(User.objects.get(username="editor"), "another")
    enable_member(member, "editor")

    user = User.objects.get(username="editor")
    assert user.is_active
    assert find_token(token) is None
    assert user.get_session_auth_hash() != sign_in


def test_a_service_account_stays_a_program_in_one_workspace(member, stranger):
    service = create_service_account(member, "ci", Role.EDITOR).user
    assert (service.username, service.has_usable_password()) == ("default:ci", False)
    assert create_service_account(stranger, "ci", Role.EDITOR).user != service
    set_owner(stranger.user, True)
    for attempt in (
        lambda: assign_role(member, "default:ci", Role.ADMIN),
        lambda: create_service_account(member, "boss", Role.ADMIN),
        lambda: assign_role(stranger, "default:ci", Role.VIEWER),
        lambda: add_user("default:ci", "default", Role.EDITOR, "a long enough password"),
        lambda: set_owner(service, True),
    ):
        with pytest.raises(InvalidError):
            attempt()
    with pytest.raises(ConflictError, match="no password"):
        password_link(service, "")
    with pytest.raises(ConflictError, match="already"):
        create_service_account(member, "ci", Role.VIEWER)


def test_a_service_account_made_again_has_none_of_its_old_tokens(member):
    _, token = issue_token(create_service_account(member, "ci", Role.EDITOR).user, "deploy")
    remove_member(member, "default:ci")
    create_service_account(member, "ci", Role.EDITOR)
    assert find_token(token) is None
