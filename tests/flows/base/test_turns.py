"""On PostgreSQL, writes take turns only within a workspace."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from django.conf import settings
from django.db import connection, transaction

from console.operations.cluster_services import _SETUP_LOCK
from executions.actions.start import start_execution
from flows.base.write import write
from flows.workspaces import audit
from flows.workspaces.accounts import add_user
from flows.workspaces.roles import Role
from tests.executions.by_hand import save
from tests.support.client import until
from tests.support.flow_builders import approval

pytestmark = [
    pytest.mark.skipif(not settings.CLUSTER, reason="SQLite has one writer."),
    pytest.mark.django_db(transaction=True),
]


def closing_connection(action, *arguments):
    try:
        return action(*arguments)
    finally:
        connection.close()


def waiting_for_a_turn():
    with connection.cursor() as cursor:
        cursor.execute("SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND NOT granted")
        return cursor.fetchone()[0]


def test_a_start_waits_for_its_own_workspace_and_no_other(member):
    other = add_user("other", "elsewhere", Role.ADMIN)
    ours, theirs = (save(each, approval()) for each in (member, other))
    with ThreadPoolExecutor() as pool:
        with write(member.workspace_id):
            start_execution(member, ours, {})
            assert pool.submit(closing_connection, start_execution, other, theirs, {}).result(30).state == "Waiting"
            second = pool.submit(closing_connection, start_execution, member, ours, {})
            until(waiting_for_a_turn)
            account = pool.submit(closing_connection, add_user, "new", "elsewhere", Role.VIEWER)
            until(lambda: waiting_for_a_turn() >= 2)
            assert (second.done(), account.done()) == (False, False)
        assert (second.result().state, account.result().role) == ("Waiting", "viewer")
    audit.verify()


def test_a_node_that_is_starting_holds_up_no_workspace(db):
    def write_in_the_first_workspace():
        with write(1):
            return True

    with ThreadPoolExecutor() as pool, transaction.atomic(), connection.cursor() as cursor:
        cursor.execute(_SETUP_LOCK)
        assert pool.submit(closing_connection, write_in_the_first_workspace).result(30)
