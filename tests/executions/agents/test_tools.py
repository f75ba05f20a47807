"""Sayso's own tools."""

import os

import pytest

from executions.agents.tools.tool import MAX_RESULT_BYTES
from executions.engine.states import State
from executions.worker.programs import launch
from flows.workspaces.secrets import set_secret
from tests.executions.by_hand import work_until_idle
from tests.support.flow_builders import script
from tests.support.model_server import KEY, Reply, calls

SECRET = 'p4ss"word-of-the-flow'


def test_files_are_written_listed_and_read(desk):
    run = desk.run(
        calls("write_file", path="notes/día.txt", content="one\n"),
        calls("list_files", path="/flow/notes/../notes"),
        calls("read_file", path="/flow/notes/día.txt"),
        "Done.",
    )
    assert run.results == ["Wrote 4 bytes.", "día.txt (4 bytes)", "one\n"]


def test_file_tools_reach_nothing_outside_the_drive(desk, tmp_path):
    (outside := tmp_path / "outside").mkdir()
    (outside / "private").write_text("the server's own")
    paths = [outside / "private", f"{'../' * 20}{outside}/private", "link/private", "pipe", "/flowers"]
    asked = [("read_file", {"path": str(path)}) for path in paths]
    asked += [("list_files", {"path": "link"}), ("write_file", {"path": "link/private", "content": ""})]
    run = desk.start(Reply(calls=asked), "Done.")
    run.folder.mkdir(parents=True)
    (run.folder / "link").symlink_to(outside)
    os.mkfifo(run.folder / "pipe")
    work_until_idle()
    assert (run.step.state, set(run.call_states)) == (State.SUCCEEDED, {"Failed"})
    assert ((outside / "private").read_text(), "server's own" in desk.last_told) == ("the server's own", False)


def test_outputs_from_every_tool_add_up_and_a_bad_one_fails_nothing(desk):
    run = desk.run(
        calls("set_output", key="a", value="1"),
        calls("write_file", path="$ASTRAEUS_OUTPUTS", content="b=2\n"),
        calls("shell", command='echo c=3 >> "$ASTRAEUS_OUTPUTS"'),
        calls("set_output", key="Bad Key", value="1"),
        calls("set_output", key="big", value="x" * 5000),
        calls("write_file", path="$ASTRAEUS_OUTPUTS", content="no sign"),
        calls("read_file", path="$ASTRAEUS_OUTPUTS"),
        "Done.",
        tools=["files", "shell"],
    )
    assert run.step.outputs == {"a": "1", "b": "2", "c": "3"}
    assert (run.call_states[3:6], run.results[-1]) == (["Failed"] * 3, "a=1\nb=2\nc=3\n")


def test_an_agent_is_offered_only_its_own_tools(desk):
    desk.run(tools=[])
    assert [tool["function"]["name"] for tool in desk.model.requests[0].body["tools"]] == ["set_output"]


def test_results_are_bounded_and_a_file_comes_in_pages(desk):
    run = desk.run(
        calls("shell", command="seq 100000 | tee numbers; exit 3"),
        calls("read_file", path="numbers"),
        calls("read_file", path="numbers", offset=588_888),
        "Done.",
        tools=["files", "shell"],
    )
    printed, first_page, last_page = run.results
    assert printed.startswith("Exited with code 3.\n1\n2\n")
    assert (printed.endswith("\n100000\n"), "556,639 bytes are left out" in printed) == (True, True)
    assert max(len(printed), len(first_page)) <= MAX_RESULT_BYTES
    assert ("Read on with offset=" in first_page, last_page) == (True, "100000\n")


def test_secrets_and_nuls_reach_neither_the_model_nor_the_record(desk):
    set_secret(desk.member, "PASSWORD", SECRET)
    leak = script("leak", r'printf "%s\0end" "$P" > leaked', {"env": {"P": "${{ secrets.PASSWORD }}"}})
    run = desk.run(
        calls("read_file", path="leaked"),
        calls("read_file", path="leaked", offset=3),
        calls("shell", command="cat leaked"),
        Reply(f"I know {KEY}\0\ud800.", [("set_output", {"key": "known", "value": f"{SECRET}\0"})]),
        f"It is {SECRET}.",
        tools=["files", "shell"],
        before=[leak],
        step={"needs": ["leak"]},
    )
    assert run.results[:3] == ["***\ufffdend", "\ufffdend", "***\ufffdend"]
    assert (run.step.outputs, (run.folder / "a/answer.md").read_text()) == ({"known": "***\ufffd"}, "It is ***.")
    assert (run.step.masked, "how a secret is masked" in run.step.reason) == ({"known"}, True)
    for kept in (run.everything_kept(), desk.last_told):
        assert ("word-of-the" in kept, KEY in kept) == (False, False)


def test_no_tool_acts_on_text_that_masking_has_changed(desk):
    set_secret(desk.member, "PASSWORD", SECRET)
    config = script("config", 'echo "password=$P" > app.conf', {"env": {"P": "${{ secrets.PASSWORD }}"}})
    run = desk.run(
        calls("write_file", path="new", content=f"It is {SECRET}."),
        calls("write_file", path="app.conf", content="password=***\nport=80"),
        calls("write_file", path="notes.md", content="***Done***"),
        "Done.",
        tools=["files"],
        before=[config],
        step={"needs": ["config"]},
    )
    assert ("hold the value of a secret" in run.results[0], "would destroy it" in run.results[1]) == (True, True)
    files = {path.name: path.read_text() for path in run.folder.iterdir() if path.is_file()}
    assert files == {"app.conf": f"password={SECRET}\n", "notes.md": "***Done***"}


@pytest.mark.usefixtures("sandboxed")
def test_the_shell_is_confined(desk, settings):
    command = f"pwd; ls {settings.DATA_DIR} || true; env; tail -n +3 /proc/net/dev | cut -d: -f1 | xargs echo nets"
    run = desk.run(calls("shell", command=command), "Done.", tools=["shell"], network=False)
    [printed] = run.results
    assert (run.attempt.confinement, printed.splitlines()[0]) == ("bubblewrap", "/flow")
    assert ("No such file" in printed, "***" in printed, "eth0" in printed) == (True, False, False)


def test_a_shell_is_refused_where_no_sandbox_works_even_for_a_person_alone(desk, settings, monkeypatch):
    settings.SANDBOX, settings.REACHED_FROM = "auto", "terminal"
    monkeypatch.setattr(launch, "find_bubblewrap", lambda: None)
    monkeypatch.setattr(launch, "landlock_works", lambda: False)
    refused = desk.run(tools=["shell"])
    assert ("No sandbox works" in refused.step.reason, desk.model.requests) == (True, [])
    assert desk.run(tools=["files"]).step.state is State.SUCCEEDED


def test_a_timeout_stops_a_running_command(desk, no_timeout_until):
    run = desk.start(calls("shell", command="touch began; sleep 600"), tools=["shell"], step={"timeout_seconds": 1})
    no_timeout_until((run.folder / "began").exists)
    work_until_idle()
    assert (run.step.reason, run.call_states) == ("Timed out after 1 second.", ["Interrupted"])


def test_a_flood_of_calls_is_refused(desk):
    run = desk.run(Reply(calls=[("list_files", {})] * 65), approve_tools=["files"])
    assert ("more than 64" in run.step.reason, run.requests) == (True, [])


@pytest.mark.parametrize(("last", "state"), [('{"code": "AB"}', State.SUCCEEDED), ('{"code": "ab"}', State.FAILED)])
def test_an_answer_goes_back_twice_until_it_fits_the_schema(desk, last, state):
    schema = {"type": "object", "required": ["code"], "properties": {"code": {"pattern": "^[A-Z]+$"}}}
    run = desk.run("It is AB.", "{}", last, output_schema=schema, step={"retry": {"max": 1}})
    assert "must fit this JSON Schema" in desk.last_told
    assert "is a required property" in desk.last_told
    assert (run.step.state, len(desk.model.requests)) == (state, 3)
    assert (run.step.json and run.step.json.text) == ('{"code":"AB"}' if state is State.SUCCEEDED else None)
