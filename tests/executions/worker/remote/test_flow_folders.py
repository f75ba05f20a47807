"""What a runner asks for, to make its copy of /flow."""

import pytest

from executions.content.mirroring import framed_files
from executions.worker.remote import flow_folders
from executions.worker.remote.flow_folders import FlowFolders
from tests.executions.content.test_mirroring import build, file


@pytest.fixture
def folders(tmp_path):
    return FlowFolders(tmp_path / "copies")


def lay_out(folders, mirror, server, listing=None):
    """Returns the paths that were sent."""
    sent = []

    def download(parcel, paths):
        sent.extend(paths)
        return parcel.add(framed_files(server.root, paths))

    folders.lay_out(mirror, listing or server.scan(), download)
    return sent


def test_only_content_that_it_lacks_is_sent(folders, tmp_path):
    server = build(tmp_path / "flow", {"a": file("1"), "twin": file("1"), "b": file("2")})
    first = folders.borrow("run")
    assert len(lay_out(folders, first, server)) == 2
    folders.give_back(first, "run")
    (server.root / "b").rename(server.root / "moved")
    (server.root / "new").write_text("3")
    assert (folders.borrow("run"), lay_out(folders, first, server)) == (first, ["new"])
    beside = folders.borrow("run")
    assert (lay_out(folders, beside, server), (beside.root / "moved").read_text()) == ([], "2")


def test_files_that_change_after_they_were_listed_arrive_as_they_are_by_then(folders, tmp_path):
    server = build(tmp_path / "flow", {"a": file("1"), "twin": file("1"), "gone": file("2")})
    listing, mirror = dict(sorted(server.scan().items())), folders.borrow("run")
    (server.root / "a").write_text("longer")
    (server.root / "gone").unlink()
    lay_out(folders, mirror, server, listing)
    assert {each.name: each.read_text() for each in mirror.root.iterdir()} == {"a": "longer", "twin": "1"}


def test_a_copy_is_deleted_once_it_has_not_been_used_for_a_while(folders, tmp_path, monkeypatch):
    lay_out(folders, mirror := folders.borrow("run"), build(tmp_path / "flow", {"a": file("1")}))
    folders.give_back(mirror, "run")
    folders.tidy()
    assert mirror.root.exists()
    monkeypatch.setattr(flow_folders, "KEPT_SECONDS", -1)
    folders.tidy()
    assert not mirror.root.exists()
