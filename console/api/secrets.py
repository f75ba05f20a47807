"""A workspace's secrets. They can be written and listed, and never read."""

from ninja import Query, Router

from console.api.auth import ADMINS, EDITORS, MemberRequest
from console.schemas.base import Page
from console.schemas.connections import Dependents
from console.schemas.paging import Paging
from console.schemas.secrets import ProtectionBody, Secret, SecretBody
from executions.actions.dependents import broken_by_deleting, broken_by_protecting
from flows.protection.claims import Protection
from flows.workspaces import models, secrets

router = Router(tags=["Secrets"])


@router.get("/secrets", response=Page[Secret], auth=EDITORS)
def list_secrets(request: MemberRequest, paging: Query[Paging]) -> Page[Secret]:
    """The names that flows can use, as `${{ secrets.NAME }}`."""
    own = request.auth.workspace.secrets.exclude(name__contains="/")
    return paging.newest_first(own.select_related("updated_by").defer("encrypted"), _present)


@router.put("/secrets/{name}", response=Secret, auth=ADMINS)
def set_secret(request: MemberRequest, name: str, body: SecretBody) -> Secret:
    """Make a secret, or change its value or protection. A name is up to 64 letters, digits and `_`, no digit first."""
    value = None if body.value is None else body.value.get_secret_value()
    return _present(
        secrets.set_secret(request.auth, name, value, **body.model_dump(exclude_unset=True, exclude={"value"}))
    )


@router.get("/secrets/{name}/dependents", response=Dependents, auth=ADMINS)
def get_secret_dependents(request: MemberRequest, name: str) -> Dependents:
    """What deleting it would break."""
    secrets.access_secret(request.auth, name)
    return Dependents.model_validate(broken_by_deleting(request.auth.workspace, "Secret", name))


@router.post("/secrets/{name}/preview", response=Dependents, auth=ADMINS)
def preview_protection(request: MemberRequest, name: str, body: ProtectionBody) -> Dependents:
    """What would break if the secret had just this protection. Changes nothing."""
    secrets.access_secret(request.auth, name)
    protection = Protection(body.requires_approval_by, body.flows)
    return Dependents.model_validate(broken_by_protecting(request.auth.workspace, name, protection))


@router.delete("/secrets/{name}", response={204: None}, auth=ADMINS)
def delete_secret(request: MemberRequest, name: str) -> None:
    secrets.delete_secret(request.auth, name)


def _present(secret: models.Secret) -> Secret:
    return Secret(
        name=secret.name,
        requires_approval_by=secret.requires_approval_by,
        flows=secret.flows,
        updated_by=secret.updated_by.username,
        updated_at=secret.updated_at,
    )
