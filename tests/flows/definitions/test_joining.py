"""Invitations, and the names that flows trust."""

from datetime import timedelta

import pytest
from django.utils import timezone

from flows.base.errors import ConflictError, ForbiddenError, InvalidError, NotFoundError
from flows.definitions.joining import accept_as_newcomer, accept_invitation, join_uninvited, naming
from flows.definitions.versions import save_version
from flows.language.names import Approver
from flows.workspaces.accounts import add_user
from flows.workspaces.disabling import disable_member, enable_member
from flows.workspaces.invitations import access_invitation, invitations_to, invite, revoke_invitation
from flows.workspaces.members import assign_role, remove_member
from flows.workspaces.models import User
from flows.workspaces.roles import Role
from tests.support.flow_builders import approval, flow_source


def invitation_id(admin, username=""):
    invitation, _ = invite(admin, Role.EDITOR, username, days=7)
    return invitation.pk


def save_naming(member, flow, *usernames, **fields):
    step = approval(approvers=[f"user:{name}" for name in usernames], **fields)
    save_version(member, "Flow", flow_source(step, name=flow))


def test_an_invitation_lets_one_person_in(member):
    invitation = invitation_id(member)
    joined = accept_as_newcomer(invitation, "first", None)
    assert (joined.workspace, joined.role) == (member.workspace, "editor")
    with pytest.raises(NotFoundError, match="already used"):
        accept_as_newcomer(invitation, "second", None)
    assert not User.objects.filter(username="second").exists()


def test_a_refusal_uses_nothing_up(member):
    invitation, stranger = invitation_id(member), add_user("stranger", "other", Role.VIEWER).user
    with pytest.raises(ConflictError, match="taken"):
        accept_as_newcomer(invitation, "stranger", None)
    with pytest.raises(InvalidError):
        accept_as_newcomer(invitation, "default:ci", None)
    with pytest.raises(ConflictError, match="already a member"):
        accept_invitation(invitation, member.user)
    assert accept_invitation(invitation, stranger).role == "editor"


ENDINGS = {
    "it expires": lambda admin, pk, clock: clock.move_to(timezone.now() + timedelta(days=8)),
    "it is revoked": lambda admin, pk, clock: revoke_invitation(admin, pk),
    "the inviter is removed": lambda admin, pk, clock: remove_member(admin, "inviter"),
    "the inviter was demoted": lambda admin, pk, clock: [assign_role(admin, "inviter", role) for role in Role],
    "the inviter was disabled": lambda admin, pk, clock: [f(admin, "inviter") for f in (disable_member, enable_member)],
}


@pytest.mark.parametrize("ending", ENDINGS)
def test_an_invitation_stops_working_once(member, time_machine, ending):
    invitation, text = invite(add_user("inviter", "default", Role.ADMIN), Role.ADMIN, "", days=7)
    assert access_invitation(text) == invitation
    ENDINGS[ending](member, invitation.pk, time_machine)
    assert not invitations_to(member.workspace)
    with pytest.raises(NotFoundError):
        access_invitation(text)
    with pytest.raises(NotFoundError):
        accept_as_newcomer(invitation.pk, "newcomer", None)


def test_an_invitation_made_out_to_a_name_admits_no_other(member):
    invitation = invitation_id(member, "expected")
    with pytest.raises(ForbiddenError, match="only for the account 'expected'"):
        accept_as_newcomer(invitation, "another", None)
    assert accept_as_newcomer(invitation, "expected", None).user.username == "expected"


def test_an_approvers_name_takes_an_invitation_made_out_to_it(member):
    save_naming(member, "release", "lead", "auditor")
    save_naming(member, "release", "owner")
    squatter = add_user("auditor", "other", Role.VIEWER).user
    for claim in (
        lambda: accept_as_newcomer(invitation_id(member), "lead", None),
        lambda: join_uninvited("default", "lead"),
        lambda: accept_invitation(invitation_id(member), squatter),
    ):
        with pytest.raises(ConflictError, match="reserved"):
            claim()
    assert accept_as_newcomer(invitation_id(member, "lead"), "lead", None).user.username == "lead"


def test_a_removed_persons_name_is_never_free_again(member):
    add_user("leaver", "default", Role.EDITOR)
    remove_member(member, "leaver")
    with pytest.raises(ConflictError, match="taken"):
        accept_as_newcomer(invitation_id(member, "leaver"), "leaver", None)


def test_only_current_versions_that_ask_the_person_are_listed(member):
    save_naming(member, "asks", "lead")
    save_naming(member, "asked-once", "lead")
    save_naming(member, "asked-once", "owner")
    save_naming(member, "only-mentions", "leader", target="Has user:lead seen it?")
    save_naming(add_user("stranger", "other", Role.ADMIN), "elsewhere", "lead")
    assert naming(member.workspace, "Flow", Approver.for_user("lead")) == ["asks"]
