"""A clone's settings often hold its owner's token. Every editor can read a working tree, so that is taken out."""

import re

from executions.content.members import Member, member_holding

_SETTINGS_FILE = re.compile(r"(.+/)?\.git/(modules/.+/)?config(\.worktree)?")
_LARGEST_BYTES = 1024 * 1024
# A token may stand in place of the user's name, so that goes too.
_USER_IN_ADDRESS = re.compile(rb"(https?://)[^/\s]*@", re.IGNORECASE)
# `http.extraHeader` and `credential.helper`. A backslash continues a line.
_SECRET_SETTING = re.compile(
    rb"(^|\])[ \t]*(?:extraheader|helper)[ \t]*=(?:.*\\\r?\n)*.*", re.IGNORECASE | re.MULTILINE
)


def without_credentials(member: Member) -> Member:
    """The same member if it holds none."""
    if not (member.kind == "file" and member.size <= _LARGEST_BYTES and _SETTINGS_FILE.fullmatch(member.path)):
        return member
    with member.open() as file:
        settings = file.read()
    cleaned = _USER_IN_ADDRESS.sub(rb"\1", _SECRET_SETTING.sub(rb"\1", settings))
    return member if cleaned == settings else member_holding(cleaned, member.path)
