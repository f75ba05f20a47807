"""Checking the addresses that admins give for providers and MCP servers."""

from flows.workspaces.errors import InvalidError


def check_address(field: str, address: str) -> None:
    """An address is shown again and appears in errors, so it may hold no credentials. Nor is it repeated here."""
    # Only now, as it takes a quarter of the time in which a command or a server starts.
    import httpx

    try:
        url = httpx.URL(address)
        is_plain = url.scheme in ("http", "https") and url.host and not (url.userinfo or url.query or url.fragment)
    except (httpx.InvalidURL, UnicodeError):
        is_plain = False
    if not is_plain or " " in address or (url.port or 0) >= 2**16:
        raise InvalidError(f"`{field}` must be an http:// or https:// address, with no user, password, `?` or `#`.")
