"""The copy of /etc shows what the host's files would."""

import os

import pytest

from executions.content.folders import remove_tree
from executions.worker.programs import bubblewrap, etc_copy
from executions.worker.programs.job import Mount
from executions.worker.programs.view import View
from tests.executions.worker.programs.rig import under


@pytest.fixture
def etc(tmp_path, monkeypatch):
    (folder := tmp_path / "etc/ssl/certs").mkdir(parents=True)
    (folder / "bundle").write_text("first")
    monkeypatch.setattr(etc_copy, "ETC", str(tmp_path / "etc"))
    monkeypatch.setattr(etc_copy, "USES_BEFORE_COPYING", 0)
    monkeypatch.setattr(etc_copy, "LOOK_AGAIN_SECONDS", 0)
    return tmp_path / "etc"


@pytest.fixture
def copier(etc):
    return etc_copy.Copier(View((f"{etc}/ssl/certs", f"{etc}/hosts"), {}))


def test_it_follows_the_host_and_an_old_one_lasts_while_it_is_held(etc, copier):
    old = copier.current()
    assert copier.current() is old
    (etc / "ssl/certs/bundle").write_text("the second")
    assert (copier.current().folder / "ssl/certs/bundle").read_text() == "the second"
    (etc / "hosts").write_text("new")
    assert (copier.current().folder / "hosts").read_text() == "new"

    folder = old.folder
    assert (folder / "ssl/certs/bundle").read_text() == "first"
    del old
    assert not folder.exists()


def test_one_that_was_cleaned_away_is_made_again(copier):
    remove_tree(copier.current().folder.parent)

    assert (copier.current().folder / "ssl/certs/bundle").exists()


def test_one_that_lost_a_file_is_made_again(copier):
    (copier.current().folder / "ssl/certs/bundle").unlink()

    assert (copier.current().folder / "ssl/certs/bundle").exists()


def test_a_private_file_of_another_user_is_not_copied(etc, copier):
    (private := etc / "ssl/certs/bundle").chmod(0o600)
    if os.geteuid():
        pytest.skip("Only root can give a file away.")
    os.chown(private, 1234, 1234)

    assert copier.current() is None


@under("bubblewrap")
def test_a_step_sees_the_same_with_it_and_without_and_cannot_change_it(rig, monkeypatch):
    script = """
        grep -c ' /etc ' /proc/self/mountinfo || true
        find /etc -printf '%p %y %l\\n' -type f -exec cksum {} + | sort
        if touch /etc/new || touch /etc/passwd || chmod 777 /etc; then exit 1; fi 2>/dev/null
    """
    copied = rig.output_of(script)
    monkeypatch.setattr(bubblewrap, "_copier_for", lambda _: None)
    mounted = rig.output_of(script)

    assert (copied[0], mounted[0], copied[1:]) == ("1", "0", mounted[1:])


@under("bubblewrap")
def test_a_drive_can_be_mounted_under_etc(rig):
    (rig.folder / "settings").write_text("mine")
    mounts = (Mount(source=rig.folder, path="/etc/app", read_only=True),)

    assert rig.output_of("cat /etc/app/settings", mounts=mounts) == "mine"
