"""Gates, blocked steps, and the skips that spread through a flow of contracts."""

from executions.engine.changes import AttemptOpened
from executions.engine.events import AttemptEnded, RetryAsked
from executions.engine.result import Blocked, Restart, Success
from tests.executions.engine.driver import Run
from tests.support.toml_builders import action, call, flow, gate, plan_of, process

REVIEWS = {
    "make": action(),
    "facts": action("make"),
    "style": action("make"),
    "gate": gate("facts", "style", restart_from="make"),
    "ship": process("gate"),
}
ONLY_IF_LONG = action("make", when=("make", "long"))


def start(nodes, attempts=3, **nested):
    run = Run(plan_of(flow(nodes, attempts), **nested))
    run.apply()
    return run


def end(run, step, result):
    return run.apply(AttemptEnded(step, run[step].attempt, result))


def review_round(run, **outcomes):
    run.succeed("make")
    for step, outcome in outcomes.items():
        run.succeed(step, outcome=outcome)


def test_a_gate_waits_for_every_review_and_passes_when_all_approve():
    run = start(REVIEWS)
    review_round(run, facts="approved")
    assert run["gate"].state == "Pending"
    run.succeed("style", outcome="approved")
    assert (run["gate"].outputs, run["ship"].state) == ({"outcome": "approved"}, "Running")


def test_a_rejection_sends_back_every_review_word_for_word_once_all_are_in():
    run, long = start(REVIEWS), " Line 1: é\r\n" * 2000
    run.succeed("make")
    end(run, "style", Success({"outcome": "rejected"}, summary="Too dense.", feedback=long))
    assert run["make"].attempt == 1
    end(run, "facts", Success({"outcome": "approved"}, summary="All true."))
    assert run.work("make").feedback == f"## facts: approved\n\nAll true.\n\n## style: rejected\n\nToo dense.\n\n{long}"
    assert run.work("make").feedback_from == {"facts": 1, "style": 1}
    assert run.states == dict.fromkeys(REVIEWS, "Pending") | {"make": "Running"}


def test_remarks_are_kept_only_for_a_gate():
    run = start(REVIEWS)
    end(run, "make", Success(summary="Done."))
    assert run["make"].remarks == ""


def test_nothing_starts_only_to_be_sent_back():
    run = start({"notify": process("style")} | REVIEWS)
    review_round(run, facts="approved", style="rejected")
    assert not any(isinstance(change, AttemptOpened) and change.step == "notify" for change in run.changes)


def test_endless_rejections_end_in_a_block_which_keeps_their_feedback():
    run = start(REVIEWS, attempts=2)
    for _ in range(2):
        review_round(run, facts="approved", style="rejected")
    assert (run.state, run["make"].attempt, run.snapshot.reason[:7]) == ("Waiting", 2, "Blocked")
    run.apply(RetryAsked("make", "Try a table."))
    assert run.work("make").feedback == "## facts: approved\n\n## style: rejected\n\nTry a table."
    assert run.work("make").feedback_from == {"facts": 2, "style": 2}


def test_a_skipped_review_blocks_the_gate_and_a_retry_asks_for_another_round():
    run = start(REVIEWS | {"style": ONLY_IF_LONG}, attempts=1)
    review_round(run, facts="approved")
    assert (run.state, run["gate"].reason[:36]) == ("Waiting", "Blocked. No review came from 'style'")
    run.apply(RetryAsked("gate", "Make it long."))
    assert (run["ship"].state, run.work("make").feedback_from) == ("Pending", {"facts": 1})
    assert run.work("make").feedback.endswith("Make it long.")
    run.succeed("make", outcome="long")
    assert (run["facts"].state, run["style"].state) == ("Running", "Running")


def test_a_rejection_counts_even_beside_a_skipped_review():
    run = start(REVIEWS | {"style": ONLY_IF_LONG})
    review_round(run, facts="rejected")
    assert (run["make"].state, run["make"].attempt) == ("Running", 2)


def test_a_gate_whose_reviews_were_all_skipped_is_skipped():
    run = start(REVIEWS | {"facts": ONLY_IF_LONG, "style": ONLY_IF_LONG})
    run.succeed("make")
    assert (run.state, run["gate"].state, run["ship"].state) == ("Succeeded", "Skipped", "Skipped")


def test_a_blocked_review_leaves_the_gate_pending_and_costs_no_attempt():
    run = start(REVIEWS | {"facts": action("make", human_approval=True)}, attempts=2)
    review_round(run, facts="approved")
    end(run, "style", Blocked("No style guide."))
    assert (run["gate"].state, run.snapshot.reason) == ("Pending", "Blocked. No style guide (step 'style').")
    assert run.snapshot.cause() == "style"
    run.apply(RetryAsked("style", "Use the wiki."))
    run.fail("style")
    assert (run["style"].state, run["style"].attempt, run.work("style").feedback) == ("Running", 3, "Use the wiki.")


def test_restarting_a_call_restarts_each_of_its_entries_with_the_feedback():
    fork = flow({"left": action(), "right": action()})
    run = start({"make": call("./fork.toml"), "check": action("make", restart_from="make")}, fork=fork)
    run.succeed("make/left")
    run.succeed("make/right")
    end(run, "check", Restart("Again.", "Sent back."))
    told = [(run.work(step).feedback, run.work(step).feedback_from) for step in ("make/left", "make/right")]
    assert told == [("Again.", {"check": 1})] * 2


def test_a_step_that_takes_an_output_of_a_skipped_one_is_skipped():
    nodes = {
        "make": action(),
        "index": action("make", when=("make", "long"), makes=["list"]),
        "takes": action("make", takes={"list": "index.list"}),
        "follows": action("make", "index"),
    }
    run = start(nodes)
    run.succeed("make")
    assert (run["takes"].state, run["follows"].state) == ("Skipped", "Running")


def test_the_checkpoint_of_a_branch_not_taken_holds_up_only_that_branch():
    nodes = {
        "make": action(),
        "long": ONLY_IF_LONG,
        "cut": action("long", human_approval=True),
        "print": process("cut"),
        "short": action("make", when=("make", "short")),
        "file": process("cut", "short", "make"),
    }
    untaken, taken = start(nodes), start(nodes)
    untaken.succeed("make", outcome="short")
    untaken.succeed("short")
    assert [untaken[step].state for step in ("cut/approval", "print", "file")] == ["Skipped", "Skipped", "Running"]
    taken.succeed("make", outcome="long")
    taken.succeed("long")
    taken.succeed("cut")
    assert [taken[step].state for step in ("cut/approval", "print", "file")] == ["Waiting", "Pending", "Pending"]


def test_taking_earlier_work_is_no_way_round_a_skipped_checkpoint():
    nodes = {
        "make": action(makes=["text"]),
        "long": ONLY_IF_LONG,
        "cut": action("long", human_approval=True),
        "print": process("cut"),
        "ship": action("cut", takes={"text": "make.text"}),
        "post": action("print", "make", human_approval=True),
        "aside": process("make"),
        "join": process("post", "aside"),
    }
    run = start(nodes)
    run.succeed("make")
    for step in ("ship", "post"):
        assert run[step].reason == "The approval 'cut/approval' was skipped, so it was not given."
    run.succeed("aside")
    assert [run[step].state for step in ("ship", "post/approval", "join")] == ["Skipped", "Skipped", "Running"]


def test_the_paths_of_placeholders_are_left_to_the_worker():
    run = start({"make": process(run=["touch", "{outputs.page}"], makes=["page"])})
    assert run.work("make").scope == {}
