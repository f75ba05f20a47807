"""The manual keeps up with the language."""

import re
from pathlib import Path

from flows.spec.toml_format.bundle import Bundle
from flows.spec.toml_format.reader import read_bundle

MANUAL = (Path(__file__).parents[4] / "docs" / "toml-flows.md").read_text(encoding="utf-8")


def test_its_example_has_no_problem():
    source = re.search(r"```toml\n(.*?)```", MANUAL, re.DOTALL)[1]
    actions = dict.fromkeys(re.findall(r"\w+\.md", source), "Do the work.")
    assert read_bundle(Bundle.from_data("flow.toml", {"flow.toml": source} | actions)).reading.diagnostics == ()
