"""Mail to people, through a real SMTP server."""

from datetime import timedelta
from urllib.parse import quote

import pytest
from django.utils import timezone

from console import environment
from console.operations.doctor import stored
from executions.actions.asks import Ask, ask
from executions.actions.contacts import MOST_SENT, mail_code, try_contact
from executions.actions.cover import name_delegate
from executions.actions.decisions import escalate_approval
from executions.actions.start import start_execution
from executions.models import Delivery
from flows.base.errors import ConflictError, ForbiddenError, InvalidError, TooOftenError
from flows.workspaces.accounts import add_user
from flows.workspaces.contacts import choose_topics, remove_contact, set_email, verify_email
from flows.workspaces.members import remove_member
from flows.workspaces.models import Member
from flows.workspaces.roles import Role
from flows.workspaces.secrets import set_secret
from flows.workspaces.topics import Medium
from tests.executions.by_hand import decide, fresh, launch, open_request, save
from tests.support.flow_builders import approval, script
from tests.support.mailboxes import LOGIN, mail_server, text_of, write_certificate


def person(name, role=Role.EDITOR, workspace="default"):
    member = add_user(name, workspace, role)
    set_email(member.user, f"{name}@x.test", by=None)
    return member


def taken(mailbox):
    """Each mail's reader and the start of its subject. The mailbox is left empty."""
    found = sorted((mail["To"].partition("@")[0], mail["Subject"].partition(":")[0]) for mail in mailbox.received)
    mailbox.received.clear()
    return found


def test_approvers_hear_of_a_request_its_escalation_and_its_end_and_the_starter_of_the_decision(
    member, mailbox, send_all
):
    set_email(member.user, "owner@x.test", by=None)
    first, second, _, _ = map(person, ("first", "second", "third", "bystander"))
    person("stranger", workspace="other")
    later = [{"after_seconds": 100, "to": ["user:second", "user:third"]}]
    launch(member, approval(approvers=["user:first"], escalate=later, wait_seconds=1200))
    send_all()
    [mail] = mailbox.received
    assert f"\nhttps://sayso.test/w/default/inbox/{open_request().name}\n" in text_of(mail)
    assert (mail["From"], taken(mailbox)) == ("Sayso <sayso@sayso.test>", [("first", "Approval needed")])

    choose_topics(first.user, Medium.EMAIL, ["reminder"])
    send_all(seconds=100)
    escalate_approval(open_request().pk)
    send_all()
    assert taken(mailbox) == [("second", "Approval escalated"), ("third", "Approval escalated")]
    remove_member(member, "third")
    send_all(seconds=800)
    assert taken(mailbox) == [("first", "Approval expires soon"), ("second", "Approval expires soon")]

    decide(second, "deny", comment="Not today.")
    send_all()
    assert "Comment: Not today." in text_of(mailbox.received[0])
    assert (taken(mailbox), Delivery.objects.count()) == ([("owner", "Denied by second")], 0)


def test_a_delegate_hears_and_a_barred_starter_does_not(member, mailbox, send_all):
    starter, away, delegate = person("starter"), person("away"), person("delegate", Role.VIEWER)
    Member.objects.filter(pk=away.pk).update(delegate=delegate, away_until=timezone.now() + timedelta(days=1))
    launch(starter, approval(approvers=["user:away", "user:starter"], self_approval=False))
    send_all()
    assert [name for name, _ in taken(mailbox)] == ["away", "delegate"]


def test_a_new_delegate_hears_once_of_what_already_waits(member, mailbox, send_all):
    away, _ = person("away"), person("delegate", Role.VIEWER)
    for terms in ({}, {}, {"exclude": ["user:delegate"]}, {"approvers": ["user:away", "role:viewer"]}):
        launch(member, approval(**{"approvers": ["user:away"]} | terms))
    send_all()
    taken(mailbox)
    for days in (1, 2):
        name_delegate(away, "away", "delegate", timezone.now() + timedelta(days=days))
    send_all()
    assert taken(mailbox) == [("delegate", "2 requests need your decision")]


def test_sixty_requests_at_once_are_one_message(member, mailbox, send_after):
    person("approver")
    flow = save(member, approval())
    for number in range(60):
        start_execution(member, flow, {})
        if number % 10 == 9:
            send_after(seconds=5)
    send_after(seconds=10)
    [mail] = mailbox.received
    assert mail["Subject"] == "60 requests need your decision"
    assert (text_of(mail).count("/inbox/"), "And 40 more." in text_of(mail)) == (20, True)


def test_a_steady_stream_of_requests_is_not_held_back_for_ever(member, mailbox, send_after):
    person("approver")
    flow = save(member, approval())
    for _ in range(9):
        start_execution(member, flow, {})
        send_after(seconds=9)
    assert len(mailbox.received) == 1


@pytest.mark.parametrize("meanwhile", ["decided", "removed", "muted", "no email"])
def test_what_is_over_by_the_time_of_sending_is_not_sent(member, mailbox, send_after, send_all, meanwhile):
    approver = person("approver")
    launch(member, approval())
    send_after()
    {
        "decided": lambda: decide(member),
        "removed": lambda: remove_member(member, "approver"),
        "muted": lambda: choose_topics(approver.user, Medium.EMAIL, []),
        "no email": lambda: remove_contact(approver.user, Medium.EMAIL, by=None),
    }[meanwhile]()
    send_all()
    assert mailbox.received == []


def test_a_question_is_masked_and_stays_text(member, mailbox, send_all):
    person("approver")
    set_secret(member, "KEY", "s3cret-value")
    use = script("use", template={"env": {"KEY": "${{ secrets.KEY }}"}}, needs=["ask"])
    launch(member, approval(target="Größe s3cret-value?\nBcc: other@x.test\n<b>\u202e"), use)
    send_all()
    [mail] = mailbox.received
    assert (mail["Subject"].strip(), mail["Bcc"]) == ("Approval needed: Größe ***? Bcc: other@x.test <b>U+202E", None)
    assert text_of(mail).startswith("> Größe ***?\n> Bcc: other@x.test\n> <b>U+202E\n")
    assert mail.get_content_type() == "text/plain"


def test_a_request_from_outside_is_mailed_and_again_after_the_server_refused_it(member, mailbox, send_all):
    approver = person("approver")
    ask(member, Ask("Drop the table?", {}, {}, {}, {}))
    mailbox.answer = "451 Try later"
    send_all()
    assert approver.user.contacts.get().last_error == "The mail server refused the message."
    assert "to approver failed. The mail server refused" in stored.notifications().text
    mailbox.answer = "250 OK"
    send_all()
    [mail] = mailbox.received
    assert ("Asked by owner" in text_of(mail), approver.user.contacts.get().last_error) == (True, "")


def test_an_address_counts_only_once_its_own_code_comes_back(member, mailbox, time_machine):
    def code_for(user, address):
        mail_code(user, address)
        return text_of(mailbox.received[-1]).split()[0]

    user, other = member.user, add_user("other", "default", Role.VIEWER).user
    replaced, code = code_for(user, "typo@x.test"), code_for(user, " Me@X.test")
    for who, wrong in ((user, replaced), (other, code), (user, "")):
        with pytest.raises(InvalidError, match="code is wrong"):
            verify_email(who, wrong)
    assert fresh(user).email == ""
    verify_email(user, code.lower())
    assert fresh(user).email == "me@x.test"
    with pytest.raises(ConflictError, match="Another account"):
        verify_email(other, code_for(other, "me@x.test"))
    late = code_for(other, "other@x.test")
    time_machine.move_to(timezone.now() + timedelta(minutes=16))
    with pytest.raises(InvalidError, match="expired"):
        verify_email(other, late)


@pytest.mark.parametrize("address", ["", "me", "a@x.test, b@x.test", "a@x.test\nBcc: b@x.test", "\u212a@x.test"])
def test_what_is_no_single_address_is_refused(member, mailbox, address):
    with pytest.raises(InvalidError, match="not an email address"):
        mail_code(member.user, address)


def test_giving_up_an_address_lifts_no_exclusion(member):
    author = person("author")
    remove_contact(author.user, Medium.EMAIL, by=author.user)
    launch(member, approval(exclude=["user:author@x.test"]))
    with pytest.raises(ForbiddenError, match="excludes you"):
        decide(author)


def test_an_account_cannot_flood_a_mailbox(member, mailbox):
    for _ in range(MOST_SENT):
        mail_code(member.user, "stranger@x.test")
    with pytest.raises(TooOftenError):
        mail_code(member.user, "stranger@x.test")
    assert len(mailbox.received) == MOST_SENT


@pytest.mark.parametrize(("mode", "scheme"), [("starttls", "smtp"), ("ssl", "smtps")])
def test_mail_goes_over_tls_only_to_a_known_certificate(member, settings, monkeypatch, tmp_path, mode, scheme):
    user, certificate = person("me").user, write_certificate(tmp_path / "mail.pem")
    with mail_server(mode, certificate) as mailbox:
        login = ":".join(quote(each, safe="") for each in LOGIN)
        monkeypatch.setenv("SAYSO_EMAIL_URL", f"{scheme}://{login}@127.0.0.1:{mailbox.port}?tls=on")
        settings.MAIL_SERVER = environment.mail_server("")
        with pytest.raises(ConflictError, match="secure connection could not be made"):
            try_contact(user, Medium.EMAIL)
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        try_contact(user, Medium.EMAIL)
    assert [mail["From"] for mail in mailbox.received] == [f"Sayso <{LOGIN[0]}>"]


def test_a_server_with_neither_mail_nor_slack_stores_nothing_for_people(member):
    person("approver")
    launch(member, approval())
    decide(member)
    assert not Delivery.objects.exists()
