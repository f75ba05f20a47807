"""An execution's folder, /flow. Secrets in files are not masked, so all of this is for editors."""

from pathlib import Path

from django.http import HttpResponseBase
from ninja import Router

from console.api.auth import EDITORS, MemberRequest
from console.api.file_responses import as_download, as_zip
from console.schemas.artifacts import Folder
from executions.actions.access import access_files
from executions.content import folders
from executions.content.members import scan
from executions.files.paths import flow_folder
from flows.base.errors import ConflictError, NotFoundError
from flows.language.text import is_storable

router = Router(tags=["Logs and files"])

MAX_LISTED = 1000


@router.get("/flow-executions/{name}/files", response=Folder, auth=EDITORS)
def list_files(request: MemberRequest, name: str, path: str = "") -> Folder:
    """The first 1,000 entries of a folder under /flow."""
    return folder_in(flow_folder(access_files(request.auth, name)), path, name)


@router.get("/flow-executions/{name}/files.zip", auth=EDITORS)
def download_working_tree(request: MemberRequest, name: str) -> HttpResponseBase:
    """All of /flow as it is now. Links are kept as links; FIFOs and names that are not UTF-8 are left out."""
    root = flow_folder(access_files(request.auth, name))
    members = (each for each in scan(root) if each.kind != "other" and is_storable(each.path))
    try:
        return as_zip(request, members if root.exists() else [], name)
    except FileNotFoundError as error:
        raise ConflictError(f"'{error.filename}' cannot be read, or a running step has just moved it.") from None


@router.get("/flow-executions/{name}/files/{path:path}", auth=EDITORS)
def get_file(request: MemberRequest, name: str, path: str) -> HttpResponseBase:
    """A file under /flow, as a download. Links are never followed."""
    return file_in(request, flow_folder(access_files(request.auth, name)), path, name)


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
