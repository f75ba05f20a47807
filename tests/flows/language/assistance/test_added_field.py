"""A field that is added to the language reaches every part of the editor."""

from dataclasses import replace

import pytest
from jsonschema import Draft7Validator

from console.schemas.editor import FormKind
from flows.language.assistance.forms import describe_kinds
from flows.language.editing.operations import RenameStep
from flows.language.yaml_format.json_schema import json_schema
from flows.language.yaml_format.language import STEP
from flows.language.yaml_format.shapes import Field, ListOf, Record, Text
from tests.flows.language.assistance.asking import hover_at, labels_at
from tests.flows.language.editing.diffs import result_of, steps
from tests.support.flow_builders import flow_document, sleep

ALARM = Record("an alarm", (Field("set_by", Text(hint="earlier_step"), "Whose clock it uses."),))


@pytest.fixture(autouse=True)
def _alarms(monkeypatch):
    record = STEP.by_kind["sleep"]
    added = Field("alarms", ListOf(ALARM), "What ends it early.")
    monkeypatch.setitem(STEP.by_kind, "sleep", replace(record, fields=(*record.fields, added)))


def flow(line, first="a"):
    return steps(f"- id: {first}", "- id: aside", "- id: b", "  kind: sleep", f"  needs: {first}", f"  {line}")


def test_forms():
    field = next(FormKind(**kind) for kind in describe_kinds(STEP) if kind["kind"] == "sleep").fields[-1]
    [inner] = field.shape.item.fields
    assert (field.label, inner.label, inner.shape.hint) == ("Alarms", "Set by", "earlier_step")


def test_completion_and_hover():
    assert "alarms" in labels_at(flow("‸"))
    assert labels_at(flow("alarms: [{set_by: ‸")) == ["a"]
    assert hover_at(flow("alarms: [{set‸_by: a}]")).offer.help == "Whose clock it uses."


def test_renaming():
    assert result_of(flow("alarms: [set_by: a]"), RenameStep("a", "z")) == flow("alarms: [set_by: z]", first="z")


def test_the_json_schema():
    validator = Draft7Validator(json_schema())
    assert validator.is_valid(flow_document(sleep(alarms=[{"set_by": "a"}])))
    assert not validator.is_valid(flow_document(sleep(alarms=[{"set": "a"}])))
