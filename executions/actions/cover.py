"""Naming a delegate, who is told of the requests that already wait."""

from datetime import datetime
from functools import partial

from executions.actions.access import approvals_of, waiting_for
from executions.models import DeliveryKind, Mention
from executions.notifications.outbox import media_in_use
from executions.notifications.sending import gathering
from executions.runtime.dispatch import alarm
from flows.base.write import on_commit, write
from flows.language.names import Approver
from flows.workspaces.members import access_colleague
from flows.workspaces.models import Member
from flows.workspaces.people import set_cover
from flows.workspaces.topics import PersonalTopic

_MOST_TOLD = 1000


def name_delegate(member: Member, username: str, to: str, until: datetime) -> Member:
    with write():
        delegate = access_colleague(member, to)
        theirs = approvals_of(member).filter(inbox_entries__approver=Approver.for_user(username))
        known = set(waiting_for(delegate, _MOST_TOLD, among=theirs))
        absent = set_cover(member, username, to, until)
        if new := [pk for pk in waiting_for(delegate, _MOST_TOLD, among=theirs) if pk not in known]:
            _tell(delegate, new)
    return absent


def _tell(delegate: Member, approval_ids: list[int]) -> None:
    media = media_in_use()
    for contact in (each for each in delegate.user.contacts.all() if each.medium in media):
        [message] = gathering(DeliveryKind(contact.medium), "contact_id", [contact.pk])
        Mention.objects.bulk_create(
            Mention(delivery=message, approval_id=pk, topic=PersonalTopic.REQUEST) for pk in approval_ids
        )
        on_commit(partial(alarm.set_by, message.due_at))
