"""A workspace's variables, and its environments with their own variables and secrets. Admins set them."""

from collections.abc import Mapping

from django.db.models import QuerySet
from django.utils import timezone

from flows.base.errors import InvalidError, NotFoundError, TooLargeError, check_resource_name
from flows.base.rows import prepared
from flows.base.write import write
from flows.language.environments import qualified
from flows.language.names import SECRET_NAME, VARS_RULE
from flows.language.report import BOM
from flows.language.text import is_storable
from flows.workspaces import audit
from flows.workspaces.groups import check_group_of_protection
from flows.workspaces.models import Environment, Member, Secret, Variable
from flows.workspaces.secrets import check_secret_name, remove_secret, store_secret

# An execution keeps a copy of its variables in its row, which every transition reads.
MAX_VALUE_BYTES = 4096
MOST_IN_AN_ENVIRONMENT = 100

# New values by name. None removes one.
Changes = Mapping[str, str | None]


def set_variable(member: Member, name: str, value: str) -> Variable:
    stored = {"value": _checked(name, value), "updated_by": member.user, "updated_at": timezone.now()}
    with write():
        variable, _ = Variable.objects.update_or_create(workspace=member.workspace, name=name, defaults=stored)
        audit.record(member.workspace, member.user, "variable.set", name, {"value": variable.value})
    return variable


def access_variable(member: Member, name: str) -> Variable:
    variable = member.workspace.variables.filter(name=name).first()
    if variable is None:
        raise NotFoundError("There is no variable of that name in this workspace.")
    return variable


def delete_variable(member: Member, name: str) -> None:
    with write():
        access_variable(member, name).delete()
        audit.record(member.workspace, member.user, "variable.delete", name)


def set_environment(
    member: Member, name: str, variables: Changes, secrets: Changes, **terms: str | list[str] | None
) -> Environment:
    """Make an environment, or change it. What is left out stays as it is, so no change lifts a protection unasked."""
    check_resource_name("environment", name)
    changes = {own: None if value is None else _checked(own, value) for own, value in variables.items()}
    if isinstance(label := terms.get("runner"), str):
        check_resource_name("label", label)
    protection = {field: value for field, value in terms.items() if field != "runner"}
    stored = {**terms, "updated_by": member.user, "updated_at": timezone.now()}
    with write():
        check_group_of_protection(member, protection.get("requires_approval_by"))
        environment, is_new = member.workspace.environments.update_or_create(name=name, defaults=stored)
        merged = environment.variables | changes
        environment.variables = {own: merged[own] for own in sorted(merged) if merged[own] is not None}
        environment.save(update_fields=["variables"])
        if protection and not is_new:
            _secrets_of(environment).update(**protection)
            member.workspace.past_secrets.filter(name__startswith=qualified(name, "")).update(**protection)
        _change_secrets(member, environment, secrets)
        if max(len(environment.variables), _secrets_of(environment).count()) > MOST_IN_AN_ENVIRONMENT:
            raise InvalidError(f"An environment has at most {MOST_IN_AN_ENVIRONMENT} variables, and as many secrets.")
        detail = {f"vars.{own}": value for own, value in changes.items()}
        detail |= {f"secrets.{own}": None if value is None else "***" for own, value in secrets.items()}
        audit.record(member.workspace, member.user, "environment.set", name, {**detail, **terms})
    return environment


def _change_secrets(member: Member, environment: Environment, secrets: Changes) -> None:
    protection = {"requires_approval_by": environment.requires_approval_by, "flows": environment.flows}
    for own, value in secrets.items():
        check_secret_name(own)
        name = qualified(environment.name, own)
        if value is not None:
            store_secret(member, name, value, protection)
        elif secret := member.workspace.secrets.filter(name=name).first():
            remove_secret(secret)


def access_environment(member: Member, name: str) -> Environment:
    environment = member.workspace.environments.filter(name=name).first()
    if environment is None:
        raise NotFoundError("There is no environment of that name in this workspace.")
    return environment


def delete_environment(member: Member, name: str) -> None:
    with write():
        environment = access_environment(member, name)
        for secret in _secrets_of(environment):
            remove_secret(secret)
        environment.delete()
        audit.record(member.workspace, member.user, "environment.delete", name)


def environment_names(workspace_id: int) -> set[str]:
    return {name for name, _ in _labels(workspace_id)}


def environment_labels(workspace_id: int) -> dict[str, str]:
    """The label of the runners of each environment that has one."""
    return {name: label for name, label in _labels(workspace_id) if label}


@prepared
def _labels(workspace_id: int) -> QuerySet[Environment, tuple[str, str | None]]:
    return Environment.objects.filter(workspace=workspace_id).values_list("name", "runner")


def variable_values(workspace_id: int) -> dict[str, str]:
    """The variables of the workspace and of its environments, by their qualified names."""
    values = dict(Variable.objects.filter(workspace_id=workspace_id).values_list("name", "value"))
    for name, variables in Environment.objects.filter(workspace_id=workspace_id).values_list("name", "variables"):
        values |= {qualified(name, own): value for own, value in variables.items()}
    return values


def _secrets_of(environment: Environment) -> QuerySet[Secret]:
    prefix = qualified(environment.name, "")
    return Secret.objects.filter(workspace_id=environment.workspace_id, name__startswith=prefix)


def _checked(name: str, value: str) -> str:
    if not SECRET_NAME.fullmatch(name):
        raise InvalidError(VARS_RULE)
    if not is_storable(value):
        raise InvalidError(f"The value of {name} cannot hold a NUL character.")
    if len(value.encode()) > MAX_VALUE_BYTES:
        raise TooLargeError(f"The value of {name} is over 4 KiB, which is the limit for a variable.")
    return value.removeprefix(BOM)
