"""Each limit lets its last value through and refuses the next."""

import tracemalloc

import pytest

from flows.language.documents import MAX_SOURCE_BYTES
from flows.language.yaml_format.reader import read
from tests.flows.language.yaml_format.samples import PAUSE, codes_of, flow_json

ASK = {"id": "ask", "kind": "approval"}
CHILD = {"id": "child", "kind": "flow", "flow": "other"}
PAUSE_YAML = "metadata: {name: sample}\nspec: {steps: [{id: pause, kind: sleep, seconds: 1}]}\n"

RANGES = {
    "flow timeout": (60, 2_592_000, lambda n: flow_json(timeout_seconds=n)),
    "step timeout": (1, 2_592_000, lambda n: flow_json(PAUSE | {"timeout_seconds": n})),
    "sleep": (1, 604_800, lambda n: flow_json(PAUSE | {"seconds": n})),
    "approval": (60, 604_800, lambda n: flow_json(ASK | {"wait_seconds": n})),
    "retries": (0, 10, lambda n: flow_json(CHILD | {"retry": {"max": n}})),
    "backoff": (0, 86_400, lambda n: flow_json(CHILD | {"retry": {"backoff_seconds": n}})),
    "rounds": (1, 20, lambda n: flow_json(PAUSE | {"repeat": {"until": "true", "max": n}})),
    "version": (1, 2**31 - 1, lambda n: flow_json(CHILD | {"version": n})),
    "steps": (1, 64, lambda n: flow_json(steps=[PAUSE | {"id": f"s{index}"} for index in range(n)])),
}
LENGTHS = {
    "flow name": (63, "bad-name", lambda text: flow_json(name=text)),
    "drive": (63, "bad-name", lambda text: flow_json(drive=text)),
    "step id": (40, "bad-name", lambda text: flow_json(PAUSE | {"id": text})),
    "event": (63, "bad-name", lambda text: flow_json({"id": "wait", "kind": "wait_event", "name": text})),
    "input": (64, "bad-name", lambda text: flow_json(inputs=[{"name": text}])),
    "output": (64, "bad-name", lambda text: flow_json(outputs={text: "value"})),
    "description": (4096, "too-long", lambda text: flow_json(description=text)),
    "step description": (4096, "too-long", lambda text: flow_json(PAUSE | {"description": text})),
    "default": (65_536, "too-long", lambda text: flow_json(inputs=[{"name": "note", "default": text}])),
    "template": (16_384, "too-long", lambda text: flow_json(ASK | {"target": text})),
    "condition": (16_384, "too-long", lambda text: flow_json(PAUSE | {"when": f"'{text[6:]}'==''"})),
}


@pytest.mark.parametrize(("least", "most", "flow"), RANGES.values(), ids=RANGES)
def test_a_range(least, most, flow):
    assert codes_of(flow(least)) == codes_of(flow(most)) == []
    assert codes_of(flow(least - 1)) == codes_of(flow(most + 1)) == ["out-of-range"]


@pytest.mark.parametrize(("most", "code", "flow"), LENGTHS.values(), ids=LENGTHS)
def test_a_length(most, code, flow):
    assert codes_of(flow("a" * most)) == []
    assert codes_of(flow("a" * (most + 1))) == [code]


def test_the_guardrail_patterns_of_a_whole_file():
    def agents(*counts, pattern="a"):
        agent = "---\nkind: Agent\nmetadata: {name: a%d}\nspec: {command: cat, guardrails: {deny_input: [%s]}}\n"
        return "".join(agent % (number, f"'{pattern}'," * count) for number, count in enumerate(counts))

    assert codes_of(agents(*[50] * 10)) == []
    assert codes_of(agents(*[50] * 10, 1)) == ["too-large"]
    assert codes_of(agents(5, 5, pattern="a{9993}")) == []
    assert codes_of(agents(5, 5, pattern="a{9994}")) == ["too-large"]


def test_a_name_does_not_end_with_a_line_end():
    assert codes_of(flow_json(name="sample\n")) == ["bad-name"]


def test_the_size_of_a_file_counts_bytes():
    largest = PAUSE_YAML.ljust(MAX_SOURCE_BYTES, "#")
    assert codes_of(largest) == []
    assert codes_of(largest[:-1] + "é") == ["too-large"]


@pytest.mark.parametrize("depth", [64, 5_000, 1_000_000])
@pytest.mark.parametrize(
    "document", [PAUSE_YAML + "x-deep: %s", '{"x-deep": %s, ' + flow_json()[1:]], ids=["yaml", "json"]
)
def test_nesting(document, depth):
    assert codes_of(document % ("[" * 63 + "]" * 63)) == []
    assert codes_of(document % ("[" * depth + "]" * depth)) == ["too-deep"]


def test_nesting_counts_what_an_alias_brings():
    assert codes_of(f"x-a: &a {'[' * 40}{']' * 40}\nx-b: {'[' * 40}*a{']' * 40}") == ["too-deep"]


def test_the_documents_of_a_file_share_the_limit_on_nodes():
    document = f"{PAUSE_YAML}x-a: &a [{'0,' * 299}]\nx-b: [{'*a,' * 200}]\n"
    assert codes_of(document) == []
    assert codes_of(f"{document}---\n{document}") == ["too-large"]


def test_aliases_cannot_multiply_long_text():
    assert codes_of(f"x-a: &a {'a' * 100_000}\nx-b: [{'*a,' * 50}]") == ["too-large"]


def test_reading_stops_after_a_thousand_problems():
    reading = read(flow_json(inputs=[0] * 2000))
    assert (len(reading.diagnostics), reading.diagnostics[-1].code) == (1001, "too-large")


@pytest.mark.parametrize("text", ["a\0b", "a\ud800b"])
def test_text_that_cannot_be_stored_is_refused_escaped_or_not(text):
    assert codes_of(flow_json(description=text)) == ["bad-character"]
    assert codes_of(f"# {text}\n{PAUSE_YAML}") == ["bad-character"]


def test_too_many_steps_hide_no_other_problem():
    steps = [PAUSE | {"id": f"s{index}"} for index in range(70)]
    assert codes_of(flow_json(*steps, PAUSE | {"needs": "absent"})) == ["out-of-range", "unknown-step"]


def test_guessing_stops_when_very_many_names_are_wrong():
    reading = read(flow_json(PAUSE, ASK | {"needs": ["pause" + "_" * count for count in range(1, 60)]}))
    assert [bool(found.fix) for found in reading.diagnostics] == [True] * 50 + [False] * 9


def test_a_file_defines_each_name_once():
    assert codes_of(f"{PAUSE_YAML}---\n{PAUSE_YAML}") == ["duplicate-name"]
    assert codes_of(PAUSE_YAML + "---\nkind: Agent\nmetadata: {name: sample}\nspec: {command: cat}") == []


@pytest.mark.parametrize(
    ("start", "repeated", "code"),
    [("a: {b: ", "${{ ", "needs-quotes"), ("a: b: ", "c ", "needs-quotes"), ("a: !!str &a ", " ", "unknown-field")],
    ids=["in brackets", "second colon", "after an anchor"],
)
def test_a_long_bad_line_takes_little_memory(start, repeated, code):
    source = start + repeated * 200_000 + "z"
    tracemalloc.start()
    try:
        assert code in codes_of(source)
        assert tracemalloc.get_traced_memory()[1] < 20 * len(source)
    finally:
        tracemalloc.stop()
