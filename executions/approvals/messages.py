"""Messages about requests: who hears of one, how a burst becomes one message, and what each delivery sends."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, assert_never

from django.db.models import QuerySet

from executions.approvals import headlines
from executions.approvals.eligibility import who_still_can
from executions.approvals.slack_posts import post_request, show_closed
from executions.engine.states import ApprovalState
from executions.models import Approval, Delivery, DeliveryKind, Mention
from executions.notifications import alerts, slack
from executions.notifications.mail import send_mail
from executions.notifications.outbox import media_in_use, page_url
from executions.notifications.sending import gathering, noting_result, send_to
from executions.notifications.services import inert, revealed
from flows.base.write import write
from flows.language.wording import clipped
from flows.workspaces.encryption import decrypt
from flows.workspaces.models import Contact, Member
from flows.workspaces.topics import PersonalTopic

# Up to this many requests are posted to Slack one by one, with their buttons. More are one list.
_MOST_POSTED = 3
_MOST_LISTED = 20


class _Request(NamedTuple):
    """The mention of a request."""

    approval: Approval
    topic: str
    title: str
    body: str

    @property
    def is_open(self) -> bool:
        return self.approval.state == ApprovalState.PENDING


def send_delivery(delivery: Delivery) -> None:
    """Raises ActionError if it did not get through."""
    match kind := DeliveryKind(delivery.kind):
        case DeliveryKind.CHANNEL:
            _send_to_channel(delivery)
        case DeliveryKind.NEWS:
            _take_news(delivery)
        case DeliveryKind.PEOPLE:
            _address(delivery)
        case DeliveryKind.EMAIL | DeliveryKind.SLACK:
            _send_to_person(delivery)
        case DeliveryKind.SLACK_UPDATE:
            assert delivery.slack_post
            show_closed(delivery.slack_post)
        case _:
            assert_never(kind)


def _take_news(news: Delivery) -> None:
    with write():
        # In the same transaction, so that a crash tells no channel twice.
        if not Delivery.objects.filter(pk=news.pk).delete()[0]:
            return
        if news.flow_id:
            alerts.take_news(news)
        elif news.channel_id:
            [message] = gathering(DeliveryKind.CHANNEL, "channel_id", [news.channel_id])
            words = {"topic": news.topic, "title": news.title, "body": news.body}
            Mention.objects.create(delivery=message, approval_id=news.approval_id, **words)


def _send_to_channel(delivery: Delivery) -> None:
    channel = delivery.channel
    assert channel
    if delivery.flow_id:
        alerts.send_alert(delivery)
    elif delivery.title:
        send_to(channel, delivery.title, delivery.body)
    elif requests := [each for each in _latest(delivery.mentions.all()) if each.is_open]:
        if channel.service == slack.SERVICE and len(requests) <= _MOST_POSTED:
            with noting_result(channel):
                _post_each(slack.conversation_at(decrypt(channel.url)), delivery, requests)
        elif len(requests) == 1:
            send_to(channel, requests[0].title, requests[0].body)
        else:
            paragraphs = (*_listed(requests, inert), *_inboxes(requests))
            send_to(channel, f"Approval needed: {len(requests):,} requests", "\n\n".join(paragraphs))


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
            contact_ids = [contact.pk for contact in wanting if contact.medium == medium]
            messages = gathering(DeliveryKind(medium), "contact_id", contact_ids)
            Mention.objects.bulk_create(
                Mention(delivery=message, approval=news.approval, topic=news.topic) for message in messages
            )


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
            _post_each(contact.slack_id, delivery, mentions)


def _post_each(conversation: str, delivery: Delivery, mentions: Sequence[_Request]) -> None:
    for mention in mentions:
        post_request(conversation, mention.approval, mention.topic)
        with write(alone=False):
            delivery.mentions.filter(approval=mention.approval).delete()


def _still_to_tell(delivery: Delivery, contact: Contact) -> list[_Request]:
    """Without what is over, unwanted by now, or no longer this person's to see."""
    visible = delivery.mentions.filter(
        topic__in=contact.topics,
        approval__workspace__members__user=contact.user,
        approval__workspace__members__user__is_active=True,
    )
    return [each for each in _latest(visible) if each.topic == PersonalTopic.DECISION or each.is_open]


def _latest(mentions: QuerySet[Mention]) -> list[_Request]:
    """The latest news of each request."""
    latest = {each.approval: each for each in mentions.select_related("approval__workspace").order_by("pk")}
    return [_Request(approval, each.topic, each.title, each.body) for approval, each in latest.items() if approval]


def _mail(address: str, mentions: Sequence[_Request]) -> None:
    approval, topic = mentions[0].approval, mentions[0].topic
    if len(mentions) > 1:
        subject, body = _summary(mentions)
    else:
        # Marked as a quotation, so that no line of the question can pass for Sayso's own link.
        question = "\n".join(f"> {line}" for line in clipped(headlines.question(approval), 1000).splitlines())
        remark = " ".join(headlines.comment(approval).split())
        invitation = "Read it and decide. Opening the link decides nothing." if mentions[0].is_open else "The request:"
        paragraphs = (question, remark, headlines.facts(approval), f"{invitation}\n{headlines.url_of(approval)}")
        subject, body = headlines.title(approval, topic), "\n\n".join(filter(None, paragraphs))
    choices = page_url(approval.workspace, "settings", "messages")
    send_mail(address, revealed(subject), revealed(f"{body}\n\n-- \nChoose what Sayso sends you: {choices}\n"))


def _summary(mentions: Sequence[_Request]) -> tuple[str, str]:
    """A title and a list, in which what waits for the person comes first."""
    waiting = sum(each.is_open for each in mentions)
    closed = len(mentions) - waiting
    counts = [f"{waiting} {'request needs' if waiting == 1 else 'requests need'} your decision"] * bool(waiting)
    counts += [f"{closed} of your requests {'has' if closed == 1 else 'have'} closed"] * bool(closed)
    inboxes = "\n".join(["Your inbox:", *_inboxes(mentions)])
    return ", and ".join(counts), "\n\n".join([inboxes, *_listed(mentions)])


def _listed(mentions: Sequence[_Request], as_text: Callable[[str], str] = str) -> list[str]:
    listed = sorted(mentions, key=lambda each: each.is_open, reverse=True)[:_MOST_LISTED]
    titles = ((headlines.title(each.approval, each.topic), headlines.url_of(each.approval)) for each in listed)
    more = [f"And {len(mentions) - len(listed)} more."] * (len(listed) < len(mentions))
    return [*(f"{as_text(title)}\n{url}" for title, url in titles), *more]


def _inboxes(mentions: Sequence[_Request]) -> list[str]:
    return list(dict.fromkeys(page_url(each.approval.workspace, "inbox", "").rstrip("/") for each in mentions))
