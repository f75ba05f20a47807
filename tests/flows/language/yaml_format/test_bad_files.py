"""Each file of `bad_files` is named after a diagnostic code, and stands beside the messages that it should get."""

from pathlib import Path
from typing import get_args

import pytest

from flows.language.report import Code
from flows.language.yaml_format.reader import read
from tests.flows.language.messages import code_of, messages_of
from tests.flows.language.yaml_format.samples import with_fix

BAD_FILES = sorted((Path(__file__).parent / "bad_files").glob("*.yaml"))
each_bad_file = pytest.mark.parametrize("file", BAD_FILES, ids=lambda file: file.stem)


def test_every_code_has_a_bad_file_in_some_format():
    assert {code_of(file) for file in Path(__file__).parents[1].glob("*/bad_*/*.out")} == set(get_args(Code))


@each_bad_file
def test_a_bad_file_gets_its_messages(file):
    messages = messages_of(read(file.read_bytes()))
    assert messages == file.with_suffix(".out").read_text(encoding="utf-8")
    assert f"[{code_of(file)}]" in messages


@each_bad_file
def test_windows_line_ends_and_a_byte_order_mark_move_no_message(file):
    content = file.read_bytes()
    assert read(b"\xef\xbb\xbf" + content.replace(b"\n", b"\r\n")).diagnostics == read(content).diagnostics


@pytest.mark.parametrize("name", ["needs-quotes", "curly-quotes", "unknown-name", "bad-expression", "wrong-type"])
def test_a_fix_mends_its_problem_and_makes_no_other(name):
    source = (BAD_FILES[0].parent / f"{name}.yaml").read_text(encoding="utf-8")
    before = read(source).diagnostics
    fixes = [found.fix for found in before if found.fix]
    assert fixes
    for fix in fixes:
        assert len(read(with_fix(source, fix)).diagnostics) == len(before) - 1, fix
