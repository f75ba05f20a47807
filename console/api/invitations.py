"""Invitations: made in a workspace, and accepted from outside it."""

from django.http import HttpRequest, HttpResponse
from ninja import Query, Router

from console.api.auth import ADMINS, SIGNED_IN_ACCOUNTS, SIGNED_IN_ADMINS, AccountRequest, MemberRequest, require_csrf
from console.api.session import get_session
from console.schemas.base import Page
from console.schemas.paging import Paging
from console.schemas.people import Invitation, InvitationBody, InvitationPreview, InviteBody, NewInvitation, SignUpBody
from console.schemas.session import Session
from console.sign_in import sessions
from console.sign_in.addresses import base_url
from console.sign_in.guessing import address_limit, inviter_limit
from flows.definitions import joining
from flows.workspaces import invitations, models
from flows.workspaces.passwords import hash_password
from flows.workspaces.rate_limits import limited

router = Router(tags=["Invitations"])
guest_router = Router(tags=["Invitations"])


@router.get("/invitations", response=Page[Invitation], auth=ADMINS)
def list_invitations(request: MemberRequest, paging: Query[Paging]) -> Page[Invitation]:
    """Those that can still be accepted."""
    return paging.newest_first(invitations.invitations_to(request.auth.workspace), _present)


@router.post("/invitations", response=NewInvitation, auth=SIGNED_IN_ADMINS)
def create_invitation(request: MemberRequest, body: InviteBody) -> NewInvitation:
    """A link for one person. It ends early if you stop being an admin. Needs a sign-in."""
    invitation, text = invitations.invite(request.auth, body.role, body.username, body.days)
    return NewInvitation(**dict(_present(invitation)), url=f"{base_url(request)}/invite#{text}")


@router.delete("/invitations/{int:id}", response={204: None}, auth=ADMINS)
def revoke_invitation(request: MemberRequest, id: int) -> None:
    invitations.revoke_invitation(request.auth, id)


@guest_router.post("/invitation/preview", response=InvitationPreview, auth=None)
def preview_invitation(request: HttpRequest, body: InvitationBody) -> InvitationPreview:
    """Changes nothing. It is a POST to keep the token out of access logs."""
    return _present(invitations.access_invitation(body.token))


@guest_router.post("/invitation/accept", response=Session, auth=SIGNED_IN_ACCOUNTS)
def accept_invitation(request: AccountRequest, body: InvitationBody) -> Session:
    """Join as the account that is signed in."""
    joining.accept_invitation(invitations.access_invitation(body.token).pk, request.auth)
    return get_session(request)


@guest_router.post("/invitation/sign-up", response=Session, auth=None)
def sign_up(request: HttpRequest, response: HttpResponse, body: SignUpBody) -> Session:
    """Join as a new account, and sign in to it."""
    require_csrf(request)
    invitation = invitations.access_invitation(body.token)
    with limited(address_limit(request), inviter_limit(invitation.inviter.user.username)):
        member = joining.accept_as_newcomer(invitation.pk, body.username, hash_password(body.password))
    sessions.begin(request, response, member.user, "invitation")
    return get_session(request)


def _present(invitation: models.Invitation) -> Invitation:
    return Invitation(
        id=invitation.pk,
        workspace=invitation.inviter.workspace.name,
        role=invitation.role,
        username=invitation.username or None,
        invited_by=invitation.inviter.user.username,
        created_at=invitation.created_at,
        expires_at=invitation.expires_at,
    )
