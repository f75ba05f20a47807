"""The three roles. Each may do all that the ones below it may."""

from enum import StrEnum


class Role(StrEnum):
    VIEWER = "viewer"
    EDITOR = "editor"
    ADMIN = "admin"

    def included(self) -> list["Role"]:
        """This role and those below it."""
        ranks = list(Role)
        return ranks[: ranks.index(self) + 1]


class Scope(StrEnum):
    """What a token may do, within its account's role."""

    ALL = "all"
    # Only make requests for approval, and read and withdraw those.
    ASK = "ask"
