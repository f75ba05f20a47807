"""`run_on`, the names that an alert reads, and `on_timeout`."""

import pytest
from msgspec.structs import replace

from executions.engine.events import Cancel, RetryAsked
from tests.executions.engine.driver import start
from tests.support.flow_builders import approval, event, script, sleep

each_policy = pytest.mark.parametrize("on_failure", ["stop", "continue"])


def alert(*needs, **fields):
    return script("alert", "echo ${{ execution.failure }}", needs=needs, run_on="failure", **fields)


def tidy(*needs, **fields):
    return script("tidy", needs=needs, run_on="always", **fields)


def test_with_no_failure_only_always_runs():
    run = start(script("work"), alert("work"), tidy("work"), script("next", needs=["alert", "tidy"]))
    run.succeed("work")
    run.succeed("tidy")
    run.succeed("next")
    assert (run.state, run["alert"].state, run["alert"].reason) == ("Succeeded", "Skipped", "No step before it failed.")


@each_policy
def test_handlers_run_after_a_failure_and_mend_nothing(on_failure):
    steps = (script("work"), script("ship", needs="work"), alert("ship"), tidy("ship"), script("next", needs="tidy"))
    run = start(*steps, on_failure=on_failure)
    run.fail("work")
    assert (run.state, run["alert"].state, run["tidy"].state) == ("Running", "Running", "Running")
    assert run.work("alert").scope == {"execution.failure": "Step 'work' failed. It broke."}
    run.succeed("tidy")
    run.fail("alert", "No pager.")
    assert (run.state, run.snapshot.reason) == ("Failed", "Step 'work' failed. It broke.")
    assert (run["next"].state, run["next"].attempt) == ("Cancelled", 0)


def test_a_failure_elsewhere_stops_no_handler_and_starts_no_alert():
    run = start(script("lint"), script("work"), script("early"), alert("work"), tidy("early"))
    run.succeed("early")
    run.fail("lint")
    assert (run["work"].state, run["alert"].state, run["tidy"].state) == ("Cancelled", "Skipped", "Running")
    assert run.snapshot.reason == "Running handlers: step 'lint' failed."


def test_a_handler_waits_for_what_still_runs_behind_a_cancelled_need():
    run = start(script("a"), script("b"), script("both", needs=["a", "b"]), tidy("both"), on_failure="continue")
    run.fail("a")
    assert (run["both"].state, run["tidy"].state) == ("Cancelled", "Pending")
    run.succeed("b")
    assert run["tidy"].state == "Running"


def test_a_timeout_runs_handlers_and_gives_them_as_long_again():
    run = start(sleep(seconds=900), alert("nap"), tidy("nap"), timeout_seconds=60)
    run.wait(60)
    assert run.work("alert").scope == {"execution.failure": "The execution timed out."}
    run.succeed("alert")
    run.wait(59)
    assert run.state == "Running"
    run.wait(1)
    assert (run.state, run.snapshot.reason, run["tidy"].state) == ("Failed", "Timed out after 1 minute.", "Cancelled")


def test_cancelling_runs_no_handler():
    run = start(script("work"), alert("work"), tidy("work"))
    run.apply(Cancel("Enough."))
    assert [(run[id].state, run[id].attempt) for id in ("alert", "tidy")] == [("Cancelled", 0)] * 2


def test_a_retry_resets_every_handler_and_forgets_the_timeout():
    run = start(script("work"), alert("work"), tidy("work"), timeout_seconds=60)
    run.wait(60)
    run.succeed("alert")
    run.succeed("tidy")
    run.apply(RetryAsked("work"))
    assert run.states == {"work": "Running", "alert": "Pending", "tidy": "Pending"}
    run.succeed("work")
    run.succeed("tidy")
    assert (run.state, run["alert"].state, run["tidy"].attempt) == ("Succeeded", "Skipped", 2)


def test_a_handler_can_be_retried_if_it_only_ended_too_late():
    run = start(script("work"), tidy("work"), timeout_seconds=60)
    run.succeed("work")
    run.wait(60)
    run.succeed("tidy")
    run.apply(RetryAsked("work"))
    assert (run.state, run.states) == ("Failed", {"work": "Succeeded", "tidy": "Succeeded"})
    run.apply(RetryAsked("tidy"))
    run.succeed("tidy")
    assert (run.state, run["work"].attempt, run["tidy"].attempt) == ("Succeeded", 1, 2)


@each_policy
@pytest.mark.parametrize("run_on", ["failure", "always"])
def test_no_handler_lets_a_step_past_a_denial(on_failure, run_on):
    between = script("between", needs="ask", run_on=run_on)
    run = start(approval(), between, script("deploy", needs="between"), on_failure=on_failure)
    run.fail("ask", "Denied.", retryable=False)
    run.succeed("between")
    assert (run.state, run["deploy"].state, run["deploy"].attempt) == ("Failed", "Cancelled", 0)


@pytest.mark.parametrize(
    "between", [script("x", run_on="failure"), script("x", run_on="always"), approval("x", run_on="always")]
)
def test_no_handler_lets_a_step_past_a_skipped_approval(between):
    run = start(approval(when="false", optional=False), between | {"needs": "ask"}, script("deploy", needs="x"))
    if between["run_on"] == "always":
        run.succeed("x")
    assert (run["deploy"].state, run["deploy"].reason) == (
        "Skipped",
        "The approval 'ask' was skipped, so it was not given.",
    )


@pytest.mark.parametrize("run_on", ["failure", "always"])
@pytest.mark.parametrize("is_given", [True, False])
def test_an_approval_that_is_a_handler_guards_the_handlers_that_need_it(run_on, is_given):
    undo = script("undo", needs="ask", run_on=run_on)
    run = start(script("work"), approval(needs="work", run_on=run_on), undo, tidy("undo"))
    run.fail("work")
    assert run.state == "Waiting"
    run.succeed("ask") if is_given else run.fail("ask", "Denied.", retryable=False)
    assert (run["undo"].state, run["tidy"].state) == (("Running", "Pending") if is_given else ("Skipped", "Running"))


def test_the_names_of_an_alert():
    names = ("steps.work.reason", "execution.url", "execution.started_by")
    run = start(
        script("work"), script("tell", " ".join(f"${{{{ {name} }}}}" for name in names), needs="work", run_on="always")
    )
    run.snapshot = replace(run.snapshot, url="https://sayso.test/w/default/executions/test-000000", started_by="admin")
    run.fail("work")
    assert run.work("tell").scope == dict(zip(names, ("It broke.", run.snapshot.url, "admin"), strict=True))


@pytest.mark.parametrize("comes", [True, False])
def test_a_wait_can_go_on_without_its_event(comes):
    fallback = script("fallback", needs="wait", when="steps.wait.outputs.timed_out")
    run = start(event(timeout_seconds=30, on_timeout="continue"), fallback)
    run.send("go", by="monitor") if comes else run.wait(30)
    assert run["wait"].outputs == ({"by": "monitor"} if comes else {"timed_out": "true"})
    assert (run["wait"].state, run["fallback"].state) == ("Succeeded", "Skipped" if comes else "Running")
