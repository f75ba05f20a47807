import os
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path

import pytest

from executions.content.folders import Entry, list_folder, open_file, remove_tree, write_file
from tests.support.programs import require


@pytest.fixture
def outside(tmp_path):
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside/key").write_text("private")
    return tmp_path / "outside"


@pytest.fixture
def root(tmp_path, outside):
    root = tmp_path / "root"
    (root / "docs").mkdir(parents=True)
    (root / "docs/note").write_text("hello")
    (root / "to-file").symlink_to(outside / "key")
    (root / "to-folder").symlink_to(outside)
    (root / "to-docs").symlink_to("docs")
    os.mkfifo(root / "fifo")
    return root


def test_a_regular_file_opens(root):
    with open_file(root, "./docs//note") as file:
        assert file.read() == b"hello"


@pytest.mark.parametrize(
    "path",
    [
        *("to-file", "to-folder/key", "to-docs/note", "fifo", "fifo/x", "docs", "docs/note/x", "absent", "", "."),
        *("../outside/key", "docs/../docs/note", "/docs/note", "docs/note\0", pytest.param("x" * 300, id="long")),
    ],
)
def test_nothing_else_opens(root, path):
    with pytest.raises(FileNotFoundError):
        open_file(root, path)


def test_the_root_may_not_be_a_link_either(root):
    with pytest.raises(FileNotFoundError):
        open_file(root / "to-folder", "key")


@pytest.mark.parametrize("path", ["new/deep/file", "docs/note", "to-file", "fifo", "hard-link"])
def test_writing_replaces_the_name_and_not_what_it_led_to(root, outside, path):
    (root / "hard-link").hardlink_to(outside / "key")

    write_file(root, path, b"fresh")

    assert (root / path).read_bytes() == b"fresh"
    assert (outside / "key").read_text() == "private"


@pytest.mark.parametrize("path", ["to-folder/key", "../outside/key", "docs", "fifo/x"])
def test_an_obstacle_stops_a_write_and_nothing_is_left(root, outside, path):
    before = set(root.iterdir())

    with pytest.raises(OSError, match=r"directory|symbolic"):
        write_file(root, path, b"fresh")

    assert (outside / "key").read_text() == "private"
    assert set(root.iterdir()) == before


def test_a_listing_is_sorted_and_bounded(root):
    os.utime(root / "docs/note", (0, 86_400))

    assert [(entry.name, entry.kind) for entry in list_folder(root, "", 3)] == [
        ("docs", "folder"),
        ("fifo", "other"),
        ("to-docs", "other"),
    ]
    assert list_folder(root, "docs", 10) == [Entry("note", "file", 5, datetime(1970, 1, 2, tzinfo=UTC))]


@pytest.mark.skipif(sys.platform == "darwin", reason="macOS allows no such name.")
def test_a_name_that_is_not_text_can_be_listed(root):
    (root / "docs" / os.fsdecode(b"\xff")).touch()

    assert [entry.name for entry in list_folder(root, "docs", 10)] == ["note", "\ufffd"]


@pytest.mark.parametrize("path", ["to-folder", "..", "fifo", "docs/note", "absent"])
def test_only_real_folders_are_listed(root, path):
    with pytest.raises(FileNotFoundError):
        list_folder(root, path, 10)


@pytest.mark.parametrize("path", ["", "to-folder", "fifo", "absent"])
def test_removing_follows_no_link(root, outside, path):
    remove_tree(root / path)

    assert not os.path.lexists(root / path)
    assert (outside / "key").read_text() == "private"


def test_a_tree_deeper_than_any_path_is_removed(root, monkeypatch):
    with monkeypatch.context() as patch:
        patch.chdir(root)
        for _ in range(2500):
            Path("dd").mkdir()
            os.chdir("dd")

    remove_tree(root)

    assert not root.exists()


def test_locked_folders_are_removed(root):
    (root / "docs/inner/most").mkdir(parents=True)
    for folder, mode in [("docs/inner/most", 0o500), ("docs/inner", 0), ("docs", 0o100), ("", 0)]:
        (root / folder).chmod(mode)
    # Permissions bind root only once it has lost its capabilities.
    as_a_user = [require("setpriv", "apt-get install util-linux"), "--bounding-set=-all"] if os.geteuid() == 0 else []
    code = f"from executions.content.folders import Path, remove_tree; remove_tree(Path({str(root)!r}))"

    subprocess.run([*as_a_user, sys.executable, "-c", code], cwd=Path(__file__).parents[4], check=True)

    assert not root.exists()
