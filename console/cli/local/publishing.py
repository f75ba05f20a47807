"""Writing a local run's public outputs to a folder, all of them or none."""

import os
import secrets
from pathlib import Path

from executions.content.folders import remove_tree
from executions.content.members import TreeMember, write_out
from flows.base.errors import CommandError


def publish_target(wanted: Path) -> Path:
    """Check the folder and return its real path, before any work is done for a folder that cannot take it."""
    target = Path(os.path.realpath(wanted))
    if os.path.lexists(target) and not (target.is_dir() and next(target.iterdir(), None) is None):
        raise CommandError(f"Outputs are published to a new or empty folder, and {wanted} is neither.")
    return target


def publish(members: list[TreeMember], target: Path) -> None:
    """The files are put together beside the target, and take its place in one move."""
    if os.path.realpath(target) != str(target):
        # A step made it, and it could lead anywhere that the user may write.
        raise CommandError(f"Nothing was published, since the way to {target} now leads through a symlink.")
    draft = target.with_name(f".{target.name}.{secrets.token_hex(4)}.part")
    try:
        write_out(members, draft)
        draft.rename(target)
    except OSError as error:
        if os.path.lexists(draft):
            remove_tree(draft)
        raise CommandError(f"Nothing was published to {target}: {error.strerror}.") from error
