"""API tokens: one's own, and those of a workspace's service accounts."""

from ninja import Query, Router

from console.api.auth import ACCOUNTS, ADMINS, SIGNED_IN_ACCOUNTS, SIGNED_IN_ADMINS, AccountRequest, MemberRequest
from console.schemas.base import Page
from console.schemas.paging import Paging
from console.schemas.session import NewToken, Token, TokenApproversBody, TokenBody
from flows.workspaces import tokens
from flows.workspaces.accounts import access_service_account
from flows.workspaces.models import User

own_router = Router(tags=["Tokens"])
router = Router(tags=["Tokens"])


@own_router.get("/account/tokens", response=Page[Token], auth=ACCOUNTS)
def list_tokens(request: AccountRequest, paging: Query[Paging]) -> Page[Token]:
    """Yours, expired ones included."""
    return paging.newest_first(request.auth.tokens.all(), Token.model_validate)


@own_router.post("/account/tokens", response=NewToken, auth=SIGNED_IN_ACCOUNTS)
def create_token(request: AccountRequest, body: TokenBody) -> NewToken:
    """It acts as you, in all of your workspaces. Needs a sign-in."""
    return _issue(request.auth, body, by=request.auth)


@own_router.delete("/account/tokens/{int:id}", response={204: None}, auth=ACCOUNTS)
def revoke_token(request: AccountRequest, id: int) -> None:
    tokens.revoke_token(request.auth, id, by=request.auth)


@router.get("/service-accounts/{account}/tokens", response=Page[Token], auth=ADMINS)
def list_service_tokens(request: MemberRequest, account: str, paging: Query[Paging]) -> Page[Token]:
    """`account` is its whole username, `WORKSPACE:NAME`."""
    return paging.newest_first(access_service_account(request.auth, account).tokens.all(), Token.model_validate)


@router.post("/service-accounts/{account}/tokens", response=NewToken, auth=SIGNED_IN_ADMINS)
def create_service_token(request: MemberRequest, account: str, body: TokenBody) -> NewToken:
    """Needs a sign-in."""
    return _issue(access_service_account(request.auth, account), body, by=request.auth.user)


@router.put("/service-accounts/{account}/tokens/{int:id}/approvers", response=Token, auth=SIGNED_IN_ADMINS)
def set_token_approvers(request: MemberRequest, account: str, id: int, body: TokenApproversBody) -> Token:
    """Change whom a token with the scope `ask` asks. Its open requests stay as they are. Needs a sign-in."""
    user = access_service_account(request.auth, account)
    return Token.model_validate(tokens.fix_approvers(user, id, body.approvers, by=request.auth.user))


@router.delete("/service-accounts/{account}/tokens/{int:id}", response={204: None}, auth=ADMINS)
def revoke_service_token(request: MemberRequest, account: str, id: int) -> None:
    tokens.revoke_token(access_service_account(request.auth, account), id, by=request.auth.user)


def _issue(user: User, body: TokenBody, by: User) -> NewToken:
    token, text = tokens.issue_token(user, body.name, body.days, by=by, scope=body.scope, approvers=body.approvers)
    return NewToken(**dict(Token.model_validate(token)), token=text)
