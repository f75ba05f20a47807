"""`validate`, `compile` and `graph` on TOML flows."""

import json
import tomllib

import pytest

from tests.support.server import sayso
from tests.support.toml_builders import action, call, flow, gate, process, write_project

HOME = ".via/local/flows/notes"
GIVEN = "--input", "log=text:a=b:c", "--input", "tree=directory:."


@pytest.fixture
def project(tmp_path):
    inputs = {"log": {"accepts": ["text"]}, "tree": {"accepts": ["directory"]}}
    reviews = {"one": action("make"), "two": action("make"), "gate": gate("one", "two", restart_from="make")}
    files = {
        f"{HOME}/flow.toml": flow({"make": call("./inner.toml"), **reviews}, inputs=inputs),
        f"{HOME}/inner.toml": flow({"build": process()}),
        f"{HOME}/work.md": "Review it.",
        "docs/guide/flow.toml": flow({"a": process()}),
    }
    return write_project(tmp_path / "project", files)


def break_inner(project):
    write_project(project, {f"{HOME}/inner.toml": flow({"build": process("nobody")})})


@pytest.mark.parametrize(
    ("folder", "arguments"),
    [
        (".", ["local/notes"]),
        ("docs/guide", ["local/notes"]),
        ("docs/guide", ["flow.toml"]),
        ("docs/guide", ["."]),
        (".", ["./docs/guide"]),
        ("..", ["local/notes", "--project", "project"]),
        ("..", ["project/docs/guide/", "--project", "project"]),
    ],
)
def test_a_flow_is_found_from_anywhere_in_its_project(project, folder, arguments):
    assert sayso("validate", *arguments, cwd=project / folder).stdout == f"{arguments[0]}: valid\n"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["docs/guide"], "write ./docs/guide"),
        (["absent.toml"], "no file `absent.toml`"),
        (["../flow.toml"], "outside the project"),
        (["local/notes", "--project", "absent"], "--project takes a folder"),
    ],
)
def test_a_locator_that_names_no_flow_cannot_start(project, arguments, cause):
    done = sayso("validate", *arguments, cwd=project)
    assert (done.returncode, cause in done.stderr) == (2, True)


def test_a_problem_in_a_nested_file_is_shown_in_that_file(project):
    break_inner(project)
    shown = sayso("validate", "local/notes", cwd=project / "docs")
    [found] = json.loads(sayso("validate", "local/notes", "--json", cwd=project / "docs").stdout)["diagnostics"]
    assert (shown.returncode, found["file"]) == (1, f"../{HOME}/inner.toml")
    assert shown.stderr.startswith(f"{found['file']}:{found['line']}:{found['column']}: error[unknown-step]")
    assert '"nobody",' in shown.stderr


def test_compiling_twice_gives_the_same_bytes_though_the_first_graph_is_now_an_input(project):
    for seed in "12":
        sayso("compile", "local/notes", *GIVEN, "--output", f"{seed}.toml", cwd=project, env={"PYTHONHASHSEED": seed})
    assert (project / "1.toml").read_bytes() == (project / "2.toml").read_bytes()
    graph = tomllib.loads((project / "1.toml").read_text())
    assert graph["given"] == {"log": {"text": "a=b:c"}, "tree": {"directory": "."}}
    assert [(step["id"], step["kind"]) for step in graph["steps"]][::3] == [("make/build", "run"), ("gate", "gate")]
    assert sayso("compile", "local/notes", *GIVEN, cwd=project).stdout == (project / "1.toml").read_text()


def test_nothing_is_written_for_a_bad_input_or_a_bad_flow(project):
    assert sayso("compile", "local/notes", "-o", "graph.toml", cwd=project).returncode == 2
    break_inner(project)
    assert sayso("compile", "local/notes", *GIVEN, "-o", "graph.toml", cwd=project).returncode == 1
    assert not (project / "graph.toml").exists()


def test_the_graph_shows_calls_as_groups_and_restarts_as_dotted_arrows(project):
    lines = sayso("graph", "local/notes", cwd=project).stdout.splitlines()
    assert lines[1:4] == ['  subgraph g1 ["make"]', '    s1["make/build · run<br>true"]', "  end"]
    assert lines[-1] == "  s4 -. restart .-> g1"
