"""What is valid and seldom meant draws a warning, and what only resembles it does not."""

import pytest

from flows.spec.editing.draft import Draft
from flows.spec.yaml_format.reader import read
from tests.flows.spec.yaml_format.samples import PAUSE, flow_json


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
    [found] = read(source).diagnostics
    assert (found.code, found.span.line, found.span.column) == ("indentation", 11, 17)
    assert Draft(source).syntax_error is None
    assert warnings_of(source.replace("  needs", "needs")) == []
