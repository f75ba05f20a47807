"""What is valid and seldom meant draws a warning, and what only resembles it does not."""

import json

import pytest

from flows.language.editing.draft import Draft
from flows.language.yaml_format.reader import read
from tests.flows.language.yaml_format.samples import PAUSE, flow_json
from tests.support.flow_builders import approval, script


def warnings_of(source):
    reading = read(source)
    assert reading.valid
    return [found.message for found in reading.diagnostics]


def of_condition(when):
    return warnings_of(flow_json(PAUSE | {"when": when}, inputs=[{"name": "env"}]))


def of_script(text):
    return warnings_of(flow_json({"id": "go", "kind": "run", "template": {"script": text}}))


@pytest.mark.parametrize(
    ("when", "words"),
    [
        ("inputs.env == 'test' || 'staging'", "`staging` is always true"),
        ("${{ 'inputs.env == test' }}", "`inputs.env == test` is always true"),
        ("!(inputs.env == 1 || 2)", "`2` is always true"),
        ("${{ !inputs.env == 'test' }}", "`!` applies first"),
    ],
)
def test_a_condition_that_cannot_go_both_ways(when, words):
    [message] = of_condition(when)
    assert words in message


@pytest.mark.parametrize(
    "when", ["true", "(inputs.env || 'test') == 'test'", "!inputs.env == false", "!(inputs.env == 1)"]
)
def test_a_condition_that_says_what_it_means(when):
    assert of_condition(when) == []


@pytest.mark.parametrize("text", ["rm\xa0old", "rm \u2013rf old", "git commit -m \u201ca b\u201d", "A=\u2018b\u2019"])
def test_a_script_that_was_typeset_on_its_way(text):
    [message] = of_script(text)
    assert "for part of a word" in message


@pytest.mark.parametrize(
    "text",
    [
        'echo "a \u201cb\u201d \u2013c\xa0d"',
        "ls # \u201call\u201d",
        "cat <<E\n\u201ca\u201d\nE",
        "echo a \u2014 é",
        'echo "$(printf "%s\xa0€" 3)"',
        "echo $'it\\'s \u201ca\u201d'",
        "ls;# \u201call\u201d",
    ],
)
def test_a_script_may_hold_prose(text):
    assert of_script(text) == []


def test_needs_that_is_indented_into_the_text_above():
    source = """
        metadata: {name: sample}
        spec:
          steps:
            - {id: ask, kind: approval}
            - id: go
              kind: agent
              agent: writer
              input: |
                Publish it.
                needs: [ask]
    """
    unneeded, found = read(source).diagnostics
    assert unneeded.code == "no-effect"
    assert (found.code, found.span.line, found.span.column) == ("indentation", 11, 17)
    assert Draft(source).syntax_error is None
    assert warnings_of(source.replace("  needs", "needs")) == []


def of_choices(*choices):
    return warnings_of(flow_json(PAUSE, inputs=[{"name": "series", "choices": choices}]))


def test_choices_that_no_condition_can_tell_apart():
    [message] = of_choices("3.1", "3.9", "3.10", "03.1")
    assert message.startswith("`3.1` and `3.10` are the same number")
    form = approval(fields=[{"name": "size", "choices": ["1000", "1e3"]}])
    assert "the same number" in warnings_of(flow_json(form))[0]
    assert of_choices("3.9", "3.10", "3.1.0", "v3.1", "v3.10") == []


def of_cron(line):
    return warnings_of(flow_json(PAUSE, triggers=[{"cron": line}]))


@pytest.mark.parametrize(
    ("line", "term"),
    [
        ("*/90 * * * *", "*/90"),
        ("0 */36 * * *", "*/36"),
        ("0 0 */45 * *", "*/45"),
        ("0 0 1 */18 *", "*/18"),
        ("0 0 * * */14", "*/14"),
        ("5,10/75 * * * *", "10/75"),
        ("0 9-17/12 * * *", "9-17/12"),
    ],
)
def test_a_cron_step_past_its_range(line, term):
    [message] = of_cron(line)
    assert message.startswith(f"`{term}` steps past")


@pytest.mark.parametrize(
    "line", ["*/15 * * * *", "*/60 */24 * */12 *", "0 9-17/4 * * MON-FRI/2", "@daily", "0 0 L * *"]
)
def test_a_cron_step_within_its_range(line):
    assert of_cron(line) == []


def test_an_approval_that_is_only_listed_before_the_work():
    [message] = warnings_of(flow_json(script("tell"), approval(), script("book"), script("mail", needs="book")))
    assert message.startswith("No step needs this approval, so `book` and `mail` can run without it")


@pytest.mark.parametrize(
    "steps",
    [
        [script("build"), approval(needs="build")],
        [approval(), script("lint"), script("ship", needs="ask")],
        [approval(needs="build"), script("build")],
        [script("build"), approval(), approval("again"), script("alert", needs="build", run_on="failure")],
    ],
)
def test_an_approval_that_is_needed_or_comes_last(steps):
    assert warnings_of(flow_json(*steps)) == []


def of_env(value):
    in_step = warnings_of(flow_json(script("a", template={"env": {"A": value, "B": value}})))
    agent = {"kind": "Agent", "metadata": {"name": "a"}, "spec": {"command": "cat", "env": {"A": value}}}
    assert warnings_of(json.dumps(agent)) == in_step
    return in_step


@pytest.mark.parametrize(
    ("value", "part"), [("${TOKEN}", "${TOKEN}"), ("x-${tag:-latest}", "${tag:-latest}"), ("/opt/bin:$PATH", "$PATH")]
)
def test_a_shell_variable_in_env(value, part):
    [message] = of_env(value)
    assert message.startswith(f"`{part}` stays as it is")


@pytest.mark.parametrize(
    "value", ["${{ secrets.TOKEN }}", "${{ '$' }}{TOKEN}", "$5", "^end$", "$2b$12$ABC", "US$TEN", "cd ${HOME}\nls\n"]
)
def test_other_dollar_signs_in_env(value):
    assert of_env(value) == []


def test_a_value_in_a_script_that_is_not_for_a_shell():
    [message] = of_script("#!/usr/bin/env python3\nprint('${{ execution.name }}')")
    assert "Pass the value in `env`" in message


@pytest.mark.parametrize("text", ["#!/bin/bash\necho ${{ execution.name }}", "#!/usr/bin/perl\r\nprint 1;\r\n"])
def test_a_script_that_suits_its_interpreter(text):
    assert of_script(text) == []
