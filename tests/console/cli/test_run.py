"""`sayso run`, with no server."""

import json
import signal
import subprocess

import pytest

from console.cli.local.missing import check_nothing_is_missing
from flows.base.errors import CommandError
from flows.language.yaml_format.reader import read
from tests.support.flow_builders import agent, approval, call, event, flow_source, script
from tests.support.server import SAYSO, clean_environment, sayso
from tests.support.terminal import read_until, run_at_terminal


@pytest.fixture
def write(tmp_path):
    def write_flow(*steps, file="flow.json", **spec):
        (tmp_path / file).write_text(flow_source(*steps, **spec))
        return tmp_path / file

    return write_flow


def test_json_is_alone_on_standard_output_and_nothing_is_left_behind(write, tmp_path):
    flow = write(
        script("a", r"printf 'hi \033[31m%s\033]0;title\a\n' ${{ inputs.x }}"),
        event(needs=["a"]),
        inputs=[{"name": "x"}],
        outputs={"n": "${{ steps.wait.outputs.n }}"},
    )
    (scratch := tmp_path / "tmp").mkdir()
    env = {"TMPDIR": str(scratch), "SAYSO_DATA_DIR": str(tmp_path / "real")}
    done = sayso("run", flow, "--input", "x=a=b", "--event", 'go={"n": 1.0}', "--json", env=env)
    assert (done.returncode, json.loads(done.stdout)["outputs"]) == (0, {"n": "1.0"})
    assert "a │ hi a=b" in done.stderr
    assert "\033" not in done.stderr
    assert not [*scratch.glob("sayso-run-*"), *scratch.glob("*/*"), *tmp_path.glob("real")]


@pytest.mark.parametrize(
    ("step", "advice"),
    [
        (call("a", "absent"), "the flow 'absent'. Load its file with --with"),
        (agent("a", "absent"), "the agent 'absent'. Load its file with --with"),
        (agent("a", "local"), "set OPENAI_BASE_URL"),
        (agent("a", "keyed"), "pass --secret KEY"),
    ],
)
def test_what_a_flow_reaches_and_lacks_is_named_with_the_option_that_gives_it(step, advice):
    agents = """
        {kind: Agent, metadata: {name: local}, spec: {model: ollama/small}}
        {kind: Agent, metadata: {name: keyed}, spec: {command: cat, env: {KEY: "${{ secrets.KEY }}"}}}"""
    sources = [*agents.strip().splitlines(), flow_source(step, name="main"), flow_source(event(), name="other")]
    documents = [read(source).documents[0] for source in sources]
    check_nothing_is_missing("other", documents, (), ())
    with pytest.raises(CommandError, match=advice):
        check_nothing_is_missing("main", documents, (), ())


def test_options_answer_a_child_and_a_request_that_names_someone_else(write):
    child = write(approval(approvers=["user:release-manager"]), event(needs=["ask"]), name="child", file="child.json")
    done = sayso("run", write(call("sub", "child")), "--with", child, "--approve", "ask", "--event", "go")
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize(("step", "advice"), [(approval(), "--approve ask"), (event(), "--event go=JSON")])
def test_a_wait_that_nobody_can_answer_cancels_the_run_after_the_rest(write, step, advice):
    done = sayso("run", write(step, script("slow", "sleep 0.5")), "--json")
    execution = json.loads(done.stdout)
    assert (done.returncode, execution["status"]["state"]) == (1, "Cancelled")
    assert (advice in execution["status"]["reason"], execution["steps"]["slow"]["state"]) == (True, "Succeeded")


def test_an_approval_is_asked_at_the_terminal_and_what_was_typed_before_does_not_count(write):
    with run_at_terminal(write(approval(), script("deploy", needs=["ask"])), typed_before=b"y\n") as (run, type_in):
        assert "May it run?" in read_until(run.stderr, "[y/n")
        type_in("")
        read_until(run.stderr, "Answer y or n")
        type_in("n too late")
        assert "Denied by local: too late" in run.stderr.read()
        assert run.wait() == 1


def test_the_terminal_shows_the_evidence_and_what_will_run_before_it_asks(write):
    flow = write(
        script("plan", "echo ten > plan.txt; echo hosts=3 >> $SAYSO_OUTPUTS"),
        approval(needs=["plan"], files=["plan.txt"]),
        script("apply", "resize ${{ steps.plan.outputs.hosts }}", needs=["ask"]),
    )
    with run_at_terminal(flow) as (run, _):
        briefing, _, _ = read_until(run.stderr, "[y/n").partition("\n \nMay it run?")
    assert briefing.split("\n\n")[-3:] == [
        "Outputs of plan\n  hosts: 3",
        "plan.txt (4 bytes)\n  ten",
        "After it: apply\n  Script: resize 3",
    ]


def test_an_interrupt_stops_the_step_and_shows_its_last_words(write):
    command = [SAYSO, "run", write(script("a", "trap 'echo tidied; exit' TERM; echo began; sleep 600 & wait"))]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=clean_environment()) as run:
        read_until(run.stderr, "began")
        run.send_signal(signal.SIGINT)
        rest = run.stderr.read()
    assert (run.returncode, "a │ tidied" in rest, "Cancelled: Interrupted." in rest) == (1, True, True)


def test_only_no_sandbox_gives_steps_the_callers_environment(write):
    flow = write(script("a", 'echo "login=${LOGIN:-none} data=${SAYSO_DATA_DIR:-none}"'))
    assert "login=none data=none" in sayso("run", flow, env={"LOGIN": "mine"}).stderr
    assert "login=mine data=none" in sayso("run", flow, "--no-sandbox", env={"LOGIN": "mine"}).stderr


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--input", "colour"], "NAME=VALUE"),
        (["--input", "colour=red"], "no input 'colour'"),
        (["--approve", "aks"], "There are: ask"),
        (["--approve", "ask", "--deny", "ask"], "both"),
        (["--event", "go={"], "not valid JSON"),
        (["--with", "absent.yaml"], "Cannot read absent.yaml"),
    ],
)
def test_a_run_that_cannot_start_exits_2_with_the_cause(write, options, cause):
    done = sayso("run", write(approval(), event()), *options)
    assert (done.returncode, cause in done.stderr) == (2, True), done.stderr


def test_an_invalid_flow_is_shown_and_not_run(write):
    done = sayso("run", write(script("a", need=["b"])))
    assert (done.returncode, "^^^^" in done.stderr) == (2, True)


def test_one_person_stands_in_for_a_quorum_and_fills_in_the_form(write):
    ask = approval(quorum=2, self_approval=False, fields=[{"name": "region", "required": True}])
    flow = write(ask, outputs={"region": "${{ steps.ask.outputs.region }}"})
    assert "needs the field 'region'. See --field." in sayso("run", flow, "--approve", "ask").stderr
    assert sayso("run", flow, "--approve", "ask", "--field", "region=eu").stdout == "region=eu\n"


def test_a_secret_comes_from_the_environment_and_is_masked(write):
    flow = write(script("a", 'echo "$T has ${#T}"', {"env": {"T": "${{ secrets.TOKEN }}"}}))
    assert "a │ *** has 7" in sayso("run", flow, "--secret", "TOKEN", env={"TOKEN": "hunter2"}).stderr
    assert "hunter2" not in sayso("run", flow, "--secret", "TOKEN=hunter2").stderr


def test_progress_shows_the_log_of_each_items_program_and_a_failure_that_is_allowed(write):
    each = script("each", "echo hi ${{ item }}; [ ${{ item }} = 1 ]", for_each="[1, 2]", allow_failure=True)
    done = sayso("run", write(each))
    assert done.returncode == 0
    for line in ("each[1] │ hi 1", "✗ each[2] of 2, 2", "`allow_failure` lets the execution go on."):
        assert line in done.stderr


def test_progress_follows_each_item_and_a_wait_goes_on_by_itself(write):
    greet = script("greet", "echo hello ${{ inputs.n }}; [ ${{ inputs.n }} != us ]")
    child = write(greet, inputs=[{"name": "n"}], name="child", file="child.json")
    wait = event(timeout_seconds=1, on_timeout="continue")
    each = call("each", "child", for_each='["eu", "us"]', inputs={"n": "${{ item }}"}, retry={"max": 0}, needs="wait")
    done = sayso("run", write(wait, each, concurrency={"limit": 1}), "--with", child)
    assert done.returncode == 1
    for line in ("each[1]/greet │ hello eu", '✓ each[1] of 2, "eu"', '✗ each[2] of 2, "us"', "1 of 2 items failed"):
        assert line in done.stderr


def test_the_terminal_stands_in_for_groups_and_computed_approvers(write):
    chosen = approval(approvers=["user:${{ execution.started_by }}"], within=["group:managers"], exclude=["user:ana"])
    done = sayso(
        "run",
        write(chosen, approval("two", approvers=["group:sre", "user:${{ 'ana' }}"], quorum=3)),
        "--approve",
        "ask",
        "--approve",
        "two",
    )
    assert done.returncode == 0, done.stderr
