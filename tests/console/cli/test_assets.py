"""The `--input` of a TOML flow."""

import os

import pytest

from console.cli.assets import Asset, read_assets
from console.cli.remote.uploading import upload_worktree
from flows.base.errors import CommandError, InvalidError
from tests.support.contract_builders import git
from tests.support.toml_builders import flow, plan_of, process, write_project

PLAN = plan_of(flow({"a": process()}, inputs={"it": {"accepts": ["text", "file", "directory"]}}))


@pytest.fixture
def project(tmp_path, monkeypatch):
    folder = write_project(tmp_path / "project", {"src/a.txt": "a", "src/deep/b.txt": "b", "build/out": "c"})
    monkeypatch.chdir(folder)
    return folder


def asset(project, text):
    return read_assets(PLAN, project, [f"it={text}"])["it"]


def test_paths_start_at_the_working_directory(project, monkeypatch):
    monkeypatch.chdir("src/deep")
    assert asset(project, "file:b.txt") == Asset("file", "src/deep/b.txt")
    assert asset(project, "directory:..") == Asset("directory", "src", ("a.txt", "deep/b.txt"))
    assert asset(project, f"file:{project}/build/out") == Asset("file", "build/out")
    assert asset(project, "text:file:b.txt") == Asset("text", "file:b.txt")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("src/a.txt", "must say what it is"),
        ("text:\udcff", "not UTF-8"),
        ("file:", "Name the file"),
        ("file:absent", "There is no file"),
        ("file:src", "is not a file"),
        ("directory:src/a.txt", "is not a directory"),
        ("directory:..", "outside the project"),
        ("file:link/a.txt", "`link` is a symlink"),
        ("directory:link", "`link` is a symlink"),
        ("directory:src", "`src/deep/link` is a symlink"),
        ("directory:build", "`build/pipe` is neither"),
    ],
)
def test_a_bad_input_is_refused_with_its_cause(project, text, cause):
    (project / "link").symlink_to("src")
    (project / "src/deep/link").symlink_to("b.txt")
    os.mkfifo(project / "build/pipe")
    with pytest.raises(CommandError, match=cause):
        asset(project, text)


def test_missing_undeclared_and_unaccepted_inputs_are_named_together(project):
    plan = plan_of(flow({"a": process()}, inputs={"log": {"accepts": ["file"]}, "tree": {"accepts": ["directory"]}}))
    with pytest.raises(InvalidError, match=r"no input 'tre'.*needs the input 'tree'.*'log' accepts file, not text"):
        read_assets(plan, project, ["log=text:hello", "tre=directory:src"])


def test_in_a_git_work_tree_a_directory_is_what_git_does_not_ignore(project):
    write_project(project, {".gitignore": "build/\n*.log\n", "gone": "", "kept.log": "", "src/noise.log": ""})
    write_project(project, {"vendor/.gitignore": "cache", "vendor/cache": "", "vendor/lib": ""})
    (project / "build/link").symlink_to("out")
    git(".", "init")
    git(".", "init", "vendor")
    git(".", "add", "--force", "gone", "kept.log")
    (project / "gone").unlink()
    files = ".gitignore", "kept.log", "src/a.txt", "src/deep/b.txt", "vendor/.gitignore", "vendor/lib"
    assert asset(project, "directory:.").files == files
    assert asset(project, "directory:src").files == ("a.txt", "deep/b.txt")
    with pytest.raises(CommandError, match="git ignores `build`"):
        asset(project, "directory:build")


def test_a_submodule_that_was_never_fetched_is_empty(project):
    git(".", "init")
    git(".", "update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},src/module")
    (project / "src/module").mkdir()
    assert asset(project, "directory:src").files == ("a.txt", "deep/b.txt")


def test_too_large_an_upload_is_refused_before_any_of_it_is_sent(project):
    os.truncate(project / "build/out", 2 * 1024**3)
    with pytest.raises(CommandError, match="may hold 2 GiB"):
        upload_worktree(None, project)
