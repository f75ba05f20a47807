"""Signing in, and the members of a workspace."""

from pydantic import Field

from console.api.schemas.base import Answer, Body
from flows.workspaces.roles import Role


class SignInBody(Body):
    username: str
    password: str


class SetPasswordBody(Body):
    token: str = Field(description="The part of the one-time link after its `#`.")
    password: str


class Membership(Answer):
    name: str
    role: Role


class Session(Answer):
    username: str | None = Field(description="Null while nobody is signed in.")
    workspaces: list[Membership]
    unconfined: bool = Field(description="Whether steps with no image run outside any sandbox.")


class RoleBody(Body):
    role: Role


class Member(Answer):
    username: str
    role: Role
