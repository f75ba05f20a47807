"""A success that a runner delivers after its attempt was given up for lost.

It becomes the result of the step's next attempt, which is claimed for it and so never runs. The engine thus sees only
what it always has: a failure, a retry and a success. An item whose pass is still open is simply taken up again.
"""

import shutil
from collections.abc import Callable
from contextlib import nullcontext, suppress

from django.db.models import Q

from executions.actions.control import outdated_approvals
from executions.coordinator.admission import admit_at_once, queue_locked
from executions.engine.events import AttemptUnderWay, RetryAsked
from executions.engine.result import Success
from executions.engine.retrying import reset_by_retry
from executions.engine.states import State
from executions.files.paths import log_file
from executions.models import Attempt, Execution, Item
from executions.models.snapshots import is_under_way, steps_of
from executions.store.concurrency import key_digest
from executions.store.transition import Transition, begin_transition
from executions.worker.programs.log import Log
from executions.worker.remote.calls import Ending
from flows.base import rows
from flows.base.write import write
from flows.compiled import plan_of
from flows.language.plan import AgentStep

# With more executions of the flow since the loss than this, the result is too late in any case.
_MOST_SINCE = 200


class _ReplacedError(Exception):
    """Raised inside the transition, so that a retry which cannot be claimed at once is undone and nothing runs."""


def take_up(lost: Attempt, ending: Ending, claim: Callable[..., bool]) -> Attempt | None:
    """Return the attempt that now holds the lost one's token. With none, the log says how the lost one ended."""
    has_succeeded = isinstance(ending.result, Success)
    if has_succeeded and lost.state == State.FAILED:
        key = _queue_key(lost.execution)
        queue = queue_locked(lost.execution.flow_id, key) if key else nullcontext()
        with suppress(_ReplacedError), queue, begin_transition(lost.execution_id) as transition:
            successor = _successor(transition, lost) if _let_go(lost) else None
            if not (successor and claim(successor, transition=transition)):
                raise _ReplacedError
            rows.update(Attempt, {"id": successor.pk}, confinement=lost.confinement, command=lost.command)
            with suppress(FileNotFoundError, shutil.SameFileError):
                shutil.copyfile(log_file(lost), log_file(successor))
            successor.runner_token = lost.runner_token
            return successor
    with write(alone=False):
        is_first = _let_go(lost)
    if is_first and has_succeeded:
        with Log(log_file(lost)) as log:
            log.write(b"\n[sayso: The program succeeded, but its runner said so too late for the result to be used.]\n")
    return None


def _let_go(lost: Attempt) -> bool:
    return bool(rows.update(Attempt, {"id": lost.pk, "runner_token": lost.runner_token}, runner_token=None))


def _queue_key(execution: Execution) -> str:
    return key_digest(execution) if plan_of(execution.version_id).concurrency and execution.obeys_concurrency else ""


def _successor(transition: Transition, lost: Attempt) -> Attempt | None:
    """The queued attempt that would do the very same work again, which is opened now if there is none yet."""
    execution = transition.execution
    plan, steps = plan_of(execution.version_id), steps_of(execution)
    items = Item.objects.filter(attempt__execution=execution, attempt__item=0, attempt__step=lost.step)
    own_pass, next_pass = (items.filter(attempt__n=n) for n in (lost.n, lost.n + 1))
    if lost.item and is_under_way(execution, lost):
        # An agent's receipt is sealed by now, and must stay true.
        if isinstance(plan.by_id[lost.step], AgentStep) or own_pass.filter(state=State.SKIPPED).exists():
            return None
        transition.apply(transition.report(lost, AttemptUnderWay(lost.step, lost.n, State.PENDING)))
        return execution.attempts.get(pk=lost.pk)
    if steps[lost.step].attempt == lost.n:
        if execution.state == State.FAILED and not _may_go_on(execution, lost):
            return None
        outdated = outdated_approvals(execution, reset_by_retry(plan, steps))
        transition.apply(RetryAsked(lost.step, outdated=outdated))
        if _queue_key(execution):
            admit_at_once(transition)
        # Nobody has asked that these run again.
        if next_pass.filter(is_kept=False).exclude(n=lost.item).exists():
            return None
    if execution.attempts.filter(step__in=plan.ancestors[lost.step], pk__gt=lost.pk).exists():
        return None
    # A list in a file may have changed.
    if lost.item and not next_pass.filter(n=lost.item, value=own_pass.get(n=lost.item).value).exists():
        return None
    following = {"step": lost.step, "item": lost.item, "n": lost.n + 1, "feedback": lost.feedback}
    return execution.attempts.filter(**following, state=State.PENDING).first()


def _may_go_on(failed: Execution, lost: Attempt) -> bool:
    """Whether the loss is all that has happened: it stopped no other step, and no one and nothing has acted on it."""
    plan, steps = plan_of(failed.version_id), steps_of(failed)
    others = (steps[each] for each in reset_by_retry(plan, steps) if each != lost.step)
    if failed.parent_attempt_id or failed.timed_out_at or any(s.attempt or s.state is State.FAILED for s in others):
        return False
    later = Execution.objects.filter(flow=failed.flow_id, created_at__gte=failed.created_at).exclude(pk=failed.pk)
    is_since = Q(created_at__gte=failed.finished_at) | Q(started_at__gte=failed.finished_at)
    since, key = list(later.filter(is_since)[: _MOST_SINCE + 1]), _queue_key(failed)
    has_its_place = (each.inputs == failed.inputs or (key and _queue_key(each) == key) for each in since)
    return len(since) <= _MOST_SINCE and not any(has_its_place)
