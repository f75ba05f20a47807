"""What an upload may hold, and how long it is kept."""

import io
import stat
import tarfile
import zipfile
from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

from executions.content import members
from executions.files import uploads
from executions.files.paths import incoming_folder
from executions.files.uploads import access_upload, clear_incoming, from_upload, save_upload, store_of_upload
from executions.models import Upload
from flows.base.errors import InvalidError, NotFoundError, TooLargeError
from tests.executions.worker.contracts.running import run
from tests.support.contract_builders import shell, tar_of, zip_of


def zip_entry(mode):
    entry = zipfile.ZipInfo("a")
    entry.external_attr = mode << 16
    return zip_of({entry: "/etc/passwd"})


def upload(member, body, kind="directory"):
    return save_upload(member.workspace, kind, "sent", io.BytesIO(body))


REFUSED = {
    "zip that climbs": (lambda: zip_of({"fine": "", "a/../../b": ""}), "leads outside"),
    "tar that climbs": (lambda: tar_of({"../b": b""}), "leads outside"),
    "absolute": (lambda: tar_of({"/etc/b": b""}), "leads outside"),
    "zip symlink": (lambda: zip_entry(stat.S_IFLNK), "is a link"),
    "zip device": (lambda: zip_entry(stat.S_IFBLK), "is a device"),
    "tar symlink": (lambda: tar_of({"a": b""}, type=tarfile.SYMTYPE, linkname="/etc"), "is a link"),
    "hard link": (lambda: tar_of({"a": b""}, type=tarfile.LNKTYPE, linkname="b"), "is a link"),
    "tar device": (lambda: tar_of({"a": b""}, type=tarfile.CHRTYPE), "is a device"),
    "repeated": (lambda: zip_of({"a": "", "./a": ""}), "there twice"),
    "file as folder": (lambda: zip_of({"a/b": "", "a": ""}), "both a file and a folder"),
    "nameless": (lambda: tar_of({".": b"x"}), "no name"),
    "long name": (lambda: zip_of({"a" * 300: ""}), "too long"),
    "bzip2": (lambda: zip_of({"a": ""}, zipfile.ZIP_BZIP2), "other than deflate"),
    "no archive": (lambda: b"plain text", "not a whole zip"),
    "cut short": (lambda: tar_of({"a": bytes(4096)}, "w")[:1024], "not a whole zip"),
    "damaged": (lambda: zip_of({"a": "content"}, zipfile.ZIP_STORED).replace(b"content", b"altered"), "CRC"),
    "bomb": (lambda: zip_of({"a": bytes(65 * 1024**2)}), "200 times its size"),
    "vast headers": (
        lambda: tar_of(dict.fromkeys("abc", b""), "w", pax_headers={"note": "x" * 11 * 1024**2}),
        "headers are over",
    ),
}


@pytest.mark.parametrize("case", REFUSED)
def test_a_bad_archive_is_refused_with_its_cause_and_nothing_is_kept(member, case):
    body, cause = REFUSED[case]
    with pytest.raises((InvalidError, TooLargeError), match=cause):
        upload(member, body())
    assert not [*Upload.objects.all(), *incoming_folder(member.workspace_id).iterdir()]


def test_too_many_bytes_or_entries_are_refused(member, monkeypatch):
    monkeypatch.setattr(members, "MAX_MEMBERS", 1)
    with pytest.raises(InvalidError, match="more than 1 files"):
        upload(member, zip_of({"a": "", "b": ""}))
    monkeypatch.setattr(uploads, "MAX_UPLOAD_BYTES", 3)
    with pytest.raises(TooLargeError):
        upload(member, b"four", "file")
    assert not list(incoming_folder(member.workspace_id).iterdir())


def test_the_same_files_have_one_digest_whatever_they_came_in(member):
    bodies = (zip_of({"a/b": "text"}), tar_of({"./a/b": b"text"}), tar_of({"a/b": b"text"}, "w"))
    assert len({upload(member, body).digest for body in bodies}) == 1


def test_an_upload_goes_after_a_day_and_an_execution_keeps_its_own(member):
    sent = upload(member, b"brief", "file")
    execution = run(member, {"a": shell("true")}, given={"a": from_upload(sent)}, inputs={"a": {"accepts": ["file"]}})
    clear_incoming()
    assert store_of_upload(access_upload(member.workspace, sent.token)).path(sent.digest).exists()
    with time_machine.travel(timezone.now() + timedelta(days=2)):
        with pytest.raises(NotFoundError):
            access_upload(member.workspace, sent.token)
        clear_incoming()
    assert not [*Upload.objects.all(), *incoming_folder(member.workspace_id).iterdir()]
    assert execution.store.path(sent.digest).read_text() == "brief"
