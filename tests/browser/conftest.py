"""The fixtures last for this package only: while Playwright runs, its event loop would break Django's tests."""

import re
from pathlib import Path

import pytest

from tests.browser.chromium import DESKTOP, INSTALL, PROGRAM, launch, sign_in
from tests.browser.editing import SavedFlow
from tests.support.programs import require, unavailable
from tests.support.server import Server

BUILT_CONSOLE = Path(__file__).parents[2] / "console" / "static" / "index.html"


@pytest.fixture(scope="package")
def browser():
    program = require(PROGRAM, INSTALL)
    if not BUILT_CONSOLE.exists():
        unavailable("The console is not built. Build it with: make install")
    with launch(program) as browser:
        yield browser


@pytest.fixture(scope="package")
def server(browser, tmp_path_factory):
    with Server(tmp_path_factory.mktemp("server")) as server:
        server.add_user("editor", name="editor")
        yield server


@pytest.fixture(scope="package")
def api(server):
    """The same editor as `page` is, for setting the scene."""
    with server.client("editor") as client:
        yield client


@pytest.fixture(scope="package")
def editor_cookies(browser, server):
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(server.url)
        sign_in(page, "editor")
        return context.storage_state()


@pytest.fixture
def flow(api):
    return SavedFlow(api)


@pytest.fixture
def expected_errors():
    """Patterns of the errors that a test provokes. Chromium logs one for each request that is refused or fails."""
    return []


def _described(message):
    return f"{message.text} at {message.location['url']}"


@pytest.fixture
def open_page(browser, expected_errors):
    """Opens a page on a server. The test fails if it logs an error or asks another host for anything."""
    contexts, errors = [], []

    def open_page(server, **options):
        defaults = {"base_url": f"{server.url}/w/default/", "viewport": DESKTOP, "reduced_motion": "reduce"}
        context = browser.new_context(**defaults | options)
        contexts.append(context)
        page = context.new_page()
        page.on("console", lambda message: message.type == "error" and errors.append(_described(message)))
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.on("request", lambda request: request.url.startswith(server.url) or errors.append(request.url))
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert [error for error in errors if not any(re.search(pattern, error) for pattern in expected_errors)] == []


@pytest.fixture
def page(open_page, server, editor_cookies):
    """A page on which an editor is signed in. Its addresses start at the workspace."""
    return open_page(server, storage_state=editor_cookies)


@pytest.fixture
def page_of(open_page, team):
    """Opens a page that shares the sign-in of one of the team, or has none. Its addresses start at their workspace."""

    def page_of(person, **options):
        url = team.server.url
        page = open_page(team.server, base_url=f"{url}/w/{team.name}/", **options)
        if person:
            page.context.add_cookies(
                [{"url": url, "name": name, "value": value} for name, value in person.cookies.items()]
            )
        return page

    return page_of
