"""Where an execution's files lie in the data folder."""

from pathlib import Path

from django.conf import settings

from executions.models import Attempt, Execution
from flows.compiled import plan_of


def drive_folder(workspace_id: int, drive: str) -> Path:
    return _workspace_folder(workspace_id) / "drives" / drive


def own_folder(execution: Execution) -> Path:
    """What is deleted with the execution: its logs, answers and shown files, and its drive if it names none."""
    return _workspace_folder(execution.workspace_id) / "executions" / execution.name


def flow_folder(execution: Execution) -> Path:
    """What its steps see as /flow."""
    drive = plan_of(execution.version_id).drive
    return drive_folder(execution.workspace_id, drive) / execution.name if drive else own_folder(execution) / "flow"


def log_file(attempt: Attempt) -> Path:
    return own_folder(attempt.execution) / f"{attempt.pk}.log"


def answer_file(attempt: Attempt) -> Path:
    """The answer as given. The copy under /flow is for later steps, which can change it."""
    return own_folder(attempt.execution) / f"{attempt.pk}.md"


def attachment_file(execution: Execution, digest: str) -> Path:
    return own_folder(execution) / "shown" / digest.partition(":")[2]


def _workspace_folder(workspace_id: int) -> Path:
    return Path(settings.DATA_DIR, "workspaces", str(workspace_id))
