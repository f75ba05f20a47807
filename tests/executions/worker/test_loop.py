"""The worker's loop in a process that has no Django, against the coordinator in this one."""

import subprocess
import sys
import time
from contextlib import closing, contextmanager

import pytest
from pydantic import TypeAdapter

from executions.actions.control import cancel_execution
from executions.actions.start import start_execution
from executions.coordinator.attempts import DatabaseCoordinator
from executions.engine.result import Blocked, Failure, Restart, Result, Success
from executions.files.paths import flow_folder, log_file
from executions.runtime.host import configured_host
from executions.worker.leases import leases
from executions.worker.loop import Worker
from flows.definitions.versions import save_version
from flows.language.bundle import Bundle
from flows.models import PackageLock
from flows.workspaces.secrets import set_secret
from tests.executions.by_hand import decide, fresh, launch, queued, run_attempt
from tests.executions.worker import far_worker
from tests.executions.worker.contracts.running import save, texts
from tests.support.contract_builders import shell
from tests.support.flow_builders import approval, flow_source, script
from tests.support.packages import add_wheel


@contextmanager
def calls_of_a_far_worker(settings, start_of=None):
    command = [sys.executable, "-m", far_worker.__name__, settings.DATA_DIR, str(queued()[0].pk)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as worker:
        calls = far_worker.serve(DatabaseCoordinator(start_of), worker)
        yield calls
        list(calls)
    assert worker.returncode == 0


def test_it_passes_outputs_masks_secrets_and_retries(member, settings):
    set_secret(member, "KEY", "s3cret-value")
    env = {"KEY": "${{ secrets.KEY }}", "BIG": "${{ !(steps.a.outputs.n < 5) && contains('abc', 'b') }}"}
    execution = launch(
        member,
        script("a", 'echo n=7 >> "$SAYSO_OUTPUTS"'),
        script(
            "b",
            'echo "$KEY $BIG"; test -e once || { touch once; exit 3; }',
            {"env": env},
            needs=["a"],
            retry={"max": 1},
        ),
    )
    with calls_of_a_far_worker(settings) as calls:
        assert [call for call in calls if call != "renew"] == ["describe", "claim", "finish"] * 3
    _, failed, retried = execution.attempts.order_by("pk")
    assert (failed.state, fresh(execution).state) == ("Failed", "Succeeded")
    assert log_file(retried).read_text() == "*** true\n"


def test_it_hands_over_artifacts(member, settings):
    nodes = {
        "make": shell('echo made > "$1"', makes=["page"]),
        "copy": shell('cat "$1" "$1" > "$2"', "make", takes={"page": "make.page"}, makes=["twice"]),
    }
    execution = start_execution(member, save(member, nodes), {})
    with calls_of_a_far_worker(settings):
        pass
    assert fresh(execution).state == "Succeeded"
    assert texts(execution, "copy") == [{"twice": "made\nmade\n"}]


def test_it_fetches_a_flows_files_and_settles_its_packages(member, settings, tmp_path, monkeypatch):
    add_wheel(tmp_path / "index/ledger", "ledger", "1.0")
    monkeypatch.setenv("UV_DEFAULT_INDEX", (tmp_path / "index").as_uri())
    (tmp_path / "index/ledger/index.html").write_text('<a href="ledger-1.0-py3-none-any.whl">1.0</a>')
    step = {"id": "job", "kind": "run", "template": {"python": "job.py", "requirements": ["ledger"]}}
    source = flow_source(step, name="far", files=["job.py"])
    save_version(
        member, "Flow", Bundle.from_data("", {"job.py": "import ledger; print(ledger.VERSION)"}, source=source)
    )
    execution = start_execution(member, "far", {})
    with calls_of_a_far_worker(settings) as calls:
        assert {"fetch", "settle_lock"} <= set(calls)
    assert log_file(execution.attempts.get()).read_text().endswith("]\n1.0\n")
    assert PackageLock.objects.get().text.startswith("ledger==1.0 \\\n    --hash=sha256:")


def test_a_renewal_stops_a_cancelled_program(member, settings):
    execution = launch(member, script("a", "sleep 600"))
    with calls_of_a_far_worker(settings) as calls:
        assert "claim" in calls
        cancel_execution(member, execution.name)
    attempt = execution.attempts.get()
    assert (attempt.state, attempt.lease_token) == ("Cancelled", "")


@pytest.mark.parametrize("result", [Success(), Failure("No."), Restart("More.", "Back."), Blocked("Why?")])
def test_each_kind_of_result_is_itself_after_json(result):
    adapter = TypeAdapter(Result)
    assert adapter.validate_json(adapter.dump_json(result)) == result


def test_a_late_answer_does_not_shorten_a_lease():
    now = time.time()
    with leases.hold(1) as lease:
        lease.extend(now + 60)
        lease.extend(now - 1)
        assert lease.stop.deadline == now + 60


def test_the_commit_of_a_result_claims_the_next_step(member, settings):
    execution = launch(member, script("a"), script("b", "echo b", needs=["a"]), script("c", needs=["b"]))
    with closing(Worker(configured_host())) as twin, calls_of_a_far_worker(settings, twin.start_of) as calls:
        assert [call for call in calls if call != "renew"] == ["describe", "claim", *["finish"] * 3]
    b = execution.attempts.get(step="b")
    assert (fresh(execution).state, b.confinement, "echo b" in b.command[-1]) == ("Succeeded", "none", True)


def test_a_step_that_is_claimed_so_still_finds_its_approved_files_changed(member):
    execution = launch(
        member,
        script("write", "echo 10 > amount"),
        approval(files=["amount"], needs=["write"]),
        script("rewrite", "echo 9999 > amount", needs=["ask"]),
        script("pay", "cp amount paid", needs=["rewrite"]),
    )
    run_attempt(queued()[0].pk, goes_on=True)
    decide(member)
    run_attempt(queued()[0].pk, goes_on=True)
    assert "has changed since" in fresh(execution).reason
    assert not (flow_folder(execution) / "paid").exists()


def test_a_stop_that_comes_before_its_attempt_is_known_is_not_missed():
    with leases.hold(None) as stopped, leases.hold(None) as other:
        leases.stop(7)
        leases.assign(stopped, 7)
        leases.assign(other, 8)
        assert (stopped.stop.requested, other.stop.requested) == (True, False)
