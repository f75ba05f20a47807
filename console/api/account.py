"""What an account does outside any one workspace."""

from django.contrib.auth import update_session_auth_hash
from django.http import HttpResponse
from ninja import Router

from console.api.auth import ACCOUNTS, SIGNED_IN_ACCOUNTS, AccountRequest
from console.schemas.session import ChangePasswordBody, ConnectSsoBody, Membership, Redirect, WorkspaceBody
from console.sign_in import sessions, sso
from console.sign_in.guessing import confirm_password
from flows.workspaces import accounts
from flows.workspaces.passwords import hash_password, store_password

router = Router(tags=["Account"])


@router.post("/account/password", response={204: None}, auth=SIGNED_IN_ACCOUNTS)
def change_password(request: AccountRequest, response: HttpResponse, body: ChangePasswordBody) -> None:
    """Your other sign-ins end, and your tokens stay. Needs a sign-in."""
    confirm_password(request, request.auth, body.current_password)
    store_password(request.auth, hash_password(body.password), by=request.auth)
    update_session_auth_hash(request, request.auth)
    sessions.remember_browser(response, request.auth)


@router.post("/account/sso", response=Redirect, auth=SIGNED_IN_ACCOUNTS)
def connect_sso(request: AccountRequest, body: ConnectSsoBody) -> Redirect:
    """Begin connecting your identity at the provider to this account. Needs a sign-in."""
    confirm_password(request, request.auth, body.password)
    return Redirect(url=sso.start(request, sso.Intent(body.next, connect_to=request.auth.pk)))


@router.post("/workspaces", response=Membership, auth=ACCOUNTS)
def create_workspace(request: AccountRequest, body: WorkspaceBody) -> Membership:
    """For an owner of the server, who becomes its admin."""
    member = accounts.create_workspace(request.auth, body.name)
    return Membership(name=member.workspace.name, role=member.role)
