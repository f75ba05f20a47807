"""This process's workers, each of which runs attempts in one of its slots."""

from contextlib import closing
from functools import partial

from django.conf import settings

from executions.coordinator.attempts import DatabaseCoordinator
from executions.coordinator.slots import Slots, Ticket, attempt_ticket, execution_ticket
from executions.coordinator.tasks import run_attempt
from executions.models import Attempt
from executions.runtime.host import configured_host
from executions.store.transition import Transition
from executions.worker.loop import Worker
from flows.base.write import on_commit, on_rollback


class Workers(Slots):
    def __init__(self) -> None:
        super().__init__(self._run_attempt, settings.SLOTS, attempt_ticket)

    def _run_attempt(self, ticket: Ticket) -> None:
        run_attempt(ticket.row_id, partial(self.take_sibling, ticket))

    def take_from(self, transition: Transition) -> None:
        """Take a transition's new attempts, with no message. Those that find a free slot are claimed in its commit."""
        owners = None
        while attempt := transition.take_queued():
            owners = owners or execution_ticket(attempt.execution_id)
            assert owners
            ticket = owners._replace(row_id=attempt.pk)
            if self.reserve(ticket):
                self._claim(transition, attempt, ticket)
            else:
                on_commit(partial(self.offer, ticket))

    def _claim(self, transition: Transition, attempt: Attempt, ticket: Ticket) -> None:
        undo = on_rollback()
        undo.callback(self.release, ticket)
        undo.callback((worker := Worker(configured_host())).close)
        coordinator = DatabaseCoordinator(worker.start_of, partial(self.take_sibling, ticket))
        first = coordinator.claim_within(transition, attempt, worker.token)

        def work(_: Ticket) -> None:
            with closing(worker):
                worker.work_on(coordinator, first(), settings.SLOT_KEPT_SECONDS)

        on_commit(partial(self.use, ticket, work))
