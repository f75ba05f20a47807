"""The room on a disk, and the ballast: a file in the data folder that is given up when the disk is full. No Django."""

import errno
import os
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

MIB = 1024 * 1024
BALLAST = "ballast"
NO_ROOM = (errno.ENOSPC, errno.EDQUOT)
WAYS_TO_MAKE_ROOM = "An admin can make room by deleting executions or enlarging the disk."


class Disk(Struct, frozen=True):
    size: int
    free: int
    # What the ballast has given up. That room is only for finishing what is under way.
    borrowed: int = 0

    @property
    def reserve(self) -> int:
        """The room to keep free: a twentieth of the disk, between 64 MiB and 1 GiB, and never more than an eighth."""
        return min(max(self.size // 20, 64 * MIB), 1024 * MIB, self.size // 8)

    @property
    def ballast(self) -> int:
        return min(self.reserve, 64 * MIB)

    @property
    def headroom(self) -> int:
        """The room that is enough for any one transaction."""
        return self.ballast // 8

    @property
    def is_low(self) -> bool:
        """Whether room is so short that steps which write are stopped, and uploads refused."""
        return not self.has_room_for(0)

    @property
    def is_full(self) -> bool:
        """Whether no new work may begin. A file system that reports no size is never full."""
        return self.free - self.borrowed < self.headroom

    def has_room_for(self, size: int) -> bool:
        return not self.size or self.free - self.borrowed - size >= self.reserve


def disk_at(folder: Path | str | int) -> Disk:
    """The disk that holds a folder, or an open file."""
    status = os.statvfs(folder)
    return Disk(status.f_blocks * status.f_frsize, status.f_bavail * status.f_frsize)


def data_disk(folder: Path) -> Disk:
    disk = disk_at(folder)
    try:
        return Disk(disk.size, disk.free, max(disk.ballast - os.stat(f"{folder}/{BALLAST}").st_size, 0))  # noqa: PTH116
    except FileNotFoundError:
        return disk


def keep_ballast(folder: Path) -> None:
    """Make the ballast, or take back what it gave up, once there is room for all of it."""
    disk, ballast = disk_at(folder), folder / BALLAST
    lacking = disk.ballast - (ballast.stat().st_size if ballast.exists() else 0)
    if lacking <= 0 or disk.free - lacking < disk.headroom:
        return
    ballast.touch(0o600)
    with ballast.open("ab") as file:
        if hasattr(os, "posix_fallocate"):
            os.posix_fallocate(file.fileno(), 0, disk.ballast)
        else:
            file.write(bytes(lacking))


def make_room(folder: Path, *, at_any_cost: bool = False) -> None:
    """On a full disk, give up enough ballast for a transaction.

    Another program may take each piece as it comes free, so the last quarter is kept for the ways out: starting the
    server, and deleting.
    """
    disk = disk_at(folder)
    if disk.free >= (wanted := disk.headroom * (2 if at_any_cost else 1)):
        return
    ballast = folder / BALLAST
    with suppress(FileNotFoundError):
        held, kept = ballast.stat().st_size, 0 if at_any_cost else disk.ballast // 4
        if held > kept:
            os.truncate(ballast, max(held - (wanted - disk.free), kept))


def in_mib(size: int) -> str:
    return f"{max(size, 0) // MIB:,} MiB"
