"""Makes the README's pictures from the built console: `python -m tests.browser.screenshots`."""

import re
import shutil
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import expect

from tests.browser.chromium import DESKTOP, INSTALL, PROGRAM, button, launch, node, sign_in, state_of
from tests.support.client import body_of
from tests.support.flow_builders import approval, call, script, sleep
from tests.support.server import Server

IMAGES = Path(__file__).parents[2] / "docs" / "images"


PROPOSE = r"""
printf '@@ -1,3 +1,3 @@\n host: db.internal\n-pool: 10\n+pool: 40\n timeout: 30\n' > settings.diff
echo pool=40 >> "$SAYSO_OUTPUTS"
"""
APPLY = {
    "command": ["./apply", "--pool", "${{ steps.plan.outputs.pool }}", "--by", "${{ steps.ask.outputs.decided_by }}"],
    "env": {"TOKEN": "${{ secrets.DATABASE_TOKEN }}"},
}


def inbox(page, api, developer):
    developer.start("release", channel="stable").approval()
    asked = {"target": "Claude Code asks to run: make migrate", "details": {"command": "make migrate"}}
    body_of(developer.post("/approvals", json=asked))
    production = {"secrets": {"DATABASE_TOKEN": "only for the picture"}, "requires_approval_by": "group:sre"}
    body_of(api.put("/environments/production", json=production))
    question = "Raise the connection pool to ${{ steps.plan.outputs.pool }}?"
    apply = {"id": "apply", "kind": "run", "needs": ["ask"], "environment": "production", "template": APPLY}
    flow = api.save_flow(
        script("plan", PROPOSE, description="Work out the size from last week's load."),
        approval(
            needs=["plan"], target=question, approvers=["group:sre"], files=["settings.diff"], restart_from="plan"
        ),
        apply | {"description": "Change the live settings."},
        name="resize-pool",
    )
    page.goto(f"inbox/{developer.start(flow).approval()['name']}")
    expect(page.get_by_role("insertion")).to_be_visible()


def timeline(page, api, developer):
    roll_out = api.save_flow(
        script("canary", "sleep 0.5"), script("everywhere", "sleep 0.8", needs=["canary"]), name="roll-out"
    )
    flaky = 'sleep 0.6; [ "$SAYSO_ATTEMPT" != 1 ]'
    started = developer.launch(
        script("build", "sleep 0.9"),
        script("lint", "sleep 0.4", needs=["build"]),
        script("unit-tests", "sleep 0.5", needs=["build"]),
        script("browser-tests", flaky, needs=["build"], retry={"backoff_seconds": 2}),
        approval("review", needs=["lint", "unit-tests", "browser-tests"], restart_from="build"),
        script("migrate", needs=["review"], when="inputs.migrate"),
        call("roll-out", roll_out, needs=["migrate"]),
        sleep("settle", 3, needs=["roll-out"]),
        script("verify", "sleep 0.6", needs=["settle"]),
        name="deploy",
        inputs=[{"name": "migrate", "default": "false"}],
        outputs={"approved_by": "${{ steps.review.outputs.decided_by }}"},
    )
    page.goto(f"executions/{started.name}")
    for decision in ("request_changes", "approve"):
        request = started.approval()
        expect(page.get_by_title(re.compile(r"Waiting for a person, [4-9]s\. On"))).to_be_visible()
        body_of(api.decide(request, decision, comment="Build it from the release branch."))
    button(page, "Steps of roll-out").click()
    expect(state_of(page, "Execution")).to_have_text("Succeeded")


def editor(page, *_):
    page.goto("flows/release?step=sign-off")
    expect(node(page, "publish")).to_be_visible()
    expect(page.get_by_text("Approvers", exact=True)).to_be_visible()


def main():
    program = shutil.which(PROGRAM) or sys.exit(f"Install Chromium first: {INSTALL}")
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(folder, "--examples") as server,
        server.client(server.add_user("admin", name="on-call")) as api,
        server.client(server.add_user("editor", name="developer")) as developer,
        # With hinting, the headless shell spaces letters unevenly.
        launch(program, "--font-render-hinting=none") as browser,
    ):
        body_of(api.put("/groups/sre", json={"members": [api.name, server.add_user("viewer", name="db-owner")]}))
        page = browser.new_page(base_url=f"{server.url}/w/default/", viewport=DESKTOP, device_scale_factor=2)
        page.goto("flows")
        sign_in(page, api.name)
        for scene, scheme in ((inbox, "light"), (timeline, "dark"), (editor, "light")):
            page.emulate_media(color_scheme=scheme)
            scene(page, api, developer)
            page.mouse.move(0, 0)
            page.screenshot(path=IMAGES / f"{scene.__name__}.png", animations="disabled")


if __name__ == "__main__":
    main()
