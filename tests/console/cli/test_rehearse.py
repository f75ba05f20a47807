"""`sayso rehearse`, as CI calls it."""

import json
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from tests.support import toml_builders as toml
from tests.support.flow_builders import approval, flow_source, script
from tests.support.server import sayso

CASES = """\
cases:
  - name: approved
    expect: {state: Succeeded}
  - name: "denied <&\\e>"
    steps: {ask: {result: deny}}
    expect: {state: Succeeded}
"""


@pytest.fixture
def folder(tmp_path):
    deploy = script("deploy", "touch ran-${{ steps.ask.outputs.ticket }}", needs=["ask"])
    flow = flow_source(approval(fields=[{"name": "ticket"}]), deploy, name="ship")
    return toml.write_project(tmp_path, {"ship.yaml": flow, "ship.cases.yaml": CASES})


def test_a_failed_case_exits_with_1_and_is_in_the_junit_file(folder):
    done = sayso("rehearse", "ship.yaml", "ship.cases.yaml", "--junit", "out/report.xml", "--json", cwd=folder)
    assert (done.returncode, [case["passed"] for case in json.loads(done.stdout)["cases"]]) == (1, [True, False])
    suite = ElementTree.parse(folder / "out/report.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("failures"), suite[1].get("name")) == ("2", "1", "denied <&\ufffd>")
    assert suite[1].find("failure").get("message").startswith("The execution is Failed, not Succeeded.")
    assert sayso("rehearse", ".", "--case", "approved", cwd=folder).returncode == 0


def test_options_make_a_case_and_nothing_is_run(folder):
    done = sayso("rehearse", "ship.yaml", "--output", "ask.ticket=7", cwd=folder)
    assert (done.returncode, "Script: touch ran-7" in done.stdout, list(folder.glob("ran-*"))) == (0, True, [])
    denied = sayso("rehearse", "ship.yaml", "--result", "ask=deny", "--json", cwd=folder)
    assert (denied.returncode, json.loads(denied.stdout)["steps"]["deploy"]["state"]) == (1, "Cancelled")


def test_a_bad_cases_file_exits_with_2_and_shows_the_place(folder):
    (folder / "ship.cases.yaml").write_text(CASES.replace("ask", "aks"))
    done = sayso("rehearse", "ship.yaml", "--json", cwd=folder)
    assert (done.returncode, json.loads(done.stdout)["diagnostics"][0]["line"]) == (2, 5)
    assert "ship.cases.yaml:5:13: error[unknown-field]" in done.stderr
    assert sayso("validate", "ship.yaml", "ship.cases.yaml", cwd=folder).returncode == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["ship.yaml", "--case", "aproved"], "Did you mean `approved`?"),
        (["ship.yaml", "--result", "aks=deny"], "Did you mean `ask`?"),
        (["gone.cases.yaml"], "Cannot read gone.cases.yaml"),
    ],
)
def test_a_slip_in_the_command_exits_with_2(folder, arguments, message):
    done = sayso("rehearse", *arguments, cwd=folder)
    assert (done.returncode, message in done.stderr) == (2, True), done.stderr


def test_a_toml_flow_is_rehearsed_with_no_django(tmp_path):
    cases = "cases: [{name: blocks, steps: {work: {result: fail}}, expect: {state: Waiting, attempts: {work: 3}}}]"
    toml.write_project(tmp_path, {"a/flow.toml": toml.flow({"work": toml.process()}), "a/flow.cases.yaml": cases})
    program = "import sys; sys.modules['django'] = None; from console.cli.main import main; main()"
    done = subprocess.run(
        [sys.executable, "-c", program, "rehearse", "."], cwd=tmp_path, capture_output=True, text=True
    )
    assert (done.returncode, done.stdout.splitlines()[-1:]) == (0, ["1 passed, 0 failed"]), done.stderr


def test_cases_in_projects_below_the_folder_find_their_own_actions(tmp_path):
    for project in ("one", "two"):
        files = {
            f".via/local/actions/{project}.md": "Do it.",
            ".via/local/flows/a/flow.toml": toml.flow(
                {"work": toml.action() | {"uses": {"action": f"local/{project}"}}}
            ),
            ".via/local/flows/a/flow.cases.yaml": "cases: [{name: works, expect: {state: Succeeded}}]",
        }
        toml.write_project(tmp_path / project, files)
    done = sayso("rehearse", ".", cwd=tmp_path)
    assert done.stdout.splitlines()[-1:] == ["2 passed, 0 failed"], done.stderr
