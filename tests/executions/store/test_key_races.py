"""The two orders that only PostgreSQL allows, each forced at a fault point."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from django.conf import settings
from django.db import connection

from executions.actions.keyed_events import look_again, send_keyed_event
from executions.engine.events import AttemptEnded
from executions.engine.result import Success
from executions.models import KeyedWait, Taking
from executions.store.transition import begin_transition
from tests.executions.by_hand import fresh, launch
from tests.support.flow_builders import event, script

pytestmark = [
    pytest.mark.skipif(not settings.CLUSTER, reason="SQLite has one writer."),
    pytest.mark.django_db(transaction=True),
]


def meanwhile(action):
    """Run the action to its commit on another connection."""

    def run():
        try:
            action()
        finally:
            connection.close()

    with ThreadPoolExecutor(1) as threads:
        threads.submit(run).result()


def open_wait(execution):
    with begin_transition(execution.pk) as transition:
        transition.apply(AttemptEnded("a", 1, Success()))


@pytest.mark.parametrize("uncommitted", ["wait", "event"])
def test_a_wait_and_an_event_that_cannot_see_each_other_still_meet(member, at, uncommitted):
    execution = launch(member, script("a"), event(name="paid", key="A", needs=["a"]))

    def send():
        send_keyed_event(member, "paid", "A", "{}")

    if uncommitted == "wait":
        at("keyed wait: opened", lambda: meanwhile(send))
        open_wait(execution)
    else:
        at("keyed event: matched", lambda: meanwhile(lambda: open_wait(execution)))
        send()
        at("keyed event: matched", lambda: None)
    assert fresh(execution).state == "Waiting"
    look_again(KeyedWait.objects.get(due_at__isnull=False).pk)
    assert (fresh(execution).state, Taking.objects.count()) == ("Succeeded", 1)
