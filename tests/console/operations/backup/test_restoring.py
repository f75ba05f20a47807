"""A backup is restored, and the work goes on."""

import sqlite3
import stat
import sys
import tarfile
from contextlib import closing
from subprocess import PIPE, Popen

from tests.console.operations.backup.conftest import SECRET
from tests.support.client import Client, Execution, body_of
from tests.support.server import SAYSO, Server, clean_environment


def finish_the_work(server, original):
    """With the token that the original gave out."""
    admin = Client(server.url, "admin", original.admin.token)
    waiting = Execution(admin, original.waiting.name)
    assert waiting.log("litter") == "logged\n"
    body_of(admin.decide(waiting.approval()))
    assert (waiting.outcome(), waiting.log("check")) == ("Succeeded", "before\ninside\nran\n")
    server.run("audit", "verify", "--head", original.head)
    return admin


def files_in(folder):
    def describe(path):
        status = path.lstat()
        if path.is_symlink():
            return path.readlink()
        return status.st_mode, int(status.st_mtime), path.is_file() and path.read_bytes()

    found = (path for path in folder.glob("workspaces/*/*/**/*") if not stat.S_ISFIFO(path.lstat().st_mode))
    return {path.relative_to(folder): describe(path) for path in found}


def test_a_restored_server_finishes_what_was_under_way_and_leaves_the_original_alone(original, tmp_path):
    server = Server(tmp_path)
    server.admin("restore", original.archive)
    assert files_in(server.data) == files_in(original.server.data)
    assert {oct(each.stat().st_mode)[-2:] for each in (server.data, *server.data.iterdir(), original.archive)} == {"00"}
    query = "SELECT lease_token FROM executions_attempt WHERE lease_until IS NOT NULL"
    with (
        closing(sqlite3.connect(server.data / "sayso.sqlite3")) as copy,
        closing(sqlite3.connect(original.server.data / "sayso.sqlite3")) as source,
    ):
        assert copy.execute(query).fetchone() != source.execute(query).fetchone()
    with server:
        admin = finish_the_work(server, original)
        assert Execution(admin, original.running.name).outcome() == "Succeeded"
    assert original.running.states() == {"long": "Running"}


def test_no_link_is_followed_and_no_secret_is_in_the_clear(original):
    key = (original.server.data / "secret-key").read_bytes()
    with tarfile.open(original.archive) as tar:
        contents = {each.name: tar.extractfile(each).read() for each in tar if each.isreg()}
    assert [name for name, content in contents.items() if key in content] == ["secret-key"]
    assert not any(SECRET.encode() in content for content in contents.values())


def test_a_backup_that_is_redirected_to_a_file_is_for_its_owner_alone(original, tmp_path):
    with (archive := tmp_path / "backup.tar.gz").open("wb") as output:
        archive.chmod(0o644)
        environment = clean_environment(**original.server.env)
        assert Popen([SAYSO, "admin", "backup", "-"], env=environment, stdout=output).wait() == 0
    assert (stat.S_IMODE(archive.stat().st_mode), tarfile.is_tarfile(archive)) == (0o600, True)


def test_sqlite_is_copied_before_a_migration_and_an_older_backup_is_migrated(original, tmp_path):
    """Django's own `auth` has a history, so going one step back in it stands for an earlier release."""
    old, new = Server(tmp_path / "old"), Server(tmp_path / "new")
    old.admin("restore", original.archive)
    environment = clean_environment(**old.env, DJANGO_SETTINGS_MODULE="console.settings")
    assert Popen([sys.executable, "-m", "django", "migrate", "auth", "0011"], env=environment).wait() == 0

    def is_migrated(file):
        with closing(sqlite3.connect(file)) as database:
            assert database.execute("SELECT count(*) FROM executions_execution").fetchone() == (2,)
            return bool(database.execute("SELECT 1 FROM django_migrations WHERE name LIKE '0012_%'").fetchone())

    old.admin("backup", archive := tmp_path / "old.tar.gz")
    assert not is_migrated(old.data / "sayso.sqlite3")
    new.admin("restore", archive)
    old.admin("token", "admin")
    [copy] = old.data.glob("before-*")
    assert [is_migrated(each) for each in (copy, old.data / "sayso.sqlite3", new.data / "sayso.sqlite3")] == [0, 1, 1]
    assert copy.stat().st_mode & 0o077 == 0


# Prints the number of tokens twice within one snapshot, and waits for a line in between.
COUNTING = """
import django; django.setup()
from console.operations.backup.rows import snapshot
from flows.workspaces.models import Token
with snapshot():
    print(Token.objects.count(), flush=True); input(); print(Token.objects.count())
"""


def test_rows_are_read_as_of_one_moment_and_hold_up_no_writer(server):
    server.admin("token", "admin")
    environment = clean_environment(**server.env, DJANGO_SETTINGS_MODULE="console.settings")
    with Popen([sys.executable, "-c", COUNTING], env=environment, stdin=PIPE, stdout=PIPE, text=True) as reader:
        before = reader.stdout.readline()
        server.admin("token", "admin")
        assert int(reader.communicate("\n")[0]) == int(before)
