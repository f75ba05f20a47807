"""The manual tells the truth."""

import re
from pathlib import Path

import pytest

from flows.spec.yaml_format.language import DOCUMENT
from flows.spec.yaml_format.reader import read
from flows.spec.yaml_format.shapes import ListOf, Record, Variants

ROOT = Path(__file__).parents[4]
MANUAL = "".join(page.read_text(encoding="utf-8") for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))))
EXAMPLES = [block for block in re.findall(r"```yaml\n(.*?)```", MANUAL, re.DOTALL) if "metadata:" in block]


def field_names(shape):
    match shape:
        case Variants():
            return set().union(*map(field_names, shape.by_kind.values()))
        case Record():
            return set(shape.by_name).union(*(field_names(field.shape) for field in shape.fields))
        case ListOf():
            return field_names(shape.item)
    return set()


@pytest.mark.parametrize("example", EXAMPLES, ids=range(len(EXAMPLES)))
def test_every_example_is_valid(example):
    assert read(example).diagnostics == ()


def test_every_field_is_in_the_manual():
    assert field_names(DOCUMENT) - set(re.findall(r"[`.](\w+)(?=[`.])", MANUAL)) == set()
