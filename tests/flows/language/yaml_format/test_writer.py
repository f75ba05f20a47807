import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from flows.language.yaml_format.reader import read
from flows.language.yaml_format.writer import write_document
from tests.flows.language.yaml_format.samples import NEWSLETTER, PAUSE, codes_of, document_of

AWKWARD = ["\n", "\r", "\t", " ", ": ", " #1", "- ", "---", "...", "'", '"', "\\", "!", "<<", "~", "null", "no", "1.0"]
AWKWARD += ["2031-04-09", "\x85", "\xa0", "\u2028", "\ufeff", "\x7f", "\u201c", "\u201d", "🚀", "a", "[", ","]
texts = st.lists(st.sampled_from(AWKWARD), max_size=5).map("".join)


class Typed(float):
    def __str__(self):
        return "2.50"


def test_the_layout_is_what_a_person_would_write():
    template = {"script": "if true; then \n\tmake\nfi\n", "env": {"JOBS": "4", "FAST": "on"}, "network": False}
    steps = [PAUSE, {"kind": "run", "id": "build", "needs": ["pause"], "template": template}]
    assert write_document("Flow", {"name": "café"}, {"steps": steps}).splitlines() == [
        "kind: Flow",
        "metadata:",
        "  name: café",
        "spec:",
        "  steps:",
        "    - id: pause",
        "      kind: sleep",
        "      seconds: 1",
        "    - kind: run",
        "      id: build",
        "      needs: [pause]",
        "      template:",
        "        script: |",
        "          if true; then ",
        "          \tmake",
        "          fi",
        "        env:",
        '          JOBS: "4"',
        '          FAST: "on"',
        "        network: false",
    ]


def test_a_flow_reads_back_the_same():
    first = document_of(NEWSLETTER)
    again = document_of(write_document("Flow", first.metadata, first.spec))
    assert (again.metadata, again.spec, again.compiled) == (first.metadata, first.spec, first.compiled)


@settings(max_examples=300)
@given(key=texts, text=texts)
def test_any_text_reads_back_here_and_elsewhere(key, text):
    metadata = {"name": "sample", "labels": {key: text}}
    spec = {"command": ["cat", text], "description": text}
    source = write_document("Agent", metadata, spec)
    document = document_of(source)
    assert (document.metadata, document.spec) == (metadata, spec)
    assert yaml.safe_load(source) == {"kind": "Agent", "metadata": metadata, "spec": spec}


def test_a_number_keeps_the_text_that_was_typed():
    source = write_document("Agent", {"name": "sample"}, {"command": ["sleep", Typed(2.5)]})
    assert document_of(source).spec == {"command": ["sleep", "2.50"]}


def test_a_null_in_a_list_does_not_become_a_word():
    assert codes_of(write_document("Agent", {"name": "sample"}, {"command": ["echo", None]})) == ["wrong-type"]


@pytest.mark.parametrize("spec", [None, 3, "text", [], [{}], {"steps": {"": [[]]}}, {"description": "\0\ud800"}])
def test_a_wrong_shape_is_left_for_the_reader_to_report(spec):
    assert not read(write_document("Flow", {"name": "sample"}, spec)).valid


def test_data_past_the_limits_is_refused():
    deep = []
    for _ in range(62):
        deep = [deep]
    assert "too-deep" not in codes_of(write_document("Flow", {}, deep))
    with pytest.raises(ValueError, match="nests more than 64"):
        write_document("Flow", {}, [deep])
    with pytest.raises(ValueError, match="more than 100,000 nodes"):
        write_document("Flow", {}, [0] * 300_000)
