"""Command agents: a prompt on standard input, the answer on standard output."""

import pytest

from executions.engine.result import Failure, Success
from executions.worker.programs.attempt import RunResult
from tests.executions.worker.programs.rig import under


def test_a_later_step_reads_the_answer(rig):
    agent = ["sh", "-c", 'echo thinking >&2; tr a-z A-Z; echo verdict=fine >> "$ASTRAEUS_OUTPUTS"']

    run_result = rig.run(command=agent, prompt="check ${{ inputs.x }}", inputs={"x": "it's done"})

    assert run_result == RunResult(Success({"verdict": "fine"}), answer="CHECK IT'S DONE")
    assert "thinking" in rig.log
    assert "CHECK IT'S DONE" in rig.log
    assert rig.output_of(command=["cat", "/flow/work/answer.md"]) == "CHECK IT'S DONE"


def test_a_prompt_larger_than_any_pipe_does_not_deadlock(rig):
    text = "0123456789" * 100_000

    assert rig.run(command=["cat"], prompt="${{ inputs.x }}", inputs={"x": text}).answer == text


def test_a_path_in_the_prompt_leads_to_the_file(rig):
    (rig.folder / "notes").write_text("found")

    assert rig.run(command=["sh", "-c", 'cat "$(cat)"'], prompt="/flow/notes").answer == "found"


@under("none")
@pytest.mark.parametrize("text", ["", "x" * 500_000], ids=["empty", "long"])
def test_an_agent_need_not_read_its_prompt(rig, text):
    assert rig.run(command=["echo", "no"], prompt="${{ inputs.x }}", inputs={"x": text}).answer == "no\n"


@under("none")
def test_a_failed_agent_leaves_no_answer(rig):
    run_result = rig.run(command=["sh", "-c", "echo half; exit 3"], prompt="go")

    assert run_result == RunResult(Failure("Exited with code 3."))
    assert not list(rig.folder.iterdir())


@under("none")
def test_an_answer_is_bounded(rig):
    run_result = rig.run(command=["head", "-c", "1048577", "/dev/zero"], prompt="go")

    assert run_result.result.reason.startswith("The answer is longer than 1 MiB")
    assert not run_result.result.retryable
    assert run_result.answer is None


@under("none")
def test_an_answer_that_is_not_text_can_still_be_stored(rig):
    assert rig.run(command=["printf", r"a\377\000b"], prompt="go").answer == "a\ufffd\ufffdb"
    assert (rig.folder / "work/answer.md").read_bytes() == b"a\xff\0b"


@under("none")
def test_the_answer_is_not_written_through_a_link(rig):
    run_result = rig.run(command=["ln", "-s", str(rig.host.data_dir), "work"], prompt="go")

    assert run_result.result.reason.startswith("The answer could not be written to /flow/work/answer.md")
    assert not run_result.result.retryable
    assert not (rig.host.data_dir / "answer.md").exists()
