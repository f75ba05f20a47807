"""A cluster's queue of attempts: Celery on Redis. Nothing in it needs to survive."""

import logging
import os
import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime

import celery
from kombu.exceptions import OperationalError
from redis import Redis, RedisError

from executions.coordinator.slots import Ticket
from executions.coordinator.sweeper import PATIENCE, unanswered
from executions.runtime.dispatch import Task, logged

logger = logging.getLogger(__name__)

# Celery's Redis lists, which workers read in turn.
FIRST, AGAIN = "sayso.attempts", "sayso.attempts-again"
STOP_COMMAND, SHARE_COMMAND = "stop_attempt", "share_attempt"

_RESENDING_TURN = "sayso.resending"
_RESENT_AT_ONCE = 500
_TIMEOUTS = {"socket_connect_timeout": 5, "socket_timeout": 10, "socket_keepalive": True}


class _LoggedTask(celery.Task):  # type: ignore[type-arg]
    def __call__(self, row_id: int) -> None:
        with logged():
            self.run(row_id)


class Queue:
    def __init__(self, redis_url: str) -> None:
        self._redis = Redis.from_url(redis_url, **_TIMEOUTS)
        # Celery puts these before its settings, so another program's could send attempts to that program's broker.
        for name in [each for each in os.environ if each.startswith("CELERY_")]:
            del os.environ[name]
        # Django's fix-up would run its system checks, and put the working directory on the import path.
        self.app = celery.Celery("sayso", fixups=[], task_cls=_LoggedTask, set_as_current=False)
        self.app.conf.update(
            broker_url=redis_url,
            # Celery would otherwise take any certificate.
            broker_use_ssl=redis_url.startswith("rediss:") and {"ssl_cert_reqs": ssl.CERT_REQUIRED},
            broker_transport_options=_TIMEOUTS | {"max_retries": 0, "ack_emulation": False},
            broker_connection_max_retries=None,
            control_exchange="sayso",
            task_ignore_result=True,
            task_publish_retry=False,
            # Together, these keep one worker from taking a run of messages that others could share.
            task_acks_late=True,
            worker_prefetch_multiplier=1,
            # A program does not need Redis in order to go on.
            worker_cancel_long_running_tasks_on_connection_loss=False,
        )

    def send(self, attempt_id: int) -> None:
        with _unless_redis_is_away():
            self.app.send_task(Task.RUN_ATTEMPT.value, [attempt_id], queue=FIRST)

    def share(self, ticket: Ticket) -> None:
        """Offer an attempt that this worker has no slot for to all workers. The first with a free slot claims it."""
        with _unless_redis_is_away():
            self.app.control.broadcast(SHARE_COMMAND, {"ticket": list(ticket)})

    def stop(self, attempt_id: int) -> None:
        """Ask every worker to stop the attempt. The message arrives even where all slots are taken."""
        with _unless_redis_is_away():
            self.app.control.broadcast(STOP_COMMAND, {"attempt_id": attempt_id})

    def resend(self, sent_before: datetime) -> None:
        """Resend the oldest attempts, from one node, once the last batch is gone, so that no backlog multiplies."""
        attempt_ids = list(unanswered(sent_before)[:_RESENT_AT_ONCE])
        with _unless_redis_is_away():
            if attempt_ids and not self._redis.llen(AGAIN) and self._redis.set(_RESENDING_TURN, 1, PATIENCE, nx=True):
                for attempt_id in attempt_ids:
                    self.app.send_task(Task.RUN_ATTEMPT.value, [attempt_id], queue=AGAIN)


@contextmanager
def _unless_redis_is_away() -> Iterator[None]:
    try:
        yield
    except (OperationalError, RedisError) as error:
        logger.warning("Redis did not take a message, which will be made up for: %s", error)
