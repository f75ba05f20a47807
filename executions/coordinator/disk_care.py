"""What a node does about its disks: keep the ballast, tell people when room is short, and hold steps back."""

import logging
import tempfile
import threading
import time
from pathlib import Path

from django.conf import settings

from executions.notifications.outbox import announce_low_disk
from executions.runtime.dispatch import logged
from flows.base.disk import WAYS_TO_MAKE_ROOM, data_disk, disk_at, in_mib, keep_ballast
from flows.base.write import write

logger = logging.getLogger(__name__)

_LOOK_SECONDS = 1


def start_disk_care() -> None:
    """Start watching the disks before any step runs. `sayso run` keeps no ballast and notifies nobody."""
    with logged():
        keep_ballast(settings.DATA_DIR)
    threading.Thread(target=_keep_looking, daemon=True).start()


def _keep_looking() -> None:
    while True:
        time.sleep(_LOOK_SECONDS)
        with logged():
            _look()


def _look() -> None:
    keep_ballast(settings.DATA_DIR)
    # It is there from the message until there is room again, so that no restart and no other node repeats that.
    disk, told = data_disk(settings.DATA_DIR), Path(settings.DATA_DIR, "disk-low")
    if disk.has_room_for(disk.reserve // 2):
        told.unlink(missing_ok=True)
    elif disk.is_low and not told.exists():
        room = f"{in_mib(disk.free - disk.borrowed)} are free, under the reserve of {in_mib(disk.reserve)}."
        logger.warning("The disk of %s is nearly full: %s", settings.DATA_DIR, room)
        with write():
            if told.exists():
                return
            announce_low_disk(room)
            told.touch(0o600)


def disk_problem() -> str | None:
    """What is wrong with the disks, for a banner, since a workspace need not have a notification channel."""
    if place := full_place():
        return f"There is no room {place}, so nothing new starts. {WAYS_TO_MAKE_ROOM}"
    if data_disk(settings.DATA_DIR).is_low:
        return f"The server's disk is nearly full, so steps that write are stopped. {WAYS_TO_MAKE_ROOM}"
    return None


def reason_to_hold_back() -> str:
    """Why no step may start now: it would fail, and use up the disk space that results are recorded in."""
    return f"Waiting for room {place}." if (place := full_place()) else ""


def full_place() -> str | None:
    if data_disk(settings.DATA_DIR).is_full:
        return "on the server's disk"
    return "in the folder for temporary files" if disk_at(tempfile.gettempdir()).is_full else None
