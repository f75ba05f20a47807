"""Starting, skipping or giving up each step whose needs have ended."""

from msgspec.structs import replace

from executions.engine.closing import cancel_step, close_attempt
from executions.engine.consent import missing_approval, pass_on_missing_approval, refused_approval
from executions.engine.ending import must_stop, stop_all_but_handlers
from executions.engine.gates import decide_gates
from executions.engine.opening import open_attempt
from executions.engine.states import BROKEN, ENDED, UNDER_WAY, State
from executions.engine.working_copy import WorkingCopy
from flows.language.expressions.evaluation import EvaluationError
from flows.language.expressions.tree import names_in
from flows.language.plan import ApprovalStep, GateStep, Step, WaitEventStep


def advance_steps(copy: WorkingCopy) -> None:
    if not must_stop(copy):
        # Gates go first, so that nothing starts only to be sent back. A skip can then make another gate due.
        decide_gates(copy)
        _advance_each(copy)
        while copy.plan.gates and not must_stop(copy) and decide_gates(copy):
            _advance_each(copy)
    if must_stop(copy):
        stop_all_but_handlers(copy)
        _advance_each(copy, is_stopped=True)


def _advance_each(copy: WorkingCopy, *, is_stopped: bool = False) -> None:
    """One pass is enough, since every step comes after its needs."""
    # Both look past the direct needs: a retry can ask an approval again and keep the steps that followed it,
    # and a handler that succeeds makes up for nothing before it.
    settled: set[str] = set()
    culprits: dict[str, str] = {}
    after_a_skipped_approval = False
    # Reading a member of an enum is slow, and this loop sees every step in every transition.
    steps, pending, succeeded = copy.steps, State.PENDING, State.SUCCEEDED
    for step in copy.plan.in_order:
        culprit = next((culprits[need] for need in step.needs if need in culprits), None) if culprits else None
        ready, state = settled.issuperset(step.needs), steps[step.id].state
        if state is pending and not (ready or culprit):
            continue
        if state is succeeded and ready and not (culprit or after_a_skipped_approval):
            settled.add(step.id)
            continue
        if after_a_skipped_approval and ready:
            pass_on_missing_approval(copy, step)
        state = state if state in ENDED else _advance(copy, step, ready, culprit)
        after_a_skipped_approval |= state is State.SKIPPED and isinstance(step, ApprovalStep)
        is_broken = state in BROKEN and not steps[step.id].is_excused
        if is_broken and state is State.FAILED and copy.plan.on_failure == "stop" and not is_stopped:
            return
        if culprit or is_broken:
            culprits[step.id] = culprit or step.id
        if ready and state in ENDED:
            settled.add(step.id)


def _advance(copy: WorkingCopy, step: Step, ready: bool, culprit: str | None) -> State:
    ready = ready and not copy.execution.paused_by
    if copy.steps[step.id].state is State.PENDING:
        if step.is_handler:
            if ready:
                _start_handler(copy, step)
        elif culprit:
            cancel_step(copy, step.id, f"Not started: step '{culprit}' failed.")
        elif ready:
            _start(copy, step)
    while copy.steps[step.id].state in UNDER_WAY and (_end_backoff(copy, step) or _take_event(copy, step)):
        pass
    return copy.steps[step.id].state


def _start(copy: WorkingCopy, step: Step) -> None:
    if approval := missing_approval(copy, step):
        _skip_unapproved(copy, step, approval, f"The approval '{approval}' was skipped, so it was not given.")
    elif reason := _spreading_skip(copy, step):
        copy.move_step(step.id, State.SKIPPED, reason)
    elif not isinstance(step, GateStep):
        _open_if_it_applies(copy, step)


def _start_handler(copy: WorkingCopy, step: Step) -> None:
    # Whatever becomes of it, the steps after it are no more approved than if it were not there.
    copy.steps[step.id] = replace(copy.steps[step.id], unapproved=missing_approval(copy, step))
    if step.run_on == "failure" and not copy.execution.has_failed_among(copy.plan.ancestors[step.id]):
        copy.move_step(step.id, State.SKIPPED, "No step before it failed.")
    elif approval := refused_approval(copy, step):
        _skip_unapproved(copy, step, approval, f"The approval '{approval}' was not given.")
    else:
        _open_if_it_applies(copy, step)


def _skip_unapproved(copy: WorkingCopy, step: Step, approval: str, reason: str) -> None:
    copy.set_step(step.id, replace(copy.steps[step.id], state=State.SKIPPED, reason=reason, unapproved=approval))


def _open_if_it_applies(copy: WorkingCopy, step: Step) -> None:
    try:
        verdict = copy.judge(step.when) if step.when else None
    except EvaluationError as error:
        copy.refuse_step(step.id, f"Its condition cannot be judged. {error}")
        return
    if verdict is None or (verdict.holds and not verdict.error):
        open_attempt(copy, step)
    elif isinstance(step, ApprovalStep) and (doubt := verdict.doubt or _missing_result(copy, step)):
        open_attempt(copy, step, note=f"Asked because {doubt}, so this cannot be judged: {verdict.shown}.")
    elif verdict.error:
        copy.refuse_step(step.id, f"Its condition cannot be judged: {verdict.shown}. {verdict.error}")
    else:
        copy.move_step(step.id, State.SKIPPED, f"Its condition does not hold: {verdict.shown}.")


def _missing_result(copy: WorkingCopy, step: Step) -> str | None:
    """A check that failed, and was allowed to, has not shown that the approval can be left out."""
    assert step.when
    for name in names_in(step.when.expression):
        match name.path.split("."):
            case ["steps", step_id, "outputs" | "json", *_] if copy.steps[step_id].is_excused:
                return f"step '{step_id}' failed"
            case ["steps", step_id, "json", *_] if _has_failed_items(copy, step_id):
                return f"an item of step '{step_id}' failed"
    return None


def _has_failed_items(copy: WorkingCopy, step_id: str) -> bool:
    return bool(copy.plan.by_id[step_id].for_each) and copy.steps[step_id].outputs.get("failed", "0") != "0"


def _spreading_skip(copy: WorkingCopy, step: Step) -> str | None:
    if step.rules.skip_spreads and step.needs and all(copy.steps[n].state is State.SKIPPED for n in step.needs):
        return "Every step that it needs was skipped."
    if checkpoint := bypassed_checkpoint(copy, step):
        return f"The approval '{checkpoint}' was skipped, so it was not given."
    missed = next((other for other in step.skipped_with if copy.steps[other].state is State.SKIPPED), None)
    return missed and f"It takes an output of step '{missed}', which was skipped."


def _end_backoff(copy: WorkingCopy, step: Step) -> bool:
    current = copy.steps[step.id]
    is_over = not current.open and current.due_at is not None and current.due_at <= copy.now
    if not is_over or copy.execution.paused_by:
        return False
    open_attempt(copy, step)
    return True


def _take_event(copy: WorkingCopy, step: Step) -> bool:
    current = copy.steps[step.id]
    if not (isinstance(step, WaitEventStep) and current.open):
        return False
    taken = max(copy.steps[each].events_taken for each in copy.plan.waits_in_line(step))
    unread = copy.execution.events.get(step.name, [])[taken:]
    if unread:
        copy.steps[step.id] = replace(current, events_taken=taken + 1)
        close_attempt(copy, step, unread[0])
    return bool(unread)


def bypassed_checkpoint(copy: WorkingCopy, step: Step) -> str | None:
    """A skipped checkpoint that the step would get round merely by also needing work from before it.

    Such a checkpoint lets the other branch of a join go on, but approves nothing on its own branch.
    """
    ran = {need for need in step.needs if copy.steps[need].state is not State.SKIPPED}
    if step.id not in copy.plan.contracts or ran.issuperset(step.needs):
        return None
    ancestors = copy.plan.ancestors
    skipped = (each.id for each in copy.plan.steps_of(ApprovalStep) if copy.steps[each.id].state is State.SKIPPED)
    return next((each for each in skipped if each in ancestors[step.id] and ran <= ancestors[each]), None)
