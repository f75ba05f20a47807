"""Where an execution's files lie in the data folder."""

from collections.abc import Iterator
from pathlib import Path

from django.conf import settings

from executions.models import Attempt, Execution
from executions.models.executions import workspace_folder
from flows.compiled import plan_of

# In an execution's own folder.
FLOW_FOLDER, HISTORY_FOLDER = "flow", "history"


def drive_folder(workspace_id: int, drive: str) -> Path:
    return workspace_folder(workspace_id) / "drives" / drive


def flow_folder(execution: Execution) -> Path:
    """The folder that the execution's steps see as /flow."""
    if drive := plan_of(execution.version_id).drive:
        return drive_folder(execution.workspace_id, drive) / execution.name
    return settings.WORKING_TREE or execution.own_path(FLOW_FOLDER)


def history_folder(execution: Execution) -> Path:
    return execution.own_folder / HISTORY_FOLDER


def handover_folder(attempt: Attempt) -> Path:
    """Where an attempt's handover lies. That is not the scratch folder, which may be held in memory."""
    return attempt.execution.own_folder / f"{attempt.pk}.handover"


def parcel_file(attempt: Attempt) -> Path:
    """What a runner has sent of an attempt's files and JSON, until its result is stored."""
    return attempt.execution.own_folder / f"{attempt.runner_token}.parcel"


def arrivals_file(attempt: Attempt) -> Path:
    """What runners have changed under /flow while this attempt runs on the server."""
    return attempt.execution.own_folder / f"{attempt.pk}.arrivals"


def incoming_folder(workspace_id: int) -> Path:
    """What belongs to no execution yet: uploads, and starts that are being made ready."""
    return workspace_folder(workspace_id) / "incoming"


def incoming_folders() -> Iterator[Path]:
    return Path(settings.DATA_DIR, "workspaces").glob("*/incoming")


def deletion_mark(execution: Execution) -> Path:
    """An empty file that is there while the execution is being deleted."""
    return workspace_folder(execution.workspace_id) / "deleting" / execution.name


def deletion_marks() -> Iterator[Path]:
    return Path(settings.DATA_DIR, "workspaces").glob("*/deleting/*")


def workspace_id_of(mark: Path) -> int:
    return int(mark.parents[1].name)


def folder_marked_by(mark: Path) -> Path:
    return mark.parents[1] / "executions" / mark.name


def log_file(attempt: Attempt) -> Path:
    return attempt.execution.own_folder / f"{attempt.pk}.log"


def answer_file(attempt: Attempt) -> Path:
    """The file with an agent's answer as given. The copy under /flow is for later steps, which can change it."""
    return attempt.execution.own_folder / f"{attempt.pk}.md"


def address_file() -> Path:
    """Where a server leaves its address, for the links that workers and `sayso admin` write."""
    return Path(settings.DATA_DIR, "address")
