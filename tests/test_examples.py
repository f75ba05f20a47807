"""The examples run as they are, and between them use every kind of step."""

import json
import os
import tomllib
from pathlib import Path

import pytest

from console.cli.sources import read_all, valid_documents
from console.presenters.examples import example_documents, load_examples
from executions.models import Execution
from flows.language.yaml_format.reader import read
from flows.models import Version
from tests.support.server import sayso
from tests.support.toml_builders import action, flow, write_project

EXAMPLES = Path(__file__).parent.parent / "examples"
RUNS = {
    "expense-report --approve sign-off": {"paid": "2318.80", "transfers": "3", "approved_by": "local"},
    "expense-report --input month=January": {"paid": "280.20", "approved_by": "nobody had to"},
    "release --approve sign-off --event window-open": {"archive": "greeter-1.4.0.tar.gz"},
    "backup-audit --with restore-drill.yaml": {"orders": "2500", "invoices": "800"},
    "rollout --approve sign-off": {"production": "Succeeded", "approved_by": "local"},
    "nightly-cleanup --with purge-tenant.yaml": {"records": "108", "tenants": "3"},
    'failover --event acknowledged={"by":"on-call"}': {"route": "primary", "handled_by": "on-call"},
}


@pytest.mark.parametrize("line", RUNS)
def test_an_example_gives_its_outputs(line):
    name, *options = line.split()
    done = sayso("run", f"{name}.yaml", *options, "--json", cwd=EXAMPLES)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["outputs"].items() >= RUNS[line].items()


def test_the_examples_pass_their_cases():
    done = sayso("rehearse", EXAMPLES, "--json")
    assert done.returncode == 0, done.stdout
    assert {case["flow"] for case in json.loads(done.stdout)["cases"]} == {"rollout", "nightly-cleanup", "failover"}


def test_a_folder_of_them_holds_the_flows_and_not_their_cases():
    saved = valid_documents(list(read_all([str(EXAMPLES)], None)))
    assert {document.source for document in saved} > {document.source for document in example_documents()}
    assert {"codex", "demo-author", "demo.change"} < {document.metadata["name"] for document in saved}


def test_none_starts_by_itself_until_its_schedule_is_switched_on():
    assert [document for document in example_documents() if document.spec.get("triggers")] == []
    source = (EXAMPLES / "nightly-cleanup.yaml").read_text().replace("# triggers:\n  #", "triggers:\n ")
    assert len(read(source).documents[0].compiled.triggers) == 1


def test_every_kind_of_step_has_an_example():
    kinds = {node.kind for document in example_documents() for node in document.graph}
    assert kinds == {"run", "http", "agent", "approval", "wait_event", "sleep", "flow"}


def test_loading_them_again_adds_nothing(member):
    load_examples(member)
    load_examples(member)
    assert (Version.objects.count(), Execution.objects.count()) == (len(example_documents()), 1)


def test_all_are_valid_and_none_draws_a_warning():
    done = sayso("validate", EXAMPLES, "--json")
    assert (done.returncode, json.loads(done.stdout)["diagnostics"]) == (0, [])


def test_the_gemini_recipe_names_every_folder_that_a_node_is_handed(tmp_path):
    # As the real one does, it refuses a path outside the folders that it was given.
    gemini = """#!/bin/sh
        for word; do case $word in --include-directories=*) folders=${word#*=};; esac; done
        reaches() { for each in $(echo "$folders" | tr , ' '); do case $1 in $each/*) return;; esac; done; exit 1; }
        for path in "$SAYSO_INPUT_TASK" "$SAYSO_OUTPUT_NOTE" "$SAYSO_RESULT" "$SAYSO_OUTPUTS"; do reaches "$path"; done
        cp "$SAYSO_INPUT_TASK" "$SAYSO_OUTPUT_NOTE"; echo '{"status": "complete"}' > "$SAYSO_RESULT"
    """
    node = action(takes={"task": "$task"}, makes=["note"]) | {"agent": "gemini-cli"}
    source = flow({"a": node}, attempts=1, inputs={"task": {"accepts": ["text"]}})
    project = write_project(tmp_path / "project", {"flow.toml": source, "work.md": "Copy it."})
    programs = write_project(tmp_path / "bin", {"gemini": gemini})
    env = {"PATH": f"{programs}:{os.environ['PATH']}", "SAYSO_SANDBOX_PATHS": str(programs), "GEMINI_API_KEY": "unused"}
    options = ["--with", EXAMPLES / "recipes/gemini-cli.yaml", "--secret", "GEMINI_API_KEY", "--input", "task=text:Hi"]
    done = sayso("run", "flow.toml", *options, cwd=project, env=env | {"SAYSO_DATA_DIR": str(tmp_path / "data")})
    assert done.returncode == 0, done.stderr


def test_the_image_is_built_from_all_that_the_wheel_holds():
    build = tomllib.loads((EXAMPLES.parent / "pyproject.toml").read_text())["tool"]["hatch"]["build"]
    let_in = (EXAMPLES.parent / ".dockerignore").read_text().splitlines()
    assert {f"!{folder}" for folder in build["targets"]["sdist"]["only-include"]} <= set(let_in)
