"""Named drives. Each is made on first use.

A step that can write a drive could swap an execution's folder in it for a link, which a sandbox would then mount.
So a drive either holds executions' folders or is mounted writable, never both at once.
"""

from django.db.models import Q

from executions.files.paths import drive_folder
from executions.models import Attempt, Drive
from executions.worker.programs.job import Mount
from flows.base.errors import ConflictError
from flows.base.write import write
from flows.language.program import DriveMount


def reserve_for_executions(workspace_id: int, name: str) -> None:
    with write(alone=False):
        drive = locked_drive(workspace_id, name)
        if drive.holds_executions:
            return
        if drive.writers.filter(Q(finished_at=None) | Q(lease_until__isnull=False)).exists():
            raise ConflictError(
                f"A running step has the drive '{name}' mounted writable. Start again once it has ended."
            )
        drive.holds_executions = True
        drive.save()


def mount_for(attempt: Attempt, wanted: DriveMount) -> Mount:
    with write(alone=False):
        drive = locked_drive(attempt.execution.workspace_id, wanted.drive)
        read_only = wanted.read_only or drive.holds_executions
        if not read_only:
            drive.writers.add(attempt)
    folder = drive_folder(drive.workspace_id, drive.name)
    folder.mkdir(parents=True, exist_ok=True)
    return Mount(source=folder, path=wanted.path, read_only=read_only)


def locked_drive(workspace_id: int, name: str) -> Drive:
    return Drive.objects.select_for_update().get_or_create(workspace_id=workspace_id, name=name)[0]
