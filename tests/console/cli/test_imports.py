"""What a command leaves unloaded is still there for whoever needs it."""

import subprocess
import sys
from importlib import import_module

import pytest
import typer

from console.cli.commands import build_app
from console.cli.hosting.serve import DEFERRED
from console.cli.imports import deferring, leaving_out
from tests.console.live.test_socket import open_socket, received
from tests.support.browser_session import BrowserSession
from tests.support.client import until
from tests.support.flow_builders import script
from tests.support.mailboxes import mail_server
from tests.support.server import Server, clean_environment


@pytest.fixture
def package(tmp_path, monkeypatch):
    (tmp_path / "library").mkdir()
    (tmp_path / "library/extra.py").write_text("OTHER = object()\ndef double(number): return 2 * number")
    monkeypatch.syspath_prepend(tmp_path)
    yield import_module("library")
    for name in ("library", "library.extra"):
        del sys.modules[name]


def test_a_module_is_left_out_only_within_the_block_and_only_if_it_is_not_loaded(package):
    with leaving_out("library.extra"), pytest.raises(ImportError):
        import_module("library.extra")
    extra = import_module("library.extra")
    with leaving_out("library.extra"):
        assert import_module("library.extra") is extra
    assert sys.modules["library.extra"] is extra


def test_a_deferred_module_is_loaded_by_its_first_use(package):
    with deferring("library.extra"):
        from library import extra
    assert "library.extra" not in sys.modules
    assert extra.double(2) == 4
    assert extra.double is sys.modules["library.extra"].double


def test_a_deferred_module_that_is_used_within_the_block_stays_loaded(package):
    with deferring("library.extra:double"):
        from library.extra import OTHER
    assert OTHER is sys.modules["library.extra"].OTHER


def test_a_deferred_name_loads_its_module_when_it_is_called(package):
    with deferring("library.extra:double"):
        from library.extra import double
    assert "library.extra" not in sys.modules
    assert double(number=2) == 4


def naming_its_modules(file):
    """`sayso`, which writes the names of the modules that it has loaded to this file as it ends."""
    note = f"atexit.register(lambda: pathlib.Path({str(file)!r}).write_text(' '.join(sys.modules)))"
    return (sys.executable, "-c", f"import atexit, pathlib, sys; {note}; from console.cli.main import main; main()")


@pytest.mark.parametrize(
    "command",
    ["flows list", "executions list", "executions start {flow}", "approvals list", "triggers list {flow}", "report"],
)
def test_a_command_against_a_server_loads_only_what_it_needs(editor, tmp_path, command):
    arguments = command.format(flow=editor.save_flow(script("a"))).split()
    program = naming_its_modules(tmp_path / "modules")
    subprocess.run([*program, *arguments], env=clean_environment(**editor.cli_env), check=True)
    unneeded = {"yaml", "flows.language.diagnostics", "console.environment", "rich", "anyio", "certifi", "idna"}
    assert not unneeded & set((tmp_path / "modules").read_text().split())


def test_a_command_of_a_group_is_built_alone_and_the_group_keeps_the_others():
    def commands_of(*arguments):
        return list(typer.main.get_command(build_app(*arguments)).commands["executions"].commands)

    assert commands_of("executions", "run-again") == ["run-again"]
    assert commands_of("executions", "list") == ["list"]
    assert commands_of("executions", "lsit") == commands_of() != ["list"]


def test_a_server_loads_only_what_it_needs(tmp_path):
    server = Server(tmp_path)
    server.program = naming_its_modules(tmp_path / "modules")
    with server:
        assert server.client().launch(script("a")).outcome() == "Succeeded"
    unneeded = {each.partition(":")[0] for each in DEFERRED} | {"OpenSSL", "tarfile", "flows.migrations.0001_initial"}
    assert not unneeded & set((tmp_path / "modules").read_text().split())


def test_a_server_loads_what_it_deferred_once_that_is_used(tmp_path):
    with mail_server() as mailbox:
        server = Server(tmp_path, SAYSO_EMAIL_URL=f"smtp://127.0.0.1:{mailbox.port}")
        # Other tests fork their servers from a process that has loaded everything.
        server.program = naming_its_modules(tmp_path / "modules")
        with server, BrowserSession(server.url) as session:
            client = server.client()
            with open_socket(server, token=client.token) as socket:
                execution = client.launch(script("a"))
                assert received(socket, execution, execution.ended()["seq"])
            assert session.sign_in(server.add_user("editor")).is_success
            assert session.get("/docs").is_success
            assert session.post("/account/email", json={"address": "editor@x.test"}).is_success
            until(lambda: mailbox.to("editor@x.test"))
    assert {"django.core.mail", "autobahn.nvx._xormasker"} <= set((tmp_path / "modules").read_text().split())
