"""Named drives. Secrets are not masked in files, so all of this is for editors."""

from functools import partial

from django.http import HttpResponseBase
from ninja import Query, Router

from console.api.auth import ADMINS, EDITORS, MemberRequest
from console.api.files import file_in, folder_in
from console.schemas.artifacts import Drive, Folder
from console.schemas.base import Page
from console.schemas.paging import Paging
from executions import models
from executions.actions.access import access_drive, access_drive_folder
from executions.approvals.protection import vouch_for
from flows.protection.claims import protections
from flows.protection.rule import guarded_drives

router = Router(tags=["Logs and files"], auth=EDITORS)


@router.get("/drives", response=Page[Drive])
def list_drives(request: MemberRequest, paging: Query[Paging]) -> Page[Drive]:
    protected = protections(request.auth.workspace_id)
    guarded = {drive for drive, _, _ in guarded_drives(request.auth.workspace_id, protected)}
    return paging.newest_first(request.auth.workspace.drives.all(), partial(_present, guarded))


@router.post("/drives/{name}/vouch", response={204: None}, auth=ADMINS)
def vouch_for_drive(request: MemberRequest, name: str) -> None:
    """Accept what editors' flows have left on the drive, so that a flow with a protected secret can mount it."""
    vouch_for(request.auth, access_drive(request.auth, name))


@router.get("/drives/{name}/files", response=Folder)
def list_drive_files(request: MemberRequest, name: str, path: str = "") -> Folder:
    """The first 1,000 entries of a folder of the drive."""
    return folder_in(access_drive_folder(request.auth, name, path), path, name)


@router.get("/drives/{name}/files/{path:path}")
def get_drive_file(request: MemberRequest, name: str, path: str) -> HttpResponseBase:
    """A file of the drive, as a download. Links are never followed."""
    return file_in(request, access_drive_folder(request.auth, name, path), path, name)


def _present(guarded: set[str], drive: models.Drive) -> Drive:
    return Drive(
        name=drive.name,
        holds_executions=drive.holds_executions,
        guarded=drive.name in guarded,
        unvouched_writer=drive.unvouched_writer or None,
    )
