"""A case through the engine, on a virtual clock."""

from dataclasses import asdict

import pytest

from executions.simulation.rehearsal import playing
from executions.simulation.rehearsal.expectations import cases_file, mismatches
from executions.simulation.rehearsal.reading import case_from, read_cases
from flows.base.errors import InvalidError
from flows.language.preview import text_of
from tests.support import toml_builders as toml
from tests.support.flow_builders import agent, approval, call, compile_flow, event, http, script, sleep


def play(plan, inputs=None, **steps):
    return playing.rehearse(plan, case_from({"inputs": inputs or {}, "steps": steps}, plan))


def states(rehearsal):
    return {id: step.state for id, step in rehearsal.steps.items()}


def work(rehearsal, step, attempt=-1):
    return {detail.label: text_of(detail) for detail in rehearsal.steps[step].attempts[attempt].details}


def test_values_are_filled_in_and_secrets_are_only_named():
    env = {"env": {"TOKEN": "Bearer ${{ secrets.KEY }}"}}
    plan = compile_flow(
        script("build"),
        script("ship", "ship ${{ steps.build.outputs.file }} ${{ inputs.to }}", env, needs=["build"]),
        inputs=[{"name": "to", "default": "beta"}],
    )
    rehearsal = play(plan, build={"outputs": {"file": "a.tgz"}})
    assert work(rehearsal, "ship") == {"Script": "ship a.tgz beta", "$TOKEN": "Bearer <secrets.KEY>"}
    assert (rehearsal.steps["build"].unset, play(plan).steps["build"].unset) == ([], ["file"])


def test_the_clock_jumps_over_durations_backoffs_sleeps_and_time_limits():
    plan = compile_flow(
        script("flaky", retry={"max": 2, "backoff_seconds": 30}, timeout_seconds=100),
        sleep(seconds=86400, needs=["flaky"]),
        approval(needs=["nap"], wait_seconds=3600),
    )
    rehearsal = play(plan, flaky=[{"result": "fail", "seconds": 5}, {"seconds": 500}, {}], ask={"result": "timeout"})
    attempts = [(each.began, each.ended, each.reason) for each in rehearsal.steps["flaky"].attempts]
    assert attempts == [(0, 5, "Set to fail."), (35, 135, "Timed out after 100 seconds."), (165, 165, "")]
    assert rehearsal.seconds == 165 + 86400 + 3600
    assert rehearsal.reason == "Step 'ask' failed. Nobody decided within 1 hour."


def test_durations_decide_what_a_failure_stops():
    plan = compile_flow(script("slow"), script("bad"))
    bad = {"result": "fail", "seconds": 10}
    assert states(play(plan, slow={"seconds": 11}, bad=bad))["slow"] == "Cancelled"
    assert states(play(plan, slow={"seconds": 9}, bad=bad))["slow"] == "Succeeded"


def test_each_round_takes_its_own_scripted_attempt_and_the_last_repeats():
    plan = compile_flow(script("poll", repeat={"until": "steps.poll.outputs.left == 0", "max": 5}))
    left = [{"outputs": {"left": n}} for n in (2, 1, 0)]
    assert (len(play(plan, poll=left).steps["poll"].attempts), play(plan, poll=left).state) == (3, "Succeeded")
    assert "After round 5" in play(plan, poll=left[:2]).reason


def test_an_approval_gives_its_form_and_can_send_the_work_back():
    form = [{"name": "ticket", "required": True}, {"name": "size", "default": "S"}]
    plan = compile_flow(agent("write", "writer"), approval(needs=["write"], restart_from="write", fields=form))
    changes = {"result": "request_changes", "comment": "Shorter."}
    rehearsal = play(plan, ask=[changes, {"by": "lead", "fields": {"ticket": "7"}}])
    assert work(rehearsal, "write") == {"Prompt": "Begin.", "Feedback": "Shorter."}
    assert rehearsal.steps["ask"].outputs == {"ticket": "7", "size": "S", "decided_by": "lead", "comment": ""}
    assert "needs the field 'ticket'" in play(plan).halt
    assert "gives no further answer" in play(plan, ask=changes).halt


def test_an_event_arrives_or_its_wait_runs_out():
    plan = compile_flow(event(timeout_seconds=600), event("too"), outputs={"by": "${{ steps.wait.outputs.by }}"})
    in_time = play(plan, wait={"seconds": 599, "outputs": {"by": "pager"}})
    assert (in_time.seconds, in_time.outputs) == (599, {"by": "pager"})
    assert "did not come within 10 minutes" in play(plan, wait={"seconds": 600}).reason


def test_a_fan_out_runs_again_only_the_items_that_failed():
    each = call("each", "child", for_each="${{ inputs.list }}", inputs={"host": "${{ item.host }}"})
    plan = compile_flow(each, inputs=[{"name": "list"}], outputs={"done": "${{ steps.each.outputs.succeeded }}"})
    hosts = {"list": '[{"host": "a"}, {"host": "b"}]'}
    rehearsal = play(plan, hosts, each=[{"result": "fail", "failing": 2}, {}])
    assert rehearsal.steps["each"].attempts[0].reason == '1 of 2 items failed. Item 2 ({"host":"b"}): Set to fail.'
    assert ("Item 1" in work(rehearsal, "each"), work(rehearsal, "each")["Item 2"]) == (False, "host=b")
    assert rehearsal.outputs == {"done": "2"}
    assert "no such item" in play(plan, hosts, each={"result": "fail", "failing": 3}).halt
    assert "no usable JSON list" in play(plan, {"list": "a, b"}).reason


@pytest.mark.parametrize("for_each", [{}, {"for_each": "[1]"}])
def test_one_yes_is_one_run_here_too(for_each):
    plan = compile_flow(
        call("sub", "child", **for_each), approval(), call("pay", "child", needs="ask"), on_failure="continue"
    )
    attempts = [
        [len(rehearsal.steps[step].attempts) for step in ("sub", "pay")]
        for acted in (False, True)
        for rehearsal in [play(plan, sub={"result": "fail", "acted": acted}, pay={"result": "fail"})]
    ]
    assert attempts == [[3, 1], [1, 1]]


def test_a_list_in_a_file_comes_from_the_case():
    plan = compile_flow(call("each", "child", for_each={"file": "list.json"}))
    assert "must give its items" in play(plan).halt
    assert play(plan, each={"items": "[1, 2, 3]"}).steps["each"].outputs["total"] == "3"
    with pytest.raises(InvalidError, match="no usable JSON list"):
        play(plan, each={"items": "[1,"})


def test_a_command_that_a_worker_would_refuse_fails():
    plan = compile_flow(script("note", "cat <<END\n${{ inputs.text }}\nEND"), inputs=[{"name": "text"}])
    assert play(plan, {"text": "plain"}).state == "Succeeded"
    assert "Pass it in env" in play(plan, {"text": "two words"}).reason


def test_a_toml_gate_goes_round_until_its_work_is_blocked():
    nodes = {"work": toml.action(), "review": toml.action("work"), "also": toml.action("work")}
    nodes["gate"] = toml.gate("review", "also", restart_from="work")
    plan, rejected = toml.plan_of(toml.flow(nodes)), {"outputs": {"outcome": "rejected"}, "comment": "No tests."}
    mended = play(plan, review=[rejected, {}])
    assert (mended.state, work(mended, "work")["Feedback"]) == (
        "Succeeded",
        "## review: rejected\n\nNo tests.\n\n## also: approved",
    )
    stuck = play(plan, review=rejected)
    assert (stuck.state, len(stuck.steps["work"].attempts)) == ("Waiting", 3)
    assert "waits for a person's retry" in stuck.halt


def test_it_ends_whatever_the_flow(monkeypatch):
    assert "no time limit" in play(compile_flow(event()), wait={"result": "timeout"}).halt
    monkeypatch.setattr(playing, "MOST_CHARACTERS", 100_000)
    long_list = call("each", "child", for_each=str([1] * 1000), repeat={"until": "false", "max": 20})
    assert play(compile_flow(long_list)).halt.startswith("Stopped at attempt 2,")
    monkeypatch.setattr(playing, "MOST_ATTEMPTS", 10)
    endless = play(compile_flow(sleep(repeat={"until": "false", "max": 20})))
    assert (endless.state, endless.halt) == (
        "Running",
        "Stopped at attempt 11, as a rehearsal holds at most 10 attempts.",
    )


LONG = [{"name": "x", "default": "x" * 2000}]


@pytest.mark.parametrize(
    "step",
    [
        lambda id: script(id, "${{ inputs.x }}" * 500),
        lambda id: call(id, "child", for_each=str([1] * 1000), inputs={"x": "${{ inputs.x }}"}),
    ],
)
def test_steps_that_start_together_stay_within_the_limit(step):
    rehearsal = play(compile_flow(*(step(f"s{n}") for n in range(20)), inputs=LONG))
    assert "at most 8 MB" in rehearsal.halt
    assert sum(len(text) for id in rehearsal.steps for text in work(rehearsal, id).values()) < 8_100_000


@pytest.mark.parametrize(("times", "last"), [(500, 257), (600, 63)])
def test_what_items_are_given_counts_even_if_it_is_not_shown_or_is_too_long(times, last):
    each = call("each", "child", for_each=str([1] * 1000), inputs={"x": "${{ inputs.x }}" * times})
    assert f"at item {last} of step 'each'" in play(compile_flow(each, inputs=LONG)).halt


def test_a_written_case_reads_back_and_passes():
    plan = compile_flow(
        script("a", retry={"max": 1}), inputs=[{"name": "text"}], outputs={"said": "${{ inputs.text }}", "none": ""}
    )
    data = {"inputs": {"text": "no: 010\n  null"}, "steps": {"a": [{"result": "fail"}, {}]}}
    rehearsal = playing.rehearse(plan, case_from(data, plan))
    [case] = read_cases(cases_file(data, rehearsal), plan).cases
    assert case.expect.attempts == {"a": 2}
    assert asdict(playing.rehearse(plan, case)) == asdict(rehearsal)
    assert list(mismatches(case.expect, rehearsal)) == []


def test_every_kind_of_expectation_can_fail():
    plan = compile_flow(script("a", "echo one"), script("b", when="false"), outputs={"said": "one"})
    source = """cases:
      - {name: state, expect: {state: failed}}
      - name: the rest
        expect:
          {state: Succeeded, outputs: {said: ""}, states: {b: Succeeded}, attempts: {a: 2}, contains: {a: two, b: x}}
    """
    found = [list(mismatches(case.expect, playing.rehearse(plan, case))) for case in read_cases(source, plan).cases]
    assert found == [
        ["The execution is Succeeded, not Failed."],
        [
            "The output `said` is `one`, not empty text.",
            "Step `a` made 1 attempt, not 2.",
            "Step `a` does not contain `two` once it is filled in.",
            "Step `b` is Skipped, not Succeeded. Its condition does not hold: false.",
            "Step `b` never started, so nothing of it contains `x`. Its condition does not hold: false.",
        ],
    ]


def test_a_case_gives_json_and_a_request_is_filled_in():
    body = {"amount": "${{ steps.look.json.total }}", "paid": "${{ steps.wait.json.sum }}"}
    url = "https://pay.example/${{ steps.look.json.id }}"
    plan = compile_flow(
        http("${{ secrets.SHOP }}", "look"),
        event(needs="look"),
        http(url, needs="wait", method="POST", json=body, when="steps.look.outputs.status == 200"),
    )
    rehearsal = play(plan, look={"json": {"id": "a/b", "total": 1.5, "note": None}}, wait={"json": '{"sum": [2.50]}'})
    assert work(rehearsal, "call") == {
        "Request": "POST https://pay.example/a%2Fb",
        "JSON": '{"amount": 1.5, "paid": [2.50]}',
    }
    unset = play(plan)
    assert (unset.steps["look"].unset, unset.steps["call"].state) == (["json"], "Failed")


def test_computed_approvers_are_shown_and_exclusions_hold():
    terms = {"approvers": ["user:${{ inputs.boss }}"], "exclude": ["user:${{ inputs.author }}"]}
    plan = compile_flow(approval(**terms), inputs=[{"name": "boss"}, {"name": "author", "default": "ben"}])
    assert work(play(plan, {"boss": "ana"}), "ask")["Approvers"] == "user:ana"
    assert "Nobody can approve" in play(plan).reason
    assert "excludes ben" in play(plan, {"boss": "ana"}, ask={"by": "ben"}).halt
