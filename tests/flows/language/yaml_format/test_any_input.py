"""Whatever it is given, the reader answers with diagnostics."""

import json

import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from flows.language.yaml_format.reader import read
from tests.flows.language.yaml_format.samples import NEWSLETTER, offsets_of

thorough = settings(max_examples=200)

SCRAPS = [*"\n\r\t :-,[]{}'\"\\!&*|>#?%@.", "\n---\n", "${{", "}}", "<<: ", "&a ", "*a", "null", "🚀", "\ufeff", "\x85"]
typos = st.tuples(st.integers(0, len(NEWSLETTER)), st.integers(0, 12), st.sampled_from(["", *SCRAPS]))
json_values = st.recursive(
    st.sampled_from([None, True, 0, 1.5, "", "draft", "run", "${{ steps.send.state }}", "${{"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["id", "max", "name"]), inner),
    max_leaves=3,
)


def assert_sound(source):
    reading = read(source)
    assert reading.documents or not reading.valid
    assert not reading.valid or all(document.compiled for document in reading.documents)
    for found in reading.diagnostics:
        start, end = offsets_of(source, found.span)
        assert start <= end <= len(source)
    json.dumps([(document.metadata, document.spec) for document in reading.documents], allow_nan=False)


def slots_in(data):
    for key, value in data.items() if isinstance(data, dict) else enumerate(data):
        yield data, key
        if isinstance(value, dict | list):
            yield from slots_in(value)


@thorough
@given(st.lists(typos, min_size=1, max_size=3))
def test_a_flow_with_typos(typos):
    source = NEWSLETTER
    for offset, removed, typed in typos:
        source = source[:offset] + typed + source[offset + removed :]
    assert_sound(source)


@thorough
@given(st.data())
def test_a_flow_with_any_value_anywhere(data):
    document = yaml.load(NEWSLETTER, yaml.CSafeLoader)
    holder, key = data.draw(st.sampled_from(list(slots_in(document))))
    holder[key] = data.draw(json_values)
    assert_sound(json.dumps(document))


@thorough
@given(st.lists(st.sampled_from([*SCRAPS, "a", "spec: "]), max_size=12).map("".join))
def test_scraps_of_syntax(source):
    assert_sound(source)


@thorough
@given(st.binary(max_size=20))
def test_any_bytes(content):
    assert not read(content).valid
