"""What a folder stands for, which is the same for every command."""

import json
import subprocess

import pytest

from console.cli.case_files import find_subjects
from console.cli.sources import read_all, read_files
from tests.support.flow_builders import event, flow_source
from tests.support.server import sayso
from tests.support.toml_builders import flow, process, write_project

READ = ["a", "team/b", "team/deep/er/c", "inner/d"]
SKIPPED = [".github/e", "team/.old/f", "build/g", "team/build/sub/h", "inner/drafts/i", ".via/runs/1/j"]
TOML = "project/.via/local/flows/k/flow"


@pytest.fixture
def repository(tmp_path, monkeypatch):
    sources = {f"{path}.yaml": flow_source(event(), name=path[-1]) for path in READ + SKIPPED}
    cases = {
        f"{path}.cases.yaml": "cases: [{name: usual, expect: {state: Succeeded}}]" for path in [*READ, *SKIPPED, TOML]
    }
    ignores = {".gitignore": "build/\n", "inner/.gitignore": "drafts\n"}
    write_project(tmp_path, sources | cases | ignores | {f"{TOML}.toml": flow({"a": process()}, name="k")})
    for folder in (tmp_path, tmp_path / "inner"):
        subprocess.run(["git", "init", "-q", folder], check=True)
    (tmp_path / "team/circle").symlink_to("..")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def names_in(sources):
    return "".join(sorted(source.reading.documents[0].metadata["name"] for source in sources))


def test_subfolders_are_read_but_not_hidden_or_ignored_ones(repository):
    assert names_in(read_all(["."], None)) == "abcdk"
    assert names_in(read_files([repository])) == "abcd"
    assert sorted(subject.plan.name for subject in find_subjects(["."], None, None)) == list("abcdk")
    done = sayso("validate", ".")
    expected = [f"{path}{suffix}" for path in READ for suffix in (".yaml", ".cases.yaml")]
    expected += [f"./{TOML}.toml", f"{TOML}.cases.yaml"]
    assert sorted(done.stdout.splitlines()) == sorted(f"{name}: valid" for name in expected), done.stderr


@pytest.mark.parametrize(("folder", "names"), [("team/build", "h"), (".github", "e"), ("inner", "d")])
def test_a_folder_that_is_named_is_read_even_if_hidden_or_ignored(repository, folder, names):
    assert names_in(read_all([folder], None)) == names


def test_a_broken_flow_in_a_subfolder_fails_the_command(repository):
    (repository / "team/deep/broken.json").write_text(flow_source(event(needs=["missing"])))
    done = sayso("validate", repository, "--json")
    [found] = json.loads(done.stdout)["diagnostics"]
    assert (done.returncode, found["file"]) == (1, str(repository / "team/deep/broken.json"))
    refused = sayso("apply", "-f", repository)
    assert (refused.returncode, "broken.json. Nothing was done." in refused.stderr) == (2, True)
