"""A disk that is nearly full, in the console."""

from playwright.sync_api import expect

from flows.base.disk import MIB
from tests.browser.chromium import sign_in
from tests.faults.test_full_disk import run_inside, server_on, small_disk
from tests.support.server import PASSWORD


def test_a_banner_says_what_is_stopped_until_there_is_room(open_page, tmp_path):
    with small_disk(tmp_path / "data") as disk, server_on(disk, tmp_path) as server:
        account = ("editor", "--role", "editor", "--password-stdin")
        added = run_inside(disk, server, "admin", "add-user", *account, stdin=PASSWORD)
        assert added.returncode == 0, added.stderr
        disk.fill(leaving=10 * MIB)
        page = open_page(server)
        page.goto(server.url)
        sign_in(page, "editor")
        banner = page.get_by_role("alert")

        expect(banner).to_contain_text("nearly full, so steps that write are stopped")
        disk.fill()
        expect(banner).to_contain_text("nothing new starts")
        disk.empty()
        expect(banner).to_be_hidden()
        page.close()
