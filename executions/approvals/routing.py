"""To whom a request goes: its approvers are fixed when it opens, and grow by escalation and reassignment."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from functools import partial
from typing import Literal

from django.conf import settings
from django.db.models import Q, QuerySet

from executions.approvals.masking import mask_of
from executions.approvals.voters import votes_to_be_had
from executions.engine.states import ApprovalState
from executions.models import Approval, Execution, InboxEntry
from executions.models.journal import Journal
from executions.models.snapshots import steps_of
from executions.notifications.outbox import announce_added
from executions.runtime.dispatch import alarm
from flows.base import rows
from flows.base.errors import InvalidError
from flows.base.rows import prepared
from flows.base.write import on_commit
from flows.compiled import plan_of
from flows.language.approvers import excluded_by, excluded_in, nobody_in, one_name
from flows.language.names import USERNAME, Approver
from flows.language.plan import ApprovalStep, Named, fixed_in
from flows.language.wording import clipped
from flows.workspaces.groups import group_names
from flows.workspaces.models import VerifiedEmail
from flows.workspaces.people import Person, people_in

How = Literal["escalation", "reassignment"]

# What a request hands on to one that replaces it.
ROUTE = ("approvers", "added", "computed", "within", "excluded", "required", "escalations", "due_at")


def route(approval: Approval, step: ApprovalStep, values: Mapping[str, str], now: datetime) -> None:
    """Say who decides a request that is not stored yet. Raises InvalidError if its names cannot do their job."""
    names, excluded = {one_name(values[each.source]) for each in step.computed}, excluded_by(step.exclude, values)
    people = _people_called(approval.workspace_id, names | {each.username or "" for each in excluded})

    def chosen(named: Sequence[Named]) -> list[str]:
        found = (each if isinstance(each, str) else _one(one_name(values[each.source]), people, step) for each in named)
        return list(dict.fromkeys(filter(None, found)))

    # By username as well, so that a change of email lifts no ban.
    by_email = (Approver.for_user(each.username) for each in people if Approver.for_user(each.email) in excluded)
    others = (*_once_had(approval.workspace_id, excluded), *_later_deciders(approval.attempt.execution, step))
    approval.excluded = list(dict.fromkeys((*excluded, *by_email, *others)))
    approval.approvers, approval.within = chosen(step.approvers), [] if _is_local() else list(step.within)
    approval.computed = [each for each in chosen(step.computed) if each not in fixed_in(step.named)]
    levels = ((now + timedelta(seconds=level.after_seconds), chosen(level.to)) for level in step.escalate)
    _plan(approval, [{"at": at.isoformat(), "to": to} for at, to in levels if to])
    while approval.escalations and _reach(approval) < approval.quorum:
        _widen(approval, _next_level(approval), "escalation")
    if any(not isinstance(each, str) for each in step.approvers) and not _reach(approval):
        raise InvalidError(nobody_in(step, values))
    if approval.is_ask and (reach := _reach(approval)) < approval.quorum:
        raise InvalidError(
            f"{'Too few people' if reach else 'Nobody'} could approve: it goes to {', '.join(approval.approvers)}. "
            "Name members by their username, or a group that has people, and do not exclude them all."
        )
    if excluded and not _is_local():
        _check_exclusions(approval, [excluded_in(each, values) for each in step.exclude], people)


def _check_exclusions(approval: Approval, entries: list[list[Approver]], people: list[Person]) -> None:
    """A missing group is a slip. A stranger may be an outside author, so approvers are told, and judge."""
    groups = {name.group for names in entries for name in names if name.group}
    if groups and (missing := groups.difference(group_names(approval.workspace_id))):
        raise InvalidError(f"`exclude` names the group '{min(missing)}', which does not exist. Make it, or fix that.")
    known = {name for person in people for name in (person.username, person.email)}
    for names in entries:
        called = [name.username for name in names if name.username]
        if called and known.isdisjoint(called) and not _once_had(approval.workspace_id, names):
            remark = f"It excludes '{clipped(' '.join(called), 80)}', but no member is known by that name."
            approval.note = f"{approval.note} {remark} If it means you, leave this to someone else.".lstrip()


def _later_deciders(execution: Execution, step: ApprovalStep) -> Iterator[Approver]:
    """A retry can ask the first of two approvals again and keep the second, which must stay someone else's."""
    for first, second in sorted(plan_of(execution.version_id).kept_apart):
        if first == step.id and (names := steps_of(execution)[second].outputs.get("decided_by")):
            yield from map(Approver.for_user, names.split(","))


def _once_had(workspace_id: int, excluded: Iterable[Approver]) -> list[Approver]:
    """An author could otherwise give up their address before the request opens, and then approve it."""
    emails = [each.username for each in excluded if each.username]
    return [Approver.for_user(username) for (username,) in _verifiers_of(workspace_id, emails)]


@prepared
def _verifiers_of(workspace_id: int, emails: list[str]) -> QuerySet[VerifiedEmail, tuple[str]]:
    members = VerifiedEmail.objects.filter(email__in=emails, user__memberships__workspace=workspace_id)
    return members.values_list("user__username")


def _is_local() -> bool:
    """`sayso run` knows no people. It makes up whoever a request names."""
    return bool(settings.REACHED_FROM == "terminal")


def _reach(approval: Approval) -> int:
    if not _is_local():
        return votes_to_be_had(approval)
    allowed = (Approver(each) for each in approval.approvers if each not in approval.excluded)
    return sum(1 if each.username else approval.quorum for each in allowed)


def _people_called(workspace_id: int, names: set[str]) -> list[Person]:
    names = names - {""}
    return (
        list(people_in(workspace_id, Q(user__username__in=names) | Q(user__email__in=names)).values()) if names else []
    )


def _one(name: str, people: list[Person], step: ApprovalStep) -> Approver | None:
    """A verified email comes first, since a newcomer can choose a username that looks like anyone's."""
    if _is_local():
        return Approver.for_user(name) if USERNAME.fullmatch(name) else None
    matches = (each for each in people if name and name in (each.email, each.username))
    person = min(matches, key=lambda each: each.email != name, default=None)
    if person is None or (step.within and person.names.isdisjoint(step.within)):
        return None
    return Approver.for_user(person.username)


def enter_inboxes(approval: Approval, approvers: Iterable[str]) -> None:
    common = {"approval_id": approval.pk, "workspace_id": approval.workspace_id, "expires_at": approval.expires_at}
    rows.insert_many(InboxEntry, [{**common, "approver": key} for key in approvers])
    if approval.due_at:
        on_commit(partial(alarm.set_by, approval.due_at))


def escalate_if_due(approval: Approval, journal: Journal) -> None:
    """Inside a transition, with the request as it is now."""
    while approval.state == ApprovalState.PENDING and approval.due_at and approval.due_at <= journal.now:
        add_approvers(approval, _next_level(approval), "escalation", journal)


def add_approvers(approval: Approval, approvers: Sequence[str], how: How, journal: Journal) -> None:
    """Open the same request to more people, and tell them. Its votes and its deadline stay."""
    new, attempt = _widen(approval, approvers, how), approval.attempt
    approval.save(update_fields=ROUTE)
    enter_inboxes(approval, new)
    if told := approvers if how == "reassignment" else new:
        news = f"{'Escalated' if how == 'escalation' else 'Reassigned'} to {', '.join(told)}"
        journal.add("approval", approval.state, f"{news}.", attempt.step, attempt.n)
        announce_added(approval, told, news, mask_of(attempt.execution).text(approval.target), journal.now)


def _widen(approval: Approval, approvers: Sequence[str], how: How) -> list[str]:
    new = [each for each in dict.fromkeys(approvers) if each not in approval.approvers]
    approval.approvers = [*approval.approvers, *new]
    approval.added = approval.added | dict.fromkeys(new, how)
    if how == "reassignment":
        approval.computed = [each for each in approval.computed if each not in approvers]
    return new


def _next_level(approval: Approval) -> list[str]:
    level, *later = approval.escalations
    _plan(approval, later)
    return list(level["to"])


def _plan(approval: Approval, escalations: list[Mapping[str, object]]) -> None:
    approval.escalations = escalations
    approval.due_at = datetime.fromisoformat(str(escalations[0]["at"])) if escalations else None
