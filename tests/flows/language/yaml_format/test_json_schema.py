import json

import pytest
import yaml
from jsonschema import Draft7Validator

from flows.language.yaml_format.json_schema import json_schema
from flows.language.yaml_format.reader import read
from tests.flows.language.yaml_format.samples import NEWSLETTER
from tests.support.flow_builders import agent, approval, call, flow_document, script, sleep
from tests.support.manual import DOCUMENTS, ROOT

GOOD = [
    NEWSLETTER,
    *(file.read_text(encoding="utf-8") for file in sorted(ROOT.glob("examples/*.yaml")) if ".cases." not in file.name),
    *(block.text for block in DOCUMENTS),
    "x-a: 1\nmetadata: {name: 7}\nspec: {drive: , steps: [{id: a, kind: run, needs: , template: {command: true}}]}",
]
BAD = {
    "no name": {"spec": {"steps": [sleep()]}},
    "no steps": flow_document(),
    "too many steps": flow_document(*(sleep(f"s{n}") for n in range(65))),
    "unknown kind": flow_document(sleep(kind="nap")),
    "misspelt field": flow_document(sleep(need=["a"])),
    "field of another kind": flow_document(sleep(target="Go?")),
    "missing field": flow_document(agent("a", "writer", None)),
    "bad id": flow_document(sleep("Nap")),
    "out of range": flow_document(sleep(seconds=0)),
    "bad approver": flow_document(approval(approvers=["role:admins"])),
    "bad key": flow_document(call("a", "child", inputs={"To": "x"})),
    "text for a list": flow_document(script("a", template={"args": "-v"})),
    "agent with steps": flow_document(sleep()) | {"kind": "Agent"},
}
VALIDATOR = Draft7Validator(json_schema())


def test_it_is_a_schema_whose_fields_are_described():
    Draft7Validator.check_schema(json_schema())
    assert json_schema()["properties"]["metadata"]["properties"]["name"]["description"] == "Its name in the workspace."


@pytest.mark.parametrize("source", GOOD, ids=range(len(GOOD)))
def test_what_the_project_shows_passes(source):
    assert [error.message for document in yaml.safe_load_all(source) for error in VALIDATOR.iter_errors(document)] == []


@pytest.mark.parametrize("document", BAD.values(), ids=BAD)
def test_what_the_reader_refuses_fails(document):
    assert not read(json.dumps(document)).valid
    assert not VALIDATOR.is_valid(document)
