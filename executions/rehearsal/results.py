"""What the world would tell the engine, if an attempt went as its turn says."""

from pathlib import Path

from executions.contracts.acceptance import Accepted
from executions.contracts.reports import Report, Status
from executions.engine.changes import RunProgram, Work
from executions.engine.result import Failure, Result, Success, timed_out
from executions.engine.verdicts import decision_result
from executions.rehearsal.cases import Turn
from executions.runners.command import Surroundings, build_command
from executions.runners.job import Job, RefusalError
from flows.spec.contract import OUTCOME
from flows.spec.plan import AgentStep, ApprovalStep, RunStep, Step

_STATUSES: dict[str, Status] = {"succeed": "complete", "restart": "restart", "block": "blocked"}
# Nobody can ask for changes without saying which.
_USUAL_COMMENTS = {"request_changes": "Change it."}


def ending_of(step: Step, work: Work, turn: Turn) -> tuple[int, Result] | None:
    """After how many seconds, and how. None if only one of the engine's own timers can end it."""
    if refusal := _refusal(step, work):
        return 0, refusal
    # A program is timed by its runner, not by the engine.
    limit = step.timeout_seconds if isinstance(work, RunProgram) else None
    if limit and (turn.result == "timeout" or turn.seconds >= limit):
        return limit, timed_out(limit)
    return None if turn.result == "timeout" else (turn.seconds, _result(step, turn))


def _result(step: Step, turn: Turn) -> Result:
    if isinstance(step, ApprovalStep):
        comment = turn.comment or _USUAL_COMMENTS.get(turn.result, "")
        return decision_result(turn.result, turn.by.split(","), comment, turn.fields)
    if turn.result == "fail":
        return Failure(turn.comment or "Set to fail.", has_acted=turn.acted)
    if isinstance(step, RunStep | AgentStep) and step.contract:
        outcome = turn.outputs.get(OUTCOME) or next(iter(step.contract.outcomes), "")
        return Accepted(Report(_STATUSES[turn.result], outcome, turn.comment), {}, {}).result({})
    return Success(turn.outputs, turn.comment)


def _refusal(step: Step, work: Work) -> Failure | None:
    """A runner refuses some commands before they start, such as one with a value in a here-document."""
    if not (isinstance(step, RunStep) and isinstance(work, RunProgram)):
        return None
    nowhere = Path()
    job = Job(
        key="",
        execution="",
        step=step.id,
        attempt=1,
        program=step.program,
        scope=work.scope,
        folder=nowhere,
        log=nowhere,
    )
    try:
        build_command(job, Surroundings.mounted({}, lambda program: program))
    except RefusalError as error:
        return Failure(str(error), retryable=False)
    return None
