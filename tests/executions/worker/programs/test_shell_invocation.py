import pytest

from executions.worker.programs.shell_text import script_index


@pytest.mark.parametrize(
    "command",
    [
        "sh -c SCRIPT",
        "/usr/bin/bash -lc SCRIPT name argument",
        "dash -ce SCRIPT",
        "ash -c -x SCRIPT",
        "ksh -c -- SCRIPT",
        "zsh +x -o errexit -c SCRIPT",
        "bash -euo pipefail -O extglob -c SCRIPT",
        "bash -co pipefail SCRIPT",
        "bash --norc --rcfile file -c SCRIPT",
    ],
)
def test_the_script_is_found(command):
    assert script_index(command.split()) == command.split().index("SCRIPT")


@pytest.mark.parametrize("command", ["", "sh", "sh -c", "sh -e file", "sh file -c text", "sh -- -c text", "ssh -c aes"])
def test_other_commands_have_none(command):
    assert script_index(command.split()) is None
