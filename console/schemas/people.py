"""A workspace's members, invitations and audit log."""

from datetime import datetime
from typing import Any

from django.db.models import Q
from ninja import Schema
from pydantic import Field

from console.schemas.base import Answer, Body, Moment
from console.schemas.session import NewPassword, Username
from flows.language.triggers import TriggerKind
from flows.workspaces.audit import about_flow
from flows.workspaces.groups import MOST_IN_A_GROUP
from flows.workspaces.lifetimes import INVITATION_DAYS, LONGEST_INVITATION_DAYS
from flows.workspaces.roles import Role

_NO_NUL = r"^[^\x00]*$"


class RoleBody(Body):
    role: Role


class ServiceAccountBody(Body):
    name: str = Field(max_length=63, description="Its username will be `WORKSPACE:NAME`.")
    role: Role = Field(description="Viewer or editor.")


class CoverBody(Body):
    to: Username = Field(description="The delegate, who decides the requests that name this person.")
    until: Moment = Field(description="Within a year.")


class Cover(Answer):
    to: str
    until: datetime


class GroupBody(Body):
    """A field that is left out stays as it is."""

    members: list[str] | None = Field(None, max_length=MOST_IN_A_GROUP, description="The usernames of all its people.")
    sso_group: str | None = Field(
        None, max_length=255, pattern=_NO_NUL, description="The provider's group that it follows. Empty for none."
    )


class Group(Answer):
    name: str
    members: list[str]
    sso_group: str


class GroupDetail(Group):
    flows: list[str] = Field(description="The flows whose current version asks this group, or excludes it.")
    agents: list[str] = Field(description="The agents whose current version asks it.")


class Member(Answer):
    username: str
    role: Role
    is_service: bool
    disabled: bool
    delegate: Cover | None = Field(description="Who covers for them now.")


class MemberTrigger(Answer):
    flow: str
    kind: TriggerKind
    name: str = Field(description="A webhook's name, or a schedule's cron line and zone.")


class OpenRequest(Answer):
    name: str
    stranded: bool = Field(description="Whether too few other people may approve it.")


class MemberToken(Answer):
    account: str
    name: str


class MemberWebhook(Answer):
    flow: str
    name: str
    secret: str = Field(description="Replacing this secret ends the token.")


class MemberDependents(Answer):
    triggers: list[MemberTrigger] = Field(description="Those that have this person as their starter.")
    flows: list[str] = Field(description="The flows whose current version names this person as an approver.")
    agents: list[str] = Field(description="The agents whose current version does.")
    requests: list[OpenRequest] = Field(
        description="Up to 50 open requests that name them, have their vote, or cannot be approved without them."
    )
    request_count: int
    tokens: list[MemberToken] = Field(description="Service accounts' tokens that they made, which go on working.")
    webhooks: list[MemberWebhook] = Field(description="Those whose token they were shown, which goes on working.")


class MemberDetail(Member, MemberDependents):
    manageable: bool = Field(
        description="Whether admins here may disable, enable and reset the account: not if it reaches beyond this "
        "workspace."
    )


class Link(Answer):
    url: str = Field(description="It works once, and cannot be shown again.")


class InviteBody(Body):
    role: Role
    username: Username = Field(
        "",
        description="Only this account, new or existing, may accept. Needed for a name that flows list as an approver.",
    )
    days: int = Field(INVITATION_DAYS, ge=1, le=LONGEST_INVITATION_DAYS, description="Until it expires.")


class InvitationPreview(Answer):
    workspace: str
    role: Role
    username: str | None = Field(description="The only account that may accept it, if it is made out to one.")
    invited_by: str
    expires_at: datetime


class Invitation(InvitationPreview):
    id: int
    created_at: datetime


class NewInvitation(Invitation, Link):
    pass


class InvitationBody(Body):
    token: str = Field(description="The part of the invitation's link after its `#`.")


class SignUpBody(InvitationBody):
    username: Username
    password: NewPassword


class AuditFilter(Schema):
    actor: str = Field("", max_length=150, pattern=_NO_NUL, description="A username, also of a leaver.")
    flow: str = Field("", max_length=63, pattern=_NO_NUL, description="Exactly this flow, with all that it ran.")
    action: str = Field("", max_length=64, pattern=_NO_NUL, description="One, as `flow.save`, or a family, as `flow`.")
    subject: str = Field("", max_length=200, pattern=_NO_NUL, description="Text to find in the subject, in any case.")
    since: Moment | None = Field(None, description="At or after this time.")
    until: Moment | None = Field(None, description="Before this time.")

    def condition(self) -> Q:
        lookups = {"actor": self.actor, "subject__icontains": self.subject, "at__gte": self.since, "at__lt": self.until}
        action = Q(action=self.action) | Q(action__startswith=f"{self.action}.") if self.action else Q()
        return (
            action
            & (about_flow(self.flow) if self.flow else Q())
            & Q(**{lookup: value for lookup, value in lookups.items() if value})
        )


class AuditEntry(Answer):
    number: int = Field(description="Its place in the server's chain, as `sayso audit verify` names it.")
    at: datetime
    actor: str | None = Field(description="Null for Sayso itself, the server's command line and failed sign-ins.")
    action: str
    subject: str
    detail: dict[str, Any]


class AuditActors(Answer):
    usernames: list[str]
