"""Files as people type them and as their tools save them."""

import json

import pytest
import yaml

from flows.language.yaml_format.reader import read
from tests.flows.language.yaml_format.samples import NEWSLETTER, codes_of, document_of, flow_json, flow_yaml

DATA = yaml.safe_load(NEWSLETTER)
AGENT = "kind: agent\nmetadata: {name: echo}\nspec: {command: cat}\n"
SAVED = {
    "windows": "\ufeff" + NEWSLETTER.replace("\n", "\r\n"),
    "carriage returns": NEWSLETTER.replace("\n", "\r"),
    "no last line end": NEWSLETTER.rstrip(),
    "markers": f"%YAML 1.2\n--- # first\n{NEWSLETTER}...\n---\n# nothing more\n",
    "indented": "".join("  " + line for line in NEWSLETTER.splitlines(keepends=True)),
    "sorted and folded": yaml.safe_dump(DATA, width=30),
    "all quoted": yaml.safe_dump(DATA, default_style='"'),
    "json with tabs and escapes": json.dumps(DATA, indent="\t"),
    "json on one line": "\ufeff" + json.dumps(DATA, separators=(",", ":"), ensure_ascii=False),
}


@pytest.mark.parametrize("source", SAVED.values(), ids=SAVED)
def test_however_it_is_saved_it_is_the_same_flow(source):
    document = document_of(source.encode())
    assert document.compiled == document_of(NEWSLETTER).compiled
    assert document.source == source


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-32", "cp1252"])
def test_another_encoding_is_refused(encoding):
    assert codes_of(NEWSLETTER.encode(encoding, errors="ignore")) == ["not-utf-8"]


@pytest.mark.parametrize("typed", ["off", "0755", "2.50", "12:30", "2031-04-09", "1e3", "0x1F", "True", "~", "null"])
def test_text_is_what_was_typed(typed):
    source = flow_yaml(f"    - {{id: say, kind: run, template: {{command: echo, args: [{typed}]}}}}\n")
    assert document_of(source).compiled.steps[0].program.args[0].source == typed


def test_a_json_number_keeps_its_spelling_as_text():
    source = flow_json(inputs=[{"name": "rate", "default": "RATE"}]).replace('"RATE"', "2.50")
    assert document_of(source).compiled.inputs[0].default == "2.50"


@pytest.mark.parametrize("typed", ["90", "'90'", "090", "+90", "9_0", "90.0", "9e1", "!!int 90"])
def test_a_whole_number_is_decimal(typed):
    assert document_of(flow_yaml(f"    - {{id: nap, kind: sleep, seconds: {typed}}}")).compiled.steps[0].seconds == 90


@pytest.mark.parametrize(
    ("typed", "default"), [("", None), ("null", None), ("~", None), ("'null'", "null"), ("''", "")]
)
def test_a_field_with_nothing_in_it_is_absent(typed, default):
    source = flow_yaml(f"    - {{id: ask, kind: approval}}\n  inputs:\n    - name: note\n      default: {typed}\n")
    assert document_of(source).compiled.inputs[0].default == default


def test_own_fields_beat_merged_ones_and_earlier_merges_beat_later():
    source = """\
x-short: &short {seconds: 1, description: short}
x-long: &long {<<: {kind: sleep}, seconds: 60, description: long}
metadata: {name: &name sample}
spec:
  description: *name
  steps:
    - {id: first, description: mine, <<: [*short, *long]}
    - {<<: *long, id: second, description: null}
"""
    plan = document_of(source).compiled
    assert plan.description == "sample"
    assert [(step.seconds, step.description) for step in plan.steps] == [(1, "mine"), (60, "")]


def test_a_mistake_that_aliases_repeat_is_reported_once():
    steps = "    - {id: first, <<: &nap {kind: sleep, seconds: 0}}\n    - {id: second, <<: *nap}\n"
    assert codes_of(flow_yaml(steps)) == ["out-of-range"]


@pytest.mark.parametrize("between", ["---\n", "--- # next\n\n", "...\n%YAML 1.1\n---\n", "---\n---\n", "---\n\ufeff"])
def test_each_document_has_its_own_part_of_the_file(between):
    source = f"\ufeff# All of it\n---\n{AGENT}{between}{NEWSLETTER}{between}{flow_json()}\n---\n".replace("\n", "\r\n")
    reading = read(source)
    assert reading.diagnostics == ()
    assert [document.compiled.name for document in reading.documents] == ["echo", "newsletter", "sample"]
    assert "".join(document.source for document in reading.documents) == source
    for document in reading.documents:
        again = document_of(document.source)
        assert (again.source, again.compiled) == (document.source, document.compiled)


def test_a_marker_inside_a_block_is_text():
    source = flow_yaml(
        "    - id: ask\n      kind: approval\n      target: |\n        Above\n        ---\n        Below"
    )
    assert document_of(source).compiled.steps[0].target.source == "Above\n---\nBelow"


def test_one_documents_errors_leave_the_others_alone():
    reading = read(f"spec: [\n---\n{AGENT}---\nmetadata: {{name: bare}}\n")
    assert [(found.code, found.span.line) for found in reading.diagnostics] == [("syntax", 1), ("missing-field", 7)]
    assert [document.compiled is not None for document in reading.documents] == [True, False]
