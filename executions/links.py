"""Addresses in the console, for messages that leave it."""

from urllib.parse import quote

from django.conf import settings

from flows.workspaces.models import Workspace


def page_url(workspace: Workspace, page: str, name: str) -> str:
    """Only ever a page to read. Deciding takes a signed-in person's own click there."""
    return f"{settings.BASE_URL}/w/{workspace.name}/{page}/{quote(name)}"
