"""Logs and drive files."""

import pytest

from tests.support.client import body_of, refusal, until
from tests.support.flow_builders import event, script
from tests.support.programs import require
from tests.support.server import unique

PLANT = """
printf 0123456789
mkdir site; echo '<script>alert(1)</script>' > 'site/a "b".html'
ln -s /etc/passwd link; ln -s /etc folder-link; mkfifo pipe
head -c 20000000 /dev/zero > large
"""


@pytest.fixture(scope="module")
def planted(editor):
    execution = editor.launch(script("a", PLANT))
    assert execution.outcome() == "Succeeded"
    return execution


@pytest.mark.parametrize(
    ("header", "status", "text", "content_range"),
    [
        ("bytes=7-", 206, "789", "bytes 7-9/10"),
        ("bytes=2-3", 206, "23", "bytes 2-3/10"),
        ("bytes=8-99", 206, "89", "bytes 8-9/10"),
        ("bytes=-4", 206, "6789", "bytes 6-9/10"),
        ("bytes=-99", 206, "0123456789", "bytes 0-9/10"),
        ("bytes=10-", 416, "", "bytes */10"),
        ("bytes=5-2", 200, "0123456789", None),
        ("lines=1-2", 200, "0123456789", None),
    ],
)
def test_a_log_is_read_in_ranges(editor, planted, header, status, text, content_range):
    response = editor.get(f"{planted.path}/steps/a/logs", headers={"Range": header})
    assert (response.status_code, response.text, response.headers.get("Content-Range")) == (status, text, content_range)


def test_a_log_can_be_read_while_its_step_runs(editor):
    execution = editor.launch(script("a", "echo out; echo err >&2; sleep 600"), script("b", needs=["a"]))
    until(lambda: execution.log("a") == "out\nerr\n")
    assert execution.log("b") == ""
    assert "no attempt 2" in refusal(editor.get(f"{execution.path}/steps/a/logs?attempt=2"), 404)
    body_of(execution.post("cancel"))


def test_a_page_in_the_drive_is_only_ever_a_download(editor, planted):
    headers = editor.get(f'{planted.path}/files/site/a "b".html').headers
    assert (headers["Content-Type"], headers["X-Content-Type-Options"]) == ("application/octet-stream", "nosniff")
    assert headers["Content-Disposition"] == 'attachment; filename="a \\"b\\".html"'


@pytest.mark.parametrize(
    "path", ["link", "folder-link/passwd", "pipe", "site", "%2E%2E/%2E%2E/x", "/etc/passwd", "a%00"]
)
def test_only_regular_files_inside_the_folder_are_served(editor, planted, path):
    assert "no regular file" in refusal(editor.get(f"{planted.path}/files/{path}"), 404)


def test_a_large_file_arrives_whole_also_after_a_download_was_dropped(editor, planted):
    with editor.stream("GET", f"{planted.path}/files/large") as dropped:
        next(dropped.iter_bytes())
    assert editor.get(f"{planted.path}/files/large").content == bytes(20_000_000)


def test_a_folder_is_listed_without_following_links(editor, planted):
    kinds = {item["name"]: item["kind"] for item in body_of(editor.get(f"{planted.path}/files"))["items"]}
    assert kinds == {"site": "folder", "large": "file", "link": "other", "folder-link": "other", "pipe": "other"}
    refusal(editor.get(f"{planted.path}/files", params={"path": "folder-link"}), 404)
    assert body_of(editor.get(f"{editor.launch(event()).path}/files"))["items"] == []


def test_a_named_drive_is_browsed_as_far_as_its_own_files(editor, outsider):
    require("bwrap", "apt-get install bubblewrap")
    drive = unique("cache")
    mount = {"datavolume_refs": [{"name": drive, "mount_path": "/cache"}]}
    plant = "mkdir /cache/in; printf kept > /cache/in/note; ln -s ../.. /cache/up"
    assert editor.launch(script("a", plant, mount)).outcome() == "Succeeded"

    [listed] = [each for each in body_of(editor.get("/drives"))["items"] if each["name"] == drive]
    assert (listed["holds_executions"], listed["guarded"], bool(listed["unvouched_writer"])) == (False, False, True)
    listed = body_of(editor.get(f"/drives/{drive}/files"))["items"]
    assert [(each["name"], each["kind"]) for each in listed] == [("in", "folder"), ("up", "other")]
    assert editor.get(f"/drives/{drive}/files/in/note").text == "kept"
    for path in ("up", "..", "in/../.."):
        refusal(editor.get(f"/drives/{drive}/files", params={"path": path}), 404)
    refusal(outsider.get(f"/drives/{drive}/files"), 404)
