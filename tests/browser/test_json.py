"""An http step, from its form to the tree of its response."""

import json

import pytest
from playwright.sync_api import expect

from tests.browser.chromium import button, node, region, sign_in
from tests.browser.editing import field, save_as
from tests.support.flow_builders import approval, http, script
from tests.support.http_service import http_service
from tests.support.server import Server

ORDER = b'{"id": "A-1042", "total": 12345678901234567.10, "note": null, "customer": {"@type": "firm"}, "lines": %b}'


@pytest.fixture
def scene(open_page, tmp_path):
    """A service, and a server of its own whose steps may reach that."""
    with http_service() as service, Server(tmp_path, SAYSO_LOCAL_PORTS=str(service.server_port)) as server:
        server.add_user("editor", name="editor")
        page = open_page(server)
        page.goto(server.url)
        sign_in(page, "editor")
        with server.client("editor") as api:
            yield service, page, api
        page.context.close()


def test_a_request_is_edited_and_its_response_is_explored(scene):
    service, page, api = scene
    service.replies = [(200, ORDER % json.dumps([{"sku": f"S-{n}", "count": n} for n in range(60)]).encode())]
    step = http(service.url + "/orders", method="POST", json={"note": None, "count": 1}, headers={"X-Shop": "eu"})
    name = api.save_flow(step, inputs=[{"name": "order", "default": "A-1042"}])
    page.goto(f"flows/{name}")
    node(page, "call").click()
    expect(field(page, "JSON")).to_contain_text('"note": null')
    field(page, "JSON").click()
    page.keyboard.press("Control+End")
    page.keyboard.press("ArrowUp")
    page.keyboard.press("End")
    page.keyboard.type(', "order": "${{ inputs.order }}"')
    save_as(page, 2)
    execution = api.start(name)
    assert execution.outcome() == "Succeeded"
    assert json.loads(service.requests[0].body) == {"note": None, "count": 1, "order": "A-1042"}

    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.goto(f"executions/{execution.name}?step=call")
    tree = region(page, "JSON")
    expect(tree).to_contain_text("12345678901234567.10")
    button(tree, "Members of customer").click()
    button(tree, "@type").click()
    expect(tree.get_by_role("status")).to_have_text("Copied steps.call.json.customer['@type']")
    button(tree, "Members of lines").click()
    button(tree, "Members of 1").click()
    button(tree, "sku").click()
    expect(tree.get_by_role("status")).to_have_text("Copied steps.call.json.lines.1.sku")
    assert page.evaluate("navigator.clipboard.readText()") == "steps.call.json.lines.1.sku"
    button(tree, "Show more (10 left)").click()
    expect(tree).to_contain_text("S-59")


def test_an_approver_reads_the_json_of_a_step_before_the_request(api, page):
    execution = api.launch(script("look", """echo '{"total": 120.50}' > "$SAYSO_JSON" """), approval(needs="look"))
    page.goto(f"inbox/{execution.approval()['name']}")
    button(page, "Show its JSON").click()
    expect(region(page, "What came before")).to_contain_text("120.50")
