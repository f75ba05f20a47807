"""A flow's text against the files that come with it."""

from base64 import b64encode

import pytest

from flows.language.bundle import Bundle
from flows.language.own_files import MAX_BYTES, MAX_FILES, with_own_files
from flows.language.yaml_format.reader import read
from tests.flows.language.assistance.asking import labels_at
from tests.flows.language.yaml_format.samples import with_fix
from tests.support.flow_builders import flow_source, script

HEADER = '# /// script\n# requires-python = ">=3.11"\n# dependencies = [\n#   "b >= 1",\n# ]\n# ///\n# A comment.\n'


def run(**template):
    return {"id": "job", "kind": "run", "template": template}


def reading_of(step, files):
    return with_own_files(read(flow_source(step, files=["bin/"])), Bundle.from_data("", files))[0]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", " \n"])
def test_requirements_come_from_the_header_the_list_and_a_file(line_end):
    files = {"bin/job.py": "\ufeff" + HEADER.replace("\n", line_end), "bin/more.txt": f"c==2 # why{line_end}a"}
    plan = reading_of(run(python="./bin/job.py", requirements=["a", "bin/more.txt"]), files).documents[0].compiled
    python = plan.steps[0].program.python
    assert (python.path, python.requirements, python.versions) == ("bin/job.py", ("a", "b>=1", "c==2"), ">=3.11")


def test_a_requirements_file_is_read_as_powershell_writes_it():
    files = Bundle.from_data("", {}, {"r.txt": b64encode("a==1\r\n".encode("utf-16")).decode()})
    reading, _ = with_own_files(read(flow_source(run(python="pass", requirements="r.txt"), files=["r.txt"])), files)
    assert reading.documents[0].compiled.steps[0].program.python.requirements == ("a==1",)


@pytest.mark.parametrize(
    ("template", "files", "severity", "said"),
    [
        ({"python": "bin/a.py"}, {"bin/a.py": "# /// script\n# x\n# ///"}, "error", "In `bin/a.py`: The script's"),
        ({"python": "bin/a.py"}, {"bin/a.py": HEADER.replace("# ", "#\t")}, "error", "one space on each side"),
        ({"python": "bin/a.py"}, {"bin/a.py": HEADER.replace('"b >= 1"', "“b”")}, "error", "curly quotes"),
        ({"python": "bin/a.py"}, {"bin/a.py": HEADER.replace("cies", "cie")}, "error", "mean `dependencies`"),
        ({"python": "bin/a.py"}, {"bin/a.py": HEADER.replace("# ]", "# ]" + "\n#" * 70_000)}, "error", "64 KiB"),
        ({"python": "x", "requirements": "bin/r.txt"}, {"bin/r.txt": "-e ."}, "error", "`-e .` is not a requirement"),
        ({"command": "$SAYSO_SOURCE/bin/a"}, {"bin/a": ""}, "error", "not executable"),
        ({"script": 'sh "$SAYSO_SOURCE/bin/b"'}, {"bin/a": ""}, "warning", "`bin/b` is not among"),
        ({"script": "true"}, {"bin/a": "x" * (MAX_BYTES + 1)}, "error", "8 MiB"),
        ({"script": "true"}, {f"bin/{n}": "" for n in range(MAX_FILES + 1)}, "error", "1,000"),
    ],
)
def test_a_problem_with_the_files_is_named(template, files, severity, said):
    reading = reading_of(run(**template), files)
    [found] = reading.diagnostics
    assert (found.severity, said in found.message) == (severity, True), found.message
    assert (reading.documents[0].compiled is None) == (severity == "error")


@pytest.mark.parametrize(
    ("template", "path", "content", "said"),
    [
        ({"script": "true"}, "bin/a.sh", b"cd out\r\n", "CRLF"),
        ({"script": "true"}, "bin/a", "#!/usr/bin/env bash\n".encode("utf-8-sig"), "byte order mark"),
        ({"command": "$SAYSO_SOURCE/bin/a"}, "bin/a", b"#!/usr/bin/env python3\r\n", "CRLF"),
        ({"python": "bin/a.py"}, "bin/a.py", "pass".encode("utf-16"), "UTF-16"),
        ({"python": "bin/a.py"}, "bin/a.py", "#!/usr/bin/env python3\r\n".encode("utf-8-sig"), None),
        ({"script": "true"}, "bin/a.csv", "a\r\n".encode("utf-16"), None),
        ({"script": "true"}, "bin/a.sh", b"cat <<END\nGET /\r\nEND\n", None),
    ],
)
def test_a_script_that_windows_has_made_unable_to_run_is_refused(template, path, content, said):
    files = Bundle.from_data("", {}, {path: b64encode(content).decode()}, [path])
    reading, _ = with_own_files(read(flow_source(run(**template), files=["bin/"])), files)
    assert [said in found.message for found in reading.diagnostics] == [True] * bool(said)
    assert reading.valid == (said is None)


def test_the_flows_of_one_source_cannot_list_its_files_without_end():
    source = "\n---\n".join(flow_source(script("a"), files=["bin/"]) for _ in range(11))
    reading, _ = with_own_files(read(source), Bundle.from_data("", {f"bin/{n}": "" for n in range(MAX_FILES)}))
    assert [document.compiled is not None for document in reading.documents] == [True] * 10 + [False]
    assert "Move this flow to another file" in reading.diagnostics[0].message


@pytest.mark.parametrize("text", ['ls "$SAYSO_SOURCE/bin/"', "cat $SAYSO_SOURCE/bin/$name", "cat $SAYSO_SOURCE/bin/x*"])
def test_a_folder_or_a_part_of_a_path_is_no_missing_file(text):
    assert reading_of(run(script=text), {"bin/a": ""}).diagnostics == ()


@pytest.mark.parametrize(
    "template", [{"command": ["./x.py"]}, {"command": ["python3", "x.py"]}, {"script": "./x.py 1"}]
)
def test_a_program_that_cannot_be_in_flow_draws_a_warning_with_its_fix(template):
    [found] = read(flow_source(run(**template))).diagnostics
    assert "List `x.py` under `spec.files`, and write `python: x.py`." in found.message
    assert read(flow_source(script("fetch"), run(**template) | {"needs": "fetch"})).diagnostics == ()
    source = flow_source(run(**template), files=["x.py"])
    [found] = read(source).diagnostics
    assert read(with_fix(source, found.fix)).diagnostics == ()


def test_completion_offers_the_python_files():
    assert labels_at("spec:\n  steps:\n    - kind: run\n      template:\n        python: ‸") == ["bin/job.py"]
