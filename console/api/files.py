"""What steps wrote: logs, answers and the drive folder."""

import io
from pathlib import Path
from typing import Annotated

from django.http import HttpResponseBase
from ninja import Query, Router

from console.api.auth import EDITORS, VIEWERS, MemberRequest
from console.api.ranges import TEXT, as_download, as_zip, send_file
from console.api.schemas.executions import Folder
from executions.actions.access import access_attempt, access_execution
from executions.content.scanning import scan
from executions.paths import answer_file, flow_folder, log_file
from executions.runners import folders
from flows.spec.storable import is_storable
from flows.workspaces.errors import ConflictError, NotFoundError

router = Router(tags=["Logs and files"])

MAX_LISTED = 1000
AttemptNumber = Annotated[int | None, Query(ge=1, lt=2**31, description="The last attempt by default.")]
_GIVES_TEXT = {"responses": {200: {"content": {"text/plain": {"schema": {"type": "string"}}}}}}


@router.get("/flow-executions/{name}/files", response=Folder, auth=EDITORS)
def list_files(request: MemberRequest, name: str, path: str = "") -> Folder:
    """The first 1,000 entries of a folder under /flow."""
    return folder_in(flow_folder(access_execution(request.auth, name)), path, name)


@router.get("/flow-executions/{name}/files.zip", auth=EDITORS)
def download_working_tree(request: MemberRequest, name: str) -> HttpResponseBase:
    """All of /flow as it is now. Links are kept as links; FIFOs and names that are not UTF-8 are left out."""
    root = flow_folder(access_execution(request.auth, name))
    members = (each for each in scan(root) if each.kind != "other" and is_storable(each.path))
    try:
        return as_zip(request, members if root.exists() else [], name)
    except FileNotFoundError as error:
        raise ConflictError(f"'{error.filename}' cannot be read, or a running step has just moved it.") from None


@router.get("/flow-executions/{name}/files/{path:path}", auth=EDITORS)
def get_file(request: MemberRequest, name: str, path: str) -> HttpResponseBase:
    """A file under /flow, as a download. Links are never followed."""
    return file_in(request, flow_folder(access_execution(request.auth, name)), path, name)


@router.get("/flow-executions/{name}/steps/{path:step}/logs", auth=VIEWERS, openapi_extra=_GIVES_TEXT)
def get_logs(request: MemberRequest, name: str, step: str, attempt: AttemptNumber = None) -> HttpResponseBase:
    """Both streams of an attempt so far. The log only grows, so `Range` follows it."""
    found = access_attempt(request.auth, name, step, attempt)
    log = log_file(found).open("rb") if found and log_file(found).exists() else io.BytesIO()
    return send_file(request, log, TEXT)


@router.get("/flow-executions/{name}/steps/{path:step}/answer", auth=VIEWERS, openapi_extra=_GIVES_TEXT)
def get_answer(request: MemberRequest, name: str, step: str, attempt: AttemptNumber = None) -> HttpResponseBase:
    """An agent's answer as it gave it, whatever later steps did to the copy under /flow."""
    found = access_attempt(request.auth, name, step, attempt)
    if found is None or not answer_file(found).exists():
        raise NotFoundError(f"Step '{step}' has given no answer.")
    return send_file(request, answer_file(found).open("rb"), TEXT)


def folder_in(root: Path, path: str, root_name: str) -> Folder:
    try:
        return Folder(items=folders.list_folder(root, path, MAX_LISTED) if path or root.exists() else [])
    except FileNotFoundError:
        raise NotFoundError(f"There is no folder '{path}' in {root_name}.") from None


def file_in(request: MemberRequest, root: Path, path: str, root_name: str) -> HttpResponseBase:
    try:
        file = folders.open_file(root, path)
    except FileNotFoundError:
        raise NotFoundError(f"There is no regular file '{path}' in {root_name}.") from None
    return as_download(request, file, path)
