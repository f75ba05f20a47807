"""Starting, skipping or giving up each step whose turn has come."""

from dataclasses import replace

from executions.engine.closing import cancel_step, close_attempt
from executions.engine.draft import Draft
from executions.engine.ending import must_stop
from executions.engine.gates import decide_gates
from executions.engine.opening import open_attempt
from executions.engine.result import Success
from executions.engine.states import BROKEN, DONE, UNDER_WAY, State
from flows.spec.plan import ApprovalStep, GateStep, Step, WaitEventStep


def advance_steps(draft: Draft) -> None:
    if must_stop(draft):
        return
    # Gates go first, so that nothing starts only to be sent back. A skip can then make another gate due.
    decide_gates(draft)
    _advance_each(draft)
    while draft.plan.gates and not must_stop(draft) and decide_gates(draft):
        _advance_each(draft)


def _advance_each(draft: Draft) -> None:
    """One pass is enough, since every step comes after its needs."""
    # Both look past the direct needs: a retry can ask an approval again and keep the steps that followed it.
    cleared: set[str] = set()
    culprits: dict[str, str] = {}
    for step in draft.plan.in_order:
        culprit = next((culprits[need] for need in step.needs if need in culprits), None) if culprits else None
        ready = cleared.issuperset(step.needs)
        state = _advance(draft, step, ready, culprit)
        if state is State.FAILED and draft.plan.on_failure == "stop":
            return
        if culprit or state in BROKEN:
            culprits[step.id] = culprit or step.id
        elif ready and state in DONE:
            cleared.add(step.id)


def _advance(draft: Draft, step: Step, ready: bool, culprit: str | None) -> State:
    if draft.steps[step.id].state is State.PENDING:
        if culprit:
            cancel_step(draft, step.id, f"Not started: step '{culprit}' failed.")
        elif ready:
            _start(draft, step)
    while draft.steps[step.id].state in UNDER_WAY and (_end_backoff(draft, step) or _take_event(draft, step)):
        pass
    return draft.steps[step.id].state


def _start(draft: Draft, step: Step) -> None:
    if reason := _missing_approval(draft, step):
        draft.set_step(step.id, replace(draft.steps[step.id], state=State.SKIPPED, reason=reason, unapproved=True))
    elif reason := _spreading_skip(draft, step):
        draft.move_step(step.id, State.SKIPPED, reason)
    elif not isinstance(step, GateStep):
        _open_if_it_applies(draft, step)


def _open_if_it_applies(draft: Draft, step: Step) -> None:
    if step.when is None or (verdict := draft.judge(step.when)).holds:
        open_attempt(draft, step)
    elif verdict.doubt and isinstance(step, ApprovalStep):
        open_attempt(draft, step, note=f"Asked because {verdict.doubt}, so this cannot be judged: {verdict.shown}.")
    else:
        draft.move_step(step.id, State.SKIPPED, f"Its condition does not hold: {verdict.shown}.")


def _spreading_skip(draft: Draft, step: Step) -> str | None:
    if step.rules.skip_spreads and step.needs and all(draft.steps[n].state is State.SKIPPED for n in step.needs):
        return "Every step that it needs was skipped."
    missed = next((other for other in step.skipped_with if draft.steps[other].state is State.SKIPPED), None)
    return missed and f"It takes an output of step '{missed}', which was skipped."


def _missing_approval(draft: Draft, step: Step) -> str | None:
    """A skipped approval approves nothing. `optional` excuses no skip that another approval caused."""
    for need in step.needs:
        gate, standing = draft.plan.by_id[need], draft.steps[need]
        is_skipped = standing.state is State.SKIPPED
        if is_skipped and isinstance(gate, ApprovalStep) and (standing.unapproved or not gate.optional):
            return f"The approval '{need}' was skipped, so it was not given."
    if step.needs and all(draft.steps[need].unapproved for need in step.needs):
        return draft.steps[step.needs[0]].reason
    return None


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
    unread = draft.execution.events.get(step.name, [])[current.events_taken :]
    if unread:
        draft.steps[step.id] = replace(current, events_taken=current.events_taken + 1)
        close_attempt(draft, step, Success(unread[0]))
    return bool(unread)
