"""Every screen, with long names on it: axe finds nothing, nothing is logged, and it fits a phone."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.chromium import DESKTOP, PHONE, button
from tests.support.client import body_of
from tests.support.contract_builders import returns, shell
from tests.support.flow_builders import agent, approval, call, http, script
from tests.support.model_server import calls
from tests.support.programs import unavailable
from tests.support.toml_builders import flow

AXE = Path(__file__).parents[2] / "frontend" / "node_modules" / "axe-core" / "axe.min.js"
NAME = "synchronise-the-customer-billing-ledger-with-the-warehouse-eu-1"
PROSE = "Copies each invoice into the warehouse, and asks before it corrects a total. " * 8

# A link would do the same. Loading the console and axe anew for each screen would double the time.
NAVIGATE = """address => {
    history.pushState(null, "", address)
    dispatchEvent(new PopStateEvent("popstate"))
}"""
FINDINGS = """async runOnly => {
    // A menu floats outside every landmark, and is reached from its button.
    const rules = {region: {enabled: false}}
    const {violations} = await axe.run({runOnly: runOnly ?? undefined, rules, resultTypes: ["violations"]})
    return violations.map(({id, nodes: [first]}) => `${id}: ${first.html} ${first.failureSummary}`)
}"""
# What is meant to be panned, scrolled sideways or cut short must itself fit, but its content need not.
TOO_WIDE = """async () => {
    // An open menu learns of a new width in the next frame, and is drawn in its new place after that.
    for (let frames = 0; frames < 3; frames++) await new Promise(requestAnimationFrame)
    const contains = each => each.matches(".react-flow, nav, pre") || getComputedStyle(each).textOverflow === "ellipsis"
    const sticksOut = each => each.getBoundingClientRect().right > innerWidth + 1 && each.checkVisibility()
    const first = each => sticksOut(each) ? each : !contains(each) && [...each.children].map(first).find(Boolean)
    const found = first(document.body)
    return found ? [`too wide: ${found.outerHTML.slice(0, 200)}`] : []
}"""


class Tour:
    def __init__(self, page, workspace):
        self.page, self.root, self.findings = page, f"/w/{workspace}/", []

    def visit(self, address, sign, press=None):
        """`sign` is text that the screen shows once it is all there. `press` opens a dialog or a menu."""
        if address.startswith("/"):
            self.page.evaluate(NAVIGATE, address)
        else:
            self._go_within_workspace(address)
        if press:
            button(self.page, press).click()
        expect(self.page.get_by_text(sign).first).to_be_visible()
        expect(self.page.locator("[aria-label=Loading], [data-framed=false], [aria-busy=true]")).to_have_count(0)
        self.findings += [f"At {address}, {finding}" for finding in self._check()]
        if press:
            self.page.keyboard.press("Escape")
            expect(self.page.locator("[role=dialog], [role=menu]")).to_have_count(0)

    def _go_within_workspace(self, address):
        """By way of a page with nothing on it. The last screen stays while the next loads, and may have its sign."""
        between = self.page.get_by_text("Not found")
        self.page.evaluate(NAVIGATE, f"{self.root}nowhere")
        expect(between).to_be_visible()
        self.page.evaluate(NAVIGATE, self.root + address)
        expect(between).to_have_count(0)

    def _check(self):
        page = self.page
        found = page.evaluate(FINDINGS)
        # The other rules answer the same in either scheme, and at either width.
        page.emulate_media(color_scheme="dark")
        found += page.evaluate(FINDINGS, ["color-contrast"])
        page.set_viewport_size(PHONE)
        found += page.evaluate(FINDINGS, ["scrollable-region-focusable", "button-name", "link-name"])
        found += page.evaluate(TOO_WIDE)
        page.set_viewport_size(DESKTOP)
        page.emulate_media(color_scheme="light")
        return found


@pytest.fixture
def admin(team, model):
    """In a workspace that has one of everything."""
    client = team.client(team.owner)
    team.invite()
    body_of(client.put(f"/secrets/{NAME.upper().replace('-', '_')}", json={"value": "a-long-random-value"}))
    body_of(client.put(f"/providers/{NAME}", json=model.provider()))
    body_of(client.put(f"/mcp-servers/{NAME}", json={"command": ["tracker"], "description": PROSE}))
    body_of(client.put(f"/notifications/{NAME}", json={"url": model.url.replace("http", "json"), "topics": []}))
    body_of(team.owner.post(f"{team.path}/service-accounts", json={"name": "ci", "role": "editor"}))
    body_of(client.put(f"/groups/{NAME}", json={"members": [team.owner.name]}))
    body_of(client.put("/vars/NOTE", json={"value": PROSE}))
    body_of(client.put(f"/environments/{NAME}", json={"vars": {"NOTE": PROSE}, "requires_approval_by": "role:admin"}))
    body_of(client.post("/events/paid", params={"key": NAME}, json={"note": PROSE}))
    project = {"flow.toml": flow({"enter": shell(returns())}, name="door")}
    body_of(client.post("/flows", json={"entry": "flow.toml", "files": project}))
    return client


def test_every_screen_is_accessible_and_fits_a_phone(team, admin, model, page_of):
    if not AXE.exists():
        unavailable("axe-core is not installed. Install it with: npm --prefix frontend ci")
    model.script(calls("write_file", path="notes.md", content=PROSE))
    writer = admin.save_model_agent(NAME, approve_tools=["write_file"], description=PROSE)
    writing = admin.launch(agent("write", writer))
    child = admin.save_flow(script("check", "echo No such host.; false"))
    failed = admin.launch(call("each", child, for_each="[1]", retry={"max": 0}))
    waiting = admin.launch(
        script("plan", r"printf '@@ -1 +1 @@\n-pool: 10\n+pool: 40\n' | tee pool.diff"),
        script("lint", "sleep 0.1"),
        approval(needs=["plan", "lint"], target=PROSE, files=["pool.diff"], fields=[{"name": "region"}]),
        script(NAME[:40], "echo ${{ inputs.note }}", needs=["ask"], description=PROSE),
        http("https://example.com/", "report", needs=["ask"], method="POST", json={"note": PROSE}, expect=[404]),
        name=NAME,
        description=PROSE,
        drive="builds",
        inputs=[{"name": "note", "default": PROSE}],
        triggers=[{"cron": "0 6 1 1 *"}, {"webhook": "push", "secret": "UNSET"}],
    )
    request, tool_call = waiting.approval(), writing.approval()
    failed.ended()
    ask = body_of(admin.post("/approvals", json={"target": PROSE, "details": {"command": "terraform apply"}}))

    page = page_of(team.owner)
    page.add_init_script(path=AXE)
    page.goto("settings/account")
    tour = Tour(page, team.name)
    for screen in [
        ("settings/account", "Sign out", f"Account: {team.owner.name}"),
        ("settings/account", "write_file", "Jump to"),
        (f"inbox/{request['name']}", "pool: 40"),
        (f"inbox/{tool_call['name']}", "The conversation so far"),
        ("executions", "Started by"),
        ("executions?input=order", "Add = and the value."),
        ("executions/events", "No step has taken it"),
        (f"inbox/{ask['name']}", "terraform apply"),
        ("executions/bulk", "No bulk action"),
        (f"executions/{waiting.name}?step=plan", "+pool: 40"),
        (f"executions/{waiting.name}/graph", "Steps"),
        (f"executions/{waiting.name}/files", "Download all"),
        (f"executions/{failed.name}?step=each", "Items"),
        (f"executions/{failed.name}/history", "The execution failed."),
        (f"executions/{writing.name}?step=write", "Arguments"),
        ("flows", "Never run"),
        ("new-flow", "Blank flow"),
        (f"flows/{NAME}", "Flow settings"),
        (f"flows/{NAME}?step=ask", "Approvers"),
        (f"flows/{NAME}?step=plan", "Turn into", "Kind: Run"),
        (f"flows/{NAME}?step=report", "The response"),
        (f"flows/{NAME}/split", "metadata"),
        (f"flows/{NAME}/rehearse", "at 0s"),
        (f"flows/{NAME}/triggers", "Nothing has been delivered yet."),
        (f"flows/{NAME}/versions", "Start", "Run"),
        ("flows/door", "nodes"),
        ("agents", "Saved by"),
        ("insights", "Runs by day"),
        ("settings/budget", "this month"),
        (f"agents/{writer}", "Tools to approve"),
        ("settings/members", "Expires after", "Invite"),
        ("settings/service-accounts", "It has no token yet"),
        ("settings/secrets", "Which flows get it", "New secret"),
        ("settings/groups", "Lowercase letters", "New group"),
        ("settings/variables", "with no digit first", "New variable"),
        ("settings/environments", "Which flows get it", "New environment"),
        ("settings/messages", "This server sends no mail"),
        ("settings/account", "Last day", "Set cover"),
        ("settings/runners", "Steps ask for a label", "New runner"),
        ("settings/providers", "Key stored"),
        ("settings/mcp-servers", "Reached as", "New server"),
        ("settings/notifications", "Send when", "New channel"),
        ("settings/drives", "Browse"),
        ("settings/audit", "saved the flow"),
        ("settings/tokens", "Last used"),
        ("/w/another/flows", "You have no access here"),
    ]:
        tour.visit(*screen)
    page.context.clear_cookies()
    page.goto("/sign-in")
    tour.visit("/sign-in", "Sign in to Sayso")
    tour.visit(f"/invite#{team.invite()}", "Create account and join")

    assert not tour.findings, "\n".join(tour.findings)
