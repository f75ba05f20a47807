"""What cannot be restored is refused with its cause, and leaves nothing behind."""

import io
import tarfile
import zlib
from contextlib import suppress

import pytest

from console.operations.backup.layout import BackupError
from console.operations.backup.unpacking import unpack
from tests.support.server import refused

DRIVE = "workspaces/1/drives/shared"


def entry(name, type=tarfile.REGTYPE, linkname="", **more):
    made = tarfile.TarInfo(name)
    made.type, made.linkname = type, str(linkname)
    for attribute, value in more.items():
        setattr(made, attribute, value)
    return made


def altered(original, *added, change=lambda name, content: content):
    """`change` returns a file's new content, or None to leave it out."""
    with tarfile.open(original.archive) as source, tarfile.open(fileobj=(out := io.BytesIO()), mode="w:gz") as tar:
        for each in source:
            content = change(each.name, source.extractfile(each).read() if each.isreg() else b"")
            if content is not None:
                each.size = len(content)
                tar.addfile(each, io.BytesIO(content))
        for each in added:
            tar.addfile(each, io.BytesIO())
    return out.getvalue()


@pytest.mark.parametrize(
    ("entries", "cause"),
    [
        (lambda out: [entry("../outside/new")], "does not lie in a folder"),
        (lambda out: [entry(f"{out}/new")], "does not lie in a folder"),
        (lambda out: [entry("workspaces/..", tarfile.DIRTYPE)], "does not lie in a folder"),
        (lambda out: [entry("sayso.sqlite3")], "does not lie in a folder"),
        (lambda out: [entry(f"{DRIVE}/l", tarfile.SYMTYPE, out), entry(f"{DRIVE}/l/new")], "does not lie in a folder"),
        (lambda out: [entry(f"{DRIVE}/l", tarfile.SYMTYPE, out / "file"), entry(f"{DRIVE}/l")], "twice"),
        (lambda out: [entry(f"{DRIVE}/l", tarfile.SYMTYPE, out), entry(f"{DRIVE}/l", tarfile.DIRTYPE)], "twice"),
        (lambda out: [entry("workspaces/1/drives/l", tarfile.SYMTYPE, out)], "no step could have made"),
        (lambda out: [entry(f"{DRIVE}/l", tarfile.LNKTYPE, out / "file")], "hard link"),
        (lambda out: [entry(f"{DRIVE}/l", tarfile.LNKTYPE, "secret-key")], "hard link"),
        (
            lambda out: [
                entry(f"{DRIVE}/l", tarfile.SYMTYPE, out / "file"),
                entry(f"{DRIVE}/m", tarfile.LNKTYPE, f"{DRIVE}/l"),
            ],
            "hard link",
        ),
        (lambda out: [entry(f"{DRIVE}/device", tarfile.CHRTYPE)], "neither a regular file"),
        (lambda out: [entry(f"{DRIVE}/long", pax_headers={"comment": "x" * 2**21})], "header that is too long"),
        (lambda out: [entry(f"{DRIVE}/huge", pax_headers={"size": str(2**60)})], "larger than the room"),
    ],
)
def test_a_hostile_entry_reaches_nothing_outside(original, tmp_path, entries, cause):
    target, outside = tmp_path / "target", tmp_path / "outside"
    target.mkdir()
    outside.mkdir()
    (file := outside / "file").write_text("untouched")
    with pytest.raises(BackupError, match=cause):
        unpack(io.BytesIO(altered(original, *entries(outside))), target)
    assert (list(outside.iterdir()), file.read_text(), file.stat().st_nlink) == ([file], "untouched", 1)


def test_no_program_comes_back_with_its_owners_rights(original, tmp_path):
    unpack(io.BytesIO(altered(original, entry(f"{DRIVE}/program", mode=0o6755))), tmp_path)
    assert (tmp_path / DRIVE / "program").stat().st_mode & 0o7777 == 0o755


def places_in(archive):
    """Some past gzip's header, parts of which mean nothing, and all of the end, with the padding and the checksum."""
    return (*range(10, len(archive), len(archive) // 25), *range(len(archive) - 60, len(archive)))


def unpacked(archive, target):
    """The content of each file, or None if the archive is refused."""
    with suppress(BackupError):
        unpack(io.BytesIO(archive), target)
        return {path.relative_to(target): path.read_bytes() for path in target.rglob("*") if path.is_file()}


def inflated(archive):
    with suppress(zlib.error):
        return zlib.decompress(archive, wbits=31)


def test_a_backup_that_is_cut_short_is_refused(original, tmp_path_factory):
    whole = original.archive.read_bytes()
    for place in places_in(whole):
        with pytest.raises(BackupError):
            unpack(io.BytesIO(whole[:place]), tmp_path_factory.mktemp("target"))


def test_damage_is_noticed_wherever_it_is(original, tmp_path_factory):
    whole = original.archive.read_bytes()
    sound = unpacked(whole, tmp_path_factory.mktemp("target"))
    assert sound
    for place in places_in(whole):
        changed = whole[:place] + bytes([whole[place] ^ 0xFF]) + whole[place + 1 :]
        # After a few changes, deflate copies a run of zeros from another place, to the same effect.
        is_harmless = inflated(changed) == inflated(whole)
        assert unpacked(changed, tmp_path_factory.mktemp("target")) == (sound if is_harmless else None)


def test_a_backup_without_its_last_entry_is_refused(original, tmp_path):
    cut = altered(original, change=lambda name, content: None if name == "last-ids.json" else content)
    with pytest.raises(BackupError, match=r"lacks last-ids\.json"):
        unpack(io.BytesIO(cut), tmp_path)


def from_a_newer_release(name, content):
    return content.replace(b"0001_initial", b"9999_later") if name == "sayso-backup.json" else content


def without_workspaces(name, content):
    return content.replace(b'[1,"default"]\n', b"") if name == "rows.jsonl" else content


@pytest.mark.parametrize(
    ("change", "cause"), [(from_a_newer_release, "newer Sayso"), (without_workspaces, "not sound")]
)
def test_a_refused_restore_leaves_no_folder(original, tmp_path, change, cause):
    (archive := tmp_path / "backup").write_bytes(altered(original, change=change))
    assert cause in refused("admin", "restore", archive, SAYSO_DATA_DIR=tmp_path / "new/data")
    assert list(tmp_path.iterdir()) == [archive]


def test_nothing_is_overwritten(original, tmp_path):
    (notes := tmp_path / "notes").write_text("mine")
    assert "already holds data" in refused("admin", "restore", original.archive, SAYSO_DATA_DIR=tmp_path)
    assert "not a backup" in refused("admin", "restore", notes, SAYSO_DATA_DIR=tmp_path / "data")
    assert "already exists" in refused("admin", "backup", notes, **original.server.env)
    assert "no Sayso data" in refused("admin", "backup", tmp_path / "empty", SAYSO_DATA_DIR=tmp_path / "mistyped")
    assert (list(tmp_path.iterdir()), notes.read_text()) == ([notes], "mine")


def test_a_folder_whose_restore_was_killed_is_not_served(tmp_path):
    (tmp_path / "restoring").mkdir()
    assert "has not finished" in refused("admin", "token", "admin", SAYSO_DATA_DIR=tmp_path)
