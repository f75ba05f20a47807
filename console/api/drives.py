"""Named drives. Secrets are not masked in files, so all of this is for editors."""

from django.http import HttpResponseBase
from ninja import Query, Router

from console.api.auth import EDITORS, MemberRequest
from console.api.files import file_in, folder_in
from console.api.paging import Paging
from console.api.schemas.base import Page
from console.api.schemas.files import Drive, Folder
from executions.actions.access import access_drive_folder

router = Router(tags=["Logs and files"], auth=EDITORS)


@router.get("/drives", response=Page[Drive])
def list_drives(request: MemberRequest, paging: Query[Paging]) -> Page[Drive]:
    return paging.newest_first(
        request.auth.workspace.drives.all(),
        lambda drive: Drive(name=drive.name, holds_executions=drive.holds_executions),
    )


@router.get("/drives/{name}/files", response=Folder)
def list_drive_files(request: MemberRequest, name: str, path: str = "") -> Folder:
    """The first 1,000 entries of a folder of the drive."""
    return folder_in(access_drive_folder(request.auth, name), path, name)


@router.get("/drives/{name}/files/{path:path}")
def get_drive_file(request: MemberRequest, name: str, path: str) -> HttpResponseBase:
    """A file of the drive, as a download. Links are never followed."""
    return file_in(request, access_drive_folder(request.auth, name), path, name)
