"""This process's workers, each of which runs attempts in one of its slots."""

import time
from collections.abc import Callable
from contextlib import closing
from functools import partial

from django.conf import settings

from executions.coordinator.attempts import DatabaseCoordinator
from executions.coordinator.slots import Slots, Ticket, attempt_ticket, execution_ticket
from executions.models import Attempt
from executions.runtime.host import configured_host
from executions.store.transition import Transition
from executions.worker.loop import Worker
from executions.worker.protocol import Next
from flows.base.write import on_commit, on_rollback

# For so long, a worker goes on with the steps that follow its own although others wait for its slot.
_SLOT_KEPT_SECONDS = 0.25
# Filling in a step's templates can take a while, and every other write waits for a transition.
_MOST_CLAIMED = 4


class Workers(Slots):
    def __init__(self) -> None:
        super().__init__(self._run_attempt, settings.SLOTS, attempt_ticket)

    def _run_attempt(self, ticket: Ticket) -> None:
        worker = Worker(configured_host())
        self._work_on(worker, self._coordinator_for(worker, ticket), partial(Next, ticket.row_id))

    def _coordinator_for(self, worker: Worker, ticket: Ticket) -> DatabaseCoordinator:
        return DatabaseCoordinator(worker.start_of, partial(self.take_sibling, ticket))

    def _work_on(self, worker: Worker, coordinator: DatabaseCoordinator, first: Callable[[], Next]) -> None:
        kept_until = time.monotonic() + _SLOT_KEPT_SECONDS
        # Also if `first` fails.
        with closing(worker):
            worker.work_on(coordinator, first(), lambda: not self.is_wanted or time.monotonic() < kept_until)

    def take_from(self, transition: Transition) -> None:
        """Take a transition's new attempts, with no message. The first to find free slots are claimed in its commit.

        Only an embedded server does this.
        """
        attempts = list(iter(transition.take_queued, None))
        if not (attempts and (of_execution := execution_ticket(transition.execution.pk))):
            return
        for place, attempt in enumerate(attempts):
            ticket = of_execution._replace(row_id=attempt.pk)
            if place < _MOST_CLAIMED and self.reserve(ticket):
                self._claim(transition, attempt, ticket)
            else:
                on_commit(partial(self.offer, ticket))

    def _claim(self, transition: Transition, attempt: Attempt, ticket: Ticket) -> None:
        on_rollback(partial(self.release, ticket))
        worker = Worker(configured_host())
        on_rollback(worker.close)
        coordinator = self._coordinator_for(worker, ticket)
        first = coordinator.claim_within(transition, attempt, worker.token)
        on_commit(lambda: self.use(ticket, lambda _: self._work_on(worker, coordinator, first)))
