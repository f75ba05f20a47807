"""What the console shows, and holds back, where there are secrets."""

from playwright.sync_api import expect

from tests.browser.chromium import button, dialog, region
from tests.support.client import body_of
from tests.support.flow_builders import agent, approval, script

ENV = {"env": {"KEY": "${{ secrets.PROD }}"}}
EXPORT = r"""printf '\357\273\277name;key\r\nZoë;%s\r\n' "$KEY" | iconv -f UTF-8 -t UTF-16LE > pay.csv"""


def test_an_approver_reads_a_masked_export_and_an_editor_is_told_why_the_files_are_closed(team, page_of):
    admin, editor = team.client(team.owner), team.join("editor")
    body_of(admin.put("/secrets/PROD", json={"value": "prod-value", "flows": ["pay"]}))
    steps = script("export", EXPORT, ENV), approval(needs=["export"], files=["pay.csv"])
    execution = admin.start(admin.save_flow(*steps, name="pay", inputs=[{"name": "key"}]), key="prod-value")

    page = page_of(editor)
    page.goto(f"inbox/{execution.approval()['name']}")
    expect(region(page, "Files")).to_contain_text("Zoë;***")
    expect(page.get_by_text("A secret is shown as *** in 'pay.csv'.")).to_be_visible()
    expect(page.get_by_text("A secret is shown as *** in the values below.")).to_be_visible()
    page.goto(f"executions/{execution.name}/files")
    expect(page.get_by_text("was given the protected secret PROD, so only admins")).to_be_visible()


def test_an_admin_vouches_for_a_drive_that_an_editor_wrote(team, page_of):
    admin, editor = team.client(team.owner), team.client(team.join("editor"))
    assert editor.launch(script("make"), name="build", drive="tools").outcome() == "Succeeded"
    body_of(admin.put("/secrets/PROD", json={"value": "prod-value", "flows": ["ship"]}))
    mount = {"datavolume_refs": [{"name": "tools", "mount_path": "/tools", "read_only": True}]}
    admin.save_flow(approval(), script("ship", template=ENV | mount, needs=["ask"]), name="ship")

    page = page_of(team.owner)
    page.goto("settings/drives")
    warning = page.get_by_text("A version of build that no admin saved could write here.")
    expect(warning).to_be_visible()
    button(page, "Vouch").click()
    button(page, "Vouch for it").click()
    expect(warning).to_be_hidden()
    assert admin.start("ship").approval()["step"] == "ask"
    assert [entry["subject"] for entry in team.audit(action="drive.vouch")] == ["tools"]


def test_an_admin_vouches_for_the_versions_that_an_editor_saved(team, page_of, expected_errors):
    expected_errors.append("status of 422")
    admin, editor = team.client(team.owner), team.client(team.join("editor"))
    body_of(admin.put("/secrets/PROD", json={"value": "prod-value"}))
    editor.save_flow(script("ship", template=ENV), agent("tell", editor.save_agent("teller", "echo Hi.")), name="ship")
    body_of(admin.put("/secrets/PROD", json={"flows": ["ship"]}))

    page = page_of(team.owner)
    for place in ("flows/ship", "agents/teller/versions"):
        page.goto("flows/ship?run=ship")
        button(page, "Start").click()
        expect(dialog(page).get_by_role("alert")).to_contain_text("vouch for")
        page.goto(place)
        button(page, "Vouch").click()
        button(page, "Vouch for version 1").click()
        expect(dialog(page)).to_be_hidden()
        expect(button(page, "Vouch")).to_be_hidden()
    assert editor.start("ship").outcome() == "Succeeded"
    assert [team.audit(action=f"{kind}.vouch")[0]["subject"] for kind in ("flow", "agent")] == ["ship", "teller"]


def test_a_new_secret_lifts_no_protection_from_a_namesake_that_was_made_meanwhile(team, page_of):
    admin, page = team.client(team.owner), page_of(team.owner)
    page.goto("settings/secrets")
    button(page, "New secret").click()
    page.get_by_label("Name").fill("PROD")
    page.get_by_label("Value").fill("the-later-value")
    body_of(admin.put("/secrets/PROD", json={"value": "prod-value", "requires_approval_by": "role:admin"}))
    button(page, "Save").click()
    expect(dialog(page)).to_be_hidden()
    assert body_of(admin.get("/secrets"))["items"][0]["requires_approval_by"] == "role:admin"
