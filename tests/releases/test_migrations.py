"""What the migration from 0.1.0 works out, for states that the kept data does not hold."""

from importlib import import_module

import pytest
from django.apps import apps
from django.db.models import Value
from django.db.models.functions import Replace

from executions.actions.control import send_event
from executions.actions.start import start_execution
from executions.coordinator import tasks
from executions.models import Attachment, Attempt, Drive, Execution, RequestText, SearchValue
from flows.base.errors import ForbiddenError
from flows.models import Version
from flows.workspaces.accounts import add_user
from flows.workspaces.members import access_member, remove_member, set_role
from flows.workspaces.models import Member, Token
from flows.workspaces.roles import Role
from flows.workspaces.secrets import set_secret
from flows.workspaces.tokens import issue_token
from tests.executions.by_hand import decide, deliver_wakeups, fresh, launch, save, work_until_idle
from tests.support.flow_builders import approval, call, event, plain, script

migration = import_module("executions.migrations.0002_release_0_2")
workspaces_migration = import_module("flows.workspaces.migrations.0002_release_0_2")


def add_a_field_that_was_ignored():
    """0.1.0 saved this with a warning, and today it is an error."""
    assert Version.objects.filter(source__contains='"template": {').update(
        source=Replace("source", Value('"template": {'), Value('"template": {"python": [3], '))
    )


@pytest.mark.parametrize(("needs", "runs"), [(["ask"], 1), ([], 3)])
def test_children_that_are_under_way_learn_whether_they_are_behind_an_approval(member, needs, runs):
    leaf = save(member, event(), plain("pay", "false", needs="wait"))
    middle = save(member, call("each", leaf, for_each="[1]", retry={"max": 0}))
    launch(member, approval(), call("sub", middle, needs=needs, retry={"max": 0}), plain("z", needs="sub"))
    decide(member)
    deliver_wakeups()
    Execution.objects.update(behind_approval=False)
    add_a_field_that_was_ignored()
    migration.describe_children(apps, None)
    send_event(member, Execution.objects.get(depth=2).name, "go", {})
    work_until_idle()
    assert Attempt.objects.filter(step="pay").count() == runs


def test_a_drive_learns_which_secrets_its_folders_may_hold(member):
    set_secret(member, "KEY", "a long value")
    launch(member, script("use", template={"env": {"KEY": "${{ secrets.KEY }}"}}), drive="reports")
    Drive.objects.update(secrets=[])
    add_a_field_that_was_ignored()
    migration.describe_drives(apps, None)
    assert Drive.objects.get().secrets == ["KEY"]


def test_the_index_holds_no_secret(member):
    set_secret(member, "KEY", "swordfish")
    flow = save(member, approval(target="Use ${{ inputs.note }}?"), inputs=[{"name": "note"}])
    start_execution(member, flow, {"note": "the swordfish"})
    SearchValue.objects.all().delete()
    RequestText.objects.all().delete()
    migration.index_for_search(apps, None)
    indexed = repr([*SearchValue.objects.values_list("name", "value"), RequestText.objects.get().text])
    assert ("the ***" in indexed, "swordfish" in indexed) == (True, False)


def test_an_output_that_was_masked_is_not_used(member):
    set_secret(member, "NAME", "app")
    build = script("build", 'echo tag=webapp:4 >> "$SAYSO_OUTPUTS"', {"env": {"NAME": "${{ secrets.NAME }}"}})
    root = launch(
        member, build, approval(needs="build"), script("ship", ": ${{ steps.build.outputs.tag }}", needs="ask")
    )
    work_until_idle()
    del fresh(root).steps["build"]["masked"]
    root.save()
    migration.mark_changed_data(apps, None)
    decide(member)
    assert "held the value of a secret" in fresh(root).reason


def test_a_file_that_approved_work_has_deleted_stops_no_later_step(member):
    before = script("plan", "touch plan"), approval(needs="plan", files=["plan"])
    root = launch(member, *before, script("use", "rm plan", needs="ask"), event(needs="use"), script("z", needs="wait"))
    work_until_idle()
    decide(member)
    work_until_idle()
    Attachment.objects.update(is_used_up=False)
    migration.mark_changed_data(apps, None)
    send_event(member, root.name, "go", {})
    work_until_idle()
    assert fresh(root).state == "Succeeded"


def test_an_approved_step_that_was_about_to_be_retried_is_not_and_says_why(member):
    root = launch(member, approval(), plain("pay", needs="ask"))
    decide(member)
    Attempt.objects.filter(step="pay").update(state="Failed")
    due_at = fresh(root).created_at
    root.steps["pay"] = {"state": "Running", "attempt": 1, "spent": 1, "due_at": due_at.isoformat()}
    root.due_at = due_at
    root.save()
    tasks.wake_execution(root.pk)
    assert (fresh(root).state, "as it is behind an approval" in root.reason) == ("Failed", True)


def test_tokens_learn_who_made_them_and_whether_their_owner_was_removed_since(member):
    person = add_user("person", "default", Role.EDITOR).user
    add_user("stranger", "other", Role.ADMIN).workspace.members.create(user=person, role=Role.VIEWER)
    old, _ = issue_token(person, "old", by=member.user)
    remove_member(member, "person")
    set_role(member.workspace, person, Role.EDITOR, by=None)
    new, _ = issue_token(person, "new", by=person)
    issue_token(person, "from the server's command")
    Member.objects.update(removed_at=None)
    Token.objects.update(created_by=None)

    workspaces_migration.note_removals(apps, None)
    workspaces_migration.note_token_creators(apps, None)
    assert [token.created_by for token in Token.objects.order_by("pk")] == [member.user, person, None]
    assert access_member(person, "default", token=new).role == Role.EDITOR
    assert access_member(person, "other", token=old).role == Role.VIEWER
    with pytest.raises(ForbiddenError):
        access_member(person, "default", token=old)
