"""What must hold for any bytes, and the inputs that the search starts from."""

import json
from contextlib import suppress
from pathlib import Path

from console.cli.export import mermaid
from executions.engine.result import Success
from executions.simulation.rehearsal.playing import rehearse
from executions.simulation.rehearsal.reading import read_cases
from executions.worker.programs.outputs_file import parse_outputs
from flows.base.errors import InvalidError
from flows.language.bundle import Bundle
from flows.language.expressions.evaluation import EvaluationError, as_text, evaluate, is_true, judge, render
from flows.language.expressions.mistakes import ExpressionError
from flows.language.expressions.parser import parse_condition, parse_template
from flows.language.plan import Plan
from flows.language.project import File
from flows.language.proof.weakenings import weakenings
from flows.language.text import is_storable
from flows.language.toml_format.reader import read_bundle
from flows.language.yaml_format.reader import read
from tests.fuzzing import shell, values
from tests.support.manual import DOCUMENTS
from tests.support.toml_builders import action, call, flow, process

ROOT = Path(__file__).parents[2]
BAD_PROJECTS = ROOT / "tests/flows/language/toml_format/bad_projects"
PARTS = {f"parts/{file.name}": File(file.read_bytes()) for file in (BAD_PROJECTS / "parts").iterdir()}
PARTS["work.md"] = File(b"Work.")


def expressions(data):
    source, _, value = data.decode(errors="replace").partition("\0")
    scope = {"a": value, "b": "10"}
    template, mistakes = parse_template(source)
    with suppress(EvaluationError):
        render(template, scope)
    assert all(0 <= mistake.start <= mistake.end <= len(source) for mistake in mistakes)

    literal = "'" + value.replace("'", "''") + "'"
    assert render(parse_template("<${{" + literal + "}}${{a}}>")[0], scope) == f"<{value}{value}>"

    with suppress(ExpressionError, EvaluationError):
        condition = parse_condition(source)
        worth = evaluate(condition.expression, scope)
        assert judge(condition, scope).holds == is_true(worth)
        braced = source.strip() if source.lstrip().startswith("${{") else "${{" + source + "}}"
        assert render(parse_template(braced)[0], scope) == as_text(worth)


def outputs(data):
    result = parse_outputs(data)
    if not isinstance(result, Success):
        assert is_storable(result.reason)
        return
    lines = [line.removeprefix("\ufeff").removesuffix("\r") for line in data.decode().split("\n")]
    if b"<<" not in data:
        assert result.outputs == dict(line.split("=", 1) for line in lines if line.strip())
    assert all(map(is_storable, result.outputs.values()))


def yaml(data):
    _assert_sound(read(data))


def cases(data):
    """A flow is rehearsed, and after a NUL come its cases."""
    source, _, written = data.partition(b"\0")
    for plan in (document.compiled for document in read(source).documents if isinstance(document.compiled, Plan)):
        for case in read_cases(written or b"cases: [{name: plain}]", plan).cases:
            with suppress(InvalidError):
                rehearse(plan, case)


def toml(data):
    """The flow may reach the others' files, and after a NUL comes a nested flow of its own."""
    own, _, inner = data.partition(b"\0")
    _assert_sound(read_bundle(Bundle("flow.toml", PARTS | {"flow.toml": File(own), "inner.toml": File(inner)})).reading)


def _assert_sound(reading):
    assert not reading.valid or (reading.documents and all(document.compiled for document in reading.documents))
    shown = [(document.metadata, document.spec) for document in reading.documents]
    for document in reading.documents:
        mermaid(document.graph)
        assert weakenings(document.compiled, document.compiled) == []
    messages = [found.as_data() for found in reading.diagnostics]
    json.dumps([shown, messages], allow_nan=False, ensure_ascii=False).encode()


def _files(*patterns):
    return [file.read_bytes()[:4096] for pattern in patterns for file in sorted(ROOT.glob(pattern))]


def _with_cases():
    found = sorted(ROOT.glob("examples/*.cases.yaml"))
    return [each.with_name(each.name.replace(".cases", "")).read_bytes() + b"\0" + each.read_bytes() for each in found]


def _nested_flows():
    """A valid one, with a call, a branch, a checkpoint and a gate."""
    urgent = {"if": {"node": "draft", "outcome": "urgent"}}
    outer = {
        "draft": action(),
        "check": call("./inner.toml", "draft", **urgent),
        "code": action("check"),
        "tests": action("check", human_approval=True),
        "gate": {"uses": {"gate": "all-approved"}, "needs": ["code", "tests"], "restart_from": "draft"},
    }
    inner = {"lint": process(env={"KEY": "${{ secrets.KEY }}"}), "review": action("lint", restart_from="lint")}
    return f"{flow(outer)}\0{flow(inner)}".encode()


FLOWS = [*_files("examples/**/*.yaml"), *(block.text.encode() for block in DOCUMENTS)]
EXPRESSIONS = [
    b"!(a >= -1.5e3) && contains(b, 'o''k') || null\0009",
    b'x ${{ a != "}}" }}\0}}',
    b"length(fromJSON(a)['k'][0]) > 1 && join(fromJSON(a).k, '-') != toJSON(b)\0{\"k\": [\"xy\", 1.50]}",
    b"startsWith(upper(formatDate(a, '%a %s', 'Europe/Paris')), lower(b))\0002026-01-31T09:00:00Z",
]
TARGETS = {
    "expressions": (expressions, EXPRESSIONS),
    "shell": (shell.check, [bytes(range(start, start + 8)) for start in range(len(shell.SCRAPS))]),
    "outputs": (outputs, [b"\xef\xbb\xbfa=1\r\n\nb_2=x=y\na=\n", b"a<<END\r\n1\n\nEND\nb=<<\n"]),
    "yaml": (yaml, [*FLOWS, *_files("tests/flows/language/yaml_format/bad_files/*.yaml")]),
    "cases": (cases, [*FLOWS, *_with_cases()]),
    "toml": (toml, [_nested_flows(), *_files("tests/flows/language/toml_format/bad_projects/*.toml")]),
    **values.TARGETS,
}
