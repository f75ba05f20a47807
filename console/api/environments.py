"""A workspace's variables and environments."""

from collections.abc import Collection
from functools import partial

from ninja import Query, Router

from console.api.auth import ADMINS, EDITORS, VIEWERS, MemberRequest
from console.schemas.base import Page
from console.schemas.connections import Dependents
from console.schemas.environments import Environment, EnvironmentBody, Variable, VariableBody
from console.schemas.paging import Paging
from console.schemas.secrets import ProtectionBody
from executions.actions.dependents import broken_by_deleting, broken_by_protecting
from flows.language.environments import within
from flows.protection.claims import Protection, environment_claim
from flows.workspaces import environments, models
from flows.workspaces.secrets import secret_names

router = Router(tags=["Variables and environments"])


@router.get("/vars", response=Page[Variable], auth=VIEWERS)
def list_variables(request: MemberRequest, paging: Query[Paging]) -> Page[Variable]:
    """The workspace's own, which flows read as `${{ vars.NAME }}`."""
    return paging.newest_first(request.auth.workspace.variables.select_related("updated_by"), _variable)


@router.put("/vars/{name}", response=Variable, auth=ADMINS)
def set_variable(request: MemberRequest, name: str, body: VariableBody) -> Variable:
    """Executions that have started keep the value that they started with."""
    return _variable(environments.set_variable(request.auth, name, body.value))


@router.get("/vars/{name}/dependents", response=Dependents, auth=ADMINS)
def get_variable_dependents(request: MemberRequest, name: str) -> Dependents:
    """What deleting it would break."""
    environments.access_variable(request.auth, name)
    return Dependents.model_validate(broken_by_deleting(request.auth.workspace, "Variable", name))


@router.delete("/vars/{name}", response={204: None}, auth=ADMINS)
def delete_variable(request: MemberRequest, name: str) -> None:
    environments.delete_variable(request.auth, name)


@router.get("/environments", response=Page[Environment], auth=EDITORS)
def list_environments(request: MemberRequest, paging: Query[Paging]) -> Page[Environment]:
    rows = request.auth.workspace.environments.select_related("updated_by")
    return paging.newest_first(rows, partial(_environment, secret_names(request.auth.workspace_id)))


@router.get("/environments/{name}", response=Environment, auth=EDITORS)
def get_environment(request: MemberRequest, name: str) -> Environment:
    return _environment(secret_names(request.auth.workspace_id), environments.access_environment(request.auth, name))


@router.put("/environments/{name}", response=Environment, auth=ADMINS)
def set_environment(request: MemberRequest, name: str, body: EnvironmentBody) -> Environment:
    """Make an environment, or change its variables, its secrets, its runner or its protection."""
    secrets = {own: None if value is None else value.get_secret_value() for own, value in (body.secrets or {}).items()}
    terms = body.model_dump(exclude_unset=True, exclude={"vars", "secrets"})
    environment = environments.set_environment(request.auth, name, body.vars or {}, secrets, **terms)
    return _environment(secret_names(request.auth.workspace_id), environment)


@router.get("/environments/{name}/dependents", response=Dependents, auth=ADMINS)
def get_environment_dependents(request: MemberRequest, name: str) -> Dependents:
    """What deleting it would break."""
    environments.access_environment(request.auth, name)
    return Dependents.model_validate(broken_by_deleting(request.auth.workspace, "Environment", name))


@router.post("/environments/{name}/preview", response=Dependents, auth=ADMINS)
def preview_environment_protection(request: MemberRequest, name: str, body: ProtectionBody) -> Dependents:
    """What would break if the environment had just this protection. Changes nothing."""
    environments.access_environment(request.auth, name)
    protection = Protection(body.requires_approval_by, body.flows)
    return Dependents.model_validate(broken_by_protecting(request.auth.workspace, environment_claim(name), protection))


@router.delete("/environments/{name}", response={204: None}, auth=ADMINS)
def delete_environment(request: MemberRequest, name: str) -> None:
    """Delete it with its variables and secrets."""
    environments.delete_environment(request.auth, name)


def _variable(row: models.Variable) -> Variable:
    return Variable(name=row.name, value=row.value, updated_by=row.updated_by.username, updated_at=row.updated_at)


def _environment(secrets: Collection[str], row: models.Environment) -> Environment:
    return Environment(
        name=row.name,
        vars=row.variables,
        secrets=sorted(within(row.name, secrets)),
        runner=row.runner,
        requires_approval_by=row.requires_approval_by,
        flows=row.flows,
        updated_by=row.updated_by.username,
        updated_at=row.updated_at,
    )
