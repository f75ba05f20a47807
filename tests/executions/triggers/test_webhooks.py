import hmac
import json
from datetime import timedelta
from urllib.parse import urlencode

import pytest

from executions.actions.start import start_execution
from executions.models import Attempt, Execution, Firing
from executions.runners import launch
from executions.triggers import firing, webhooks
from executions.triggers.proofs import reveal_token
from flows.models import Trigger
from flows.triggers import set_paused
from flows.workspaces.secrets import delete_secret, set_secret
from tests.executions.by_hand import save, work_until_idle
from tests.flow_builders import approval, call, script

SECRET = "a-long-random-value"
FORM = "application/x-www-form-urlencoded"


def signature(body, secret=SECRET):
    return {"X-Hub-Signature-256": "sha256=" + hmac.new(secret.encode(), body, "sha256").hexdigest()}


@pytest.fixture
def hook(member, client):
    """Saves a flow with a webhook, and gives the means to call that."""
    set_secret(member, "HOOK", SECRET)

    def deliver(body=b"{}", headers=None, *, proof=None, kind="application/json", path="default/deploy/push"):
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        headers = (signature(body) if proof is None else proof) | (headers or {})
        return client.post(f"/hooks/{path}", body, content_type=kind, headers=headers)

    def make(*steps, value="fixed", **fields):
        trigger = {"webhook": "push", "secret": "HOOK", "inputs": {"value": value}} | fields
        triggers = [trigger, {"webhook": "other", "secret": "HOOK"}]
        save(member, *(steps or [approval()]), name="deploy", inputs=[{"name": "value"}], triggers=triggers)
        return deliver

    return make


def last_reason():
    return Firing.objects.order_by("pk").last().reason


BODY = '{"ref": "é & ü+", "total": 1.10, "draft": false, "commits": [{"id": "c1", "tags": ["a"]}], "none": null}'


@pytest.mark.parametrize(
    ("kind", "body"),
    [
        ("application/json", BODY),
        ("application/json; charset=utf-8", "\ufeff" + BODY),
        (FORM, urlencode({"payload": BODY})),
        (FORM, BODY),
    ],
)
def test_inputs_read_the_body_and_the_headers(hook, kind, body):
    names = ["ref", "total", "draft", "commits.0.id", "commits.0.tags", "none", "commits.1.id", "ref.x"]
    deliver = hook(value="|".join(f"${{{{ body.{name} }}}}" for name in names) + "${{ headers.x-GitHub-event }}")

    answer = deliver(body.encode(), {"X-GitHub-Event": "push"}, kind=kind)

    execution = Execution.objects.get()
    assert (answer.status_code, answer.json()["execution"]) == (202, execution.name)
    assert execution.inputs == {"value": 'é & ü+|1.10|false|c1|["a"]|||push'}


def test_a_plain_form_is_read_by_its_fields(hook):
    hook(value="${{ body.text }}")(b"text=two+words", kind=FORM)
    assert Execution.objects.get().inputs == {"value": "two words"}


def test_a_ping_a_false_condition_and_a_pause_start_nothing(member, hook):
    deliver = hook(when="body.action != 'closed'")
    assert deliver({"zen": "…"}, {"X-GitHub-Event": "ping"}).status_code == 200
    assert deliver({"action": "closed"}).status_code == 200
    assert 'body.action is "closed"' in last_reason()
    set_paused(member, "deploy", Trigger.objects.get(name="push").pk, True)
    assert deliver().json() == {"outcome": "skipped", "detail": "The webhook was paused.", "execution": None}
    assert not Execution.objects.exists()


@pytest.mark.parametrize("header", ["X-GitHub-Delivery", "Idempotency-Key"])
def test_a_repeat_starts_nothing_even_after_a_save(hook, header):
    first = hook()(headers={header: "1"}).json()["execution"]
    deliver = hook(value="changed")
    again = deliver(headers={header: "1"})
    assert (again.status_code, again.json()["execution"]) == (200, first)
    assert deliver(headers={header: "2"}).status_code == 202
    assert deliver(headers={header: "1"}, path="default/deploy/other").status_code == 202


def test_a_token_opens_its_own_webhook_until_the_secret_changes(member, hook):
    deliver = hook()
    token = reveal_token(member, "deploy", Trigger.objects.get(name="push").pk)
    bearer = {"Authorization": f"Bearer {token}"}
    assert deliver(b"", proof=bearer).status_code == 202
    assert deliver(proof=bearer, path="default/deploy/other").status_code == 401
    set_secret(member, "HOOK", "from-a-file\n")
    assert deliver(proof=bearer).status_code == 401
    assert deliver(proof={"Authorization": "bearer from-a-file"}).status_code == 202


@pytest.mark.parametrize(
    ("proof", "cause"),
    [
        ({}, "no signature"),
        (signature(b"{}", "wrong"), "not made from this body"),
        (signature(b"{ }"), "not made from this body"),
        ({"X-Hub-Signature-256": "sha256=é"}, "not made from this body"),
        ({"Authorization": "Bearer "}, "bearer token was not"),
        ({"Authorization": f"Basic {SECRET}"}, "no signature"),
    ],
)
def test_only_the_log_says_what_is_wrong_with_a_proof(hook, proof, cause):
    deliver = hook()
    wrong, unknown = deliver(proof=proof), deliver(path="default/absent/push")
    assert (wrong.status_code, wrong.content) == (unknown.status_code, unknown.content)
    assert wrong.status_code == 401
    assert cause in last_reason()
    assert not Execution.objects.exists()


def test_without_its_secret_a_webhook_is_shut_and_people_still_start_the_flow(member, hook):
    deliver = hook()
    delete_secret(member, "HOOK")
    assert deliver(proof=signature(b"{}", "")).status_code == 401
    assert "HOOK is not set" in last_reason()
    assert start_execution(member, "deploy", {}).trigger_kind == ""


@pytest.mark.parametrize(
    ("body", "cause"),
    [(b"{oops", "not valid JSON"), ({"text": "\0"}, "holds a NUL"), ({"text": "x" * 70_000}, "over the limit")],
    ids=["not-json", "nul", "long"],
)
def test_a_delivery_that_failed_says_why_and_can_be_sent_again(hook, body, cause):
    deliver = hook(value="${{ body.text }}")
    answer = deliver(body, {"X-GitHub-Delivery": "1"})
    assert (answer.status_code, answer.json()["detail"]) == (422, last_reason())
    assert cause in last_reason()
    assert deliver({"text": "fine"}, {"X-GitHub-Delivery": "1"}).status_code == 202


def test_a_large_body_is_refused(hook):
    deliver = hook()
    assert deliver(b" " * webhooks.MAX_BODY_BYTES).status_code == 202
    assert deliver(b" " * (webhooks.MAX_BODY_BYTES + 1)).status_code == 413


def test_a_burst_is_refused_and_the_log_stays_bounded(hook, monkeypatch, time_machine):
    for module, name, value in [
        (webhooks, "DELIVERIES_A_MINUTE", 3),
        (webhooks, "LOGGED_REFUSALS_A_MINUTE", 2),
        (firing, "KEPT_ENTRIES", 4),
        (firing, "KEPT_REFUSALS", 3),
    ]:
        monkeypatch.setattr(module, name, value)
    time_machine.move_to("2026-01-01", tick=False)
    deliver = hook(when="false")
    for logged in [(3, 2), (4, 3), (4, 3)]:
        assert [deliver(proof={}).status_code for _ in range(4)] == [401] * 4
        answers = [deliver() for _ in range(4)]
        assert [answer.status_code for answer in answers] == [200, 200, 200, 429]
        assert answers[-1]["Retry-After"] == "60"
        assert tuple(Firing.objects.filter(outcome=outcome).count() for outcome in ("skipped", "refused")) == logged
        time_machine.shift(timedelta(minutes=1))


def test_what_a_webhook_starts_never_runs_unconfined(member, hook, settings, monkeypatch):
    monkeypatch.setattr(launch, "find_bubblewrap", lambda: None)
    monkeypatch.setattr(launch, "landlock_works", lambda: False)
    settings.SANDBOX, settings.REACHED_FROM = "auto", "loopback"
    deliver = hook(script("own"), call("child", save(member, script("inner"))))
    start_execution(member, "deploy", {})
    work_until_idle()
    assert set(Attempt.objects.values_list("state", flat=True)) == {"Succeeded"}

    for step, steps in {"own": [script("own")], "inner": [call("child", save(member, script("inner")))]}.items():
        hook(*steps)
        deliver()
        work_until_idle()
        assert "No sandbox works" in Attempt.objects.filter(step=step).order_by("pk").last().reason
