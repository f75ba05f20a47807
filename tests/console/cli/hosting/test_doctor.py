"""`sayso doctor` names what is wrong with its fix, and changes nothing."""

import json
import shutil
import sys
from types import SimpleNamespace

import httpx
import pytest

from console.operations.doctor import machine
from tests.support.client import LOCAL, body_of
from tests.support.programs import require
from tests.support.server import Server, free_port, sayso


def examine(env, **more):
    """With no container engine on the PATH."""
    done = sayso("doctor", "--json", env=env | {"PATH": ""} | more)
    found = {each.pop("check"): SimpleNamespace(**each) for each in json.loads(done.stdout)["findings"]}
    assert all(each.fix for each in found.values() if each.level != "ok")
    assert done.returncode == bool(problems(found))
    return found


def problems(found):
    return {check for check, finding in found.items() if finding.level == "problem"}


def contents(folder):
    return {
        path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes()) for path in (folder, *folder.iterdir())
    }


def test_a_running_server_is_sound(server):
    found = examine(server.env, SAYSO_PUBLIC_URL=server.url)
    assert {found[check].level for check in ("data folder", "database", "key", "public URL")} == {"ok"}


def test_a_failing_channel_is_named_and_counted_until_it_is_paused(tmp_path):
    with Server(tmp_path, SAYSO_METRICS_TOKEN="t" * 32) as server:
        admin = server.client()
        body_of(admin.put("/notifications/pager", json={"url": f"json://127.0.0.1:{free_port()}"}))
        assert admin.post("/notifications/pager/test").status_code == 409
        assert examine(server.env)["notifications"].text == "The last message failed for default/pager."
        metrics = httpx.get(f"{server.url}/metrics", headers={"Authorization": f"Bearer {'t' * 32}"}, **LOCAL)
        assert "sayso_channels_failing 1.0" in metrics.text
        body_of(admin.put("/notifications/pager", json={"topics": []}))
        assert examine(server.env)["notifications"].level == "ok"


def test_a_wrong_key_and_a_damaged_database_are_found_and_nothing_is_touched(tmp_path):
    with Server(tmp_path) as server:
        body_of(server.client().put("/secrets/KEY", json={"value": "a secret value"}))
    # The last connection to close takes SQLite's side files away.
    server.run("audit", "verify")
    (server.data / "secret-key").write_text("another key")
    before = contents(server.data)
    found = examine(server.env, SAYSO_PUBLIC_URL=server.url)
    assert (problems(found), found["public URL"].level, contents(server.data)) == ({"key"}, "warning", before)
    assert "1 of the 1" in found["key"].text
    with (server.data / "sayso.sqlite3").open("r+b") as database:
        database.truncate(20_000)
    assert problems(examine(server.env)) == {"database"}


def test_no_data_folder_is_made_and_a_wrong_setting_is_a_finding(tmp_path):
    env = {"SAYSO_DATA_DIR": str(tmp_path / "data")}
    assert (examine(env)["data folder"].level, list(tmp_path.iterdir())) == ("warning", [])
    assert "SAYSO_SLOTS" in examine(env, SAYSO_SLOTS="many")["settings"].text


@pytest.mark.parametrize(("switch", "fix"), [("1\n", "AppArmor"), ("0\n", "user namespaces")])
def test_bubblewrap_that_cannot_start_is_explained(monkeypatch, settings, tmp_path, switch, fix):
    settings.SANDBOX = "auto"
    (tmp_path / "switch").write_text(switch)
    monkeypatch.setattr(machine, "APPARMOR_SWITCH", tmp_path / "switch")
    monkeypatch.setattr(machine, "CONTAINER_MARKS", ())
    monkeypatch.setattr(machine, "find_bubblewrap", lambda: None)
    monkeypatch.setattr(shutil, "which", lambda name: f"/usr/bin/{name}")
    assert fix in machine.sandbox().fix


def test_the_network_check_names_what_to_install(server, tmp_path):
    for name in ("bwrap", "nsenter", "unshare"):
        (tmp_path / name).symlink_to(require(name, "apt-get install bubblewrap util-linux"))
    assert examine(server.env, PATH=str(tmp_path))["network"].fix == "Install the package passt."
    (tmp_path / "pasta").symlink_to(require("pasta", "apt-get install passt"))
    assert examine(server.env, PATH=str(tmp_path))["network"].level == "ok"
    assert examine(server.env, SAYSO_NETWORK="host")["network"].level == "warning"


def test_landlock_without_its_filter_is_explained(monkeypatch, settings):
    settings.SANDBOX = "auto"
    monkeypatch.setattr(machine, "find_bubblewrap", lambda: None)
    monkeypatch.setattr(machine, "landlock_works", lambda: True)
    monkeypatch.setattr(machine, "is_sealed", lambda: False)
    assert "libseccomp2" in machine.sandbox().fix


@pytest.mark.skipif(sys.platform != "linux", reason="Steps are limited only on Linux.")
def test_a_steps_limits_are_shown_and_checked(tmp_path):
    env = {"SAYSO_DATA_DIR": str(tmp_path / "data"), "SAYSO_STEP_PROCESSES": "100"}
    assert "256 MiB and 100 processes" in examine(env, SAYSO_STEP_MEMORY_BYTES=str(2**28))["limits"].text
    assert "SAYSO_STEP_MEMORY_BYTES" in examine(env, SAYSO_STEP_MEMORY_BYTES="512")["settings"].text
