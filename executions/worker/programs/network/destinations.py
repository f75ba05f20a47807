"""Where a step may connect, for the connections that Sayso makes on its behalf: its proxy's, or an http step's."""

import asyncio
import socket
import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from ipaddress import ip_address

from executions.worker.programs.job import RefusalError
from executions.worker.programs.network.namespace import LINK_LOCAL, Block, host_routes, own_addresses
from flows.language.program import allows

CONNECT_SECONDS = 15
# Listing the machine's addresses takes a process.
_REMEMBERED_SECONDS = 5


@dataclass(frozen=True, slots=True)
class Destinations:
    # None for any host.
    hosts: Sequence[str] | None
    # The ports that are open on the server's own machine. None if no address is closed.
    local_ports: Sequence[range] | None

    async def addresses_of(self, host: str, port: int) -> list[str]:
        """The host's addresses that may be used. Raises OSError or UnicodeError if it has none at all.

        A name that is not listed is never looked up, since a lookup can itself carry data out.
        """
        if self.hosts is not None and not allows(self.hosts, host):
            raise RefusalError(f"The host {host} was refused, as `network` does not list it.")
        found = await asyncio.get_running_loop().getaddrinfo(host, port, type=socket.SOCK_STREAM)
        objections = {str(each[4][0]): self.objection(str(each[4][0]), port) for each in found}
        if all(objections.values()):
            raise RefusalError(f"The host {host} was refused, as {next(iter(objections.values()))}.")
        return [address for address, objection in objections.items() if not objection]

    def objection(self, text: str, port: int) -> str | None:
        """Why no host may be reached at this address. Raises NetworkError if the machine's own are not known."""
        if self.local_ports is None:
            return None
        address = ip_address(text)
        address = getattr(address, "ipv4_mapped", None) or address
        if any(address in block for block in LINK_LOCAL):
            return "its address is link-local"
        if any(port in each for each in self.local_ports):
            return None
        if any(address in block for block in _own_addresses(time.monotonic() // _REMEMBERED_SECONDS)):
            return f"it is the server's own machine, and SAYSO_LOCAL_PORTS does not list port {port}"
        return None


@lru_cache(maxsize=1)
def _own_addresses(_period: float) -> list[Block]:
    return own_addresses(host_routes())
