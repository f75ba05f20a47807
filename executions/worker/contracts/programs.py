"""Running a program under a contract. An agent is run again, inside the same attempt, to mend an invalid result."""

import os
from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from executions.content.folders import open_file
from executions.content.members import ContentError
from executions.engine.result import Failure, Success
from executions.worker.contracts.acceptance import Fulfilled, accept, unmended
from executions.worker.contracts.briefing import shared_for
from executions.worker.contracts.handover import RESULT, Handover
from executions.worker.contracts.reports import MAX_REPORT_BYTES, BreachError, Report, parse_report
from executions.worker.programs.attempt import RunResult, run, system_failure
from executions.worker.programs.job import Host, Job, Stop
from executions.worker.programs.launch import Launch, prepare
from executions.worker.programs.log import Log, remark
from executions.worker.programs.masking import masked_text

Ended = TypeVar("Ended")


def with_handover(handover: Handover, work: Callable[[], Ended], *, is_resumed: bool = False) -> Ended | RunResult:
    """Lay the folder out, and clear it once there is a result. Work that is resumed finds it as it was left."""
    run_result: Ended | RunResult
    try:
        if not is_resumed:
            handover.lay_out()
        run_result = work()
    except ContentError as error:
        run_result = RunResult(Failure(str(error), retryable=False))
    except OSError as error:
        run_result = RunResult(system_failure(error, ()))
    if isinstance(run_result, RunResult):
        handover.clear()
    return run_result


def run_to_contract(handover: Handover, launch: Launch, host: Host, stop: Stop) -> RunResult:
    job, repairs = launch.confinement.job, 0
    while True:
        run_result = run(launch, stop)
        try:
            return _judged(run_result, handover, job, stop)
        except BreachError as breach:
            problem = masked_text(str(breach), job.secrets)
        if repairs == handover.contract.repair_attempts:
            return RunResult(unmended(problem, repairs))
        repairs += 1
        with Log(job.log) as log:
            log.write(remark(f"The result goes back to be mended. {problem}"))
        handover.forget_result()
        launch = prepare(replace(job, shared=shared_for(handover, problem=problem)), host)


def _judged(run_result: RunResult, handover: Handover, job: Job, stop: Stop) -> RunResult:
    if isinstance(run_result.result, Success):
        report, outputs = _report_of(handover, job), run_result.result.outputs
    elif not stop.requested and (explanation := _explanation_of_failure(handover, job)):
        report, outputs = explanation, {}
    else:
        return run_result
    accepted = accept(handover, job.folder, report)
    return Fulfilled(accepted.result(outputs), run_result.answer or None, accepted=accepted)


def _explanation_of_failure(handover: Handover, job: Job) -> Report | None:
    """A test suite may well ask for a restart and exit with 1. But what failed is never taken for complete."""
    try:
        report = _report_of(handover, job)
    except BreachError:
        return None
    return None if report.status == "complete" or handover.contract.result_required else report


def _report_of(handover: Handover, job: Job) -> Report:
    try:
        with open_file(handover.folder, RESULT) as file:
            return parse_report(file.read(MAX_REPORT_BYTES + 1), job.secrets)
    except FileNotFoundError:
        if os.path.lexists(handover.folder / RESULT):
            raise BreachError("$SAYSO_RESULT is a symlink, or something else that is not a readable file.") from None
    if handover.contract.result_required:
        raise BreachError("No result was written to $SAYSO_RESULT.")
    return Report("complete")
