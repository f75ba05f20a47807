import pytest

from tests.browser_session import BrowserSession
from tests.team import Team, sign_in_an_owner


@pytest.fixture(scope="session")
def owner(server):
    with BrowserSession(server.url) as browser:
        yield sign_in_an_owner(server, browser)


@pytest.fixture
def team(server, owner):
    with Team(server, owner) as team:
        yield team
