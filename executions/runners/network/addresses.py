"""The addresses that no step may reach, through pasta or through the proxy."""

import json
from ipaddress import IPv4Network, IPv6Network, ip_network
from typing import Any

from executions.runners.network.namespace import output_of, tool

Block = IPv4Network | IPv6Network

# Clouds hand out a machine's credentials at link-local addresses, and at the last three.
LINK_LOCAL = tuple(map(ip_network, ("169.254.0.0/16", "fe80::/10", "fd00:ec2::254", "fd20:ce::254", "100.100.100.200")))
# A connection to the unspecified address goes to the loopback too. `::/80` also holds IPv4 written as IPv6.
_LOOPBACK = tuple(map(ip_network, ("127.0.0.0/8", "0.0.0.0/8", "::/80")))


def host_routes() -> list[dict[str, Any]]:
    return list(json.loads(output_of([tool("ip"), "-json", "route", "show", "table", "all"])))


def own_addresses(routes: list[dict[str, Any]]) -> list[Block]:
    """All that lead to this machine. What it sends to itself passes no firewall, so they count as its loopback."""
    local = (each["dst"] for each in routes if each.get("type") == "local" and each.get("table") == "local")
    others = {ip_network(text) for text in local if text != "default"}
    return [*_LOOPBACK, *(block for block in others if not any(block[0] in each for each in _LOOPBACK))]
