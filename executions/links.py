"""Addresses in the console, for messages that leave it."""

from urllib.parse import quote

from django.conf import settings

from executions.paths import address_file
from flows.workspaces.models import Workspace


def base_url() -> str:
    """Empty where no server has said where it is."""
    if settings.BASE_URL or not address_file().exists():
        return settings.BASE_URL
    return address_file().read_text()


def page_url(workspace: Workspace, page: str, name: str) -> str:
    """Only ever a page to read. Deciding takes a signed-in person's own click there."""
    return f"{base_url()}/w/{workspace.name}/{page}/{quote(name)}"
