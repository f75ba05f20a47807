"""A folder and its copy, kept alike by listings and parcels."""

import io
import os
import tempfile
from pathlib import Path

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from executions.content import mirroring
from executions.content.members import ContentError
from executions.content.mirroring import Change, Mirror, Parcel, PathState, changes_between, framed, read_changes
from executions.content.store import digest_of

LEAVES = st.sampled_from([("file", "one", 0o644), ("file", "one", 0o755), ("file", "", 0o600), ("link", "/etc", 0)])
TREES = st.recursive(st.just({}), lambda inner: st.dictionaries(st.sampled_from("abc"), LEAVES | inner), max_leaves=8)


def build(folder, tree):
    folder.mkdir()
    for name, inside in tree.items():
        match inside:
            case ("file", text, mode):
                (folder / name).write_text(text)
                (folder / name).chmod(mode)
            case ("link", target, _):
                (folder / name).symlink_to(target)
            case _:
                build(folder / name, inside)
    return Mirror(folder)


def carry(source, target, before):
    changes = read_changes(msgspec.json.encode(changes_between(before, source.scan())))
    parcel = Parcel(io.BytesIO())
    parcel.add(mirroring.framed_files(source.root, [each.path for each in changes if each.new_content]))
    return target.apply(changes, parcel)


def file(text):
    return "file", text, 0o644


@settings(max_examples=60)
@given(TREES, TREES)
def test_any_folder_can_be_made_like_any_other_and_a_repeat_changes_nothing(old, new):
    with tempfile.TemporaryDirectory() as folder:
        target, source = build(Path(folder, "old"), old), build(Path(folder, "new"), new)
        before = target.scan()
        for _ in range(2):
            assert carry(source, target, before) == []
            assert changes_between(target.scan(), source.scan()) == []


def test_what_another_step_did_meanwhile_stays(tmp_path):
    before = build(tmp_path / "before", {"both": file("0"), "same": file("0"), "box": {"old": file("0")}}).scan()
    theirs = {"both": file("1"), "same": file("9"), "box": {"old": file("0"), "new": file("1")}, "out": file("1")}
    target = build(tmp_path / "theirs", theirs)
    ours = build(tmp_path / "ours", {"both": file("2"), "same": file("9"), "mine": file("2"), "out": {"x": file("2")}})
    assert carry(ours, target, before) == ["both", "out", "out/x"]
    texts = {path: (target.root / path).read_text() for path, state in target.scan().items() if state.kind == "file"}
    assert texts == {"both": "1", "same": "9", "box/new": "1", "mine": "2", "out": "1"}


def test_nothing_is_written_through_a_link(tmp_path):
    outside, target = build(tmp_path / "outside", {"kept": file("0")}), build(tmp_path / "flow", {})
    before, parcel = outside.scan(), Parcel(io.BytesIO(framed(b"x")))
    parcel.index()
    changes = [
        Change("way", None, PathState("link", content=str(outside.root))),
        Change("way/new", None, PathState("file", 0o644, digest_of("x"))),
    ]
    assert target.apply(changes, parcel) == ["way/new"]
    target.apply([Change("way/kept", before["kept"], None)], parcel)
    assert outside.scan() == before


@pytest.mark.parametrize("path", ["../x", "/x", "a/../../x", ".", "", "a//b", "a\0b", "x" * 256])
def test_a_path_that_is_not_plain_is_refused(path):
    with pytest.raises(ContentError):
        read_changes(msgspec.json.encode([Change(path, None, PathState("folder"))]))


def test_a_set_user_id_bit_is_refused():
    with pytest.raises(ContentError, match="cannot be read"):
        read_changes(msgspec.json.encode([Change("x", None, PathState("file", 0o4755))]))


def test_a_file_is_read_again_only_once_it_has_changed_even_if_its_time_is_put_back(tmp_path, at, monkeypatch):
    monkeypatch.setattr(mirroring, "_TICK_NS", 0)
    mirror, reads = build(tmp_path / "flow", {"a": file("1")}), []
    at("content: before hashing", lambda: reads.append(1))
    first, old = mirror.scan(), (path := mirror.root / "a").stat()
    assert (mirror.scan(), reads) == (first, [1])
    while path.stat().st_ctime_ns == old.st_ctime_ns:
        path.write_text("2")
        os.utime(path, ns=(old.st_atime_ns, old.st_mtime_ns))
    assert mirror.scan()["a"].content == digest_of("2")


def test_too_many_files_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(mirroring, "MAX_MEMBERS", 2)
    with pytest.raises(ContentError, match="more than 2 files"):
        build(tmp_path / "flow", dict.fromkeys("abc", file(""))).scan()


def test_a_parcel_that_was_cut_short_goes_on_from_its_last_whole_content():
    parcel = Parcel(io.BytesIO())
    assert parcel.add([framed(b"one"), framed(b"two")[:-1]]) == [digest_of("one")]
    assert parcel.add([framed(b"three")]) == [digest_of("three")]
    assert parcel.whole(digest_of("three"), 5) == b"three"
