"""The server's side of runners, with the runner's part done by hand."""

import secrets
from datetime import timedelta
from types import SimpleNamespace

import msgspec
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from console.operations.doctor import stored
from console.presenters.executions import whole
from executions.actions.backtest import backtest
from executions.actions.control import cancel_execution
from executions.actions.dependents import broken_by_protecting_runner
from executions.actions.start import start_execution
from executions.content.mirroring import Change, PathState, framed
from executions.content.store import digest_of
from executions.coordinator import tasks
from executions.coordinator.attempts import DatabaseCoordinator
from executions.coordinator.lost import give_up_all, give_up_lapsed, give_up_revoked
from executions.coordinator.runners import NotHeldError, RunnerCoordinator, queued_by_topic
from executions.coordinator.sweeper import unanswered
from executions.engine.result import Failure, Success
from executions.files.paths import flow_folder, log_file
from executions.models import Attempt
from executions.runtime.host import configured_host
from executions.worker.loop import Worker
from executions.worker.protocol import Next
from executions.worker.remote.calls import Ending, LogPlace
from executions.worker.remote.coordinator import RemoteCoordinator
from flows.base.errors import ConflictError, InvalidError
from flows.compiled import plan_of
from flows.definitions.versions import save_version
from flows.protection.claims import Protection
from flows.workspaces.accounts import add_user
from flows.workspaces.environments import set_environment
from flows.workspaces.groups import delete_group
from flows.workspaces.roles import Role
from flows.workspaces.runners import change_runner, create_runner, note_call, note_offer
from flows.workspaces.secrets import set_secret
from tests.executions.by_hand import decide, fresh, launch, queued, run_attempt, save, work_until_idle
from tests.support.flow_builders import agent, approval, flow_source, plain, script


def far(id="far", text="true", template=None, **fields):
    return script(id, text, template, runner="private", **fields)


def reading(*names):
    return {"env": {name: f"${{{{ secrets.{name} }}}}" for name in names}}


class Hand(RunnerCoordinator):
    def __init__(self, member, name="one", labels=("private",), **protection):
        self.row, _ = create_runner(member, name, labels, **protection)
        super().__init__(self.row, "process")

    def start(self, attempt=None):
        self.token = secrets.token_hex(16)
        return self.take((attempt or queued()[0]).pk, self.token)

    def end(self, result=None, changes=(), contents=(), json=b"", **fields):
        encoded = msgspec.json.encode(changes)
        parcel = b"".join(map(framed, (encoded, json, *contents)))
        assert self.append_parcel(self.token, 0, parcel) == len(parcel)
        parts = {"changes": digest_of(encoded), "json": digest_of(json) if json else "", "parcel_bytes": len(parcel)}
        return self.finish(self.token, Ending(result or Success(), **parts | fields))

    def lose(self):
        Attempt.objects.exclude(lease_until=None).update(lease_until=timezone.now() - timedelta(seconds=1))
        give_up_lapsed()


def written(path, text):
    return Change(path, None, PathState("file", 0o644, digest_of(text), len(text)))


@pytest.fixture
def hand(member):
    return Hand(member)


def test_a_step_waits_for_its_label_and_no_worker_takes_it(member, hand):
    execution = launch(member, far())
    run_attempt(queued()[0].pk)
    assert list(unanswered(timezone.now())) == []
    [attempt] = whole(execution.pk).steps["far"].attempts
    assert (attempt.state, attempt.reason) == (
        "Pending",
        "Waiting for a runner with the label 'private'. None is online.",
    )
    assert "for the label 'private'" in str(stored.runners())
    assert hand.offers(1, (), 1, ()) == (queued()[0].pk,)
    assert hand.offers(1, (), 1, (queued()[0].pk,)) == ()


def test_a_runner_reaches_only_its_own_labels_workspace_and_attempts(member, hand):
    launch(member, far(), script("here"))
    remote, local = sorted(queued(), key=lambda each: each.step)
    stranger, other = Hand(add_user("other", "elsewhere", Role.ADMIN)), Hand(member, "two", ["public"])
    for runner in (stranger, other):
        assert (runner.offers(1, (), 1, ()), runner.start(remote), runner.start(local)) == ((), None, None)
    twin = Hand(member, "twin")
    assert hand.start(remote)
    assert twin.take(remote.pk, hand.token) is None
    assert twin.renew({hand.token: remote.pk})[0].revoked == (hand.token,)
    for call in (lambda: twin.list_files(hand.token), lambda: twin.finish(hand.token, Ending(Success()))):
        with pytest.raises(NotHeldError):
            call()


def test_a_take_whose_answer_was_lost_is_answered_again_unless_it_was_cancelled(member, hand):
    execution = launch(member, far())
    attempt, first = queued()[0], hand.start()
    assert hand.take(attempt.pk, hand.token) == first
    cancel_execution(member, execution.name)
    assert not hand.begin(hand.token, "none", (), "")
    assert (hand.take(attempt.pk, hand.token), fresh(attempt).lease_token) == (None, "")


def test_it_gets_only_its_steps_secrets_and_the_server_masks_the_others(member, hand):
    for name in ("MINE", "OTHER", "OWN"):
        set_secret(member, name, f"value-of-{name}")
    execution = launch(member, far(template=reading("MINE", "OWN")), script("b", "true", reading("OTHER"), needs="far"))
    hand.row.secrets = ["OWN"]
    spec = hand.start().spec
    assert (spec.secrets, spec.withheld, list(spec.scope.values())) == (("value-of-MINE",), (), ["value-of-MINE"])

    text, place = b"one\nsaw value-of-OTHER there\nend", LogPlace()
    for end in range(1, len(text) + 1):
        # Each piece comes twice.
        [place] = {hand.append_log(hand.token, place, end == len(text), text[place.read : end]) for _ in range(2)}
    hand.end(Success({"seen": "value-of-OTHER"}), json=b'{"seen": "value-of-OTHER"}')
    attempt = execution.attempts.get(step="far")
    assert log_file(attempt).read_text() == "one\nsaw *** there\nend"
    assert (attempt.outputs, attempt.json["text"]) == ({"seen": "***"}, '{"seen":"***"}')


def test_a_log_whose_end_the_server_has_lost_is_sent_again(member, hand):
    launch(member, far())
    hand.start()
    assert hand.append_log(hand.token, LogPlace(5, 5), False, b"later") == LogPlace()


@pytest.mark.parametrize(
    ("sent", "said"),
    [
        ({"changes": [written("../out", "x")], "contents": [b"x"]}, "leads outside its folder"),
        ({"changes": [written("a", "x")], "contents": [b"y"]}, "does not have the digest"),
        ({"json": b"{"}, "cannot be used"),
        ({"result": Success({"a": "x" * 5000})}, "over the limit of 4 KiB"),
        ({"result": Failure("x" * 10**5)}, "x…"),
    ],
)
def test_what_a_runner_sends_is_checked(member, hand, sent, said):
    execution = launch(member, far())
    hand.start()
    assert hand.end(**sent)
    assert (fresh(execution).state, said in execution.reason) == ("Failed", True)
    assert {each.name for each in execution.own_folder.rglob("*")} <= {"flow", "runners.lock"}


def test_a_folder_that_is_read_only_on_the_server_takes_a_runners_file(member, hand):
    execution = launch(member, script("make", "mkdir -m 555 cache"), far(needs="make"))
    run_attempt(queued()[0].pk)
    hand.start(), hand.end(changes=[written("cache/a", "x")], contents=[b"x"])
    assert (fresh(execution).state, (flow_folder(execution) / "cache").stat().st_mode & 0o777) == ("Succeeded", 0o755)


def test_a_parcel_that_is_not_whole_is_asked_for_again(member, hand):
    execution = launch(member, far())
    hand.start()
    assert (hand.append_parcel(hand.token, 7, b"gap"), hand.end(parcel_bytes=999)) == (0, False)
    assert fresh(execution).state == "Running"


def test_of_two_steps_that_change_one_file_the_later_fails(member, hand):
    execution, other = launch(member, far("a"), far("b")), Hand(member, "two")
    hand.start(), other.start()
    hand.end(changes=[written("both", "a")], contents=[b"a"])
    other.end(changes=[written("both", "b"), written("own", "b")], contents=[b"b"])
    assert "Another step changed `both`" in fresh(execution).reason
    assert {each.name: each.read_text() for each in flow_folder(execution).iterdir()} == {"both": "a", "own": "b"}


@pytest.mark.parametrize(
    ("text", "others", "fails"), [("echo here > both", 0, True), ("cat both > copy", 0, False), ("rm both", 1, False)]
)
def test_the_later_fails_on_the_server_too_if_no_other_step_could_be_the_writer(member, hand, text, others, fails):
    execution = launch(member, far(), script("here", text), *[script("next", needs="far")] * others)

    class Overtaken(DatabaseCoordinator):
        def claim(self, token, start):
            claimed = super().claim(token, start)
            hand.start(), hand.end(changes=[written("both", "far")], contents=[b"far"]), work_until_idle()
            return claimed

    Worker(configured_host()).work_on(Overtaken(), Next(execution.attempts.get(step="here").pk))
    assert fresh(execution).state == ("Failed" if fails else "Succeeded")
    assert ("Another step changed `both`" in execution.reason) == fails
    assert not list(execution.own_folder.glob("*.arrivals"))


@pytest.mark.parametrize("fields", [{}, {"for_each": "[1]"}])
def test_a_revoked_runners_attempt_fails_at_once_and_its_retry_waits_out_the_lease(member, hand, fields):
    execution = launch(member, far(retry={"max": 1, "backoff_seconds": 0}, **fields))
    hand.start()
    give_up_revoked(add_user("other", "elsewhere", Role.ADMIN).workspace_id, "one")
    assert execution.attempts.get(runner="one").state == "Running"
    give_up_revoked(member.workspace_id, "one")
    spare = Hand(member, "two")
    assert spare.start() is None
    hand.lose()
    assert spare.start()
    assert "'one' was revoked" in execution.attempts.get(runner="one", state="Failed").reason


def test_approved_files_go_with_their_digests_and_a_changed_one_stops_the_step(member, hand):
    for is_changed in (False, True):
        steps = script("a", "echo 1 > plan"), approval(files=["plan"], needs="a"), far(needs="ask")
        execution = launch(member, *steps)
        work_until_idle()
        decide(member)
        if is_changed:
            (flow_folder(execution) / "plan").write_text("2")
            assert (hand.start(), "has changed since" in fresh(execution).reason) == (None, True)
        else:
            assert hand.start().approved == {"plan": digest_of("1\n")}


def test_a_file_that_changes_on_its_way_to_the_runner_stops_an_approved_step(member, hand, tmp_path, monkeypatch):
    steps = script("a", "echo 1 > plan"), approval(files=["plan"], needs="a"), far(text="touch ran", needs="ask")
    execution, list_files = launch(member, *steps), hand.list_files
    work_until_idle()
    decide(member)

    def change_first(token):
        (flow_folder(execution) / "plan").write_text("2")
        return list_files(token)

    monkeypatch.setattr(hand, "list_files", change_first)
    direct = SimpleNamespace(server=hand, persistently=lambda call, _gives_up: call())
    Worker(configured_host()).work_on(RemoteCoordinator(direct, tmp_path, {}), Next(queued()[0].pk))
    assert "`plan` is not as it was approved" in fresh(execution).reason
    assert not (flow_folder(execution) / "ran").exists()


def test_a_restart_of_the_server_gives_up_nothing_on_a_runner(member, hand):
    execution = launch(member, far())
    hand.start()
    Attempt.objects.update(lease_until=timezone.now() - timedelta(hours=1))
    give_up_all()
    give_up_lapsed()
    hand.end()
    assert [each.state for each in execution.attempts.all()] == ["Succeeded"]


@pytest.mark.parametrize(
    "retry", [{}, {"retry": {"max": 1, "backoff_seconds": 0}}, {"retry": {"max": 1, "backoff_seconds": 99}}]
)
def test_a_late_success_is_used_and_nothing_runs_again(member, hand, retry):
    step = plain("far", runner="private", needs="ask", **retry)
    execution = launch(member, approval(), step, script("after", "grep x made", needs="far"))
    decide(member)
    hand.start()
    hand.lose()
    assert hand.end(Success({"n": "1"}), [written("made", "x")], [b"x"])
    assert hand.offers(1, (), 1, ()) == ()
    work_until_idle()
    lost, late = execution.attempts.filter(step="far").order_by("n")
    assert (fresh(execution).state, late.outputs) == ("Succeeded", {"n": "1"})
    assert (lost.reason[:5], "delivered late" in late.reason) == ("Lost:", True)
    assert backtest(member, execution.flow.name, plan_of(execution.version_id), 1).same == 1


@pytest.mark.parametrize("retry", [{}, {"retry": {"max": 1, "backoff_seconds": 0}}])
@pytest.mark.parametrize("others", ["ended", "queued", "lost"])
def test_a_late_success_of_an_item_is_used_unless_that_would_run_another_again(member, hand, others, retry):
    execution = launch(member, approval(), plain("far", runner="private", needs="ask", for_each="[1, 2]", **retry))
    decide(member)
    other = Hand(member, "two")
    hand.start(execution.attempts.get(item=1))
    if others != "queued":
        other.start()
    if others == "ended":
        other.end()
    hand.lose()
    assert hand.end(Success({"n": "1"}), [written("made", "x")], [b"x"])
    if others == "lost" and not retry:
        assert (fresh(execution).state, queued()) == ("Failed", [])
        return
    if others == "queued":
        other.start()
    if others != "ended":
        other.end()
    assert (fresh(execution).state, (flow_folder(execution) / "made").read_text()) == ("Succeeded", "x")
    assert '"n":"1"' in (flow_folder(execution) / "far/results.json").read_text().replace(" ", "")
    assert backtest(member, execution.flow.name, plan_of(execution.version_id), 1).same == 1


@pytest.mark.parametrize(
    ("order", "concurrency", "is_used"),
    [
        ("2", None, True),
        ("1", None, False),
        ("2", {"limit": 1, "key": "${{ inputs.order }}"}, True),
        ("2", {"limit": 1}, False),
    ],
)
def test_only_the_same_inputs_or_queue_take_the_place_of_a_late_success(member, hand, order, concurrency, is_used):
    spec = {"concurrency": concurrency} if concurrency else {}
    execution = launch(member, far(), inputs=[{"name": "order", "default": "1"}], **spec)
    if concurrency:
        tasks.admit_next(execution.pk)
    hand.start()
    if concurrency:
        later = start_execution(member, execution.flow.name, {"order": order})
    hand.lose()
    if concurrency:
        tasks.admit_next(later.pk)
        other = Hand(member, "two")
        other.start(), other.end(), tasks.admit_next(later.pk)
    else:
        start_execution(member, execution.flow.name, {"order": order})
    assert hand.end()
    assert fresh(execution).state == ("Succeeded" if is_used else "Failed")
    assert backtest(member, execution.flow.name, plan_of(execution.version_id), 9).different == 0


@pytest.mark.parametrize("meanwhile", ["retried", "handled", "started again", "queued", "cancelled"])
def test_a_late_success_is_only_noted_once_something_has_taken_its_place(member, hand, meanwhile):
    handlers = [script("undo", needs="far", run_on="failure")] * (meanwhile == "handled")
    step = far(retry={"max": int(meanwhile in ("retried", "cancelled")), "backoff_seconds": 0})
    execution = launch(member, step, *handlers, **{"concurrency": {"limit": 1}} if meanwhile == "queued" else {})
    if meanwhile == "queued":
        tasks.admit_next(execution.pk)
        start_execution(member, execution.flow.name, {})
    hand.start()
    hand.lose()
    match meanwhile:
        case "retried":
            assert Hand(member, "two").start()
        case "handled":
            work_until_idle()
        case "started again":
            start_execution(member, execution.flow.name, {})
        case "cancelled":
            cancel_execution(member, execution.name)
    before = fresh(execution).state, execution.seq
    assert hand.end(changes=[written("made", "x")], contents=[b"x"])
    assert ((fresh(execution).state, execution.seq), list(flow_folder(execution).iterdir())) == (before, [])
    assert "too late" in log_file(execution.attempts.get(step="far", n=1)).read_text()


def test_a_protected_runner_takes_only_steps_behind_its_approval(member):
    Hand(member, "open")
    Hand(member, "guarded", ["other", "private"], requires_approval_by="role:admin")
    set_environment(member, "production", {}, {}, runner="private")
    for step in (far(), script("far", environment="production")):
        with pytest.raises(InvalidError) as refusal:
            save(member, step)
        assert "the runner `guarded`, which takes an approval by `role:admin`" in refusal.value.diagnostics[0].message
        save(member, approval(approvers=["role:admin"]), step | {"needs": "ask"})


@pytest.mark.parametrize("protection", [{"requires_approval_by": "role:admin"}, {"flows": ["another"]}])
def test_a_protection_holds_for_executions_that_have_started(member, hand, protection):
    set_environment(member, "production", {}, {}, runner="private")
    execution = launch(member, script("far", environment="production"))
    broken = broken_by_protecting_runner(hand.row, Protection(**dict.fromkeys(Protection._fields) | protection))
    assert ([each.name for each in broken.flows], broken.executions) == ([execution.flow.name], 1)
    set_environment(member, "production", {}, {}, runner=None)
    change_runner(member, "one", **protection)
    assert (hand.start(), "The runner `one`" in fresh(execution).reason) == (None, True)


def test_a_group_that_guards_a_runner_stays(member):
    member.workspace.groups.create(name="sre")
    Hand(member, requires_approval_by="group:sre")
    with pytest.raises(ConflictError, match="The runner 'one'"):
        delete_group(member, "sre")


def test_a_step_that_cannot_run_on_its_runner_does_not_start(member, hand):
    set_environment(member, "production", {}, {}, runner="elsewhere")
    note_offer(hand.row, 1, ["OWN"])
    mount = {"datavolume_refs": [{"name": "data", "mount_path": "/data"}]}
    for step, said in [
        (far(environment="production"), "would take that environment's secrets elsewhere"),
        (script("a", "true", mount, environment="production"), "drives are on the server"),
        (far(template=reading("OWN", "TYPO")), "secrets that are not set: TYPO"),
    ]:
        with pytest.raises(InvalidError, match=said):
            launch(member, step)
    with pytest.raises(InvalidError) as refusal:
        save_version(member, "Flow", flow_source(far(template=mount)))
    assert "Drives are on the server" in refusal.value.diagnostics[0].message


@pytest.mark.skipif(connection.vendor != "sqlite", reason="PostgreSQL rightly reads a small table whole.")
def test_no_call_of_a_runner_reads_all_of_the_history(member, hand):
    launch(member, far())
    attempt = queued()[0]
    with CaptureQueriesContext(connection) as queries:
        queued_by_topic(), hand.offers(1, (), 1, ()), hand.start(attempt), hand.renew({hand.token: attempt.pk})
    with connection.cursor() as cursor:
        selects = [each["sql"] for each in queries if each["sql"].startswith("SELECT")]
        plans = [row[-1] for sql in selects for row in cursor.execute(f"EXPLAIN QUERY PLAN {sql}")]
    wide = [line for line in plans if line.startswith("SCAN") or line.endswith("(workspace_id=?)")]
    assert [line for line in wide if "executions_" in line and "attempts_queued" not in line] == []


def test_a_model_agent_stays_on_the_server(member):
    member.workspace.providers.create(name="local", kind="openai", updated_at=timezone.now())
    save_version(member, "Agent", "{metadata: {name: thinker}, spec: {model: local/small}}")
    with pytest.raises(InvalidError, match="'thinker' is a model agent"):
        launch(member, agent("a", "thinker", runner="private"))


def test_a_call_that_read_the_row_before_its_process_left_does_not_bring_it_back(member):
    hand = Hand(member)
    hand.leave()
    note_call(hand.row, "process", "0.2.0", can_work=True)
    hand.row.refresh_from_db()
    assert not hand.row.is_online
