"""Where a request came from, and where people find this server."""

import ipaddress
from urllib.parse import urlsplit

from django.conf import settings
from django.http import HttpRequest


def base_url(request: HttpRequest) -> str:
    """Return this server's address, only for a link sent back to the caller, who may have chosen the host."""
    return str(settings.PUBLIC_URL or f"http://{request.get_host()}")


def client_address(request: HttpRequest) -> str:
    """Return the caller's address. Each proxy appends the one that it saw, and the client wrote any before those."""
    forwarded = [part.strip() for part in request.headers.get("X-Forwarded-For", "").split(",")]
    hops = [*forwarded, request.META["REMOTE_ADDR"]]
    try:
        address = ipaddress.ip_address(_without_port(hops[-1 - settings.PROXIES]))
    except (IndexError, ValueError):
        return str(hops[-1])
    return str(getattr(address, "ipv4_mapped", None) or address)


def client_network(request: HttpRequest) -> str:
    """Return the caller's network, since one IPv6 customer has a whole /64 to pick addresses from."""
    address = client_address(request)
    return str(ipaddress.ip_network((address, 64), strict=False)) if ":" in address else address


def _without_port(hop: str) -> str:
    """Drop the port that some proxies add, as in `192.0.2.1:50000` or `[2001:db8::1]:50000`."""
    return (urlsplit(f"//{hop}").hostname or "") if hop.startswith("[") or hop.count(":") == 1 else hop
