"""What a command leaves unloaded is still there for whoever needs it."""

import subprocess
import sys
from importlib import import_module

import pytest

from console.cli.imports import leaving_out


@pytest.fixture
def package(tmp_path, monkeypatch):
    (tmp_path / "library").mkdir()
    (tmp_path / "library/extra.py").touch()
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


@pytest.mark.parametrize("command", ["flows", "executions", "approvals", "triggers"])
def test_a_command_against_a_server_loads_no_reader_of_flows(command):
    script = f"import sys, console.cli.main as main; main.build_app('{command}'); sys.exit('yaml' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
