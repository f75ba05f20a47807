"""Messages about requests: who hears of one, how a burst becomes one message, and what each delivery sends."""

from collections.abc import Sequence
from datetime import timedelta
from typing import assert_never

from django.db.models import QuerySet, Value
from django.db.models.functions import Least
from django.utils import timezone

from executions.approvals import headlines
from executions.approvals.eligibility import who_still_can
from executions.approvals.slack_posts import post_request, show_closed
from executions.engine.states import ApprovalState
from executions.models import Approval, Delivery, DeliveryKind, Mention
from executions.notifications import slack
from executions.notifications.mail import send_mail
from executions.notifications.outbox import media_in_use, page_url
from executions.notifications.sending import noting_result, send_to
from executions.notifications.services import revealed
from flows.base.write import write
from flows.language.wording import clipped
from flows.workspaces.encryption import decrypt
from flows.workspaces.models import Contact, Member
from flows.workspaces.topics import Medium, PersonalTopic

# A message to a person goes once nothing has been added to it for this long, or a minute after it was begun.
QUIET = {Medium.EMAIL: timedelta(seconds=10), Medium.SLACK: timedelta(seconds=3)}
LONGEST_GATHERING = timedelta(minutes=1)
# Up to this many requests are posted to Slack one by one, with their buttons. More are one list.
_MOST_POSTED = 3
_MOST_LISTED = 20


def send_delivery(delivery: Delivery) -> None:
    """Raises ActionError if it did not get through."""
    match kind := DeliveryKind(delivery.kind):
        case DeliveryKind.CHANNEL:
            _send_to_channel(delivery)
        case DeliveryKind.PEOPLE:
            _address(delivery)
        case DeliveryKind.EMAIL | DeliveryKind.SLACK:
            _send_to_person(delivery)
        case DeliveryKind.SLACK_UPDATE:
            assert delivery.slack_post
            show_closed(delivery.slack_post)
        case _:
            assert_never(kind)


def _send_to_channel(delivery: Delivery) -> None:
    channel = delivery.channel
    assert channel
    if channel.service == slack.SERVICE and delivery.approval:
        with noting_result(channel):
            post_request(slack.conversation_at(decrypt(channel.url)), delivery.approval, delivery.topic)
    else:
        send_to(channel, delivery.title, delivery.body)


def _audience(approval: Approval, topic: str) -> QuerySet[Member]:
    if topic != PersonalTopic.DECISION:
        return who_still_can(approval)
    starter = approval.workspace.members.filter(user=approval.attempt.execution.started_by_id)
    deciders = headlines.deciders(approval)
    # Whoever closed it has just seen that.
    return starter.exclude(user__username__in=deciders[-1:])


def _address(news: Delivery) -> None:
    """Add the request to a message for each person who is to hear of it, as things stand now."""
    assert news.approval
    contacts = Contact.objects.filter(user__in=_audience(news.approval, news.topic).values("user"))
    wanting = [contact for contact in contacts if news.topic in contact.topics]
    with write():
        # In the same transaction, so that a crash tells nobody twice.
        if not Delivery.objects.filter(pk=news.pk).delete()[0]:
            return
        for medium in media_in_use():
            messages = _gathering(medium, [contact.pk for contact in wanting if contact.medium == medium])
            Mention.objects.bulk_create(
                Mention(delivery=message, approval=news.approval, topic=news.topic) for message in messages
            )


def _gathering(medium: Medium, contact_ids: list[int]) -> list[Delivery]:
    """For each contact, the message that can still take a mention. It is put off a little, for any that follow."""
    now = timezone.now()
    due_at, until = now + QUIET[medium], now + LONGEST_GATHERING
    begun = Delivery.objects.filter(contact__in=contact_ids, gathers_until__isnull=False)
    # This also locks them, so none is taken for sending before its mention is stored.
    begun.update(due_at=Least("gathers_until", Value(due_at)))
    found = {message.contact_id: message for message in begun}
    new = (
        Delivery(kind=medium, contact_id=pk, due_at=due_at, gathers_until=until)
        for pk in contact_ids
        if pk not in found
    )
    return [*found.values(), *Delivery.objects.bulk_create(new)]


def _send_to_person(delivery: Delivery) -> None:
    contact = delivery.contact
    assert contact
    if not (mentions := _still_to_tell(delivery, contact)):
        return
    with noting_result(contact):
        if not contact.slack_id:
            _mail(contact.user.email, mentions)
        elif len(mentions) > _MOST_POSTED:
            slack.post_text(contact.slack_id, *_summary(mentions))
        else:
            for mention in mentions:
                post_request(contact.slack_id, mention.approval, mention.topic)
                with write(alone=False):
                    delivery.mentions.filter(approval=mention.approval).delete()


def _still_to_tell(delivery: Delivery, contact: Contact) -> list[Mention]:
    """The latest news of each request, without what is over, unwanted by now, or no longer this person's to see."""
    visible = delivery.mentions.filter(
        topic__in=contact.topics,
        approval__workspace__members__user=contact.user,
        approval__workspace__members__user__is_active=True,
    )
    latest = {each.approval_id: each for each in visible.select_related("approval__workspace").order_by("pk")}
    return [each for each in latest.values() if each.topic == PersonalTopic.DECISION or _is_open(each)]


def _is_open(mention: Mention) -> bool:
    return mention.approval.state == ApprovalState.PENDING


def _mail(address: str, mentions: Sequence[Mention]) -> None:
    approval, topic = mentions[0].approval, mentions[0].topic
    if len(mentions) > 1:
        subject, body = _summary(mentions)
    else:
        # Marked as a quotation, so that no line of the question can pass for Sayso's own link.
        question = "\n".join(f"> {line}" for line in clipped(headlines.question(approval), 1000).splitlines())
        remark = " ".join(headlines.comment(approval).split())
        invitation = (
            "Read it and decide. Opening the link decides nothing." if _is_open(mentions[0]) else "The request:"
        )
        paragraphs = (question, remark, headlines.facts(approval), f"{invitation}\n{headlines.url_of(approval)}")
        subject, body = headlines.title(approval, topic), "\n\n".join(filter(None, paragraphs))
    choices = page_url(approval.workspace, "settings", "messages")
    send_mail(address, revealed(subject), revealed(f"{body}\n\n-- \nChoose what Sayso sends you: {choices}\n"))


def _summary(mentions: Sequence[Mention]) -> tuple[str, str]:
    """A title and a list, in which what waits for the person comes first."""
    waiting = sum(map(_is_open, mentions))
    closed = len(mentions) - waiting
    counts = [f"{waiting} {'request needs' if waiting == 1 else 'requests need'} your decision"] * bool(waiting)
    counts += [f"{closed} of your requests {'has' if closed == 1 else 'have'} closed"] * bool(closed)
    listed = sorted(mentions, key=_is_open, reverse=True)[:_MOST_LISTED]
    paragraphs = [f"{headlines.title(each.approval, each.topic)}\n{headlines.url_of(each.approval)}" for each in listed]
    paragraphs += [f"And {len(mentions) - len(listed)} more."] * (len(listed) < len(mentions))
    inboxes = dict.fromkeys(page_url(each.approval.workspace, "inbox", "").rstrip("/") for each in mentions)
    return ", and ".join(counts), "\n\n".join(["\n".join(["Your inbox:", *inboxes]), *paragraphs])
