"""From a mail to a decision on a phone, and an inbox of many similar requests."""

import re

from playwright.sync_api import expect

from tests.browser.chromium import PHONE, button, dialog, row, sign_in, state_of
from tests.support.client import until
from tests.support.flow_builders import approval, script
from tests.support.mailboxes import mail_server, text_of
from tests.support.server import PASSWORD, Server
from tests.support.slack_server import slack_server

INPUTS = [{"name": "order"}, {"name": "amount", "default": "40"}, {"name": "shop", "default": "eu"}]
PAY = script("pay", 'echo "Refunding ${{ inputs.amount }} for ${{ inputs.order }}" >> paid', needs="ask")


def test_a_person_sets_up_their_messages_and_decides_from_a_mails_link_on_a_phone(open_page, tmp_path):
    with (
        mail_server() as mailbox,
        slack_server() as slack,
        Server(tmp_path, SAYSO_EMAIL_URL=f"smtp://127.0.0.1:{mailbox.port}", **slack.env) as server,
    ):
        server.add_user("viewer", name="manager")
        page = open_page(server)
        page.goto("settings/messages")
        sign_in(page, "manager")
        button(page, "Add your email").click()
        page.get_by_label("Email address").press_sequentially("manager@example.com")
        button(page, "Send a code").click()
        expect(page.get_by_label("Code")).to_be_focused()
        page.reload()
        button(page, "Add your email").click()
        page.get_by_label("Code").press_sequentially(text_of(mailbox.received.pop()).split()[0])
        button(page, "Verify").click()
        expect(row(page, "manager@example.com")).to_contain_text("Verified")

        flow = server.client().save_flow(
            approval(target="Refund order ${{ inputs.order }}?", approvers=["user:${{ inputs.manager }}"]),
            PAY,
            name="refund",
            inputs=[*INPUTS, {"name": "manager", "default": "manager@example.com"}],
        )
        execution = server.client().start(flow, order="A-17")

        button(page, "Link Slack").click()
        page.get_by_label("Current password").fill(PASSWORD)
        button(page, "Continue").click()
        command = page.get_by_label("Command for Slack").input_value()
        slack.command("U0MANAGER", command)
        expect(dialog(page)).to_contain_text("Your Slack account is linked.")
        button(page, "Done").click()
        row(page, "U0MANAGER").get_by_label("It is about to expire").uncheck()

        [mail] = until(lambda: mailbox.received)
        phone = open_page(server, viewport=PHONE, has_touch=True, is_mobile=True)
        phone.goto(re.search(r"http\S+/inbox/\S+", text_of(mail))[0])
        phone.get_by_label("Username").fill("manager")
        phone.get_by_label("Password", exact=True).fill(PASSWORD)
        button(phone, "Sign in").tap()
        expect(phone.get_by_role("heading", name="Refund order A-17?")).to_be_visible()
        expect(button(phone, "Approve")).to_be_enabled()
        assert execution.approval()["votes"] == []
        button(phone, "Approve").tap()
        expect(state_of(phone, "Request")).to_have_text("Approved")
        assert (execution.outcome(), execution.file("paid")) == ("Succeeded", "Refunding 40 for A-17\n")
        phone.goto("settings/messages")
        page.reload()
        expect(row(page, "U0MANAGER").get_by_label("It is about to expire")).not_to_be_checked()
        for each in (page, phone):
            each.close()


def test_similar_requests_are_told_apart_found_and_decided_together(team, page_of):
    admin = team.client(team.owner)
    flow = admin.save_flow(approval(target="Refund this order?"), PAY, name="refund", inputs=INPUTS)
    refunds = [admin.start(flow, order=f"A-{n}", amount=f"{n * 15}") for n in (1, 2, 3)]
    admin.launch(approval(target="Release 2.4?"), name="release").approval()
    page = page_of(team.owner)
    page.goto("inbox")
    rows = page.get_by_role("list", name="Requests").get_by_role("listitem")
    expect(rows.first).to_contain_text("order A-1amount 15")
    expect(rows.first).not_to_contain_text("shop")

    page.get_by_label("Search requests").press_sequentially("a-2 REFUND")
    expect(rows).to_have_count(1)
    expect(rows).to_contain_text("order A-2")
    expect(page.get_by_role("article", name="Request")).to_contain_text("Refunding 30 for A-2")
    page.get_by_label("Search requests").clear()
    button(page, "Filter").click()
    page.get_by_label("Input", exact=True).first.press_sequentially("order=A-3")
    page.reload()
    expect(rows).to_have_count(1)
    button(page, "Clear filters").click()
    expect(rows).to_have_count(4)

    rows.first.get_by_role("checkbox").check()
    button(page, "Select 3 similar").click()
    page.get_by_role("link", name="Review 3").click()
    together = page.get_by_role("article", name="Requests to decide together")
    for n in (1, 2, 3):
        expect(together).to_contain_text(f"Refunding {n * 15} for A-{n}")
    together.get_by_role("checkbox").last.uncheck()
    button(page, "Approve 2").click()
    expect(together).to_contain_text("You approved 2 requests.")
    assert [each.outcome() for each in refunds[:2]] == ["Succeeded"] * 2
    assert refunds[2].approval()["votes"] == []
