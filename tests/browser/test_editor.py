"""The YAML editor."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.chromium import button, node, source_editor
from tests.client import body_of
from tests.server import unique

SOURCE = """\
metadata:
  name: {name}
spec:
  steps:
    - {{id: first, kind: sleep, seconds: 1}}
"""


@pytest.fixture
def name(api):
    name = unique("flow")
    save(api, SOURCE.format(name=name))
    return name


def save(api, source):
    return body_of(api.post("/flows", json={"source": source}))


def stored(api, name):
    return body_of(api.get(f"/flows/{name}"))["source"]


def append(page, text):
    source_editor(page).press("Control+End")
    page.keyboard.insert_text(text)


def saved_as(page, version):
    expect(page.get_by_text(f"Version {version} saved by editor")).to_be_visible()


def test_a_problem_is_marked_while_typing_and_fixed_and_saved_byte_for_byte(api, page):
    name = unique("flow")
    source = "\ufeff" + SOURCE.format(name=name).replace("\n", "\r\n")
    step = "    - {description: 🚀🚀, neds: [first], id: second, kind: sleep, seconds: 1}"
    save(api, source)
    page.goto(f"flows/{name}/yaml")
    expect(page.get_by_text("No problems")).to_be_visible()

    append(page, f"{step}\n")
    expect(page.locator(".cm-lintRange-error")).to_have_text("neds")
    page.get_by_role("list", name="Problems").get_by_role("button").last.click()
    expect(page.get_by_text("No problems")).to_be_visible()
    page.keyboard.press("Control+s")

    saved_as(page, 2)
    assert stored(api, name) == f"{source}{step.replace('neds', 'needs')}\r\n"
    page.get_by_role("link", name="Graph").click()
    expect(node(page, "second")).to_be_visible()


def test_a_late_answer_does_not_mark_newer_text(page, name):
    page.goto(f"flows/{name}/yaml")
    expect(page.get_by_text("No problems")).to_be_visible()
    held = []

    def is_early(request):
        return "early" in (request.post_data or "")

    page.route("**/editor/analyze", lambda route: held.append(route) if is_early(route.request) else route.continue_())
    with page.expect_request(is_early):
        append(page, "early: 1\n")
    source_editor(page).fill(f"late: 1\n{SOURCE.format(name=name)}")
    expect(page.locator(".cm-lintRange-error")).to_have_text("late")
    with page.expect_request_finished(is_early):
        held[0].continue_()

    expect(page.get_by_role("list", name="Problems")).not_to_contain_text("early")
    expect(page.locator(".cm-lintRange-error")).to_have_text("late")


def test_a_draft_outlasts_a_reload_and_a_conflict(api, page, name, expected_errors):
    expected_errors.append("409")
    page.goto(f"flows/{name}/yaml")
    append(page, "# mine\n")
    page.reload()
    expect(source_editor(page)).to_contain_text("# mine")

    theirs = save(api, f"{stored(api, name)}# theirs\n")["source"]
    page.keyboard.press("Control+s")
    button(page, "Read version 2").click()
    expect(page.get_by_role("dialog")).to_contain_text("# theirs")
    assert stored(api, name) == theirs

    button(page, "Close").click()
    button(page, "Save mine as version 3").click()
    saved_as(page, 3)
    assert stored(api, name).endswith("# mine\n")


def test_a_changed_name_adds_a_flow_and_replaces_none(api, page, name, expected_errors):
    expected_errors.append("409")
    taken, free = unique("flow"), unique("flow")
    save(api, SOURCE.format(name=taken))
    page.goto(f"flows/{name}/yaml")

    source_editor(page).fill(SOURCE.format(name=taken) + "# mine")
    button(page, "Save").click()
    expect(page.get_by_role("alert")).to_contain_text(f"The name {taken} is taken")

    source_editor(page).fill(SOURCE.format(name=free))
    expect(page.get_by_text(f"saving adds {free} to your flows")).to_be_visible()
    button(page, "Save").click()
    expect(page).to_have_url(re.compile(f"/flows/{free}/yaml$"))
    assert [stored(api, kept) for kept in (name, taken)] == [SOURCE.format(name=kept) for kept in (name, taken)]


def test_the_blank_flow_and_the_blank_agent_save_as_they_are(page):
    page.goto("flows")
    button(page, "New flow").first.click()
    page.get_by_role("link", name="Blank file").click()
    button(page, "Save").click()
    expect(page.get_by_role("heading", name="my-flow")).to_be_visible()
    saved_as(page, 1)

    page.get_by_role("link", name="Agents").click()
    button(page, "New agent").first.click()
    button(page, "Save").click()
    expect(page.get_by_role("heading", name="my-agent")).to_be_visible()
    saved_as(page, 1)
