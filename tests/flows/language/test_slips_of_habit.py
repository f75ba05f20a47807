"""What parses, and yet would not do what its writer meant."""

import json

import pytest

from flows.language.project import ProjectFolder
from flows.language.toml_format.reader import read_project
from flows.language.yaml_format.reader import read
from tests.flows.language.yaml_format.samples import document_of, flow_json, flow_yaml, text_at
from tests.support.toml_builders import flow, process, read_flow, write_project


def with_template(*lines):
    steps = "    - {id: ask, kind: sleep, seconds: 1}\n    - id: go\n      kind: run\n      template:\n"
    return flow_yaml(steps + "".join(f"        {line}\n" for line in lines))


def only_problem(source):
    [found] = read(source).diagnostics
    return found


@pytest.mark.parametrize("line", ["needs: ask", "when: 'false'", "retry: {max: 0}"])
def test_a_steps_field_that_is_indented_too_far_is_not_ignored(line):
    found = only_problem(with_template("command: deploy", line))
    assert found.severity == "error"
    assert found.message.endswith("It belongs further out, to a run step.")


def test_nor_is_one_that_lacks_the_space_after_its_colon():
    assert only_problem(with_template("{command: deploy, network:false}")).severity == "error"


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("header", ["script:", "script: >", "script: >- # tidy up"])
def test_commands_that_yaml_would_join_are_pointed_out(header, line_end):
    source = with_template(header, "  rm old.log", "  ls data").replace("\n", line_end)
    assert "write `script: |`" in only_problem(source).message


@pytest.mark.parametrize(
    "lines",
    [
        ("script: >-", "  ls", "  -l data &&", "  echo done"),
        ("script: > # two commands", "  ls", "", "  ls"),
        ("script: echo a long", "  sentence"),
    ],
)
def test_lines_that_are_folded_on_purpose_are_not(lines):
    document_of(with_template(*lines))


def test_a_script_with_escaped_windows_line_ends_is_refused():
    step = {"id": "go", "kind": "run", "template": {"script": 'echo a=1 >> "$SAYSO_OUTPUTS"\r\n'}}
    assert "Windows line end" in only_problem(flow_json(step)).message


@pytest.mark.parametrize("typed", ["{{ inputs.env }}", "${inputs.env}", "$ {{ inputs.env }}", "${ inputs.env }"])
def test_a_name_in_another_languages_braces_is_pointed_out(typed):
    source = with_template(f"script: deploy {typed} now")
    found = only_problem(source)
    assert text_at(source, found.span) == typed
    assert found.message.endswith("write `${{ inputs.env }}`.")


def test_other_braces_are_text():
    document_of(with_template("script: docker ps --format '{{ .ID }}' ${HOME} ${{ '${{' }} inputs.env }}"))


@pytest.mark.parametrize("comment", ["// in full\n", "//long\n", "/* in full */"])
def test_a_comment_in_json_does_not_become_an_argument(comment):
    step = {"id": "go", "kind": "run", "template": {"command": ["ls", "-l"]}}
    found = only_problem(flow_json(step).replace('"-l"', f'{comment} "-l"'))
    assert found.message.startswith(f"`{comment[:2]}` starts no comment")


def test_paths_that_begin_like_comments_are_arguments():
    [_, step] = document_of(with_template("command: [build, //app/..., /*.log]")).compiled.steps
    assert [word.source for word in step.program.command] == ["build", "//app/...", "/*.log"]


def test_a_point_that_may_mark_thousands_is_not_guessed_at():
    source = flow_yaml("    - {id: nap, kind: sleep, seconds: 60.000}")
    assert only_problem(source).message == "`60.000` could mean 60 or 60000. Write it with no point."


def test_a_json_file_may_name_its_schema():
    named = json.dumps({"$schema": "./sayso.schema.json"} | json.loads(flow_json()))
    assert document_of(named).compiled == document_of(flow_json()).compiled


@pytest.mark.parametrize(
    ("around", "cause"), [("```\n{0}```\n", "code fence"), ("<<<<<<< HEAD\n{0}=======\n{0}>>>>>>> new\n", "conflict")]
)
def test_leftovers_of_pasting_and_merging_are_named_in_both_formats(around, cause):
    assert cause in read(around.format(with_template("command: ls"))).diagnostics[0].message
    assert cause in read_flow(around.format(flow({"a": process()}))).diagnostics[0].message


@pytest.mark.parametrize("content", [b"#!/bin/sh\r\ntrue\r\n", b"\xef\xbb\xbf#!/bin/sh\ntrue\n"])
def test_a_program_saved_on_windows_is_refused_before_it_runs(tmp_path, content):
    write_project(tmp_path, {"flow.toml": flow({"a": process(run=["./tool"])}), "tool": content})
    (tmp_path / "tool").chmod(0o755)
    [found] = read_project(ProjectFolder(tmp_path), ".").reading.diagnostics
    assert "Save it with LF line ends and no byte order mark." in found.message


@pytest.mark.parametrize(
    ("word", "answer", "fix"),
    [
        ("if", "Did you mean `when`?", "when"),
        ("runIf", "Did you mean `when`?", "when"),
        ("depends_on", "Did you mean `needs`?", "needs"),
        ("dependsOn", "Did you mean `needs`?", "needs"),
        ("retryStrategy", "Did you mean `retry`?", "retry"),
        ("activeDeadlineSeconds", "Did you mean `timeout_seconds`?", "timeout_seconds"),
        # To rename it would turn minutes into seconds.
        ("timeout-minutes", "give the time in seconds", None),
        ("working-directory", "`working_dir`", None),
        ("name", "`description`", None),
        ("run", "`script` under `template`", None),
        ("volumeMounts", "Write `datavolume_refs` under `template`.", None),
        ("continue-on-error", "Did you mean `allow_failure`?", "allow_failure"),
        ("strategy", "a `for_each`", None),
        ("on_failure_callback", "`run_on: failure`", None),
    ],
)
def test_another_tools_word_is_answered_with_ours(word, answer, fix):
    found = only_problem(flow_json({"id": "go", "kind": "run", "template": {"command": "ls"}, word: "x"}))
    assert (answer in found.message, found.fix and found.fix.text) == (True, fix)


@pytest.mark.parametrize(("word", "answer"), [("workingDir", "`working_dir`"), ("if", "Write `when` further out")])
def test_under_template_it_stays_a_warning_since_such_flows_have_been_saved(word, answer):
    found = only_problem(with_template("command: ls", f"{word}: x"))
    assert (found.severity, answer in found.message) == ("warning", True)


def test_a_whole_workflow_of_another_tool_is_told_where_its_parts_go():
    messages = " ".join(found.message for found in read("on: push\njobs: {}\n").diagnostics)
    assert "Write `triggers` under `spec`." in messages
    assert "Write `steps` under `spec`." in messages


@pytest.mark.parametrize(("call", "answer"), [("always()", "`run_on: always`"), ("failure()", "`run_on: failure`")])
def test_a_status_function_is_answered_with_run_on(call, answer):
    assert answer in only_problem(flow_json({"id": "nap", "kind": "sleep", "seconds": 1, "when": call})).message


_CALL = {"id": "call", "kind": "http", "url": "https://example.com/"}


@pytest.mark.parametrize(
    ("fields", "advice"),
    [
        ({"query": {"a": "${{ steps.call.outputs.body }}"}}, "the response's body as `steps.call.json`"),
        ({"query": {"a": "${{ github.ref_name }}"}}, "Let a webhook's `inputs` take the value"),
        ({"query": {"a": "${{ steps.call.json.hits[-1] }}"}}, "a place from 0"),
        ({"when": "execution.name in ['a']"}, "`in` is not an operator"),
        ({"for_each": "steps.call.json", "query": {"a": "${{ item }}"}}, "put `${{ }}` around it"),
        ({"skip_failures": True}, "Write `max_failed`"),
        ({"file": "dist/app.whl"}, "Send it from a run step"),
    ],
)
def test_a_habit_from_another_tool_is_told_what_to_write(fields, advice):
    assert advice in only_problem(flow_json(_CALL, _CALL | {"id": "next", "needs": "call"} | fields)).message


def test_a_script_that_writes_to_githubs_file_of_outputs_is_pointed_out():
    source = with_template("script: echo size=3 >> $GITHUB_OUTPUT")
    assert text_at(source, only_problem(source).span) == "$GITHUB_OUTPUT"
