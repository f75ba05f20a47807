"""Environments, typed controls and events by key, in the console."""

from playwright.sync_api import expect

from tests.browser.chromium import button, dialog
from tests.support.client import body_of
from tests.support.flow_builders import approval, event, script

INPUTS = [
    {"name": "order", "required": True, "pattern": "[A-Z]-[0-9]+", "description": "As on the invoice"},
    {"name": "amount", "type": "number", "min": 0.01, "max": 500},
    {"name": "notify", "type": "boolean", "description": "Tell the customer by email"},
    {"name": "due", "type": "date"},
    {"name": "lines", "type": "json"},
]


def fill_in(page, action, **values):
    for label, text in values.items():
        dialog(page).get_by_label(label, exact=True).press_sequentially(text)
    dialog(page).get_by_role("button", name=action, exact=True).click()


def test_an_admin_sets_up_an_environment_whose_values_a_request_shows(team, page_of):
    admin, page = team.client(team.owner), page_of(team.owner)
    page.goto("settings/variables")
    button(page, "New variable").click()
    fill_in(page, "Save", Name="API_URL", Value="https://api.example.com/v2")
    expect(dialog(page)).to_be_hidden()
    page.get_by_role("link", name="Environments").click()
    button(page, "New environment").click()
    dialog(page).get_by_role("radio", name="An admin").check()
    fill_in(page, "Save", Name="production")
    for kind, name, value in (("Variable", "REGION", "eu-west-1"), ("Secret", "KEY", "prod-value")):
        expect(dialog(page)).to_be_hidden()
        button(page, kind).click()
        fill_in(page, "Save", Name=name, Value=value)
    expect(button(page, "Actions for the secret KEY of production")).to_be_visible()
    body_of(admin.put("/environments/staging", json={"vars": {"REGION": "us-east-2", "REPLICAS": "1"}}))
    page.reload()
    expect(page.get_by_text("Takes an approval by an admin")).to_be_visible()

    text = "deploy --region ${{ vars.REGION }} --api ${{ vars.API_URL }}"
    ship = script("ship", text, {"env": {"KEY": "${{ secrets.KEY }}"}}, environment="production", needs=["ask"])
    execution = admin.launch(approval(approvers=["role:admin"]), ship, name="ship")
    page.goto(f"inbox/{execution.approval()['name']}")
    expect(page.get_by_text("deploy --region eu-west-1 --api https://api.example.com/v2")).to_be_visible()
    page.goto("flows/ship?step=ship")
    expect(
        page.get_by_role("combobox", name="Environment").or_(page.get_by_role("textbox", name="Environment"))
    ).to_have_value("production")


def test_a_flow_is_run_once_with_typed_values_and_takes_an_early_event(team, page_of, expected_errors):
    expected_errors.append("status of 422")
    admin, page = team.client(team.owner), page_of(team.owner)
    wait = event(name="refunded", key="${{ inputs.order }}")
    admin.save_flow(
        wait,
        name="refund",
        inputs=INPUTS,
        unique_key="${{ inputs.order }}",
        triggers=[
            {
                "webhook": "pay",
                "secret": "S",
                "verify": "stripe",
                "event": "refunded",
                "key": "${{ body.data.object.id }}",
            }
        ],
    )
    body_of(admin.post("/events/refunded", params={"key": "B-7"}, json={"amount": 12, "note": "long text " * 40}))
    page.goto("executions")
    page.get_by_role("link", name="Events").click()
    button(page, "Send an event").click()
    fill_in(page, "Send", Name="refunded", Key="A-1", Data='{"amount": 12.50}')
    button(page, "Done").click()
    events = page.get_by_role("list", name="Events").get_by_role("listitem")
    expect(events).to_have_count(2)

    page.goto("flows?run=refund")
    page.get_by_role("spinbutton", name="amount").press_sequentially("012.50")
    page.get_by_role("switch", name="notify").press("Space")
    page.get_by_label("due").fill("2027-03-01")
    page.get_by_label("lines").press_sequentially("[1, 2]")
    page.get_by_label("order").fill("a1")
    button(page, "Start").click()
    expect(page.get_by_role("alert")).to_contain_text("must match the pattern")
    page.get_by_label("order").fill("A-1")
    button(page, "Start").click()
    page.wait_for_url("**/executions/refund-*")
    execution = admin.start("refund", order="A-1")
    typed = {"order": "A-1", "amount": "12.5", "notify": "true", "due": "2027-03-01", "lines": "[1,2]"}
    assert execution.ended()["spec"]["inputs"] == typed

    page.goto("flows?run=refund")
    page.get_by_label("order").fill("A-1")
    button(page, "Start").click()
    expect(dialog(page).get_by_role("link", name=execution.name)).to_be_visible()
    page.goto("executions/events")
    expect(events).to_have_count(1)
    page.get_by_role("link", name="All", exact=True).click()
    expect(events.first).to_contain_text(f"Taken by {execution.name}")
    page.goto("flows/refund/triggers")
    expect(page.get_by_text("Stripe's signature")).to_be_visible()
