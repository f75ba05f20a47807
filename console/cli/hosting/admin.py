"""`sayso admin`: works on the data folder itself, also while a server runs on it."""

from typing import TYPE_CHECKING, Annotated

import typer

from console.cli.hosting.backups import backup, restore
from console.cli.hosting.opening import open_data_folder
from console.cli.options import piped_line
from console.cli.terminal import say, show
from flows.workspaces.lifetimes import LONGEST_TOKEN_DAYS, TOKEN_DAYS
from flows.workspaces.roles import Role, Scope
from flows.workspaces.topics import Medium
from sayso_client.login import find_login

if TYPE_CHECKING:
    from flows.workspaces.models import User

app = typer.Typer(name="admin", help="Manage accounts and backups, directly in the data folder.", no_args_is_help=True)
app.command()(backup)
app.command()(restore)

Username = Annotated[str, typer.Argument(metavar="NAME", help="The account's name.")]


@app.command()
def add_user(
    name: Username,
    role: Annotated[Role, typer.Option(case_sensitive=False, help="The role in the workspace.")],
    workspace: Annotated[
        str, typer.Option(metavar="NAME", help="The workspace, which is made if need be.")
    ] = "default",
    password_stdin: Annotated[bool, typer.Option("--password-stdin", help="Read a password from stdin.")] = False,
) -> None:
    """Make an account, or give one a role in a workspace."""
    password = piped_line() if password_stdin else None
    _open()
    from flows.workspaces import accounts, passwords

    user = accounts.add_user(name, workspace, role, password).user
    say(f"'{name}' has the {role} role in '{workspace}'.")
    if others := user.memberships.exclude(workspace__name=workspace).values_list("workspace__name", flat=True):
        say(f"It is the same account as in: {', '.join(sorted(others))}.")
    _name_paused_triggers(user)
    if not passwords.can_sign_in(user):
        _show_password_link(user)


@app.command()
def token(
    name: Username,
    label: Annotated[str, typer.Option("--name", metavar="LABEL", help="What the token is for.")] = "command line",
    days: Annotated[
        int, typer.Option(min=1, max=LONGEST_TOKEN_DAYS, metavar="N", help="Days until it expires.")
    ] = TOKEN_DAYS,
    scope: Annotated[Scope, typer.Option(help="With ask, it can only make, read and withdraw requests.")] = Scope.ALL,
    approvers: Annotated[
        list[str] | None, typer.Option("--approver", metavar="WHO", help="With --scope ask: whom it asks. Repeatable.")
    ] = None,
) -> None:
    """Print a new API token that acts as this account."""
    user = _open_account(name)
    from flows.workspaces.tokens import issue_token

    _, text = issue_token(user, label, days, scope=scope, approvers=approvers or ())
    show(text)


@app.command()
def reset_password(name: Username) -> None:
    """Print a one-time link for setting this account's password."""
    _show_password_link(_open_account(name))


@app.command()
def email(
    name: Username,
    address: Annotated[
        str | None, typer.Argument(metavar="[ADDRESS]", help="Leave it out to see the current one.")
    ] = None,
    remove: Annotated[bool, typer.Option("--remove", help="Leave the account with no email.")] = False,
) -> None:
    """Show or set an account's email. One that you set counts as verified."""
    if address and remove:
        raise typer.BadParameter("Give an address or --remove, not both.")
    user = _open_account(name)
    from flows.workspaces import contacts

    if remove:
        contacts.remove_contact(user, Medium.EMAIL, by=None)
    elif address is not None:
        contacts.set_email(user, address, by=None)
    show(f"'{name}' has the email {user.email}." if user.email else f"'{name}' has no email.")


@app.command()
def disable_user(name: Username) -> None:
    """Shut an account out of every workspace, and revoke its tokens."""
    user = _open_account(name)
    from executions.actions.dependents import dependents_of_member
    from flows.workspaces import disabling

    dependents = {member.workspace.name: dependents_of_member(member) for member in user.memberships.all()}
    disabling.disable_user(user, by=None)
    say(f"'{name}' is disabled.")
    for workspace, found in dependents.items():
        lines = {
            "flows of '{}' name it as an approver": found.flows,
            "agents of '{}' name it as an approver": found.agents,
            "open requests of '{}' can no longer be approved": [each.name for each in found.requests if each.stranded],
            "tokens of '{}', which it made, still work": [
                f"{each.name} ({each.user.username})" for each in found.tokens
            ],
            "secrets of '{}' open webhooks whose tokens it has seen": sorted({each.secret for each in found.webhooks}),
        }
        for words, names in lines.items():
            if names:
                say(f"These {words.format(workspace)}: {', '.join(names)}.")
    _name_paused_triggers(user)


@app.command()
def enable_user(name: Username) -> None:
    """Let a disabled account sign in again."""
    user = _open_account(name)
    from flows.workspaces import disabling

    disabling.enable_user(user, by=None)
    say(f"'{name}' is enabled.")
    _name_paused_triggers(user)


@app.command()
def owner(
    name: Username,
    revoke: Annotated[bool, typer.Option("--revoke", help="Make it an ordinary account again.")] = False,
) -> None:
    """Make an account an owner of the server, who may create workspaces."""
    user = _open_account(name)
    from flows.workspaces.accounts import set_owner

    set_owner(user, not revoke)
    say(f"'{name}' is {'no longer' if revoke else 'now'} an owner of this server.")


def _open_account(name: str) -> "User":
    _open()
    from flows.workspaces.accounts import find_user

    return find_user(name)


def _open() -> None:
    open_data_folder(runs_steps=False)
    from flows.workspaces.accounts import ensure_owner

    ensure_owner()


def _name_paused_triggers(user: "User") -> None:
    from executions.triggers.pausing import started_as

    for member in user.memberships.all():
        if paused := started_as(user, member.workspace).filter(orphaned=True):
            say(f"Its triggers in '{member.workspace.name}' are paused until an editor resumes them:")
            for trigger in paused:
                say(f"  {trigger.flow.name}: {trigger.kind} {trigger.name}")


def _show_password_link(user: "User") -> None:
    from executions.notifications.outbox import base_url
    from flows.workspaces.passwords import password_link

    say("This link sets the password. It works once, within a day:")
    show(password_link(user, base_url() or find_login().url))
