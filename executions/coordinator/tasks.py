"""What workers do. Each task takes a row's id, and is harmless when repeated."""

from contextlib import suppress

from executions.actions.decisions import escalate_approval
from executions.actions.keyed_events import look_again
from executions.coordinator.admission import fill_queue
from executions.coordinator.slots import execution_ticket, paced
from executions.notifications.sending import deliver
from executions.store.transition import answer_wakeups
from executions.triggers.firing import fire
from executions.worker.leases import leases
from flows.base.errors import NotFoundError


def stop_attempt(attempt_id: int) -> None:
    """Stop a cancelled attempt at once. A worker that misses this finds out when it next renews the lease."""
    leases.stop(attempt_id)


def send_notification(delivery_id: int) -> None:
    # Here, so that a server that never sends anything does not load it.
    from executions.approvals.messages import send_delivery

    deliver(delivery_id, send_delivery)


def fire_schedule(trigger_id: int) -> None:
    fire(trigger_id)


def match_wait(wait_id: int) -> None:
    look_again(wait_id)


def escalate_request(approval_id: int) -> None:
    with suppress(NotFoundError):
        escalate_approval(approval_id)


def admit_next(execution_id: int) -> None:
    fill_queue(execution_id)


def wake_execution(execution_id: int) -> None:
    if ticket := execution_ticket(execution_id):
        with suppress(NotFoundError), paced(ticket.workspace_id):
            answer_wakeups(execution_id)
