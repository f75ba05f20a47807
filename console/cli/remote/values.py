"""`sayso secrets` and `sayso vars`: the values of a workspace on a server, and those of its environments."""

import sys
from typing import Annotated

import typer

from console.cli.options import JsonFlag, OnlyFlows, RequiredApproval, as_meant, piped_text
from console.cli.remote.client import Client
from console.cli.terminal import Json, show, show_json, show_table
from flows.base.errors import CommandError
from sayso_client.login import route

secrets_app = typer.Typer(
    name="secrets", help="Set, protect, list and delete secrets on a server.", no_args_is_help=True
)
vars_app = typer.Typer(name="vars", help="Set, list and delete variables on a server.", no_args_is_help=True)

Name = Annotated[str, typer.Argument(metavar="NAME", help="Letters, digits and _, with no digit first.")]
Environment = Annotated[
    str | None, typer.Option("--environment", "-e", metavar="NAME", help="In this environment, not the workspace.")
]


@secrets_app.command("set")
def set_secret(name: Name, environment: Environment = None) -> None:
    """Set a secret. Its value is asked for, or read from standard input, so that no shell history holds it."""
    if "=" in name:
        raise CommandError("Give the name alone. The value is asked for, or read from standard input.")
    _set("secrets", name, typer.prompt("Value", hide_input=True) if sys.stdin.isatty() else _piped(), environment)


@secrets_app.command("protect")
def protect_secret(name: Name, requires_approval_by: RequiredApproval = None, flow: OnlyFlows = None) -> None:
    """Keep a secret for approved steps, or for named flows. An option that you leave out stays as it is."""
    given = {"requires_approval_by": requires_approval_by, "flows": flow}
    if not (protection := {field: value for field, value in given.items() if value is not None}):
        raise CommandError("Give --requires-approval-by, --flow or both. To remove a protection, use the console.")
    client = Client()
    # For a misspelt name, this says that there is no such secret.
    client.get(route("secrets", name, "dependents"))
    client.put(route("secrets", name), protection)
    show(f"Protected {name}.")


@vars_app.command("set")
def set_variable(
    name: Name, value: Annotated[str, typer.Argument(metavar="VALUE")], environment: Environment = None
) -> None:
    """Set a variable. Executions that have started keep the value that they started with."""
    _set("vars", name, as_meant(value), environment)


@secrets_app.command("list")
def list_secrets(environment: Environment = None, as_json: JsonFlag = False) -> None:
    """List the names of secrets."""
    _list("secrets", environment, as_json, "name")


@vars_app.command("list")
def list_variables(environment: Environment = None, as_json: JsonFlag = False) -> None:
    """List variables with their values."""
    _list("vars", environment, as_json, "name", "value")


@secrets_app.command("delete")
def delete_secret(name: Name, environment: Environment = None) -> None:
    """Delete a secret."""
    _delete("secrets", name, environment)


@vars_app.command("delete")
def delete_variable(name: Name, environment: Environment = None) -> None:
    """Delete a variable."""
    _delete("vars", name, environment)


def _piped() -> str:
    """A single line loses the line end that `echo` gives it. Several lines, such as a key file, stay as they are."""
    value = piped_text()
    line = value.removesuffix("\n").removesuffix("\r")
    return value if "\n" in line else line


def _set(kind: str, name: str, value: str, environment: str | None) -> None:
    client = Client()
    if environment is None:
        client.put(route(kind, name), {"value": value})
    else:
        # A misspelt name would otherwise make an environment that has no protection.
        client.get(route("environments", environment))
        client.put(route("environments", environment), {kind: {name: value}})
    show(f"Set {name} in {environment or client.login.workspace}.")


def _delete(kind: str, name: str, environment: str | None) -> None:
    client = Client()
    if environment is None:
        client.delete(route(kind, name))
    elif name in client.get(route("environments", environment))[kind]:
        client.put(route("environments", environment), {kind: {name: None}})
    else:
        raise CommandError(f"The environment '{environment}' has no {name}.")
    show(f"Deleted {name} from {environment or client.login.workspace}.")


def _list(kind: str, environment: str | None, as_json: bool, *columns: str) -> None:
    items: list[Json]
    if environment is None:
        items = sorted(Client().listing(route(kind))["items"], key=lambda item: item["name"])
    else:
        own = Client().get(route("environments", environment))[kind]
        items = [{"name": name} | ({"value": own[name]} if "value" in columns else {}) for name in own]
    if as_json:
        return show_json({"items": items, "next": None})
    return show_table([each.upper() for each in columns], ([item[each] for each in columns] for item in items))
