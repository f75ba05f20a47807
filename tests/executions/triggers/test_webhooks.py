from datetime import timedelta
from urllib.parse import urlencode

import pytest

from executions.actions.start import start_execution
from executions.models import Attempt, Execution, Firing
from executions.triggers import firing, webhooks
from executions.triggers.webhooks import reveal_token
from executions.worker.programs import launch
from flows.models import Trigger
from flows.workspaces.secrets import delete_secret, set_secret
from tests.executions.by_hand import save, work_until_idle
from tests.executions.triggers.conftest import SECRET, signature
from tests.support.flow_builders import call, script

FORM = "application/x-www-form-urlencoded"
MULTIPART = "multipart/form-data; boundary=edge"


def multipart(*parts):
    """Each part is what follows `name=` in its header, and its bytes."""
    blocks = (b"--edge\r\nContent-Disposition: form-data; name=%s\r\n\r\n%s\r\n" % part for part in parts)
    return b"".join(blocks) + b"--edge--\r\n"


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
        (FORM, "\ufeff" + BODY),
        (FORM, BODY.encode("utf-16")),
        (FORM, urlencode({"payload": "\ufeff" + BODY})),
        (MULTIPART, multipart((b'"payload"; filename="a.json"', BODY.encode("utf-8-sig")))),
    ],
)
def test_inputs_read_the_body_and_the_headers(hook, kind, body):
    names = ["ref", "total", "draft", "commits.0.id", "commits.0.tags", "none", "commits.1.id", "ref.x"]
    deliver = hook(value="|".join(f"${{{{ body.{name} }}}}" for name in names) + "${{ headers.x-GitHub-event }}")

    answer = deliver(body if isinstance(body, bytes) else body.encode(), {"X-GitHub-Event": "push"}, kind=kind)

    execution = Execution.objects.get()
    assert (answer.status_code, answer.json()["execution"]) == (202, execution.name)
    assert execution.inputs == {"value": 'é & ü+|1.10|false|c1|["a"]|||push'}


def test_a_hidden_header_is_not_read_under_another_spelling(hook):
    deliver = hook(value="${{ headers.X_Hub_Signature_256 }}|${{ headers.proxy_authorization }}|${{ headers.x_team }}")
    deliver(b"{}", {"Proxy-Authorization": "Basic cHJveHk=", "X-Team": "sre"})
    assert Execution.objects.get().inputs == {"value": "||sre"}


def test_a_form_from_a_windows_file_keeps_only_the_line_ends_that_it_encodes(hook):
    hook(value="${{ body.env }}|${{ body.note }}")("\ufeffenv=prod&note=a%0A\r\n".encode(), kind=FORM)
    assert Execution.objects.get().inputs == {"value": "prod|a\n"}


@pytest.mark.parametrize(
    ("kind", "body"),
    [
        (FORM, b"text=two+w%C3%B6rds%0D%0A&host=a&host=b&one=c"),
        (
            MULTIPART,
            multipart(
                (b'"text"', "two wörds\r\n".encode()),
                (b'"host"', b"a"),
                (b'"logo"; filename="logo.png"', b"\x89PNG\xff"),
                (b'"host"', b"b"),
                (b'"one"', b"c"),
            ),
        ),
    ],
)
def test_a_form_is_read_by_its_fields_and_loses_no_value(hook, kind, body):
    hook(value="${{ body.text }}|${{ body.host }}|${{ body.host.1 }}|${{ body.one.0 }}")(body, kind=kind)
    assert Execution.objects.get().inputs == {"value": 'two wörds\r\n|["a","b"]|b|c'}


@pytest.mark.parametrize(
    ("kind", "body", "cause"),
    [
        (FORM, b"<text>one</text>", "not valid JSON"),
        (FORM, b"text=%FF", "invalid Unicode"),
        (FORM, b"&".join([b"a=1"] * 1001), "at most 1,000 fields"),
        (MULTIPART, multipart((b'"text"', b"\xff")), "invalid Unicode"),
        (MULTIPART, multipart((b'"text"', b"cut off"))[:-12], "not a valid multipart form"),
        (MULTIPART, multipart(*[(b'"a"', b"1")] * 1001), "at most 1,000 fields"),
        (MULTIPART, multipart((b'"text"; a*', b"one")), "not a valid multipart form"),
        ("multipart/form-data", multipart((b'"text"', b"one")), "needs its boundary"),
    ],
    ids=range(8),
)
def test_a_body_that_cannot_be_read_starts_nothing(hook, kind, body, cause):
    answer = hook(value="${{ body.text }}")(body, kind=kind)
    assert answer.status_code == 422
    assert cause in answer.json()["detail"]


@pytest.mark.parametrize(
    ("body", "value"), [({}, "true"), ({"dry": None}, "true"), ({"dry": ""}, ""), ({"dry": False}, "false")]
)
def test_what_a_delivery_lacks_leaves_the_default(hook, body, value):
    hook(value="${{ body.dry }}", spec={"inputs": [{"name": "value", "default": "true"}]})(body)
    assert Execution.objects.get().inputs == {"value": value}


def test_a_delivery_that_lacks_a_required_input_is_told_which_field(hook):
    answer = hook(value="${{ body.dry }}", spec={"inputs": [{"name": "value", "required": True}]})()
    assert answer.status_code == 422
    assert "the delivery has nothing for `${{ body.dry }}`" in answer.json()["detail"]


@pytest.mark.parametrize("when", ["body.amount <= 500", "body.amount > 500"])
def test_a_condition_that_has_no_answer_fails_the_delivery(hook, when):
    answer = hook(when=when)({"amount": "1,200"})
    assert (answer.status_code, Execution.objects.count()) == (422, 0)
    assert "1,200" in answer.json()["detail"]


def test_a_ping_and_a_false_condition_start_nothing(hook):
    deliver = hook(when="body.action != 'closed'")
    assert deliver({"zen": "…"}, {"X-GitHub-Event": "ping"}).status_code == 200
    assert deliver({"action": "closed"}).status_code == 200
    assert 'body.action is "closed"' in last_reason()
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


def test_only_starts_count_towards_the_limit_and_the_log_stays_bounded(hook, monkeypatch, time_machine):
    for module, name, value in [
        (webhooks, "STARTS_A_MINUTE", 3),
        (webhooks, "LOGGED_REFUSALS_A_MINUTE", 2),
        (firing, "KEPT_ENTRIES", 4),
        (firing, "KEPT_REFUSALS", 3),
    ]:
        monkeypatch.setattr(module, name, value)
    time_machine.move_to("2026-01-01", tick=False)
    deliver = hook(when="body.wanted")
    for logged in [(3, 4, 2), (4, 4, 3), (4, 4, 3)]:
        assert [deliver(proof={}).status_code for _ in range(4)] == [401] * 4
        assert [deliver().status_code for _ in range(5)] == [200] * 5
        answers = [deliver({"wanted": True}) for _ in range(4)]
        assert [answer.status_code for answer in answers] == [202, 202, 202, 429]
        assert answers[-1]["Retry-After"] == "60"
        assert deliver().status_code == 200
        outcomes = ("started", "skipped", "refused")
        assert tuple(Firing.objects.filter(outcome=outcome).count() for outcome in outcomes) == logged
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
