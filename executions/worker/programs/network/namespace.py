"""Making a network namespace, running programs in it, and the addresses that no step may reach."""

import json
import os
import shutil
import socket
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from ipaddress import IPv4Network, IPv6Network, ip_network
from pathlib import Path
from typing import Any

from executions.worker.programs.forked import Forker
from executions.worker.programs.processes import is_readable
from executions.worker.programs.reasons import last_line

PATIENCE_SECONDS = 30
_HOLDER = Path(__file__).with_name("holder.py")
_ANSWER_BYTES = 512
_PACKAGES = {"pasta": "passt", "ip": "iproute2", "nsenter": "util-linux", "unshare": "util-linux"}

# A command that runs the next one in a new network namespace, with the right to configure that.
Maker = tuple[str, ...]


Block = IPv4Network | IPv6Network

# Clouds hand out a machine's credentials at link-local addresses, and at the last three.
LINK_LOCAL = tuple(map(ip_network, ("169.254.0.0/16", "fe80::/10", "fd00:ec2::254", "fd20:ce::254", "100.100.100.200")))
# A connection to the unspecified address goes to the loopback too. `::/80` also holds IPv4 written as IPv6.
_LOOPBACK = tuple(map(ip_network, ("127.0.0.0/8", "0.0.0.0/8", "::/80")))


class NetworkError(Exception):
    """The message completes "There is no network, as …", and ends with the fix."""


def tool(name: str) -> str:
    # An ordinary user's PATH may lack the folders in which some systems keep `ip`.
    if path := shutil.which(name) or shutil.which(name, path="/usr/sbin:/sbin"):
        return path
    raise NetworkError(f"{name} is not installed. Install the package {_PACKAGES[name]}.")


def failed(what: str, said: bytes) -> NetworkError:
    return NetworkError(f"{what}: {last_line(said.decode(errors='replace').strip()) or 'no reason was given'}.")


def output_of(argv: Sequence[str], stdin: str = "") -> bytes:
    done = subprocess.run(argv, input=stdin.encode(), capture_output=True, timeout=PATIENCE_SECONDS, check=False)
    if done.returncode:
        # `ip -batch` ends with the number of the line that failed, after the cause.
        raise failed("it could not be configured", done.stderr.partition(b"\n")[0])
    return done.stdout


def plain_maker() -> Maker:
    """The maker for root, which must not make a user namespace: its owner keeps every right in it, as a step would."""
    return (tool("unshare"), "--net")


def bubblewrap_maker(bwrap: str) -> Maker:
    """Not `unshare`: where AppArmor restricts user namespaces, bubblewrap is the program that has been allowed them."""
    if os.geteuid() == 0:
        return plain_maker()
    as_root = ("--unshare-user", "--uid", "0", "--gid", "0", "--cap-add", "ALL")
    return (bwrap, *as_root, "--unshare-net", "--dev-bind", "/", "/", "--")


@dataclass(frozen=True, slots=True)
class Namespace:
    # The id of the process that holds the namespace open.
    pid: int
    # The holder lives until this is closed, and sends nothing more on it.
    line: socket.socket
    # A socket that listens inside the namespace, if a port was asked for.
    listener: socket.socket | None

    @property
    def path(self) -> str:
        return f"/proc/{self.pid}/ns/net"

    @property
    def user_path(self) -> str | None:
        """The user namespace that owns this one, unless that is the server's own."""
        return f"/proc/{self.pid}/ns/user" if os.geteuid() else None

    @property
    def is_held(self) -> bool:
        descriptor = self.line.fileno()
        return descriptor >= 0 and not is_readable(descriptor, 0)

    def entering_prefix(self) -> list[str]:
        """A command that becomes the next one, as root of the namespace."""
        user = [f"--user={self.user_path}", "--preserve-credentials"] if self.user_path else []
        return [tool("nsenter"), *user, f"--net={self.path}", "--"]


@cache
def _kept_forker(maker: Maker) -> Forker:
    return Forker(_HOLDER, maker)


@contextmanager
def new_namespace(maker: Maker, port: int = 0) -> Iterator[Namespace]:
    """Make a namespace that has a loopback and nothing else."""
    # One with a port is made for each step, so its helper stays. Not Podman's, whose user namespace can be replaced.
    is_kept = port and maker[1] != "unshare"
    with ExitStack() as stack:
        forker = _kept_forker(maker) if is_kept else stack.enter_context(closing(Forker(_HOLDER, maker)))
        ours, theirs = socket.socketpair()
        stack.enter_context(ours)
        with theirs:
            ours.sendall(b"%d" % port)
            forker.fork([theirs.fileno()] * 3)
        ours.settimeout(PATIENCE_SECONDS)
        said, enclosed = b"", list[int]()
        with suppress(ConnectionResetError):
            said, enclosed, _, _ = socket.recv_fds(ours, _ANSWER_BYTES, 1)
        if not said.isdigit():
            raise failed("no network namespace could be made", said or forker.last_words())
        if not is_kept:
            stack.callback(_release, ours)
        yield Namespace(int(said), ours, socket.socket(fileno=enclosed[0]) if enclosed else None)


def _release(line: socket.socket) -> None:
    """Wait for a holder to exit, so that its helper is still there to collect it."""
    with suppress(OSError):
        line.shutdown(socket.SHUT_WR)
        line.recv(1)


def host_routes() -> list[dict[str, Any]]:
    return list(json.loads(output_of([tool("ip"), "-json", "route", "show", "table", "all"])))


def own_addresses(routes: list[dict[str, Any]]) -> list[Block]:
    """This machine's addresses. What it sends to itself passes no firewall, so they count as its loopback."""
    local = (each["dst"] for each in routes if each.get("type") == "local" and each.get("table") == "local")
    others = {ip_network(text) for text in local if text != "default"}
    return [*_LOOPBACK, *(block for block in others if not any(block[0] in each for each in _LOOPBACK))]
