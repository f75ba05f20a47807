"""Each `verify` scheme, and webhooks that send an event."""

import base64
import hmac
import json
import time

import pytest

from executions.models import Execution, Firing, KeyedEvent
from executions.triggers.pausing import held_count, pause, resume
from flows.language.yaml_format.reader import read
from flows.models import Trigger
from flows.workspaces.secrets import set_secret
from tests.executions.by_hand import fresh, launch
from tests.support.flow_builders import event, flow_source

KEY = b"twenty-four random bytes"
SECRET = "whsec_" + base64.b64encode(KEY).decode()
BODY = b'{"id": "evt_1", "event_id": "Ev1", "type": "paid"}'


def stripe(body, at):
    signature = hmac.new(SECRET.encode(), b"%d.%b" % (at, body), "sha256").hexdigest()
    return {"Stripe-Signature": f"t={at},v1={'0' * 64},v1={signature},v0={'1' * 64}"}


def slack(body, at):
    signature = hmac.new(SECRET.encode(), b"v0:%d:%b" % (at, body), "sha256").hexdigest()
    return {"X-Slack-Signature": f"v0={signature}", "X-Slack-Request-Timestamp": str(at)}


def standard(body, at):
    signature = base64.b64encode(hmac.digest(KEY, b"msg_1.%d.%b" % (at, body), "sha256")).decode()
    return {"webhook-id": "msg_1", "webhook-timestamp": str(at), "webhook-signature": f"v1,b2xk v1,{signature}"}


@pytest.fixture
def signed(hook, member):
    set_secret(member, "HOOK", SECRET)
    return lambda verify: hook(verify=verify)


@pytest.mark.parametrize(
    ("verify", "sign"), [("stripe", stripe), ("slack", slack), ("standard-webhooks", standard), ("gitlab", standard)]
)
def test_only_a_fresh_signature_of_this_body_is_taken_and_only_once(signed, verify, sign):
    deliver, now = signed(verify), int(time.time())
    for proof in (
        sign(BODY, now - 400),
        sign(BODY, now + 400),
        sign(b"{}", now),
        {"Authorization": f"Bearer {SECRET}"},
    ):
        assert deliver(BODY, proof=proof).status_code == 401
    assert "more than 5 minutes" in Firing.objects.earliest("pk").reason
    assert deliver(BODY, proof=sign(BODY, now - 200)).json()["outcome"] == "started"
    assert deliver(BODY, proof=sign(BODY, now)).json()["outcome"] == "skipped"
    assert Execution.objects.count() == 1


def test_a_signature_of_another_version_does_not_count_for_stripe(signed):
    header = stripe(BODY, int(time.time()))["Stripe-Signature"].replace("v1=", "v0=")
    assert signed("stripe")(BODY, proof={"Stripe-Signature": header}).status_code == 401


def test_gitlab_sends_the_secret_itself_which_no_flow_can_read(signed):
    deliver = signed("gitlab")
    assert deliver(proof={"X-Gitlab-Token": SECRET[:-1]}).status_code == 401
    assert deliver(proof={"X-Gitlab-Token": SECRET, "X-Gitlab-Event": "Push Hook"}).status_code == 202
    assert Firing.objects.latest("pk").event == "Push Hook"
    trigger = {"webhook": "push", "secret": "HOOK", "when": "headers.X_Gitlab_Token"}
    assert read(flow_source(event(), triggers=[trigger])).valid
    assert not read(flow_source(event(), triggers=[trigger | {"verify": "gitlab"}])).valid


def test_slack_gets_its_challenge_back_and_200_for_a_command(signed):
    deliver, now = signed("slack"), int(time.time())
    check = json.dumps({"type": "url_verification", "challenge": "abc"}).encode()
    assert deliver(check, proof=slack(check, now)).json() == {"challenge": "abc"}
    command = b"command=%2Fdeploy&text=web"
    answers = [deliver(command, proof=slack(command, now), kind="application/x-www-form-urlencoded") for _ in range(2)]
    assert [(each.status_code, each.json()["outcome"]) for each in answers] == [(200, "started"), (200, "skipped")]


def test_a_secret_that_is_no_base64_is_named_in_the_log(hook):
    assert hook(verify="standard-webhooks")(BODY, proof=standard(BODY, int(time.time()))).status_code == 401
    assert "not `whsec_` and base64" in Firing.objects.get().reason


@pytest.fixture
def callback(hook):
    return hook(event="paid", key="${{ body.order }}", inputs={})


def waiting(member):
    return launch(
        member, event(name="paid", key="42"), name="ship", outputs={"total": "${{ steps.wait.json.sum.total }}"}
    )


def test_a_delivery_sends_its_body_as_the_event_once(member, callback):
    first, second = waiting(member), waiting(member)
    body = b'{"order": 42, "sum": {"total": 12.50}}'
    sent, repeated = (callback(body, {"Idempotency-Key": "d1"}) for _ in range(2))
    assert (sent.status_code, sent.json()["outcome"], sent.json()["execution"]) == (202, "sent", first.name)
    assert (repeated.json()["outcome"], fresh(first).outputs) == ("skipped", {"total": "12.50"})
    assert (fresh(second).state, Execution.objects.count()) == ("Waiting", 2)
    assert (callback({"other": 1}).status_code, KeyedEvent.objects.count()) == (422, 1)


def test_a_delivery_with_no_room_for_its_event_is_refused_and_logged(callback, monkeypatch):
    monkeypatch.setattr("executions.actions.keyed_events.MOST_UNTAKEN", 0)
    assert (callback({"order": 42}).status_code, KeyedEvent.objects.count()) == (429, 0)
    assert "no room" in Firing.objects.get().reason


def test_a_key_is_read_in_brackets(hook):
    hook(event="paid", key="${{ body['order.id'] }}", inputs={})({"order.id": 42})
    assert KeyedEvent.objects.get().key == "42"


@pytest.mark.parametrize(("choice", "state"), [("run", "Succeeded"), ("cancel", "Waiting")])
def test_a_paused_webhook_holds_its_events(member, callback, choice, state):
    trigger = pause(member, "deploy", Trigger.objects.get(name="push").pk)
    assert callback({"order": 42}).json()["outcome"] == "held"
    execution = waiting(member)
    assert (execution.state, held_count(trigger)) == ("Waiting", 1)
    resume(member, "deploy", trigger.pk, choice)
    assert (fresh(execution).state, held_count(trigger)) == (state, 0)


def test_a_delivery_whose_unique_key_has_an_execution_is_skipped(hook):
    deliver = hook(value="${{ body.order }}", spec={"unique_key": "${{ inputs.value }}"})
    first, second = (deliver({"order": 42}).json() for _ in range(2))
    assert (second["outcome"], second["execution"]) == ("skipped", first["execution"])


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"event": "paid"}, "by a `key`"),
        ({"key": "${{ body.id }}"}, "belongs to an event"),
        ({"event": "paid", "key": "${{ inputs.order }}"}, "A webhook cannot read"),
        ({"event": "paid", "key": "A", "inputs": {"order": "A"}}, "Remove its `inputs`"),
    ],
)
def test_an_event_and_its_key_go_together(fields, message):
    trigger = {"webhook": "push", "secret": "HOOK"} | fields
    [found] = read(flow_source(event(), inputs=[{"name": "order", "required": True}], triggers=[trigger])).diagnostics
    assert message in found.message
