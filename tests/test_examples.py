"""The examples run as they are, and between them use every kind of step."""

import json
from pathlib import Path

import pytest

from console.example_files import example_documents, load_examples
from executions.models import Execution
from flows.models import Version
from tests.server import sayso

EXAMPLES = Path(__file__).parent.parent / "examples"
RUNS = {
    "expense-report --approve sign-off": {"paid": "2318.80", "transfers": "3", "approved_by": "local"},
    "expense-report --input month=January": {"paid": "280.20", "approved_by": "nobody had to"},
    "release --approve sign-off --event window-open": {"archive": "greeter-1.4.0.tar.gz"},
    "backup-audit --with restore-drill.yaml": {"orders": "2500", "invoices": "800"},
}


@pytest.mark.parametrize("line", RUNS)
def test_an_example_gives_its_outputs(line):
    name, *options = line.split()
    done = sayso("run", f"{name}.yaml", *options, "--json", cwd=EXAMPLES)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["outputs"].items() >= RUNS[line].items()


def test_every_kind_of_step_has_an_example():
    kinds = {node.kind for document in example_documents() for node in document.graph}
    assert kinds == {"run", "agent", "approval", "wait_event", "sleep", "flow"}


def test_loading_them_again_adds_nothing(member):
    load_examples(member)
    load_examples(member)
    assert (Version.objects.count(), Execution.objects.count()) == (len(example_documents()), 1)


def test_the_recipes_are_valid():
    assert sayso("validate", *EXAMPLES.glob("recipes/*.yaml")).returncode == 0
