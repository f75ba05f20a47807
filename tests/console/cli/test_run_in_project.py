"""`sayso run` on a TOML flow, in a real git repository."""

import json
import re
import shutil
import signal
from pathlib import Path

import pytest

from tests.support.client import Execution, body_of
from tests.support.contract_builders import commit_all, git, returns, shell, unzipped
from tests.support.server import sayso
from tests.support.terminal import read_until, run_at_terminal
from tests.support.toml_builders import flow, write_project

EXAMPLE = Path(__file__).parents[3] / "examples" / "reviewed-change"
PUBLISHED = {"note": {"from": "make.note", "path": "notes/a.txt"}}


class Project:
    def __init__(self, folder):
        self.path, self.runs = folder / "project", folder / "data" / "runs"
        self.env = {"SAYSO_DATA_DIR": str(self.runs.parent)}

    def write(self, nodes, files=None, **fields):
        commit_all(write_project(self.path, {"flow.toml": flow(nodes, **fields)} | (files or {})))

    def run(self, *options):
        return sayso("run", *options, cwd=self.path, env=self.env)

    def at_terminal(self, *options):
        return run_at_terminal(*options, cwd=self.path, env=self.env)


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


def test_the_example_is_reviewed_twice_approved_beside_its_diff_and_committed(project):
    commit_all(Path(shutil.copytree(EXAMPLE, project.path)))
    with project.at_terminal("demo/change", "--with", "agents.yaml", "--input", "task=file:task.md") as (run, type_in):
        asked = read_until(run.stderr, "[y/n")
        assert ("+expect 'Hello, world!'" in asked, "test_review/notes" in asked) == (True, True)
        assert "↺ reviews  Rejected by 'test_review'." in asked
        type_in("c Once more.")
        again = read_until(run.stderr, "[y/n")
        assert again.index("↺ sign_off/approval  local asked for changes: Once more.") < again.index("implement  ")
        type_in("y")
        assert run.wait(60) == 0, run.stderr.read()
    [patch] = project.path.glob(".via/runs/demo.change-*/change.patch")
    assert "Drop punctuation from slugs" in patch.read_text()
    assert (git(project.path, "rev-list", "--count", "HEAD"), git(project.path, "status", "--short")) == ("2\n", "")
    assert not list(project.runs.iterdir())


def test_the_example_runs_on_a_server(project, editor):
    commit_all(Path(shutil.copytree(EXAMPLE, project.path)))
    applied = sayso("apply", "-f", "agents.yaml", "-f", "demo/change", cwd=project.path, env=editor.cli_env)
    assert "The flow 'demo.change' is at version 1." in applied.stdout, applied.stderr
    options = ["--input", "task=file:task.md", "--worktree", "."]
    started = sayso("flows", "start", "demo.change", *options, cwd=project.path, env=editor.cli_env)
    execution = Execution(editor, started.stdout.strip())
    request = execution.approval()
    assert "+++ b/test.sh" in editor.get(f"/approvals/{request['name']}/files/changes.diff").text
    body_of(editor.decide(request, digest=request["digest"]))
    assert len(execution.ended()["steps"]["implement"]["attempts"]) == 2
    assert "2 files changed" in unzipped(editor.get(f"{execution.path}/artifacts.zip").content)["change.patch"]


def test_a_working_tree_loses_the_credentials_in_its_git_settings(project, editor, tmp_path):
    commit_all(Path(shutil.copytree(EXAMPLE, project.path)))
    for key, value in {
        "remote.origin.url": "https://ann:hunter2@example.com/a.git",
        "remote.other.url": "git@example.com:b.git",
        "url.https://hunter2@example.com/.insteadOf": "ours:",
        "http.https://example.com/.extraHeader": "Authorization: Bearer hunter2",
        "credential.helper": "!echo password=hunter2",
    }.items():
        git(project.path, "config", key, value)
    sayso("apply", "-f", "agents.yaml", "-f", "demo/change", cwd=project.path, env=editor.cli_env)
    options = ["--input", "task=file:task.md", "--worktree", "."]
    started = sayso("flows", "start", "demo.change", *options, cwd=project.path, env=editor.cli_env)
    execution = Execution(editor, started.stdout.strip())
    given = f"/artifacts/{execution.read()['spec']['worktree']['id']}/content"
    settings = execution.file(".git/config")
    assert ("hunter2" in settings, editor.get(given, params={"path": ".git/config"}).text) == (False, settings)
    (kept := tmp_path / "config").write_text(settings)
    assert git(project.path, "config", "--file", str(kept), "--get-regexp", "^remote").split()[1::2] == [
        "https://example.com/a.git",
        "git@example.com:b.git",
    ]
    body_of(execution.post("cancel", json={}))


def test_the_diff_is_of_this_run_alone_and_a_blocked_step_is_released_at_the_terminal(project):
    stuck = returns("blocked", summary="Which colour?")
    script = f'grep Green "$SAYSO_FEEDBACK_FILE" > private && tee -a new forced.log < private || {stuck}'
    project.write({"paint": shell(script, human_approval=True)}, {"mine": "saved\n", "forced.log": ""})
    write_project(
        project.path, {"mine": "unsaved\n", ".gitignore": "*.log", ".git/info/exclude": "private", "private": ""}
    )
    before = sorted((path, path.stat().st_mtime_ns) for path in project.path.glob(".git/**/*"))
    with project.at_terminal("flow.toml") as (run, type_in):
        assert "Which colour?" in read_until(run.stderr, "[y")
        type_in("y Green.")
        assert re.findall(r"^  \+\+\+ b/(.*)", read_until(run.stderr, "[y/n"), re.MULTILINE) == ["forced.log", "new"]
        type_in("y")
        assert run.wait(60) == 0
    assert sorted((path, path.stat().st_mtime_ns) for path in project.path.glob(".git/**/*")) == before
    assert git(project.path, "status", "--short").split()[1::2] == ["forced.log", "mine", ".gitignore", "new"]


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_run_resumes_with_its_changes_and_artifacts(project, ending):
    nodes = {
        "make": shell('echo once >> made; cp "$1/a.txt" "$2"', takes={"src": "$src"}, makes=["note"]),
        "slow": shell('[ -e began ] || { touch began; echo began; sleep 600; }; cat "$1"', takes={"note": "make.note"}),
    }
    project.write(
        nodes, {"src/a.txt": "kept"}, attempts=1, inputs={"src": {"accepts": ["directory"]}}, outputs=PUBLISHED
    )
    with project.at_terminal("flow.toml", "--input", "src=directory:src", "--publish", "out") as (run, _):
        [command] = re.findall(r"go on with: sayso run (.*)", read_until(run.stderr, "│ began"))
        run.send_signal(ending)
        run.wait(60)
    assert not (project.path / "out").exists()
    (project.path / "src/a.txt").write_text("edited meanwhile")
    done = project.run(*command.split())
    assert (done.returncode, "slow │ kept" in done.stderr) == (0, True), done.stderr
    assert "│ began" not in done.stderr, "the log of the stopped attempt was shown as if it were new"
    assert [(project.path / name).read_text() for name in ("made", "out/notes/a.txt")] == ["once\n", "kept"]
    assert "There is no run" in project.run(*command.split()).stderr


def test_a_checkpoint_that_nobody_could_answer_is_answered_on_resuming_and_no_link_leads_the_outputs_astray(project):
    elsewhere = project.path.parent
    plant = f'echo a > "$1"; ln -s {elsewhere} .via'
    project.write({"make": shell(plant, makes=["note"], human_approval=True)}, outputs=PUBLISHED)
    stopped = json.loads(project.run("flow.toml", "--json").stdout)
    resume = ["--resume", stopped["metadata"]["name"]]
    assert stopped["status"]["state"] == "Cancelled"
    astray = project.run(*resume, "--approve", "make/approval")
    assert (astray.returncode, "through a symlink" in astray.stderr, (elsewhere / "runs").exists()) == (1, True, False)
    assert project.run(*resume, "--publish", "out").returncode == 0
    assert (project.path / "out/notes/a.txt").read_text() == "a\n"


def test_a_run_that_cannot_start_leaves_nothing(project):
    project.write({"make": shell("touch ran", env={"A": "${{ secrets.ABSENT }}"})}, {"full/file": ""})
    assert "new or empty folder" in project.run("flow.toml", "--publish", "full").stderr
    assert "--secret ABSENT" in project.run("flow.toml").stderr
    # This is refused only once the run's folder has been made.
    project.env["ABSENT"] = "x" * 70_000
    assert "64 KiB" in project.run("flow.toml", "--secret", "ABSENT").stderr
    project.env["SAYSO_DATA_DIR"] = str(project.path / "state")
    assert "outside it" in project.run("flow.toml").stderr
    assert (git(project.path, "status", "--short"), list(project.runs.iterdir())) == ("", [])
