"""Connecting a namespace to the internet and the local network, through pasta."""

import os
import subprocess
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from ipaddress import ip_address
from pathlib import Path
from typing import Self

from executions.worker.programs.network.namespace import (
    LINK_LOCAL,
    PATIENCE_SECONDS,
    Block,
    Namespace,
    NetworkError,
    failed,
    host_routes,
    output_of,
    own_addresses,
    tool,
)

HOSTS_RESOLV_CONF = Path("/etc/resolv.conf")
_TUN = "/dev/net/tun"
_IPV6 = Path("/proc/net/if_inet6")
_DEVICE = "eth0"
_BOUND_TABLE = 100
_POLL_SECONDS = 0.002
# Pasta outlives its namespace's holder, so a shell beside it ends both when the server's end of the pipe closes.
_UNTIL_INPUT_ENDS = 'exec 3<&0; (read -r _ <&3; kill -KILL 0) >/dev/null 2>&1 & exec "$@" 3<&-'


@dataclass(frozen=True, slots=True)
class _Family:
    address: str
    prefix: int
    gateway: str
    # Pasta passes what is sent here to the host's first resolver.
    resolver: str


# Addresses by IP version. They come from reserved blocks, so that they hide no real machine.
_FAMILIES = {
    4: _Family("192.0.0.34", 29, "192.0.0.33", "192.0.0.35"),
    6: _Family("fd5a:7950::2", 64, "fd5a:7950::1", "fd5a:7950::3"),
}


def check_installed() -> None:
    for name in ("pasta", "ip", "nsenter"):
        tool(name)
    if not os.access(_TUN, os.R_OK | os.W_OK):
        raise NetworkError(f"pasta may not open {_TUN}. Let Sayso's account read and write it.")


@dataclass(frozen=True, slots=True)
class Uplink:
    """What a namespace's connection takes from the host, as that is now."""

    # By IP version, the host's interface that leads to a default gateway.
    interfaces: Mapping[int, str]
    closed: tuple[Block, ...]
    local_ports: Sequence[range]

    @classmethod
    def of_this_host(cls, local_ports: Sequence[range]) -> Self:
        routes = host_routes()
        defaults = (each for each in routes if each["dst"] == "default" and "table" not in each)
        interfaces: dict[int, str] = {
            ip_address(each["gateway"]).version: each["dev"] for each in defaults if "gateway" in each
        }
        return cls(interfaces, (*LINK_LOCAL, *own_addresses(routes)), local_ports)

    @property
    def versions(self) -> tuple[int, ...]:
        """The IP versions to set up. The local ports need IPv4 in any case."""
        return (4, 6) if 6 in self.interfaces else (4,)

    def configure(self, namespace: Namespace) -> None:
        """The device outlasts pasta, so the closed addresses stay closed while that is started again."""
        for version in self.versions:
            _ip(namespace, version, *self._commands(version))

    def _commands(self, version: int) -> Iterator[str]:
        family = _FAMILIES[version]
        if version == 4:
            yield f"tuntap add {_DEVICE} mode tap"
            # With a link-local address, the device would get a route to the others.
            yield from [f"link set {_DEVICE} addrgenmode none"] if _IPV6.exists() else []
            yield f"link set {_DEVICE} mtu 65520 up"
        yield f"address add {family.address}/{family.prefix} dev {_DEVICE}{' nodad' * (version == 6)}"
        yield f"route add default via {family.gateway}"
        # A socket that is bound to the device ignores `unreachable`. Its own table turns it back into the namespace.
        yield f"rule add oif {_DEVICE} lookup {_BOUND_TABLE}"
        for block in (block for block in self.closed if block.version == version):
            yield f"route replace local {block} dev {_DEVICE} table {_BOUND_TABLE}"
            yield f"route replace unreachable {block}"

    def resolv_conf(self) -> bytes | None:
        """The host's resolv.conf, with pasta for each resolver that a step cannot reach. None if it can reach all."""
        lines = os.fsdecode(HOSTS_RESOLV_CONF.read_bytes()).split("\n") if HOSTS_RESOLV_CONF.exists() else []
        changed = [self._resolver_line(line) for line in lines]
        return None if changed == lines else os.fsencode("\n".join(changed))

    def _resolver_line(self, line: str) -> str:
        with suppress(ValueError):
            keyword, text, *_ = line.split()
            address = ip_address(text)
            if keyword == "nameserver" and any(address in block for block in self.closed):
                return f"nameserver {_FAMILIES[address.version].resolver}"
        return line

    @contextmanager
    def connected(self, namespace: Namespace) -> Iterator[subprocess.Popen[bytes]]:
        """Start pasta, and yield once it is ready."""
        # Listening on ::1 too, it would take a connection to `localhost` that a service on 127.0.0.1 alone then lacks.
        hides_loopback = self.local_ports and 6 in self.versions
        if hides_loopback:
            _ip(namespace, 6, "address flush dev lo")
        with self._started(namespace) as process:
            if hides_loopback:
                _ip(namespace, 6, "address add ::1 dev lo nodad")
            yield process

    @contextmanager
    def _started(self, namespace: Namespace) -> Iterator[subprocess.Popen[bytes]]:
        with tempfile.NamedTemporaryFile() as pid_file, tempfile.TemporaryFile() as said:
            argv = ["/bin/sh", "-c", _UNTIL_INPUT_ENDS, "sh", tool("pasta"), *self._options(namespace)]
            with subprocess.Popen(
                [*argv, "--netns", namespace.path, "--pid", pid_file.name],
                env={},
                cwd="/",
                stdin=subprocess.PIPE,
                stdout=said,
                stderr=said,
                start_new_session=True,
            ) as process:
                deadline = time.monotonic() + PATIENCE_SECONDS
                while not pid_file.read():
                    if process.poll() is not None or time.monotonic() > deadline:
                        said.seek(0)
                        # Where there is no system log, pasta says so after each line.
                        raise failed("pasta did not start", b"".join(each for each in said if b"syslog" not in each))
                    time.sleep(_POLL_SECONDS)
                pid_file.close()
                yield process

    def _options(self, namespace: Namespace) -> Iterator[str]:
        yield from ("--foreground", "--quiet", "--stderr", "--no-netns-quit", "--ns-ifname", _DEVICE)
        yield from ("--userns", namespace.user_path) if namespace.user_path else ("--runas", "0")
        yield from ("--no-map-gw", "--no-dhcp", "--no-dhcpv6", "--no-ra")
        ports = ",".join(f"{each[0]}-{each[-1]}" for each in self.local_ports)
        yield from ("--tcp-ports", "none", "--udp-ports", "none", "--udp-ns", "none", "--tcp-ns", ports or "none")
        for family in (_FAMILIES[version] for version in self.versions):
            yield from ("--address", family.address, "--gateway", family.gateway, "--dns-forward", family.resolver)
        if 6 not in self.versions:
            yield "--ipv4-only"
        if 4 not in self.interfaces:
            # Pasta looks for the interface that has the default route, and copies its hardware address.
            yield from ("--interface", self.interfaces.get(6, "lo"), "--mac-addr", "02:00:00:00:00:01")


def _ip(namespace: Namespace, version: int, *commands: str) -> None:
    output_of([*namespace.entering_prefix(), tool("ip"), f"-{version}", "-batch", "-"], "\n".join(commands))
