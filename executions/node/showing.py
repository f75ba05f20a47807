"""Opening a request that shows the work so far. It only reads, so it needs no claim and can be done again."""

from executions.approvals.checkpoints import gather
from executions.approvals.requests import open_request
from executions.engine.changes import AskApproval
from executions.engine.states import State
from executions.models import Attempt
from executions.node.leases import Lease, leases
from executions.store.snapshots import load_snapshot
from executions.store.transition import transition
from flows.spec.expressions.evaluation import render
from flows.spec.plan import ApprovalStep
from flows.workspaces import rows


def show_work(attempt: Attempt, step: ApprovalStep, lease: Lease) -> None:
    # The sweeper sends the message again while git works on a large tree.
    if next(each for each in leases.held() if each.attempt_id == attempt.pk) is not lease:
        return
    showing = gather(attempt, lease.stop)
    if lease.stop.requested:
        return
    with transition(attempt.execution_id) as door:
        if rows.update(Attempt, {"id": attempt.pk, "state": State.PENDING}, state=State.WAITING, started_at=door.now):
            door.journal.add("attempt", State.WAITING, "", attempt.step, attempt.n)
            snapshot = load_snapshot(door.execution)
            target = render(step.target, snapshot.scope(step.target.names()))
            question = AskApproval(target, " ".join(showing.notes), snapshot.steps[step.id].due_at, files=())
            open_request(attempt, question, door.journal, showing.attachments)
