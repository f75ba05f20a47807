import pytest

from flows.workspaces.accounts import add_user
from flows.workspaces.roles import Role


@pytest.fixture
def team(member):
    """Three editors, beside the admin who starts things."""
    return [add_user(name, "default", Role.EDITOR) for name in ("first", "second", "third")]


@pytest.fixture
def people(member):
    """Three viewers, who decide only what names them."""
    return [add_user(name, "default", Role.VIEWER) for name in ("ana", "ben", "cy")]
