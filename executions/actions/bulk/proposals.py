"""Fixing what a bulk action will do, and confirming or stopping it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import islice, takewhile

from django.db.models import Q, QuerySet
from django.utils import timezone

from executions.actions.finding import Filter, matching
from executions.engine.states import ENDED, State
from executions.models import BulkAction, BulkKind, BulkState, BulkTarget, Execution, TargetOutcome
from executions.runtime.dispatch import Task, dispatch
from flows.base import rows
from flows.base.errors import ConflictError, ForbiddenError, InvalidError, NotFoundError
from flows.base.write import write
from flows.definitions.triggers import triggers_of, written
from flows.definitions.versions import access_version, check_not_archived
from flows.language.cron import times_after
from flows.language.triggers import Schedule
from flows.models import Trigger
from flows.workspaces import audit
from flows.workspaces.members import check_role
from flows.workspaces.models import Member
from flows.workspaces.roles import Role

MOST_TARGETS, MOST_TIMES = 10_000, 1000
TIME_TO_CONFIRM, KEPT_FOR = timedelta(hours=1), timedelta(days=30)

_APPLIES_TO = {
    BulkKind.RETRY: Q(state=State.FAILED),
    BulkKind.RUN_AGAIN: Q(state__in=ENDED, flow__kind="Flow"),
    BulkKind.CANCEL: Q(state__in=set(State) - ENDED),
    BulkKind.DELETE: Q(state__in=ENDED),
}


def role_for(kind: str) -> Role:
    return Role.ADMIN if kind == BulkKind.DELETE else Role.EDITOR


def propose(member: Member, kind: BulkKind, wanted: Filter, terms: Mapping[str, object]) -> BulkAction:
    """Fix the matches to which the action applies, oldest first."""
    check_role(member, role_for(kind))
    # A child is retried, run again and deleted through its root. It is cancelled by itself only where that is meant.
    wanted = replace(wanted, children=wanted.children and kind is BulkKind.CANCEL and bool(wanted.flow or wanted.name))
    action = BulkAction(kind=kind, terms=terms)
    ids = matching(member, wanted, MOST_TARGETS + 1, only=_APPLIES_TO[kind])
    if len(ids) > MOST_TARGETS:
        raise InvalidError(f"More than {MOST_TARGETS:,} executions match. Narrow the filter, for example by time.")
    found = Execution.objects.filter(pk__in=ids).order_by("created_at", "pk").values_list("pk", "name")
    return _store(member, action, [{"execution_id": pk, "execution": name} for pk, name in found])


def propose_backfill(
    member: Member,
    flow: str,
    trigger_id: int | None,
    since: datetime,
    until: datetime | None,
    at_once: int,
    *,
    again: bool,
) -> BulkAction:
    """Fix the schedule's past times from `since` and before `until`, less those that have run, unless `again`."""
    trigger, end = _schedule(member, flow, trigger_id), min(until or timezone.now(), timezone.now())
    schedule = written(trigger)
    assert isinstance(schedule, Schedule)
    if not datetime.fromtimestamp(0, end.tzinfo) <= since < end:
        raise InvalidError(
            "A backfill takes past times, so `since` must be before now and before `until`, from 1970 on."
        )
    due = takewhile(end.__gt__, times_after(schedule, since - timedelta(microseconds=1)))
    if len(times := list(islice(due, MOST_TIMES + 1))) > MOST_TIMES:
        raise InvalidError(f"The schedule has more than {MOST_TIMES:,} times in that period. Choose a shorter one.")
    ran = (
        set()
        if again
        else set(runs_of(trigger, since).filter(scheduled_at__lt=end).values_list("scheduled_at", flat=True))
    )
    terms = {
        "flow": flow,
        "schedule": trigger.name,
        "since": since.isoformat(),
        "until": end.isoformat(),
        "again": again,
    }
    action = BulkAction(kind=BulkKind.BACKFILL, terms=terms, trigger_id=trigger.pk, at_once=at_once)
    return _store(member, action, [{"scheduled_at": time, "execution": ""} for time in times if time not in ran])


def runs_of(schedule: Trigger, since: datetime) -> QuerySet[Execution]:
    """The schedule's executions for times from `since`. An edit renames it, so any that are no other's count."""
    runs = Execution.objects.filter(flow=schedule.flow_id, depth=0, created_at__gte=since, scheduled_at__gte=since)
    others = Trigger.objects.filter(flow=schedule.flow_id, kind=schedule.kind).exclude(name=schedule.name)
    return runs.exclude(trigger_name__in=others.values("name"))


def _schedule(member: Member, flow: str, trigger_id: int | None) -> Trigger:
    check_not_archived(access_version(member.workspace, "Flow", flow).definition)
    schedules = triggers_of(member, flow).filter(kind="schedule", removed=False)
    match list(schedules.filter(pk=trigger_id) if trigger_id else schedules):
        case [only]:
            return only
        case []:
            raise NotFoundError(f"The flow '{flow}' has no {'such ' * bool(trigger_id)}schedule.")
        case several:
            choices = ", ".join(f"{each.pk} ({each.name})" for each in several)
            raise InvalidError(f"The flow has several schedules. Choose a trigger: {choices}.")


def _store(member: Member, action: BulkAction, targets: Sequence[Mapping[str, object]]) -> BulkAction:
    action.workspace, action.user, action.total = member.workspace, member.user, len(targets)
    with write():
        action.save()
        fresh = {"action_id": action.pk, "outcome": TargetOutcome.PENDING.value, "reason": "", "started": ""}
        rows.insert_many(BulkTarget, [{**fresh, **target} for target in targets])
    return action


def access_bulk_action(member: Member, action_id: int) -> BulkAction:
    action = member.workspace.bulk_actions.select_related("user").filter(pk=action_id).first()
    if action is None:
        raise NotFoundError(f"There is no bulk action {action_id} in this workspace.")
    return action


def confirm(member: Member, action_id: int) -> BulkAction:
    """Begin the work. A repeat does nothing more."""
    with write():
        action = access_bulk_action(member, action_id)
        check_role(member, role_for(action.kind))
        if action.user != member.user:
            raise ForbiddenError(f"Only {action.user.username}, who proposed it, can confirm it.")
        if action.state != BulkState.PROPOSED:
            return action
        if action.created_at < timezone.now() - TIME_TO_CONFIRM:
            raise ConflictError("Its executions were counted over an hour ago. Propose it again.")
        action.state, action.due_at = BulkState.RUNNING, timezone.now()
        action.token_id = member.token.pk if member.token else None
        action.save()
        dispatch(Task.RUN_BULK_ACTION, action.pk)
        detail = {"action": action.kind, "count": action.total, **action.terms}
        audit.record(member.workspace, member.user, "bulk.start", str(action.pk), detail)
    return action


def stop(member: Member, action_id: int) -> BulkAction:
    """What has been done stays done."""
    with write():
        action = access_bulk_action(member, action_id)
        if action.state == BulkState.RUNNING:
            end(action, BulkState.STOPPED, f"Stopped by {member.user.username}.")
            audit.record(member.workspace, member.user, "bulk.stop", str(action.pk))
    return action


def end(action: BulkAction, state: BulkState, reason: str = "") -> None:
    action.state, action.reason, action.finished_at, action.due_at = state, reason, timezone.now(), None
    action.save(update_fields=["state", "reason", "finished_at", "due_at"])


def delete_old_bulk_actions() -> None:
    now = timezone.now()
    old = Q(state=BulkState.PROPOSED, created_at__lt=now - TIME_TO_CONFIRM) | Q(finished_at__lt=now - KEPT_FOR)
    for action_id in list(BulkAction.objects.filter(old).values_list("pk", flat=True)):
        with write():
            BulkAction.objects.filter(old, pk=action_id).delete()
