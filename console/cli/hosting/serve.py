"""`sayso serve`: the console and the API, and the whole engine unless there is a cluster."""

import atexit
import errno
import gc
import ipaddress
import signal
import socket
from contextlib import AbstractContextManager, nullcontext
from typing import Annotated

import typer

from console.cli.hosting.lifecycle import announce, drain
from console.cli.hosting.opening import explaining_a_full_disk, open_data_folder
from console.cli.imports import deferring, leaving_out
from flows.base.errors import CommandError

# Django and Daphne import these for features that Sayso seldom or never uses.
DEFERRED = (
    "sqlparse",
    "django.forms",
    "django.views.generic.edit:CreateView,DeleteView,FormView,UpdateView",
    "django.views.debug:ExceptionReporter",
    "django.contrib.auth.views:redirect_to_login",
    "django.core.mail:get_connection,send_mail",
    "autobahn.twisted.wamp:ApplicationSession",
    "autobahn.wamp.message:Message,Welcome",
    "hyperlink",
    "http.cookiejar",
    # These load a C parser, which can wait for the first WebSocket.
    "autobahn.nvx._utf8validator:Utf8Validator",
    "autobahn.nvx._xormasker:create_xor_masker",
)


def serve(
    host: Annotated[str, typer.Option(metavar="ADDRESS", help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=1, max=65535, metavar="N", help="The port to listen on.")] = 8000,
    examples: Annotated[bool, typer.Option("--examples", help="Load the example flows, and start one.")] = False,
) -> None:
    """Serve the console and the API, and run flows."""
    with deferring(*DEFERRED):
        open_data_folder(runs_steps=True)
    address = _free_address(host, port)

    from django.conf import settings

    from console.cli.hosting.migrating import forget_migrating

    forget_migrating()
    settings.REACHED_FROM = "loopback" if address.is_loopback else "network"
    if not settings.PUBLIC_URL:
        # Beyond loopback, people use host names that cannot be known here. No link is ever built from one.
        settings.ALLOWED_HOSTS.append(_url_host(address) if address.is_loopback else "*")

    with deferring(*DEFERRED):
        _import_daphne()
        from console.http.server import serve_http
    from executions.coordinator.disk_care import start_disk_care
    from executions.files.paths import address_file
    from executions.worker.programs.cgroups import claim_group
    from executions.worker.programs.limits import raise_open_files_limit

    raise_open_files_limit()
    claim_group()
    url = settings.BASE_URL = settings.PUBLIC_URL or f"http://{_url_host(address)}:{port}"
    with explaining_a_full_disk():
        address_file().write_text(url)
        greeting = _prepare_first_use(url, examples)
        start_disk_care()
        with _running_engine(), _listening_to_slack():
            serve_http(str(address), port, lambda: announce(greeting), drain)
    # Only collecting garbage closes the database connections of the threads that have ended.
    atexit.unregister(gc.freeze)
    # Python drops its handlers before that last collection, so one more Ctrl-C would leave SQLite's log unmerged.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)


def _import_daphne() -> None:
    """Sayso needs neither Twisted's TLS nor Autobahn's colours and CBOR."""
    with leaving_out("OpenSSL", "click", "cbor2"):
        import daphne.server  # noqa: F401


def _running_engine() -> AbstractContextManager[object]:
    from django.conf import settings

    from executions.coordinator.embedded import running_engine
    from flows.base.write import release_connection

    if not settings.CLUSTER:
        return running_engine()

    from executions.coordinator.cluster import running_node

    release_connection()
    return running_node()


def _listening_to_slack() -> AbstractContextManager[None]:
    from django.conf import settings

    if not settings.SLACK_APP:
        return nullcontext()

    from console.slack import listening

    return listening()


def _free_address(host: str, port: int) -> ipaddress.IPv4Address | ipaddress.IPv6Address:
    """Check the address early: Daphne would only log that it cannot listen, after the engine has started."""
    try:
        family, *_, where = min(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))
        socket.create_server(where, family=family).close()
    except (socket.gaierror, UnicodeError) as error:
        raise CommandError(f"--host {host} is not an address, nor a name that resolves.") from error
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise CommandError(f"Port {port} is already in use on {host}. Choose another with --port.") from error
        raise CommandError(f"Cannot listen on {host}, port {port}: {error.strerror}.") from error
    return ipaddress.ip_address(where[0])


def _url_host(address: ipaddress.IPv4Address | ipaddress.IPv6Address) -> str:
    if address.is_unspecified:
        return "localhost"
    return f"[{address}]" if address.version == 6 else str(address)


def _prepare_first_use(url: str, examples: bool) -> str:
    """Returns what to print once the server listens."""
    from django.conf import settings

    from console.cli.provider_variables import adopt_providers
    from console.presenters.examples import load_examples
    from flows.workspaces.accounts import ensure_owner
    from flows.workspaces.models import User
    from flows.workspaces.passwords import can_sign_in, password_link

    is_first_start = not User.objects.exists()
    member = ensure_owner()
    providers = adopt_providers(member) if member and is_first_start else []
    if examples:
        if member is None:
            raise CommandError("--examples loads into the workspace 'default' as 'admin', who is not an admin of it.")
        load_examples(member)
    greeting = f"Sayso is serving {url}\nIts data is in {settings.DATA_DIR}\n"
    if settings.CLUSTER:
        greeting += "It is part of a cluster, whose steps run in `sayso worker`\n"
    if providers:
        greeting += f"Added from the environment, under Settings, Providers: {', '.join(providers)}\n"
    if member and not can_sign_in(member.user):
        greeting += (
            f"\nOpen this one-time link to set the password of 'admin':\n\n  {password_link(member.user, url)}\n"
        )
    return greeting
