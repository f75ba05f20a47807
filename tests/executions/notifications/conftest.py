from datetime import timedelta

import pytest
from django.utils import timezone

from console import environment
from executions.actions.channels import set_channel
from executions.coordinator import tasks
from executions.models import Delivery
from executions.notifications.outbox import Topic
from tests.support.mailboxes import mail_server, webhook_receiver
from tests.support.slack_server import slack_server


@pytest.fixture
def send_after(time_machine):
    def send(**time):
        time_machine.move_to(timezone.now() + timedelta(**time), tick=False)
        for delivery_id in [*Delivery.objects.values_list("pk", flat=True)] * 2:
            tasks.send_notification(delivery_id)

    return send


@pytest.fixture
def send_all(send_after):
    """Work out who hears of what is due, let those messages gather, and send them."""

    def send(**time):
        send_after(**time)
        send_after(seconds=10)

    return send


@pytest.fixture
def hook(member, settings):
    settings.BASE_URL = "https://sayso.test"
    with webhook_receiver() as receiver:
        set_channel(member, "hook", f"json://127.0.0.1:{receiver.port}/in?+X-Key=k3y&-code=a%2Bb", list(Topic))
        yield receiver


@pytest.fixture
def mailbox(settings, monkeypatch):
    with mail_server() as mailbox:
        monkeypatch.setenv("SAYSO_EMAIL_URL", f"smtp://127.0.0.1:{mailbox.port}")
        settings.BASE_URL = "https://sayso.test"
        settings.MAIL_SERVER = environment.mail_server(settings.BASE_URL)
        yield mailbox


@pytest.fixture
def slack(settings, monkeypatch):
    with slack_server() as slack:
        for name, value in slack.env.items():
            monkeypatch.setenv(name, value)
        settings.BASE_URL, settings.SLACK_APP = "https://sayso.test", environment.slack_app()
        yield slack
