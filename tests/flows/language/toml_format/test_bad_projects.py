"""Each flow of `bad_projects` is named after a diagnostic code, and stands beside the messages that it should get."""

from dataclasses import replace
from pathlib import Path

import pytest

from flows.language.project import ProjectFolder
from flows.language.toml_format.reader import read_bundle, read_project
from tests.flows.language.messages import code_of, messages_of

PROJECT = Path(__file__).parent / "bad_projects"
each_bad_flow = pytest.mark.parametrize("file", sorted(PROJECT.glob("*.toml")), ids=lambda file: file.stem)


def read(file):
    return read_project(ProjectFolder(PROJECT), f"./{file.name}")


@each_bad_flow
def test_a_bad_flow_gets_its_messages(file):
    reading = read(file).reading
    assert messages_of(reading) == file.with_suffix(".out").read_text(encoding="utf-8")
    assert f"[{code_of(file)}]" in messages_of(reading)
    assert reading.valid == any(document.compiled for document in reading.documents)


@each_bad_flow
def test_windows_line_ends_and_a_byte_order_mark_move_no_message(file):
    reading, bundle = read(file)
    saved = {
        path: each._replace(content=b"\xef\xbb\xbf" + each.content.replace(b"\n", b"\r\n"))
        for path, each in bundle.files.items()
        if not each.executable
    }
    assert read_bundle(replace(bundle, files={**bundle.files, **saved})).reading.diagnostics == reading.diagnostics
