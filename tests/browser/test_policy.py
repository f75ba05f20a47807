"""The content security policy, as Chromium applies it. Every other browser test fails if it blocks the console."""

from playwright.sync_api import expect

PLANT_SCRIPT = """() => new Promise((resolve) => {
    document.addEventListener("securitypolicyviolation", (event) => resolve(event.violatedDirective));
    document.head.append(Object.assign(document.createElement("script"), {textContent: "window.planted = true"}));
})"""


def test_a_script_planted_in_the_page_does_not_run(page, expected_errors):
    expected_errors.append("Content Security Policy")
    page.goto("flows")
    assert page.evaluate(PLANT_SCRIPT) == "script-src-elem"
    assert page.evaluate("window.planted") is None


def test_the_openapi_page_works_under_it(page):
    page.goto("/api/v1/docs")
    page.get_by_text("Get Session").click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text('"username": "editor"')
