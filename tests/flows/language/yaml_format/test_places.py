"""A diagnostic marks exactly the text that is at fault, however that is written."""

import pytest

from flows.language.report import Range, Report
from flows.language.yaml_format.nodes import Alias, entries_of
from flows.language.yaml_format.parsing import yaml_tree
from flows.language.yaml_format.reader import read
from flows.language.yaml_format.tree_builder import Size
from tests.flows.language.yaml_format.samples import codes_of, flow_json, flow_yaml, text_at, with_fix

TARGETS = {
    "plain": "🚀 ${{ inputs.tag }} ${{ inputs.tagg }}",
    "plain on several lines": "one\n        two  ${{\n\n        inputs.tagg }}",
    "single quotes": "'it''s ''${{ inputs.tagg }}'''",
    "escapes": r'"\"\t\x20\u00e9\U0001F680\\ \_${{ inputs.tagg }}\n"',
    "escaped line end": '"one\\\n        \\ two ${{ inputs.tagg }}"',
    "literal block": "|+ # inputs.tagg\n        🚀\n\n          # ${{ inputs.tagg }}\n",
    "folded block": ">2-\n          one\n        two ${{ inputs.tagg }}",
    "anchor and tag": "&question !!str # why\n        '${{ inputs.tagg }}'",
}


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("target", TARGETS.values(), ids=TARGETS)
def test_a_name_inside_a_scalar(target, line_end):
    source = flow_yaml(f"    - id: ask\n      kind: approval\n      target: {target}\n  inputs: [{{name: tag}}]\n")
    source = source.replace("\n", line_end)
    [found] = read(source).diagnostics
    assert text_at(source, found.span) == "inputs.tagg"
    assert codes_of(with_fix(source, found.fix)) == []


def test_a_name_after_a_surrogate_pair_in_json():
    source = "\ufeff" + flow_json(outputs={"note": '🚀 "${{ inputs.tagg }}"'}, inputs=[{"name": "tag"}])
    [found] = read(source).diagnostics
    assert text_at(source, found.span) == "inputs.tagg"


def test_a_fix_keeps_json_valid():
    source = flow_json({"id": "nap", "kind": "slep", "secnds": 1})
    for _ in range(2):
        source = with_fix(source, read(source).diagnostics[0].fix)
    assert source == flow_json({"id": "nap", "kind": "sleep", "seconds": 1})


def test_a_nodes_range_holds_neither_its_anchor_nor_the_comment_after_it():
    source = "list: &items\n  - a  # one\n  - [b]\n  # more\ntext: &text |\n  c\n\nmap: {d: 'e'} # two\nagain: *items\n"
    entries = entries_of(yaml_tree(Report(source), Range(0, len(source)), Size()).root)
    assert {key: source[entry.value.start : entry.value.end] for key, entry in entries.items()} == {
        "list": "- a  # one\n  - [b]",
        "text": "|\n  c",
        "map": "{d: 'e'}",
        "again": "*items",
    }
    assert isinstance(entries["again"].value, Alias)
    assert entries["again"].value.target is entries["list"].value
