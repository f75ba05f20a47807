"""Triggers belong to their flow. What they do when they fire is tested with the executions."""

import pytest

from executions.models import Execution
from executions.triggers.schedules import fire
from flows.models import Trigger
from flows.workspaces.accounts import add_user
from flows.workspaces.disabling import disable_member
from flows.workspaces.members import remove_member
from flows.workspaces.roles import Role
from tests.executions.by_hand import save
from tests.flow_builders import approval


@pytest.mark.parametrize("leave", [disable_member, remove_member])
def test_a_schedule_outlasts_the_person_who_saved_it(member, time_machine, leave):
    save(add_user("author", "default", Role.EDITOR), approval(), triggers=[{"cron": "@daily"}])
    leave(member, "author")
    trigger = Trigger.objects.get()
    time_machine.move_to(trigger.due_at)
    fire(trigger.pk)
    assert Execution.objects.get().started_by.username == "author"
