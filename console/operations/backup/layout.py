"""What a backup holds. It is a gzipped tar with these entries, in this order."""

import re

# The format's number, when the backup was begun, and the migrations that its rows fit.
MANIFEST = "sayso-backup.json"
ROWS = "rows.jsonl"
KEY = "secret-key"
FILES = "workspaces"
# The last id given out in each table. It comes last, so it also shows that nothing was cut off.
LAST_IDS = "last-ids.json"

FORMAT = 1
# Leaves room for the data folder's own path, within the system's limit.
MOST_PATH_BYTES = 3072

_WRITABLE_BY_STEPS = re.compile(
    rf"{FILES}/\d+/(drives/[^/]+|executions/[^/]+/(flow|history/out|\d+\.handover/[^/]+))/.+", re.DOTALL
)


class BackupError(Exception):
    """A backup cannot be made or restored. The message is the cause, to follow a colon."""


def may_be_link(path: str) -> bool:
    """Links are allowed only where steps can write, since only there does the server take care to follow none."""
    return bool(_WRITABLE_BY_STEPS.fullmatch(path))


def workspace_of(path: str) -> list[str]:
    return path.split("/")[:2]
