"""What a server does about triggers as it starts."""

import sqlite3
from contextlib import closing

import pytest
from django.conf import settings

from tests.support.client import body_of, until
from tests.support.flow_builders import approval
from tests.support.server import Server


@pytest.mark.skipif(bool(settings.CLUSTER), reason="It edits an embedded server's database.")
def test_it_pauses_the_triggers_of_someone_who_left_under_an_older_release(tmp_path):
    with Server(tmp_path) as server:
        leaver = server.client(server.add_user("editor", name="leaver"))
        flow = leaver.save_flow(approval(), triggers=[{"cron": "@yearly"}])
        server.stop()
        with closing(sqlite3.connect(server.data / "sayso.sqlite3")) as database, database:
            database.execute("UPDATE workspaces_user SET is_active = false WHERE username = 'leaver'")
        server.start()
        admin = server.client()
        until(lambda: body_of(admin.get(f"/flows/{flow}/triggers"))["items"][0]["orphaned"], "the trigger's pause")
