"""Closing an attempt, and what follows for its step: done, another round, a retry, a restart, a block or failure."""

from dataclasses import replace

from executions.engine.changes import AttemptChanged
from executions.engine.draft import Draft
from executions.engine.outputs import outputs_problem
from executions.engine.restarting import restart
from executions.engine.result import Blocked, Failure, Restart, Result, Success
from executions.engine.states import State
from flows.spec.durations import in_words
from flows.spec.expressions.evaluation import EvaluationError
from flows.spec.plan import FlowStep, Repeat, Step

BEHIND_APPROVAL = "It is not tried again, as it is behind an approval and states no `retry`."
_CHILD_HAS_ACTED = "The child is not run again, as a step in it that runs only once has started."


def close_attempt(draft: Draft, step: Step, result: Result) -> None:
    match result:
        case Success() | Restart() if problem := outputs_problem(result.outputs):
            _fail(draft, step, Failure(problem, retryable=False))
        case Success():
            _succeed(draft, step, result)
        case Restart():
            restart(draft, step, result)
        case Failure():
            _fail(draft, step, result)
        case Blocked():
            _block(draft, step, result)


def give_up(draft: Draft, step: Step, reason: str) -> None:
    """For a step with no attempts left."""
    spent = draft.steps[step.id].spent
    draft.steps[step.id] = replace(draft.steps[step.id], due_at=None)
    if step.rules.when_spent == "block":
        draft.move_step(step.id, State.WAITING, f"Blocked, with no attempts left. {reason}")
    else:
        # A child's reason already says how often its own step was tried.
        tried = f"Step '{step.id}' itself was tried" if isinstance(step, FlowStep) else "Tried"
        draft.move_step(step.id, State.FAILED, reason + (f" {tried} {spent} times." if spent > 1 else ""))


def cancel_step(draft: Draft, step_id: str, reason: str) -> None:
    current = draft.steps[step_id]
    if current.open:
        draft.changes.append(AttemptChanged(step_id, current.attempt, State.CANCELLED, reason))
    draft.move_step(step_id, State.CANCELLED, reason)


def _succeed(draft: Draft, step: Step, result: Success) -> None:
    current = draft.steps[step.id]
    draft.changes.append(AttemptChanged(step.id, current.attempt, State.SUCCEEDED, result.reason, result.outputs))
    spent = current.spent + 1 if step.rules.retry_counts == "attempts" else 0
    # Not announced yet: `until` reads the step as succeeded, and may still send it round again.
    done = replace(current, open=False, spent=spent, rounds=current.rounds + 1, first_pass=0)
    done = replace(done, outputs=result.outputs, masked=result.masked)
    if any(step.id in gate.reviewers for gate in draft.plan.gates):
        done = replace(done, remarks="\n\n".join(filter(None, (result.summary, result.feedback))))
    if step.repeat:
        draft.steps[step.id] = replace(done, state=State.SUCCEEDED)
    try:
        unmet = _unmet(draft, step.repeat)
    except EvaluationError as error:
        draft.refuse_step(step.id, f"Its `until` cannot be judged. {error}")
        return
    draft.steps[step.id] = done

    if step.repeat is None or unmet is None:
        draft.move_step(step.id, State.SUCCEEDED, result.reason)
    elif done.rounds < step.repeat.max:
        _try_again(draft, step, 0, f"Repeating until {unmet}.")
    else:
        draft.move_step(step.id, State.FAILED, f"After round {done.rounds}, this still does not hold: {unmet}.")


def _unmet(draft: Draft, repeat: Repeat | None) -> str | None:
    verdict = repeat and draft.judge(repeat.until)
    if verdict and verdict.error:
        raise EvaluationError(verdict.error)
    return verdict.shown if verdict and not verdict.holds else None


def _fail(draft: Draft, step: Step, result: Failure) -> None:
    current = draft.steps[step.id]
    draft.changes.append(AttemptChanged(step.id, current.attempt, State.FAILED, result.reason, result.outputs))
    spent, outputs = current.spent + 1, result.outputs or current.outputs
    draft.steps[step.id] = replace(
        current, open=False, due_at=None, spent=spent, final=not result.retryable, outputs=outputs
    )

    if not result.retryable:
        draft.move_step(step.id, State.FAILED, result.reason)
    elif result.has_acted and draft.most_retries(step) and not step.retry.is_stated:
        # The child's reason may already say so of its own child.
        give_up(draft, step, f"{result.reason.removesuffix(f' {_CHILD_HAS_ACTED}')} {_CHILD_HAS_ACTED}")
    elif spent <= draft.most_retries(step):
        backoff = step.retry.backoff_seconds
        _try_again(
            draft, step, backoff, f"{result.reason} Trying again{f' after {in_words(backoff)}' if backoff else ''}."
        )
    else:
        # A child's reason already says so of its own step.
        is_held_to_one = spent <= step.retry.max and not isinstance(step, FlowStep)
        give_up(draft, step, f"{result.reason} {BEHIND_APPROVAL}" if is_held_to_one else result.reason)


def _block(draft: Draft, step: Step, result: Blocked) -> None:
    current, reason = draft.steps[step.id], f"Blocked. {result.reason}".rstrip()
    draft.changes.append(AttemptChanged(step.id, current.attempt, State.FAILED, reason))
    draft.set_step(step.id, replace(current, state=State.WAITING, reason=reason, open=False, due_at=None))


def _try_again(draft: Draft, step: Step, seconds: int, reason: str) -> None:
    waiting = replace(draft.steps[step.id], state=State.RUNNING, reason=reason, due_at=draft.after(seconds))
    draft.set_step(step.id, waiting)
