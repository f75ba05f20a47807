"""Finding files in a folder, and the bundle that stands for it."""

import json
import os

import pytest

from flows.language.bundle import Bundle
from flows.language.project import ProjectError, ProjectFolder
from flows.language.toml_format.graph_file import graph_file
from flows.language.toml_format.reader import read_bundle, read_project
from tests.support.toml_builders import action, call, flow, process, write_project

HOME = ".via/packages/docs/flows/notes"
BINARY = b"#!\xff\x00\x01"


def prompted(locator):
    return action() | {"uses": {"action": locator}}


NODES = {
    "package": prompted("docs/draft"),
    "local": call("local/checks"),
    "folder": call("../proof"),
    "beside": process(run=["./spell"]),
    "from_root": process(run=["tools/count"]),
}
FILES = {
    f"{HOME}/flow.toml": flow(NODES),
    f"{HOME}/spell": "#!/bin/sh\n",
    ".via/packages/docs/actions/draft.md": "\ufeffKeep ${{ this }} as it is.\r\n",
    ".via/packages/docs/flows/proof/flow.toml": flow({"read": prompted("local/read")}),
    ".via/local/flows/checks/flow.toml": flow({"read": prompted("../../actions/read.md")}),
    ".via/local/actions/read.md": "Read it.",
    "tools/count": BINARY,
}


def read(folder, locator="docs/notes"):
    return read_project(ProjectFolder(folder), locator)


def sent(bundle):
    return Bundle.from_data(**json.loads(json.dumps(bundle.as_data())))


def test_every_form_of_locator_finds_its_file(tmp_path):
    reading, bundle = read(write_project(tmp_path, FILES | {"unused.md": "Never read."}))
    steps = reading.documents[0].compiled.steps
    assert [step.prompt.parts for step in steps[:3]] == [("Keep ${{ this }} as it is.\r\n",), *[("Read it.",)] * 2]
    assert [step.program.command[0].source for step in steps[3:]] == [f"./{HOME}/spell", "./tools/count"]
    assert (bundle.entry, set(bundle.files), bundle.root) == (f"{HOME}/flow.toml", set(FILES), None)


def test_a_bundle_reads_as_its_folder_did(tmp_path):
    compilation = read(write_project(tmp_path, FILES))
    assert read_bundle(sent(compilation.bundle)) == compilation
    assert sent(compilation.bundle).files["tools/count"] == (BINARY, True)


def test_an_absolute_path_inside_the_project_works_in_its_bundle_too(tmp_path):
    nodes = {"a": prompted(f"{tmp_path}/work.md"), "b": process(run=[f"{tmp_path}/tool"])}
    compilation = read(write_project(tmp_path, {"flow.toml": flow(nodes), "work.md": "Go.", "tool": BINARY}), ".")
    assert compilation.reading.diagnostics == ()
    assert read_bundle(sent(compilation.bundle)) == compilation


def test_the_same_files_compile_to_the_same_bytes_wherever_they_lie(tmp_path):
    def compiled(name, files):
        reading, bundle = read(write_project(tmp_path / name, files))
        return graph_file(reading.documents[0].compiled, bundle, {})

    assert compiled("one", FILES) == compiled("two", dict(reversed(FILES.items())))
    assert compiled("one", FILES) != compiled("three", FILES | {"tools/count": BINARY + b"!"})


@pytest.mark.parametrize("link", [".via/local/actions/read.md", ".via/local/flows", "tools/count", "tools"])
def test_a_symlink_is_refused_even_if_it_stays_inside(tmp_path, link):
    write_project(tmp_path, FILES)
    (tmp_path / link).rename(tmp_path / "real")
    (tmp_path / link).symlink_to(tmp_path / "real")
    reading, bundle = read(tmp_path)
    assert not reading.valid
    assert all(f"`{link}` is a symlink" in found.message for found in reading.diagnostics)
    assert not any(path.startswith(link) for path in bundle.files)


def test_a_pipe_is_refused_and_not_waited_for(tmp_path):
    os.mkfifo(tmp_path / "flow.toml")
    with pytest.raises(ProjectError, match="neither a regular file nor a folder"):
        read(tmp_path, "./flow.toml")


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"files": {"flow.toml": "", "../up.md": ""}}, "not a plain path"),
        ({"files": {"flow.toml": "", "/etc/x": ""}}, "not a plain path"),
        ({"files": {"flow.toml": "", "a//b": ""}}, "not a plain path"),
        ({"files": {"flow.toml": "", "\ud800": ""}}, "not a plain path"),
        ({"files": {"flow.toml": "", "flow.toml/a": ""}}, "both a file and a folder"),
        ({"files": {"other.toml": ""}}, "not among the files"),
        ({"files": {"flow.toml": ""}, "binaries": {"tool": "é"}}, "not base64"),
        ({"files": {"flow.toml": ""}, "binaries": {"flow.toml": ""}}, "in both"),
        ({"files": dict.fromkeys(map(str, range(4097)), "")}, "at most 4,096 files"),
    ],
)
def test_a_bundle_that_no_folder_could_be_is_refused(fields, cause):
    with pytest.raises(ProjectError, match=cause):
        Bundle.from_data("flow.toml", **fields)
