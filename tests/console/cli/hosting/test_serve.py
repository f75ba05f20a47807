"""`sayso serve` and `sayso admin`, when they cannot start."""

import sqlite3
from contextlib import closing

import pytest

from tests.support.server import free_port, refused, sayso


def test_a_second_server_on_one_data_folder_names_the_first(server):
    message = refused("serve", "--port", free_port(), **server.env)
    assert f"process {server.process.pid}" in message


def test_a_taken_port_is_named(server, tmp_path):
    assert f"Port {server.port} is already in use" in refused("serve", "--port", server.port, SAYSO_DATA_DIR=tmp_path)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("SAYSO_SLOTS", "0"),
        ("SAYSO_SANDBOX", "no"),
        ("SAYSO_PUBLIC_URL", "sayso.test"),
        ("SAYSO_SANDBOX_PATHS", "opt"),
        ("SAYSO_NETWORK", "open"),
        ("SAYSO_LOCAL_PORTS", "80,90-85"),
        ("SAYSO_LOCAL_PORTS", "1-65535"),
    ],
)
def test_a_wrong_setting_is_named(tmp_path, name, value):
    assert name in refused("admin", "token", "admin", SAYSO_DATA_DIR=tmp_path, **{name: value})


def test_a_data_folder_that_cannot_be_used_is_named_and_left_alone(tmp_path):
    database = tmp_path / "sayso.sqlite3"
    database.write_text("These are somebody's notes. " * 20)
    assert "Cannot use" in refused("admin", "token", "admin", SAYSO_DATA_DIR=database)
    assert "secret-key is missing" in refused("admin", "token", "admin", SAYSO_DATA_DIR=tmp_path)
    (tmp_path / "secret-key").touch()
    assert "not a database" in refused("admin", "token", "admin", SAYSO_DATA_DIR=tmp_path)
    assert database.read_text() == "These are somebody's notes. " * 20


def test_a_database_from_a_newer_release_is_refused(tmp_path):
    assert sayso("admin", "token", "admin", env={"SAYSO_DATA_DIR": str(tmp_path)}).stdout.startswith("sayso_")
    with closing(sqlite3.connect(tmp_path / "sayso.sqlite3")) as database, database:
        database.execute("INSERT INTO django_migrations (app, name, applied) VALUES ('flows', '9999_x', '2030-01-01')")
    assert "newer Sayso" in refused("admin", "token", "admin", SAYSO_DATA_DIR=tmp_path)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["token", "absent"], "no account 'absent'"),
        (["add-user", "Two Words", "--role", "viewer"], "cannot name an account"),
        (["add-user", "admin", "--role", "viewer", "--password-stdin"], "too short"),
    ],
)
def test_a_wrong_admin_command_is_explained(server, arguments, cause):
    assert cause in refused("admin", *arguments, **server.env)


def test_a_token_is_never_stored(server, admin):
    stored = b"".join(file.read_bytes() for file in server.data.glob("sayso.sqlite3*"))
    assert admin.token.encode() not in stored
