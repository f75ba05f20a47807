"""Starting, skipping or giving up each step whose turn has come."""

from dataclasses import replace

from executions.engine.checkpoints import bypassed_checkpoint
from executions.engine.closing import cancel_step, close_attempt
from executions.engine.consent import missing_approval, pass_on_missing_approval, refused_approval
from executions.engine.draft import Draft
from executions.engine.ending import must_stop, stop_all_but_handlers
from executions.engine.gates import decide_gates
from executions.engine.opening import open_attempt
from executions.engine.result import Success
from executions.engine.states import BROKEN, ENDED, UNDER_WAY, State
from flows.spec.expressions.evaluation import EvaluationError
from flows.spec.plan import ApprovalStep, GateStep, Step, WaitEventStep


def advance_steps(draft: Draft) -> None:
    if not must_stop(draft):
        # Gates go first, so that nothing starts only to be sent back. A skip can then make another gate due.
        decide_gates(draft)
        _advance_each(draft)
        while draft.plan.gates and not must_stop(draft) and decide_gates(draft):
            _advance_each(draft)
    if must_stop(draft):
        stop_all_but_handlers(draft)
        _advance_each(draft, is_stopped=True)


def _advance_each(draft: Draft, *, is_stopped: bool = False) -> None:
    """One pass is enough, since every step comes after its needs."""
    # Both look past the direct needs: a retry can ask an approval again and keep the steps that followed it,
    # and a handler that succeeds makes up for nothing before it.
    settled: set[str] = set()
    culprits: dict[str, str] = {}
    after_a_skipped_approval = False
    for step in draft.plan.in_order:
        culprit = next((culprits[need] for need in step.needs if need in culprits), None) if culprits else None
        ready, state = settled.issuperset(step.needs), draft.steps[step.id].state
        if state is State.PENDING and not (ready or culprit):
            continue
        if after_a_skipped_approval and ready:
            pass_on_missing_approval(draft, step)
        state = state if state in ENDED else _advance(draft, step, ready, culprit)
        after_a_skipped_approval |= state is State.SKIPPED and isinstance(step, ApprovalStep)
        if state is State.FAILED and draft.plan.on_failure == "stop" and not is_stopped:
            return
        if culprit or state in BROKEN:
            culprits[step.id] = culprit or step.id
        if ready and state in ENDED:
            settled.add(step.id)


def _advance(draft: Draft, step: Step, ready: bool, culprit: str | None) -> State:
    if draft.steps[step.id].state is State.PENDING:
        if step.is_handler:
            if ready:
                _start_handler(draft, step)
        elif culprit:
            cancel_step(draft, step.id, f"Not started: step '{culprit}' failed.")
        elif ready:
            _start(draft, step)
    while draft.steps[step.id].state in UNDER_WAY and (_end_backoff(draft, step) or _take_event(draft, step)):
        pass
    return draft.steps[step.id].state


def _start(draft: Draft, step: Step) -> None:
    if approval := missing_approval(draft, step):
        _skip_unapproved(draft, step, approval, f"The approval '{approval}' was skipped, so it was not given.")
    elif reason := _spreading_skip(draft, step):
        draft.move_step(step.id, State.SKIPPED, reason)
    elif not isinstance(step, GateStep):
        _open_if_it_applies(draft, step)


def _start_handler(draft: Draft, step: Step) -> None:
    # Whatever becomes of it, the steps after it are no more approved than if it were not there.
    draft.steps[step.id] = replace(draft.steps[step.id], unapproved=missing_approval(draft, step))
    if step.run_on == "failure" and not draft.execution.has_failed_among(draft.plan.ancestors[step.id]):
        draft.move_step(step.id, State.SKIPPED, "No step before it failed.")
    elif approval := refused_approval(draft, step):
        _skip_unapproved(draft, step, approval, f"The approval '{approval}' was not given.")
    else:
        _open_if_it_applies(draft, step)


def _skip_unapproved(draft: Draft, step: Step, approval: str, reason: str) -> None:
    draft.set_step(step.id, replace(draft.steps[step.id], state=State.SKIPPED, reason=reason, unapproved=approval))


def _open_if_it_applies(draft: Draft, step: Step) -> None:
    try:
        verdict = draft.judge(step.when) if step.when else None
    except EvaluationError as error:
        draft.refuse_step(step.id, f"Its condition cannot be judged. {error}")
        return
    if verdict is None or (verdict.holds and not verdict.error):
        open_attempt(draft, step)
    elif verdict.doubt and isinstance(step, ApprovalStep):
        open_attempt(draft, step, note=f"Asked because {verdict.doubt}, so this cannot be judged: {verdict.shown}.")
    elif verdict.error:
        draft.refuse_step(step.id, f"Its condition cannot be judged: {verdict.shown}. {verdict.error}")
    else:
        draft.move_step(step.id, State.SKIPPED, f"Its condition does not hold: {verdict.shown}.")


def _spreading_skip(draft: Draft, step: Step) -> str | None:
    if step.rules.skip_spreads and step.needs and all(draft.steps[n].state is State.SKIPPED for n in step.needs):
        return "Every step that it needs was skipped."
    if checkpoint := bypassed_checkpoint(draft, step):
        return f"The approval '{checkpoint}' was skipped, so it was not given."
    missed = next((other for other in step.skipped_with if draft.steps[other].state is State.SKIPPED), None)
    return missed and f"It takes an output of step '{missed}', which was skipped."


def _end_backoff(draft: Draft, step: Step) -> bool:
    current = draft.steps[step.id]
    is_over = not current.open and current.due_at is not None and current.due_at <= draft.now
    if is_over:
        open_attempt(draft, step)
    return is_over


def _take_event(draft: Draft, step: Step) -> bool:
    current = draft.steps[step.id]
    if not (isinstance(step, WaitEventStep) and current.open):
        return False
    taken = max(draft.steps[each].events_taken for each in draft.plan.waits_in_line(step))
    unread = draft.execution.events.get(step.name, [])[taken:]
    if unread:
        draft.steps[step.id] = replace(current, events_taken=taken + 1)
        close_attempt(draft, step, Success(unread[0]))
    return bool(unread)
