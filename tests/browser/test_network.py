"""A step's network in the console."""

import shutil

from playwright.sync_api import expect

from tests.browser.chromium import button, node, sign_in
from tests.browser.editing import add_field, field, save_as
from tests.support.server import Server


def test_a_form_lists_hosts_and_saving_warns_of_a_wider_list(page, flow):
    page.goto(flow.path)
    node(page, "build").click()
    add_field(page, "Network")
    page.get_by_role("radio", name="Only these").click()
    field(page, "Network 1").fill("*.example.com")
    save_as(page, 2)
    assert 'network: ["*.example.com"]' in flow.stored()

    page.get_by_role("radio", name="Off", exact=True).click()
    expect(field(page, "Network 1")).to_be_hidden()
    page.get_by_role("radio", name="Only these").click()
    expect(field(page, "Network 1")).to_have_value("*.example.com")

    page.get_by_role("radio", name="On", exact=True).click()
    button(page, "Save").click()

    expect(page.get_by_role("list", name="What it weakens")).to_contain_text("build can now reach any host")


def test_a_banner_names_what_steps_lack_for_a_network(open_page, tmp_path):
    (programs := tmp_path / "bin").mkdir()
    for name in ("bwrap", "nsenter", "unshare"):
        (programs / name).symlink_to(shutil.which(name))
    with Server(tmp_path, PATH=str(programs)) as server:
        server.add_user("editor", name="editor")
        page = open_page(server)
        page.goto(server.url)
        sign_in(page, "editor")

        expect(page.get_by_text("Steps have no network")).to_contain_text("Install the package passt.")
        page.close()
