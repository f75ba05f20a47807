"""Pausing and resuming flows and triggers. A trigger is also paused when its starter leaves."""

from collections import defaultdict
from typing import Literal

from django.db.models import Exists, OuterRef, QuerySet

from executions.actions.control import cancel_execution
from executions.actions.keyed_events import delete_event, release_event
from executions.actions.start import release
from executions.engine.states import State
from executions.models import Execution, KeyedEvent
from executions.models.executions import Hold
from executions.notifications.outbox import announce_orphaned
from executions.store.transition import begin_transition
from flows.base.errors import InvalidError
from flows.base.write import write
from flows.definitions.archiving import lock_definition
from flows.definitions.triggers import access_trigger, locked, set_pause
from flows.models import Definition, Trigger
from flows.workspaces import audit
from flows.workspaces.models import Member, User, Workspace
from flows.workspaces.roles import Role

HeldChoice = Literal["run", "cancel"]

# How many held executions one transaction releases, so that other writes can run in between.
RELEASED_AT_ONCE = 25


def held_by(trigger: Trigger) -> QuerySet[Execution]:
    """The deliveries that came during the trigger's pause, oldest first."""
    return held_in(trigger.flow_id, Hold.WEBHOOK).filter(trigger_kind=trigger.kind, trigger_name=trigger.name)


def held_in(flow_id: int, hold: Hold) -> QuerySet[Execution]:
    return Execution.objects.filter(flow=flow_id, state=State.PENDING, held=hold).order_by("created_at", "pk")


def pause_flow(member: Member, name: str) -> None:
    with write():
        flow = lock_definition(member, "Flow", name)
        if not flow.paused_by_id:
            _set_flow_pause(member, flow, member.user, "flow.pause")


def resume_flow(member: Member, name: str, choice: HeldChoice = "run") -> None:
    """As with a webhook, the pause ends last."""
    while True:
        with write():
            flow = lock_definition(member, "Flow", name)
            if _let_executions_go(member, held_in(flow.pk, Hold.FLOW), choice):
                continue
            if flow.paused_by_id:
                _set_flow_pause(member, flow, None, "flow.resume")
            return


def _set_flow_pause(member: Member, flow: Definition, by: User | None, action: str) -> None:
    flow.paused_by = by
    flow.save(update_fields=["paused_by"])
    audit.record(member.workspace, member.user, action, flow.name)


def _let_executions_go(
    member: Member, held: QuerySet[Execution], choice: HeldChoice, starter: User | None = None
) -> bool:
    """Release or cancel a batch. Returns whether more may be held."""
    batch = list(held.select_related("flow", "started_by").defer(*Execution.LARGE_COLUMNS)[:RELEASED_AT_ONCE])
    for execution in batch:
        if choice == "run":
            release(member, execution, starter or execution.started_by)
        else:
            # A child may turn out to have been cancelled with its caller, which must then be stored first.
            with begin_transition(execution.pk) as transition:
                is_held = transition.execution.state == State.PENDING
            if is_held:
                cancel_execution(member, execution.name)
    return len(batch) == RELEASED_AT_ONCE


def _held_events(trigger: Trigger) -> QuerySet[KeyedEvent]:
    return trigger.events.filter(expires_at=None).defer("body").order_by("pk")


def held_count(trigger: Trigger) -> int:
    return held_by(trigger).count() + _held_events(trigger).count()


def pause(member: Member, flow: str, trigger_id: int) -> Trigger:
    with write():
        trigger = _lock(member, flow, trigger_id)
        if not trigger.paused_by_id:
            set_pause(trigger, member.user)
            _record(trigger, member.user, "trigger.pause")
    return trigger


def resume(member: Member, flow: str, trigger_id: int, choice: HeldChoice = "run") -> Trigger:
    """The pause ends last, so no new delivery overtakes a held one, and a crash leaves the rest held and in view."""
    while True:
        with write():
            trigger = _lock(member, flow, trigger_id)
            if trigger.orphaned:
                _take_over(trigger, member.user)
            if _let_events_go(member, trigger, choice):
                continue
            if _let_executions_go(member, held_by(trigger), choice, trigger.starter):
                continue
            # A removed one has nothing to resume, and is still paused if it is restored.
            if trigger.paused_by_id and not trigger.removed:
                set_pause(trigger, None)
                _record(trigger, member.user, "trigger.resume")
            return trigger


def _let_events_go(member: Member, trigger: Trigger, choice: HeldChoice) -> bool:
    """Send or delete a batch of the events that the webhook holds. Returns whether there were any."""
    batch = list(_held_events(trigger)[:RELEASED_AT_ONCE])
    for event in batch:
        if choice == "run":
            release_event(event)
        else:
            delete_event(member, event.name, event.pk)
    return bool(batch)


def started_as(user: User, workspace: Workspace) -> QuerySet[Trigger]:
    """The triggers of current versions whose starter is this account."""
    triggers = Trigger.objects.filter(flow__workspace=workspace, starter=user, removed=False)
    return triggers.select_related("flow").order_by("flow__name", "position")


def take_over_all(admin: Member, leaver: User) -> None:
    """Give the leaver's triggers to the admin, in the `write()` that removes them and before that. Pauses stay."""
    if leaver == admin.user:
        raise InvalidError("You cannot take over your own triggers. Another editor can, by resuming them.")
    for trigger in started_as(leaver, admin.workspace):
        _take_over(trigger, admin.user)


def pause_triggers_of(user: User, workspace: Workspace, **_: object) -> None:
    """Pause the triggers of someone who may no longer start flows, after a removal, a disabling or a change of role."""
    pause_orphans(Trigger.objects.filter(flow__workspace=workspace, starter=user))


def pause_orphans(triggers: QuerySet[Trigger]) -> None:
    """Pause those whose starter may no longer start flows, and send one notification for each such starter."""
    editors = Member.objects.filter(role__in=(Role.EDITOR, Role.ADMIN), user__is_active=True)
    has_starter = Exists(editors.filter(workspace=OuterRef("flow__workspace"), user=OuterRef("starter")))
    orphans = triggers.filter(~has_starter, orphaned=False)
    if not orphans.exists():
        return
    with write():
        flows: defaultdict[tuple[Workspace, User], set[str]] = defaultdict(set)
        for trigger in orphans.select_related("flow__workspace", "starter", "paused_by"):
            trigger.orphaned = True
            trigger.save(update_fields=["orphaned"])
            if not trigger.paused_by_id:
                set_pause(trigger, trigger.starter)
                _record(trigger, None, "trigger.pause", left=trigger.starter.username)
                flows[trigger.flow.workspace, trigger.starter].add(trigger.flow.name)
        for (workspace, starter), names in flows.items():
            announce_orphaned(workspace, starter.username, sorted(names))


def _take_over(trigger: Trigger, user: User) -> None:
    _record(trigger, user, "trigger.take_over", previous=trigger.starter.username)
    if trigger.orphaned:
        trigger.paused_by = user
    trigger.starter, trigger.orphaned = user, False
    trigger.save(update_fields=["starter", "orphaned", "paused_by"])


def _lock(member: Member, flow: str, trigger_id: int) -> Trigger:
    locked(access_trigger(member, flow, trigger_id).pk)
    return access_trigger(member, flow, trigger_id)


def _record(trigger: Trigger, by: User | None, action: str, **detail: str) -> None:
    audit.record(trigger.flow.workspace, by, action, trigger.flow.name, {trigger.kind: trigger.name, **detail})
