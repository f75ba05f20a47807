import pytest

from flows.workspaces.accounts import add_user
from flows.workspaces.roles import Role
from tests.support.server import PASSWORD


@pytest.fixture
def colleague(member):
    """An editor who belongs only to `member`'s workspace."""
    return add_user("editor", "default", Role.EDITOR, PASSWORD)


@pytest.fixture
def stranger(member):
    """The admin of another workspace."""
    return add_user("stranger", "other", Role.ADMIN, PASSWORD)
