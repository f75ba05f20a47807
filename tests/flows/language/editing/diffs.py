"""Stating an edit's outcome as a diff, in which each line starts with a space, `-` or `+`."""

from textwrap import dedent

import pytest

from flows.language.editing.draft import Draft
from flows.language.editing.editor import edited
from flows.language.editing.operations import EditError, SetValue


def sides_of(diff):
    """The margin is marked by `|`, so that the text's own indentation stays."""
    lines = [line.removeprefix("|") for line in dedent(diff).strip().split("\n")]
    return ["".join(f"{line[1:]}\n" for line in lines if not line.startswith(other)) for other in "+-"]


def result_of(source, *edits):
    return edited(Draft(source), edits).source


def assert_diff(diff, *edits):
    before, after = sides_of(diff)
    assert result_of(before, *edits) == after
    assert result_of("\ufeff" + before.replace("\n", "\r\n"), *edits) == "\ufeff" + after.replace("\n", "\r\n")


def refusal_of(source, *edits):
    with pytest.raises(EditError) as refusal:
        result_of(source, *edits)
    return str(refusal.value)


def setting(step_id, path, value):
    return SetValue(step_id, tuple(int(key) if key.isdigit() else key for key in path.split(".")), value)


def steps(*lines):
    return "spec:\n  steps:\n" + "".join(f"    {line}\n" for line in lines)
