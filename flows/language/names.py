"""What things may be called. Use each pattern with `fullmatch`, and its rule in the message that refuses a name."""

import os
import re
from typing import Self

# The folder that marks the root of a TOML project and holds its packages, and where `sayso run` publishes outputs.
VIA_FOLDER = ".via"
RUNS_FOLDER = f"{VIA_FOLDER}/runs"

# The names of flows, agents, drives and workspaces.
RESOURCE_NAME = re.compile(r"[a-z0-9][a-z0-9._-]{0,62}")
RESOURCE_RULE = "Use up to 63 lowercase letters, digits, `.`, `_` and `-`, starting with a letter or a digit."
USERNAME = re.compile(r"[a-z0-9][a-z0-9._@+-]{0,149}")
VARIABLE = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
VARIABLE_RULE = "Use letters, digits and `_`, not starting with a digit."
SECRET_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]{0,63}")
SECRET_RULE = "A secret's name has up to 64 letters, digits and `_`, and no digit first."
VARS_RULE = "A variable's name has up to 64 letters, digits and `_`, and no digit first."
# A provider, and its own name for the model.
MODEL_NAME = re.compile(rf"{RESOURCE_NAME.pattern}/[!-~]{{1,200}}")
# The first character keeps a container engine from reading the name as a flag.
IMAGE_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._:/@-]{0,511}")
# From the most people to the fewest.
_ROLES_IN_WORDS = {"viewer": "any member", "editor": "an editor or admin", "admin": "an admin"}
_ROLES = tuple(_ROLES_IN_WORDS)

EVENT_NAME = re.compile(r"[a-z0-9_-]{1,63}")
EVENT_RULE = "Use up to 63 lowercase letters, digits, `_` and `-`."
MAX_KEY_CHARACTERS = 256


def key_problem(key: str) -> str | None:
    """Why a text cannot be a business key. The words complete "The key …"."""
    if not key.strip():
        return "is empty"
    if len(key) > MAX_KEY_CHARACTERS:
        return f"is over the limit of {MAX_KEY_CHARACTERS} characters"
    return None if key.isprintable() else "holds a line break or another character that cannot be seen"


class Approver(str):
    """Who may decide a request: `role:ROLE`, `group:NAME` or `user:USERNAME`. It is stored and shown as that text."""

    __slots__ = ()

    @classmethod
    def for_role(cls, role: str) -> Self:
        return cls(f"role:{role}")

    @classmethod
    def for_user(cls, username: str) -> Self:
        return cls(f"user:{username}")

    @classmethod
    def for_group(cls, name: str) -> Self:
        return cls(f"group:{name}")

    @property
    def group(self) -> str | None:
        return self.removeprefix("group:") if self.startswith("group:") else None

    @property
    def role(self) -> str | None:
        return self.removeprefix("role:") if self.startswith("role:") else None

    @property
    def username(self) -> str | None:
        return self.removeprefix("user:") if self.startswith("user:") else None

    @property
    def in_words(self) -> str:
        """One of the people whom it names."""
        if self.group:
            return f"someone in the group {self.group}"
        return _ROLES_IN_WORDS[self.role] if self.role else self.username or self

    def includes(self, other: "Approver") -> bool:
        """Whether this one names everyone whom `other` names, whoever has which role or group."""
        if self.role and other.role:
            return _ROLES.index(self.role) <= _ROLES.index(other.role)
        return self == other or self.role == _ROLES[0]


EDITORS, EVERYONE = Approver.for_role("editor"), Approver.for_role("viewer")


def new_execution_name(flow: str) -> str:
    return f"{flow}-{os.urandom(3).hex()}"
