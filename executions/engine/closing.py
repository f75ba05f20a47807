"""Closing an attempt, and what follows for its step: done, another round, a retry, a restart, a block or failure."""

from msgspec.structs import replace

from executions.engine.changes import AttemptChanged
from executions.engine.fan_out import is_tolerated
from executions.engine.result import Blocked, Failure, Restart, Result, Success, outputs_problem
from executions.engine.snapshot import StepState
from executions.engine.states import State
from executions.engine.working_copy import WorkingCopy
from flows.language.expressions.evaluation import EvaluationError
from flows.language.plan import ApprovalStep, FlowStep, GateStep, Repeat, Step
from flows.language.wording import in_words

BEHIND_APPROVAL = "It is not tried again, as it is behind an approval and states no `retry`."
_CHILD_HAS_ACTED = "The child is not run again, as a step in it that runs only once has started."


def close_attempt(copy: WorkingCopy, step: Step, result: Result) -> None:
    match result:
        case Success() | Restart() if problem := outputs_problem(result.outputs):
            _fail(copy, step, Failure(problem, retryable=False))
        case Success():
            _succeed(copy, step, result)
        case Restart():
            restart(copy, step, result)
        case Failure() if is_tolerated(step, result) and not _is_tried_again(copy, step, result):
            _succeed(
                copy, step, Success(result.outputs, f"{result.reason} `max_failed` allows that.", json=result.json)
            )
        case Failure():
            _fail(copy, step, result)
        case Blocked():
            _block(copy, step, result)


def give_up(copy: WorkingCopy, step: Step, reason: str) -> None:
    """Fail or block a step that has no attempts left."""
    spent = copy.steps[step.id].spent
    copy.steps[step.id] = replace(copy.steps[step.id], due_at=None)
    if step.rules.when_spent == "block":
        copy.move_step(step.id, State.WAITING, f"Blocked, with no attempts left. {reason}")
    else:
        # A child's reason already says how often its own step was tried.
        tried = f"Step '{step.id}' itself was tried" if isinstance(step, FlowStep) else "Tried"
        copy.move_step(step.id, State.FAILED, reason + (f" {tried} {spent} times." if spent > 1 else ""))


def cancel_step(copy: WorkingCopy, step_id: str, reason: str) -> None:
    current = copy.steps[step_id]
    if current.open:
        copy.changes.append(AttemptChanged(step_id, current.attempt, State.CANCELLED, reason))
    copy.move_step(step_id, State.CANCELLED, reason)


def _succeed(copy: WorkingCopy, step: Step, result: Success) -> None:
    current = copy.steps[step.id]
    copy.changes.append(
        AttemptChanged(step.id, current.attempt, State.SUCCEEDED, result.reason, result.outputs, result.json)
    )
    spent = current.spent + 1 if step.rules.retry_counts == "attempts" else 0
    # Not announced yet: `until` reads the step as succeeded, and may still send it round again.
    done = replace(
        current,
        open=False,
        spent=spent,
        rounds=current.rounds + 1,
        first_pass=0,
        outputs=result.outputs,
        masked=result.masked,
        json=result.json,
    )
    if any(step.id in gate.reviewers for gate in copy.plan.gates):
        done = replace(done, remarks="\n\n".join(filter(None, (result.summary, result.feedback))))
    if step.repeat:
        copy.steps[step.id] = replace(done, state=State.SUCCEEDED)
    try:
        unmet = _unmet(copy, step.repeat)
    except EvaluationError as error:
        copy.refuse_step(step.id, f"Its `until` cannot be judged. {error}")
        return
    copy.steps[step.id] = done

    if step.repeat is None or unmet is None:
        copy.move_step(step.id, State.SUCCEEDED, result.reason)
    elif done.rounds < step.repeat.max:
        _try_again(copy, step, 0, f"Repeating until {unmet}.")
    else:
        copy.move_step(step.id, State.FAILED, f"After round {done.rounds}, this still does not hold: {unmet}.")


def _unmet(copy: WorkingCopy, repeat: Repeat | None) -> str | None:
    verdict = repeat and copy.judge(repeat.until)
    if verdict and verdict.error:
        raise EvaluationError(verdict.error)
    return verdict.shown if verdict and not verdict.holds else None


def _is_tried_again(copy: WorkingCopy, step: Step, result: Failure) -> bool:
    may_repeat = result.retryable and (step.retry.is_stated or not result.has_acted)
    return may_repeat and copy.steps[step.id].spent < copy.most_retries(step)


def _fail(copy: WorkingCopy, step: Step, result: Failure) -> None:
    current, is_tried_again = copy.steps[step.id], _is_tried_again(copy, step, result)
    copy.changes.append(
        AttemptChanged(step.id, current.attempt, State.FAILED, result.reason, result.outputs, result.json)
    )
    spent, given = current.spent + 1, result if result.outputs or result.json else current
    copy.steps[step.id] = replace(
        current,
        open=False,
        due_at=None,
        spent=spent,
        final=not result.retryable,
        outputs=given.outputs,
        json=given.json,
    )

    if not result.retryable:
        copy.move_step(step.id, State.FAILED, result.reason)
    elif result.has_acted and copy.most_retries(step) and not step.retry.is_stated:
        # The child's reason may already say so of its own child.
        give_up(copy, step, f"{result.reason.removesuffix(f' {_CHILD_HAS_ACTED}')} {_CHILD_HAS_ACTED}")
    elif is_tried_again:
        backoff = max(step.retry.backoff_seconds, result.retry_after)
        _try_again(
            copy, step, backoff, f"{result.reason} Trying again{f' after {in_words(backoff)}' if backoff else ''}."
        )
    else:
        # A child's reason already says so of its own step.
        is_held_to_one = spent <= step.retry.max and not isinstance(step, FlowStep)
        give_up(copy, step, f"{result.reason} {BEHIND_APPROVAL}" if is_held_to_one else result.reason)


def _block(copy: WorkingCopy, step: Step, result: Blocked) -> None:
    current, reason = copy.steps[step.id], f"Blocked. {result.reason}".rstrip()
    copy.changes.append(AttemptChanged(step.id, current.attempt, State.FAILED, reason))
    copy.set_step(step.id, replace(current, state=State.WAITING, reason=reason, open=False, due_at=None))


def _try_again(copy: WorkingCopy, step: Step, seconds: int, reason: str) -> None:
    waiting = replace(copy.steps[step.id], state=State.RUNNING, reason=reason, due_at=copy.after(seconds))
    copy.set_step(step.id, waiting)


def restart(copy: WorkingCopy, restarter: Step, result: Restart) -> None:
    """Send the work back: an earlier step, and all that follows it, goes back to `Pending`, the sender included."""
    assert restarter.restart_from
    own = copy.steps[restarter.id]
    copy.changes.append(AttemptChanged(restarter.id, own.attempt, State.SUCCEEDED, result.reason, result.outputs))
    copy.steps[restarter.id] = replace(own, open=False, spent=own.spent + 1)

    cause = f"step '{restarter.id}' sent the work back to '{restarter.restart_from}'"
    targets, senders = set(copy.plan.entries(restarter.restart_from)), _senders(copy, restarter)
    for step in copy.plan.segment(restarter.restart_from):
        current = copy.steps[step.id]
        if current.open:
            copy.changes.append(AttemptChanged(step.id, current.attempt, State.CANCELLED, f"Stopped: {cause}."))
        fresh = StepState(
            reason=f"To run again: {cause}." if current.attempt else "",
            attempt=current.attempt,
            events_taken=current.events_taken,
            spent=_spent_after(step, current, result),
        )
        if step.id in targets:
            fresh = replace(fresh, feedback=result.feedback, feedback_from=senders)
        copy.set_step(step.id, fresh)


def _senders(copy: WorkingCopy, restarter: Step) -> dict[str, int]:
    """The attempts whose artifacts go back with the feedback. A gate or an approval sends those that it judged."""
    match restarter:
        case GateStep(reviewers=judged) | ApprovalStep(needs=judged):
            steps = [step_id for step_id in judged if copy.steps[step_id].state is State.SUCCEEDED]
        case _:
            steps = [restarter.id]
    return {step_id: copy.steps[step_id].attempt for step_id in steps if step_id in copy.plan.contracts}


def _spent_after(step: Step, current: StepState, result: Restart) -> int:
    if step.rules.retry_counts == "failures":
        return 0
    return min(current.spent, step.retry.max) if result.grants_attempts else current.spent
