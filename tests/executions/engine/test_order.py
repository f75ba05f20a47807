"""Which steps start, are skipped or are given up."""

import pytest

from executions.engine.events import AttemptEnded, AttemptUnderWay, Cancel
from executions.engine.result import Restart, Success
from executions.engine.states import State
from flows.language.plan import Rules
from tests.executions.engine.driver import start
from tests.support.flow_builders import approval, call, event, script, sleep


def test_a_step_starts_once_all_its_needs_are_done():
    run = start(script("last", needs=["left", "right"]), script("left"), script("right"))
    run.succeed("left")
    assert run.states == {"last": "Pending", "left": "Succeeded", "right": "Running"}
    run.succeed("right")
    assert run["last"].state == "Running"


def test_a_step_is_given_only_the_values_that_it_reads():
    reader = script("use", "echo ${{ steps.make.outputs.size }} ${{ steps.make.outputs.absent }}", needs=["make"])
    run = start(script("make"), reader, given={"unread": "x"})
    run.succeed("make", size="3", other="4")
    assert run.work("use").scope == {"steps.make.outputs.size": "3"}


def test_a_skip_shows_its_values_and_lets_dependents_run():
    run = start(script("a", when="inputs.env == 'prod'"), script("b", needs=["a"]), given={"env": "test"})
    assert run.states == {"a": "Skipped", "b": "Running"}
    assert run["a"].reason == """Its condition does not hold: inputs.env == 'prod' (inputs.env is "test")."""


def test_a_format_can_make_skips_spread():
    steps = script("a", when="false"), script("b"), script("after", needs=["a"]), script("join", needs=["a", "b"])
    run = start(*steps, rules=Rules(skip_spreads=True))
    run.succeed("b")
    assert run.states == {"a": "Skipped", "b": "Succeeded", "after": "Skipped", "join": "Running"}


def test_a_skipped_approval_holds_back_its_dependents_and_what_only_follows_them():
    run = start(
        approval(when="false", optional=False),
        script("other"),
        script("direct", needs=["ask", "other"]),
        script("follows", needs=["direct"]),
        script("joins", needs=["direct", "other"]),
    )
    run.succeed("other")
    assert [run[id].state for id in ("direct", "follows", "joins")] == ["Skipped", "Skipped", "Running"]
    assert run["follows"].reason == "The approval 'ask' was skipped, so it was not given."


def test_an_optional_approval_skipped_by_its_own_condition_holds_nothing_back():
    run = start(approval(when="false", optional=True), script("after", needs=["ask"]))
    assert run["after"].state == "Running"


def test_an_optional_approval_that_was_never_reached_approves_nothing():
    run = start(
        approval("first", when="false", optional=False),
        approval("second", needs=["first"], when="true", optional=True),
        script("build"),
        script("deploy", needs=["second", "build"]),
    )
    run.succeed("build")
    assert run["deploy"].state == "Skipped"


@pytest.mark.parametrize("amount", ["", "1,200.00", "€900"])
def test_an_approval_whose_threshold_cannot_be_judged_is_asked(amount):
    run = start(approval(when="inputs.amount >= 500 && inputs.amount < 9000", optional=True), given={"amount": amount})
    assert run["ask"].state == "Waiting"
    assert f'"{amount}" is not a number' in run.work("ask").note


@pytest.mark.parametrize(
    ("amount", "limit", "state"),
    [
        ("12,000", "5,000", "Waiting"),
        ("", "", "Waiting"),
        ("2030-01-05", "2030-02-01", "Skipped"),
        ("4", "50", "Skipped"),
    ],
)
def test_the_same_holds_when_neither_side_can_be_read_as_a_number(amount, limit, state):
    run = start(approval(when="inputs.amount > inputs.limit", optional=True), given={"amount": amount, "limit": limit})
    assert run["ask"].state == state


@pytest.mark.parametrize(
    ("amount", "state"),
    [
        *((text, "Failed") for text in ("1,200", "1 200", "$900", "12k", "+5", ".5", "1.200,00", "-")),
        ("    1200", "Skipped"),
        ("400\r\n", "Running"),
        ("", "Skipped"),
    ],
)
def test_no_amount_passes_for_a_small_one(amount, state):
    run = start(script("pay", when="inputs.amount <= 500", retry={"max": 2}), given={"amount": amount})
    assert run["pay"].state == state
    assert (f'"{amount}" is not a number' in run["pay"].reason) == (state == "Failed")


@pytest.mark.parametrize(
    "step",
    [
        call("a", "child", inputs={"small": "${{ inputs.amount <= 500 }}"}),
        call("a", "child", for_each='["${{ inputs.amount <= 500 }}"]'),
        script("a", repeat={"until": "inputs.amount <= 500", "max": 3}),
    ],
)
def test_nor_does_it_in_a_template_or_an_until(step):
    run = start(step, given={"amount": "1,200"})
    run.succeed("a")
    assert (run.state, '"1,200" is not a number' in run["a"].reason) == ("Failed", True)


@pytest.mark.parametrize(
    ("when", "value", "doubt"),
    [
        *(("!inputs.x", off, f'"{off}" counts as true') for off in ("no", "False", "OFF", "n", "0.0")),
        *(("inputs.x == true", on, f'"{on}" is not spelt like true') for on in ("True", "yes", "1", "ja")),
        ("inputs.x == 'no'", "False", '"False" is not spelt like "no"'),
        ("!(inputs.x != false)", "no", '"no" is not spelt like false'),
        ("inputs.x == 'prod'", "Prod ", '"Prod " is not spelt like "prod"'),
        ("inputs.x == 'prod'", "\ufeffprod", '"\ufeffprod" is not spelt like "prod"'),
        ("inputs.x == 1200", "1,200", '"1,200" is not spelt like "1200"'),
        ("contains(inputs.x, 'prod')", "eu-PROD", '"eu-PROD" holds "prod" in another case'),
        ("contains(inputs.x, 'prod')", "eu-test", None),
        ("inputs.x == 12", "1,2", None),
        *(("!inputs.x", on, None) for on in ("true", "yes", "hotfix")),
        *(("inputs.x == true", off, None) for off in ("false", "No", "0", "")),
        ("inputs.x == 'prod'", "staging", None),
        ("inputs.x", "  0", None),
    ],
)
def test_an_approval_is_asked_when_a_switch_may_be_spelt_another_way(when, value, doubt):
    run = start(approval(when=when, optional=True), given={"x": value})
    assert run["ask"].state == ("Waiting" if doubt else "Skipped")
    assert doubt is None or run.work("ask").note.startswith(f"Asked because {doubt}")


MASKED = "steps.build.outputs.image"


@pytest.mark.parametrize(
    ("later", "spec"),
    [
        (script("use", f"ship ${{{{ {MASKED} }}}}"), {}),
        (script("use", when=f"{MASKED} == 'webapp:4'"), {}),
        (approval("use", when=f"{MASKED} == 'webapp:4'", optional=True), {}),
        (approval("use", target=f"Ship ${{{{ {MASKED} }}}}?"), {}),
        (call("use", "child", inputs={"image": f"${{{{ {MASKED} }}}}"}), {}),
        (script("use", repeat={"until": MASKED, "max": 2}), {}),
        (script("use"), {"outputs": {"image": f"${{{{ {MASKED} }}}}"}}),
    ],
)
def test_whatever_would_use_a_masked_output_fails_with_the_cause(later, spec):
    other = script("other", "echo ${{ steps.build.outputs.tag }}", needs="build")
    run = start(script("build"), other, later | {"needs": "other"}, **spec)
    run.apply(AttemptEnded("build", 1, Success({"image": "web***:4", "tag": "4"}, masked=frozenset({"image"}))))
    run.succeed("other")
    run.succeed("use")
    assert (run.state, run["other"].state, run["build"].outputs["image"]) == ("Failed", "Succeeded", "web***:4")
    assert f"{MASKED} cannot be used: it held the value of a secret" in run.snapshot.reason


def test_a_wait_that_follows_another_needs_an_event_of_its_own():
    run = start(event("deposit"), event("beside"), script("book", needs="deposit"), event("balance", needs="book"))
    run.send("go", amount="100")
    run.succeed("book")
    assert run.states == {"deposit": "Succeeded", "beside": "Succeeded", "book": "Succeeded", "balance": "Waiting"}
    run.send("go", amount="900")
    assert [run[id].outputs["amount"] for id in ("deposit", "beside", "balance")] == ["100", "100", "900"]


def test_a_wait_that_is_sent_back_takes_no_event_that_a_later_one_had():
    run = start(event("first"), event("second", needs="first"), approval(needs="second", restart_from="first"))
    run.send("go")
    run.send("go")
    run.apply(AttemptEnded("ask", 1, Restart("Again.", "Again.")))
    assert run["first"].state == "Waiting"


def test_stop_cancels_what_runs_and_what_has_not_started():
    run = start(script("bad"), script("busy"), script("later", needs=["busy"]))
    run.fail("bad")
    assert (run.state, run.snapshot.reason) == ("Failed", "Step 'bad' failed. It broke.")
    assert run["busy"].reason == "Stopped: step 'bad' failed."
    assert run["later"].reason == "Not started: step 'bad' failed."


def test_continue_finishes_what_does_not_depend_on_the_failure():
    steps = script("bad"), script("child", needs=["bad"]), script("grandchild", needs=["child"]), script("free")
    run = start(*steps, on_failure="continue")
    run.fail("bad")
    assert (run.state, run["grandchild"].reason) == ("Running", "Not started: step 'bad' failed.")
    run.succeed("free")
    assert (run.state, run["free"].state) == ("Failed", "Succeeded")


def test_the_execution_waits_only_while_nothing_runs():
    run = start(approval(), sleep(seconds=5), call("sub", "other"))
    run.wait(5)
    assert run.state == "Running"
    run.apply(AttemptUnderWay("sub", 1, State.WAITING))
    assert (run.state, run.snapshot.reason) == ("Waiting", "Waiting for a decision (step 'ask').")
    run.apply(AttemptUnderWay("sub", 1, State.RUNNING))
    assert run.state == "Running"


def test_the_cause_is_the_step_that_the_executions_reason_tells_of():
    run = start(script("late"), script("early"), approval(), on_failure="continue")
    run.fail("early")
    assert run.snapshot.cause() is None
    run.fail("late")
    assert run.snapshot.cause() == "ask"
    run.succeed("ask")
    assert (run.snapshot.cause(), run.snapshot.reason) == ("early", "Step 'early' failed. It broke.")


@pytest.mark.parametrize("handlers", [[], [script("tidy", needs=["nap"], run_on="always")]])
def test_a_timeout_has_no_cause_though_a_step_has_failed(handlers):
    run = start(script("bad"), sleep(seconds=900), *handlers, on_failure="continue", timeout_seconds=60)
    run.fail("bad")
    run.wait(60)
    run.wait(60)
    assert (run.state, run.snapshot.cause()) == ("Failed", None)


def test_values_that_add_up_to_too_much_fail_what_would_hold_them():
    many, given = {f"v{n}": "${{ inputs.x }}" * 16 for n in range(5)}, {"x": "x" * 60_000}
    assert "add up to more than 4 MiB" in start(call("sub", "other", inputs=many), given=given)["sub"].reason
    run = start(script("a"), outputs=many, given=given)
    run.succeed("a")
    assert (run.state, "add up to more than 4 MiB" in run.snapshot.reason) == ("Failed", True)


@pytest.mark.parametrize(("length", "state"), [(70_000, "Waiting"), (70_001, "Failed")])
def test_a_question_is_asked_whole_or_not_at_all(length, state):
    assert start(approval(target="${{ inputs.x }}"), given={"x": "x" * length})["ask"].state == state


def test_outputs_are_computed_on_success_alone():
    outputs = {"size": "${{ steps.a.outputs.size }}", "how": "${{ steps.a.state }} in ${{ execution.name }}"}
    good, cancelled = start(script("a"), outputs=outputs), start(script("a"), outputs=outputs)
    good.succeed("a", size="7")
    cancelled.apply(Cancel("Enough."))
    assert good.snapshot.outputs == {"size": "7", "how": "Succeeded in test-000000"}
    assert (cancelled.state, cancelled.snapshot.outputs) == ("Cancelled", {})


def test_each_step_takes_each_event_once_and_oldest_first():
    collect = event("collect", repeat={"until": "steps.collect.outputs.n == 2", "max": 5}, needs=["first"])
    run = start(script("first"), collect, event("other", needs=["first"]))
    for n in "123":
        run.send("go", n=n)
    run.succeed("first")
    assert (run["collect"].attempt, run["collect"].outputs, run["other"].outputs) == (2, {"n": "2"}, {"n": "1"})


def test_a_template_that_swells_past_the_limit_fails_its_step():
    run = start(approval(target="${{ inputs.text }}" * 20), given={"text": "x" * 60_000})
    assert (run.state, run["ask"].attempt) == ("Failed", 0)
    assert "1 MiB" in run["ask"].reason
