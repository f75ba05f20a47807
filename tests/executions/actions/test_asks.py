"""The limits on asking from outside, and what a refusal is not."""

import pytest

from executions.actions import asks
from executions.actions.asks import Ask, ask, cancel_ask
from executions.actions.decisions import Decision, decide_approval
from executions.models import Channel, Delivery
from flows.base.errors import TooOftenError

QUESTION = Ask("Go?", {}, {}, {}, {})


def test_an_account_has_a_limit_of_open_requests_and_of_requests_a_minute(member, monkeypatch):
    monkeypatch.setattr(asks, "MOST_OPEN", 2)
    monkeypatch.setattr(asks, "MOST_A_MINUTE", 3)
    first, _ = ask(member, QUESTION, "first"), ask(member, QUESTION)
    with pytest.raises(TooOftenError, match="2 open requests"):
        ask(member, QUESTION)
    assert ask(member, QUESTION, "first") == first
    cancel_ask(member, first.name)
    cancel_ask(member, ask(member, QUESTION).name)
    with pytest.raises(TooOftenError, match="3 times a minute"):
        ask(member, QUESTION)


def test_a_request_is_announced_and_its_denial_raises_no_alert(member):
    Channel.objects.create(workspace=member.workspace, name="all", topics=["approval_requested", "execution_failed"])
    request = ask(member, QUESTION)
    assert Delivery.objects.get().title == f"Approval needed: {request.name}, from owner"
    decide_approval(member, request.name, Decision("deny"))
    assert not Delivery.objects.exists()
