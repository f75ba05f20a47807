"""`sayso hook claude-code`, as Claude Code calls it."""

import json
import re
import socket
import subprocess

import pytest

from console.cli.asking.tool_calls import request_about
from tests.support.asking import ending
from tests.support.server import SAYSO, refused, sayso

HOOK = ("hook", "claude-code")
EVENT = json.dumps({"tool_name": "Bash", "tool_input": {"command": "rm -r build", "timeout": 5}, "cwd": "/app"})


def decision_in(output):
    answer = json.loads(output)["hookSpecificOutput"]
    assert answer["hookEventName"] == "PreToolUse"
    return answer["permissionDecision"], answer["permissionDecisionReason"]


@pytest.mark.parametrize(("verdict", "decision"), [("approve", "allow"), ("deny", "deny")])
def test_it_passes_the_decision_and_the_comment_on(inbox, verdict, decision):
    with inbox.running(SAYSO, *HOOK, stdin=EVENT) as process:
        request = inbox.answer(verdict, comment="Mind the cache.")
        code, output, _ = ending(process)
    assert (request["details"], request["labels"]["directory"]) == ({"command": "rm -r build", "timeout": "5"}, "/app")
    assert (code, decision_in(output)[0], "Mind the cache." in decision_in(output)[1]) == (0, decision, True)


@pytest.mark.parametrize(
    ("event", "env"), [("", {}), ("[]", {}), ('{"tool_name": "Bash"}', {}), (EVENT, {"SAYSO_TOKEN": "sayso_wrong"})]
)
def test_every_fault_is_a_denial(admin, event, env):
    assert decision_in(sayso(*HOOK, stdin=event, env=admin.cli_env | env).stdout)[0] == "deny"


def test_it_denies_when_it_is_stopped_and_when_the_server_hangs(inbox):
    with inbox.running(SAYSO, *HOOK, stdin=EVENT) as process:
        request = inbox.request()
        process.terminate()
        assert (decision_in(ending(process)[1])[0], inbox.state_of(request)) == ("deny", "Cancelled")
    with socket.create_server(("127.0.0.1", 0)) as silent:
        env = inbox.env | {"SAYSO_URL": f"http://127.0.0.1:{silent.getsockname()[1]}"}
        decision, reason = decision_in(sayso(*HOOK, "--wait", "1", stdin=EVENT, env=env).stdout)
    assert (decision, "did not answer in time" in reason) == ("deny", True)


def test_installing_keeps_the_other_settings_and_fails_closed(admin, tmp_path):
    own = {"matcher": "Write", "hooks": [{"type": "command", "command": "lint"}]}
    (file := tmp_path / ".claude/settings.json").parent.mkdir()
    file.write_text(json.dumps({"model": "é", "hooks": {"PreToolUse": [own]}}, indent=4), "utf-16")
    terms = ["--approver=group:sre", "--exclude=user:kim", "--escalate=60=user:a,user:b", "--label=x=y", "--quorum=2"]
    for wait in ("100", "200"):
        assert sayso(*HOOK, "--install", *terms, "--wait", wait, cwd=tmp_path, env=admin.cli_env).returncode == 0
    settings = json.loads(file.read_text())
    kept, added = settings["hooks"]["PreToolUse"]
    [hook] = added["hooks"]
    assert (settings["model"], kept, hook["timeout"] > 200) == ("é", own, True)
    assert hook["command"].endswith(f" {' '.join(terms)} --wait-seconds=200 || exit 2")
    held = [bool(re.search(added["matcher"], tool)) for tool in ("Bash", "mcp__db__Read", "NewTool", "Read")]
    assert held == [True, True, True, False]
    missing = hook["command"].replace("sayso hook", "absent hook")
    assert subprocess.run(["sh", "-c", missing], capture_output=True).returncode == 2


def test_settings_that_cannot_be_read_are_left_alone(admin, tmp_path):
    (file := tmp_path / "settings.json").write_text('{"model": ')
    assert "not valid JSON" in refused(*HOOK, "--install", "--settings", file, **admin.cli_env)
    assert file.read_text() == '{"model": '


def test_an_edit_is_a_diff_and_a_long_value_is_a_file(tmp_path):
    (file := tmp_path / "a.py").write_text("one\ntwo\n")
    edit = {"file_path": str(file), "old_string": "two", "new_string": "2\f3"}
    details = request_about("It", "Edit", edit, {})[1]["details"]
    assert details == {"file_path": str(file), "diff": f"--- {file}\n+++ {file}\n@@ -1,2 +1,2 @@\n one\n-two\n+2\f3\n"}
    _, terms = request_about("It", "Write", {"file_path": str(file), "content": "x\n" * 20_000}, {})
    assert (terms["details"]["diff"], terms["files"]["change.diff"].count("+x\n")) == (
        "See the file change.diff.",
        20_000,
    )
