"""Signing in and out, passwords and workspaces."""

import re

from playwright.sync_api import expect

from tests.browser.chromium import button, source_editor
from tests.support.client import body_of, until
from tests.support.server import PASSWORD, unique

DRAFTS = "Object.keys(localStorage).filter((key) => key.startsWith('sayso.draft'))"


def test_a_new_workspace_is_opened_and_can_be_switched_from(team, page_of):
    page, name = page_of(team.owner), unique("new")
    page.goto("agents")
    button(page, f"Workspace: {team.name}").click()
    page.get_by_role("menuitem", name="New workspace").click()
    page.get_by_label("Name").fill(name)
    page.keyboard.press("Enter")

    button(page, f"Workspace: {name}").click()
    page.get_by_role("menuitem", name=team.name).click()
    expect(page).to_have_url(re.compile(f"/w/{team.name}/inbox"))


def test_a_changed_password_is_the_one_that_signs_in(team, page_of):
    person, changed = team.join("viewer"), f"{PASSWORD}, changed"
    page = page_of(person)
    page.goto("settings/account")
    button(page, "Change password").click()
    page.get_by_label("Current password").fill(PASSWORD)
    page.get_by_label("New password").fill(changed)
    page.keyboard.press("Enter")
    expect(page.get_by_text("Your password is changed")).to_be_visible()
    assert body_of(team.browser().sign_in(person.name, changed))["username"] == person.name


def test_signing_out_warns_of_drafts_and_drops_only_that_persons(team, page_of, expected_errors):
    expected_errors.extend(["WebSocket", "status of 401"])
    person, anothers = team.join("editor"), "sayso.draft/another/default/flows/kept"
    page = page_of(person)
    page.goto("new-agent/yaml?from=command")
    source_editor(page).press_sequentially("#")
    page.evaluate("(key) => localStorage.setItem(key, 'null')", anothers)

    button(page, f"Account: {person.name}").click()
    page.get_by_role("menuitem", name="Sign out Discards 1 unsaved draft").click()
    expect(page).to_have_url(re.compile("/sign-in$"))
    assert page.evaluate(DRAFTS) == [anothers]


def test_too_many_wrong_passwords_are_met_with_how_long_to_wait(team, page_of, expected_errors):
    expected_errors.append("status of 429")
    name, guesser = unique("nobody"), team.browser()
    until(lambda: guesser.sign_in(name).status_code == 429)
    page = page_of(None)
    page.goto("/sign-in")
    page.get_by_label("Username").fill(name)
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("Try again in 15 min")
    expect(page.get_by_role("button", name="Continue with")).to_be_hidden()
