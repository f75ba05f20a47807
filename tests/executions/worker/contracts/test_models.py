"""A model agent under a contract, against a scripted provider."""

import pytest

from executions.models import ToolCall
from executions.worker.programs.job import SHARED
from tests.executions.agents.conftest import desk  # noqa: F401
from tests.executions.by_hand import decide, fresh, work_until_idle
from tests.executions.worker.contracts.running import attempts, run, texts
from tests.support.contract_builders import by, shell
from tests.support.model_server import Reply, calls

DONE = calls("final_result", status="complete", outcome="fine", summary="All done.")


@pytest.fixture
def run_model(member, desk):  # noqa: F811
    def run_with(*replies, **spec):
        desk.model.script(*replies)
        node = by(desk.save_agent(**spec), takes={"notes": "first.notes"}, makes=["report"])
        return run(member, {"first": shell('echo "the notes" > "$1"', makes=["notes"]), "a": node}, attempts=1)

    return run_with


def write(path, content="written"):
    return calls("write_file", path=path, content=content)


def test_its_file_tools_read_the_inputs_and_write_only_the_outputs(run_model, model):
    notes = f"{SHARED}/in/inputs/notes"
    refused = [write(notes), write(f"{SHARED}/out/../in/more"), calls("list_files", path=f"{SHARED}/out/../..")]
    execution = run_model(*refused, calls("read_file", path=notes), write("$SAYSO_OUTPUT_REPORT"), DONE)
    told = [message["content"] for message in model.requests[-1].body["messages"] if message["role"] == "tool"]
    assert [("read-only" in each, "can be reached" in each) for each in told[:3]] == [(True, False)] * 2 + [
        (False, True)
    ]
    assert (told[3], f"`{notes}` (file)" in model.requests[0].text) == ("the notes\n", True)
    assert (texts(execution, "a"), attempts(execution, "a")[0].outputs) == (
        [{"report": "written"}],
        {"outcome": "fine"},
    )


@pytest.mark.parametrize(
    ("first", "problem"),
    [
        ("I have finished.", "End by calling `final_result`"),
        (DONE, "`report` was not accepted"),
        (Reply(calls=[("final_result", '{"status": ')]), "not valid JSON"),
    ],
)
def test_an_invalid_result_is_mended_in_the_same_conversation(run_model, model, first, problem):
    execution = run_model(first, write(f"{SHARED}/out/outputs/report"), DONE)
    assert (execution.state, problem in model.requests[1].text) == ("Succeeded", True)


def test_its_files_and_its_count_of_repairs_outlast_a_pause(member, run_model, model):
    copy = calls("shell", command='cp "$SAYSO_INPUT_NOTES" "$SAYSO_OUTPUT_REPORT"')
    wrong = calls("final_result", status="restart")
    execution = run_model(wrong, copy, wrong, tools=["shell"], approve_tools=["shell"])
    decide(member, step="a")
    work_until_idle()
    assert attempts(fresh(execution), "a")[0].reason.endswith("Use `complete` or `blocked`. It was sent back once.")
    assert ("`report`" in attempts(execution, "a")[0].reason, len(model.requests)) == (False, 3)


def test_a_guardrail_covers_the_result(run_model):
    execution = run_model(write("$SAYSO_OUTPUT_REPORT"), DONE, guardrails={"deny_output": ["All done"]})
    assert (execution.state, attempts(execution, "a")[0].report) == ("Failed", None)
    assert not ToolCall.objects.filter(arguments__contains="All done").exists()
