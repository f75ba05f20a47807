"""Signing in, one's own account, and API tokens."""

from datetime import datetime
from typing import Annotated

from pydantic import Field, StringConstraints

from console.schemas.base import Answer, Body
from flows.workspaces.lifetimes import INVITATION_DAYS, LONGEST_TOKEN_DAYS, TOKEN_DAYS
from flows.workspaces.roles import Role, Scope

Username = Annotated[
    str, StringConstraints(strip_whitespace=True, to_lower=True, max_length=150, pattern=r"^[^\x00]*$")
]
Password = Annotated[str, Field(max_length=1024)]
NewPassword = Annotated[Password, Field(description="At least 10 characters, and not a common password.")]
NextPath = Annotated[str, Field(max_length=2000, description="The console's path to come back to.")]


class SignInBody(Body):
    username: Username
    password: Password


class PasswordLinkBody(Body):
    token: str = Field(description="The part of the one-time link after its `#`.")


class PasswordLinkPreview(Answer):
    username: str


class SetPasswordBody(PasswordLinkBody):
    password: NewPassword


class ChangePasswordBody(Body):
    current_password: Password
    password: NewPassword


class StartSsoBody(Body):
    next: NextPath = "/"
    invitation: str | None = Field(None, description="An invitation's token, to accept on coming back.")
    username: Username = Field("", description="For a newcomer with an invitation. By default, their verified email.")


class ConnectSsoBody(Body):
    password: Password
    next: NextPath = "/"


class Redirect(Answer):
    url: str = Field(description="Send the browser there.")


class Membership(Answer):
    name: str
    role: Role


class Sso(Answer):
    name: str = Field(description="What to call the provider on a button.")
    start: str = Field(description="POST here to begin.")
    connected: bool = Field(description="Whether the signed-in account can sign in through it.")
    failure: str | None = Field(description="Why this browser's latest try failed, if it did.")


class Session(Answer):
    username: str | None = Field(None, description="Null while nobody is signed in.")
    workspaces: list[Membership] = Field(default_factory=list)
    unconfined: bool = Field(False, description="Whether steps with no image run outside any sandbox.")
    network_problem: str | None = Field(None, description="Why steps with no image have no network, and the fix.")
    disk_problem: str | None = Field(None, description="What a lack of room on the server's disk stops, and the fix.")
    is_owner: bool = Field(False, description="An owner of the server may create workspaces.")
    has_password: bool = Field(False, description="An account that came through single sign-on has none to change.")
    sso: Sso | None = Field(description="Null unless single sign-on is offered.")
    invitation_days: int = Field(INVITATION_DAYS, description="How long an invitation lasts by default.")
    token_days: int = Field(TOKEN_DAYS, description="How long a token lasts by default.")


class WorkspaceBody(Body):
    name: str = Field(max_length=63, description="Lowercase letters, digits, `.`, `_` and `-`.")


class TokenBody(Body):
    name: str = Field(description="What it is for, in up to 100 characters.")
    days: int = Field(TOKEN_DAYS, ge=1, le=LONGEST_TOKEN_DAYS, description="Until it expires.")
    scope: Scope = Field(Scope.ALL, description="With `ask`, it can only make requests, and read and withdraw those.")
    approvers: list[str] = Field([], max_length=50, description="With `ask`: the only approvers that it can name.")


class TokenApproversBody(Body):
    approvers: list[str] = Field(max_length=50, description="With none, each request names its own.")


class Token(Answer):
    id: int
    name: str
    scope: Scope
    approvers: list[str]
    created_at: datetime
    expires_at: datetime
    last_used_at: datetime | None = Field(description="To within five minutes.")


class NewToken(Token):
    token: str = Field(description="It cannot be shown again.")
