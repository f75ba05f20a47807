"""Driving the console in a real Chromium."""

import re
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

from tests.support.server import PASSWORD

# Chromium would otherwise call its maker's servers.
FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
    "--disable-quic",
]
# A whole Chromium also draws its own toolbar for every page, which doubles the time that the tests take.
PROGRAM = "chromium-headless-shell"
INSTALL = f"apt-get install {PROGRAM}"
DESKTOP = {"width": 1440, "height": 900}
PHONE = {"width": 390, "height": 800}

# The limit only keeps a broken test from hanging.
expect.set_options(timeout=30_000)


@contextmanager
def launch(program, *flags):
    options = {"executable_path": program, "args": [*FLAGS, *flags]}
    with sync_playwright() as playwright, playwright.chromium.launch(**options) as browser:
        yield browser


def sign_in(page, username):
    """Fills in the sign-in form, which the page must be showing or about to."""
    page.get_by_label("Username").fill(username)
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()
    expect(page.get_by_role("navigation", name="Main")).to_be_visible()


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


def state_of(page, subject):
    """The badge of the "Execution", the "Step" or the "Request" on screen."""
    return page.get_by_role("status", name=f"{subject} state")


def node(page, name):
    """A step in the graph. In an execution its name is `id: State`. What it does follows the name."""
    start = re.escape(name).replace("/", r"\/")
    return page.get_by_role("region", name="Graph").get_by_role("button", name=re.compile(f"^{start},"))


def region(scope, name):
    return scope.get_by_role("region", name=name, exact=True)


def timeline_row(page, name):
    """A step on the timeline, named `id: State`."""
    return button(region(page, "Timeline"), name)


def open_tab(page, name):
    page.get_by_role("navigation", name="Views of the execution").get_by_role("link", name=name).click()


def source_editor(page):
    return page.get_by_role("textbox", name="YAML source")


def dialog(page):
    return page.get_by_role("dialog")


def row(scope, text):
    return scope.get_by_role("listitem").filter(has_text=text)


def choose(page, subject, action):
    """Picks from the menu of a row in Settings."""
    button(page, f"Actions for {subject}").click()
    page.get_by_role("menuitem", name=action).click()


def pick(page, opener, files):
    """Answers the file dialog that a click on `opener` brings up."""
    with page.expect_file_chooser() as choosing:
        opener.click()
    choosing.value.set_files(files)
