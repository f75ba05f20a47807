"""Makes the README's pictures from the built console: `python -m tests.browser.screenshots`."""

import shutil
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import expect

from tests.browser.chromium import DESKTOP, launch, node, sign_in, source_editor
from tests.server import Server

IMAGES = Path(__file__).parents[2] / "docs" / "images"


def inbox(page, api):
    api.start("release", channel="stable").approval()
    api.start("expense-report", month="February").approval()
    page.goto("inbox")
    page.get_by_role("link").filter(has_text="in March").click()
    expect(page.get_by_text("unusually large")).to_be_visible()


def execution(page, api):
    started = api.start("release")
    started.approval()
    page.goto(f"executions/{started.name}?step=build")
    expect(node(page, "sign-off: Waiting")).to_be_visible()
    expect(page.get_by_role("log")).to_be_visible()


def editor(page, api):
    source = api.get("/flows/backup-audit").json()["source"]
    page.goto("flows/backup-audit/yaml")
    source_editor(page).fill(source.replace("needs: [orders, invoices]", "needs: [orders, invoice]"))
    page.get_by_role("list", name="Problems").get_by_role("button").first.click()
    page.keyboard.press("End")
    expect(page.locator(".cm-lintRange-error").first).to_be_in_viewport()


def main():
    program = shutil.which("chromium") or sys.exit("Install Chromium first: apt-get install chromium")
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(folder, "--examples") as server,
        server.client(server.add_user("admin", name="approver")) as api,
        launch(program) as browser,
    ):
        page = browser.new_page(base_url=f"{server.url}/w/default/", viewport=DESKTOP)
        page.goto("flows")
        sign_in(page, api.name)
        for scene, scheme in ((inbox, "light"), (execution, "dark"), (editor, "light")):
            page.emulate_media(color_scheme=scheme)
            scene(page, api)
            page.mouse.move(0, 0)
            page.screenshot(path=IMAGES / f"{scene.__name__}.png", animations="disabled")


if __name__ == "__main__":
    main()
