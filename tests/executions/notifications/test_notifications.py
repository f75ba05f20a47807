from urllib.parse import quote

import pytest
from apprise.plugins.pagerduty import PAGERDUTY_API_LOOKUP

from executions.actions.channels import set_channel, try_channel
from executions.coordinator import tasks
from executions.models import Channel, Delivery
from executions.notifications import sending
from executions.notifications.outbox import Topic, announce_orphaned
from executions.notifications.sending import PAUSES
from flows.base.errors import ConflictError, InvalidError
from flows.workspaces.secrets import set_secret
from tests.executions.by_hand import decide, fresh, launch, save, work_until_idle
from tests.support.client import body_of, until
from tests.support.flow_builders import approval, call, script
from tests.support.mailboxes import LOGIN, mail_server, webhook_receiver, write_certificate
from tests.support.server import Server, free_port


def titles(receiver):
    return [message["title"] for message in receiver.received]


def test_a_secret_in_the_question_is_masked(member, hook, send_all):
    set_secret(member, "KEY", "s3cret-value")
    use = script("use", template={"env": {"KEY": "${{ secrets.KEY }}"}}, needs=["ask"])
    launch(member, approval(target="Use s3cret-value?"), use)
    send_all(minutes=1)
    assert [message["message"].splitlines()[0] for message in hook.received] == ["Use ***?"]


def test_a_request_is_announced_once_and_again_shortly_before_it_expires(member, hook, send_all):
    execution = launch(member, approval(wait_seconds=1200))
    assert hook.received == []
    send_all(minutes=14)
    [message] = hook.received
    assert message["message"] == f"May it run?\n\nhttps://sayso.test/w/default/inbox/{execution.name}.ask.1"
    assert (message["headers"]["X-Key"], message["path"]) == ("k3y", "/in?code=a%2Bb")
    send_all(minutes=1)
    assert titles(hook) == [
        f"Approval {news}: {execution.name}, step ask" for news in ("needed", "expires in 5 minutes")
    ]


def test_a_decided_request_is_mentioned_no_more(member, hook, send_all):
    launch(member, approval())
    decide(member)
    send_all(days=2)
    assert hook.received == []


def test_a_failure_is_announced_for_the_root_alone_and_only_where_it_is_wanted(member, hook, send_all):
    set_channel(member, "quiet", f"json://127.0.0.1:{hook.port}", [Topic.APPROVAL_REQUESTED])
    root = launch(member, call("sub", save(member, script("a", "exit 3"))))
    work_until_idle()
    send_all(seconds=0)
    assert titles(hook) == [f"Failed: {root.name}"]


@pytest.mark.parametrize("is_in_child", [False, True])
def test_a_denial_is_its_own_topic_and_no_failure(member, hook, send_all, is_in_child):
    launch(member, call("sub", save(member, approval())) if is_in_child else approval())
    work_until_idle()
    decide(member, "deny", comment="Too much.")
    work_until_idle()
    send_all(seconds=0)
    [message] = hook.received
    assert message["title"].startswith("Denied: ")
    assert message["message"].startswith("Denied by owner: Too much.\n\nMay it run?")


def test_a_handler_that_fails_after_a_denial_is_a_failure(member, hook, send_all):
    launch(member, approval(), script("tidy", "false", needs="ask", run_on="failure"))
    decide(member, "deny")
    work_until_idle()
    send_all(seconds=0)
    assert [title.partition(":")[0] for title in titles(hook)] == ["Denied", "Failed"]


def test_a_service_that_is_down_is_tried_again_and_holds_nothing_up(member, hook, send_after, send_all):
    hook.status = 503
    execution = launch(member, script("a", "false"))
    work_until_idle()
    send_all(seconds=0)
    assert (fresh(execution).state, bool(Channel.objects.get().last_error)) == ("Failed", True)
    hook.status = 200
    send_after(seconds=9)
    assert hook.received == []
    send_after(seconds=1)
    assert (len(hook.received), Channel.objects.get().last_error, Delivery.objects.count()) == (1, "", 0)


def test_a_dead_service_is_given_up_in_the_end(member, send_after):
    set_channel(member, "dead", f"json://127.0.0.1:{free_port()}", [Topic.EXECUTION_FAILED])
    launch(member, script("a", "false"))
    work_until_idle()
    send_after(seconds=0)
    for _ in range(len(PAUSES) + 1):
        assert Delivery.objects.exists()
        send_after(days=1)
    assert not Delivery.objects.exists()
    with pytest.raises(ConflictError, match="could not be reached"):
        try_channel(member, "dead")


def test_a_message_that_meets_an_unexpected_error_is_given_up_too(member, send_after, monkeypatch):
    set_channel(member, "odd", f"json://127.0.0.1:{free_port()}", [Topic.EXECUTION_FAILED])
    launch(member, script("a", "false"))
    work_until_idle()
    tries = []
    monkeypatch.setattr(sending, "send", lambda *message: tries.append(message) or {}["hunter2"])
    for _ in range(len(PAUSES) + 2):
        send_after(days=1)
    assert (len(tries), Delivery.objects.count()) == (len(PAUSES) + 1, 0)
    assert Channel.objects.get().last_error.endswith("The server's log has the cause.")


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("json://127.0.0.1:{hook}/hunter2", "answered with HTTP status 404"),
        ("mailto://me:hunter2@127.0.0.1:{mail}?from=a@x.test", "refused the username or the password"),
        ("mailtos://me:hunter2@127.0.0.1:{mail}?from=a@x.test", "does not offer that encryption"),
        ("mailtos://me:hunter2@127.0.0.1:{mail}?from=a@x.test&mode=ssl", "secure connection could not be made"),
    ],
)
def test_a_failure_gives_its_cause_and_not_the_address(member, hook, caplog, url, cause):
    hook.status = 404
    with mail_server() as mailbox:
        set_channel(member, "failing", url.format(hook=hook.port, mail=mailbox.port), [])
        with pytest.raises(ConflictError, match=cause) as failure:
            try_channel(member, "failing")
    assert not any(part in str(failure.value) + caplog.text for part in ("hunter2", "127.0.0.1"))


@pytest.mark.parametrize("status", [301, 302, 303, 307, 308])
def test_a_redirect_does_not_count_as_sent(member, hook, send_all, status):
    hook.status = status
    launch(member, approval())
    send_all(seconds=0)
    channel = Channel.objects.get()
    assert (channel.last_sent_at, Delivery.objects.filter(tries=1).count()) == (None, 1)
    assert f"status {status}. That is a redirect" in channel.last_error


def test_an_address_can_ask_for_redirects_to_be_followed(member, hook):
    hook.status = 302
    set_channel(member, "hook", f"json://127.0.0.1:{hook.port}?redirect=yes", [])
    try_channel(member, "hook")
    assert Channel.objects.get().last_sent_at


@pytest.fixture
def pager(member, hook, monkeypatch):
    monkeypatch.setitem(PAGERDUTY_API_LOOKUP, "us", f"http://127.0.0.1:{hook.port}")
    set_channel(member, "hook", "pagerduty://routing@key", list(Topic))
    return hook


def test_a_long_message_fits_pagerdutys_summary_and_keeps_its_link(member, pager, send_all):
    execution = launch(member, approval(target="Größe? " * 200))
    send_all(seconds=0)
    [summary] = [event["payload"]["summary"] for event in pager.received]
    assert len(summary) == 1024
    assert summary.startswith(f"Approval needed: {execution.name}, step ask\r\nGröße?")
    assert summary.endswith(f"…\n\nhttps://sayso.test/w/default/inbox/{execution.name}.ask.1")


def test_a_long_list_of_links_loses_whole_ones(member, pager, send_all):
    announce_orphaned(member.workspace, "ann", [f"flow-{number}" for number in range(50)])
    send_all(seconds=0)
    [summary] = [event["payload"]["summary"] for event in pager.received]
    assert 950 < len(summary) <= 1024
    assert summary.endswith("/triggers\n…")


def address_of(mailbox):
    login = ":".join(quote(each, safe="") for each in LOGIN)
    return f"mailtos://{login}@127.0.0.1:{mailbox.port}?from=sayso@x.test&to=team@x.test&mode={mailbox.mode}"


@pytest.mark.parametrize("mode", ["starttls", "ssl"])
@pytest.mark.parametrize(("address", "is_trusted"), [("127.0.0.1", False), ("127.0.0.2", True)])
def test_no_mail_goes_past_an_unknown_certificate_or_anothers(member, tmp_path, monkeypatch, mode, address, is_trusted):
    certificate = write_certificate(tmp_path / "mail.pem", address)
    if is_trusted:
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    with mail_server(mode, certificate) as mailbox:
        set_channel(member, "mail", address_of(mailbox), [])
        with pytest.raises(ConflictError, match="secure connection could not be made"):
            try_channel(member, "mail")
    assert mailbox.received == []


def test_a_server_mails_over_tls_with_links_to_its_public_address(tmp_path):
    certificate = write_certificate(tmp_path / "mail.pem")
    with (
        mail_server("starttls", certificate) as upgraded,
        mail_server("ssl", certificate) as secure,
        Server(tmp_path, SAYSO_PUBLIC_URL="https://sayso.test:8443", SSL_CERT_FILE=str(certificate)) as server,
    ):
        admin = server.client()
        for mailbox in (upgraded, secure):
            body_of(admin.put(f"/notifications/{mailbox.mode}", json={"url": address_of(mailbox)}))
        request, failed = admin.launch(approval()).approval(), admin.launch(script("a", "false"))
        until(lambda: len(upgraded.received) == len(secure.received) == 2)
    pages = "https://sayso.test:8443/w/default"
    for mailbox in (upgraded, secure):
        links = {mail.get_body(["plain"]).get_content().split()[-1] for mail in mailbox.received}
        assert links == {f"{pages}/inbox/{request['name']}", f"{pages}/executions/{failed.name}"}


def test_a_channel_is_sent_one_message_at_a_time(member, hook, monkeypatch):
    for _ in range(2):
        announce_orphaned(member.workspace, "ann", [])
    first, second = Delivery.objects.values_list("pk", flat=True)
    monkeypatch.setattr(sending, "send", lambda *_: tasks.send_notification(second))
    tasks.send_notification(first)
    assert [Delivery.objects.filter(pk=pk).exists() for pk in (first, second)] == [False, True]


def test_text_from_a_flow_stays_text_in_an_email(member, send_all):
    with mail_server() as mailbox:
        address = f"mailto://127.0.0.1:{mailbox.port}?from=sayso@example.com&to=team@example.com"
        set_channel(member, "mail", address, [Topic.APPROVAL_REQUESTED])
        launch(member, approval(target="<a href=x>Click</a>\nBcc: other@example.com <!channel> @everyone [a](b)"))
        send_all(seconds=0)
    [mail] = mailbox.received
    assert (mail["To"], mail["Bcc"]) == ("team@example.com", None)
    text = mail.get_body().get_content()
    assert "Click" in text
    assert not any(markup in text for markup in ("<a href=x", "<!", "@everyone", "]("))


@pytest.mark.parametrize(
    "url",
    [
        "syslog://",
        "slack://T1/B2/C3?template=/etc/passwd",
        "slack://T1/B2/C3?to=general;TEMPLATE=/etc/passwd",
        "slack://T1/B2/C3?%20template=/etc/passwd",
        "mailtos://user:hunter2@example.com?pgpkey=/etc/passwd",
        "slack://hunter2",
        "https://example.com/hunter2",
    ],
)
def test_an_address_that_is_wrong_or_reaches_this_machine_is_refused_without_being_repeated(member, caplog, url):
    with pytest.raises(InvalidError) as refusal:
        set_channel(member, "bad", url, [])
    assert "hunter2" not in str(refusal.value) + caplog.text


def test_a_server_sends_by_itself_links_to_its_own_page_and_never_shows_the_address(server, outsider):
    with webhook_receiver() as receiver:
        body_of(outsider.put("/notifications/hook", json={"url": f"json://127.0.0.1:{receiver.port}/hunter2"}))
        request = outsider.launch(approval()).approval()
        [message] = until(lambda: receiver.received)
        body_of(outsider.post("/notifications/hook/test"))
        assert "hunter2" not in outsider.get("/notifications").text + outsider.get("/audit").text
        body_of(outsider.delete("/notifications/hook"))
    link = message["message"].split()[-1]
    assert link == f"{server.url}/w/{outsider.workspace}/inbox/{request['name']}"
    outsider.get(link)
    assert body_of(outsider.get(f"/approvals/{request['name']}"))["state"] == "Pending"
    # Other tests expect this account's inbox to be empty.
    body_of(outsider.decide(request))
