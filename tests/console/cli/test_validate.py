import json
import subprocess
import sys

import pytest
import typer

from console.cli.sources import print_diagnostics
from console.cli.validate import validate
from flows.base.errors import CommandError
from tests.support.flow_builders import approval, flow_source, script
from tests.support.server import sayso

GOOD = "metadata: {name: sample}\nspec:\n  steps:\n    - {id: nap, kind: sleep, seconds: 1}\n"
HEAVY = {"django", "rich", "httpx", "flows.language.toml_format"}
BAD = GOOD.replace("seconds", "secnds")


@pytest.fixture
def save(tmp_path, monkeypatch):
    """Write files into the working directory, and give their relative paths."""
    monkeypatch.chdir(tmp_path)

    def write(**sources):
        for name, source in sources.items():
            (tmp_path / f"{name}.yaml").write_text(source, encoding="utf-8")
        return [f"{name}.yaml" for name in sources]

    return write


def problem(line, column, end_column, **more):
    place = {"line": line, "column": column, "end_line": line, "end_column": end_column}
    return {"severity": "error", "code": "sample", "message": "Wrong.", **place, **more}


def shown(capsys, source, diagnostic):
    print_diagnostics("flow.yaml", source, [diagnostic])
    return capsys.readouterr().err.rstrip("\n").split("\n")


def test_a_problem_is_shown_under_its_line_and_fails_the_command(save, capsys):
    with pytest.raises(typer.Exit) as ended:
        validate(save(good=GOOD, bad=BAD))
    output = capsys.readouterr()
    assert ended.value.exit_code == 1
    assert output.out == "good.yaml: valid\nbad.yaml: not valid, 1 error\n"
    assert output.err.splitlines() == [
        "bad.yaml:4:30: error[unknown-field]: `secnds` is not a field of a sleep step. Did you mean `seconds`?",
        " 4 |     - {id: nap, kind: sleep, secnds: 1}",
        "   |                              ^^^^^^",
        "",
    ]


def test_a_folder_stands_for_its_files(save, capsys):
    save(one=GOOD, two=GOOD)
    validate(["."])
    assert capsys.readouterr().out == "one.yaml: valid\ntwo.yaml: valid\n"


def test_so_does_one_whose_path_looks_like_a_locator(save, tmp_path, capsys):
    (tmp_path / "flows/prod").mkdir(parents=True)
    save(**{"flows/prod/one": GOOD})
    validate(["flows/prod"])
    assert capsys.readouterr().out == "flows/prod/one.yaml: valid\n"


def test_a_forgotten_suffix_is_named(save):
    save(deploy=GOOD)
    with pytest.raises(CommandError, match=r"write deploy\.yaml"):
        validate(["deploy"])


def test_a_warning_does_not_fail_the_command(save, capsys):
    validate(save(flow=GOOD + "    - {id: ask, kind: approval, when: true}\n"))
    assert capsys.readouterr().out == "flow.yaml: valid, 1 warning\n  can start with no approval: nap\n"


def test_json_is_all_that_is_printed(save, capsys):
    with pytest.raises(typer.Exit):
        validate(save(good=GOOD, bad=BAD), as_json=True)
    output = capsys.readouterr()
    result = json.loads(output.out)
    [found] = result["diagnostics"]
    assert (result["valid"], output.err) == (False, "")
    assert (found["file"], found["line"], found["column"], found["end_column"]) == ("bad.yaml", 4, 30, 36)
    assert found["fix"]["text"] == "seconds"


@pytest.mark.parametrize(("name", "cause"), [("absent.yaml", "No such file"), ("folder.yaml", "Is a directory")])
def test_a_file_that_cannot_be_read_names_the_cause(tmp_path, name, cause):
    (tmp_path / "folder.yaml").mkdir()
    with pytest.raises(CommandError, match=cause):
        validate([str(tmp_path / name)])


def test_the_command_loads_nothing_heavy():
    script = f"import sys, console.cli.commands as cli; cli.build_app(); print(*{HEAVY} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout == "\n"


def test_the_underline_allows_for_tabs_wide_characters_and_accents(capsys):
    lines = shown(capsys, "\ufeffone\r\n\t日本 e\u0301 🚀!\r\n", problem(2, 8, 10))
    assert lines[1:] == [" 2 |     日本 e\u0301 🚀!", "   |            ^^^"]


def test_a_byte_order_mark_takes_no_column(capsys):
    assert shown(capsys, "\ufeffab", problem(1, 2, 3))[1:] == [" 1 | ab", "   |  ^"]


def test_a_long_line_is_cut_around_the_problem(capsys):
    lines = shown(capsys, "a" * 5000 + "HERE" + "z" * 5000, problem(1, 5001, 5005))
    assert lines[1:] == [f" 1 | …{'a' * 40}HERE{'z' * 76}…", f"   | {' ' * 41}^^^^"]


def test_a_span_of_several_lines_is_marked_on_its_first(capsys):
    assert shown(capsys, "a: [b,\n c]", problem(1, 4, 4, end_line=2))[2] == "   |    ^^^"


def test_a_place_outside_the_source_shows_no_line(capsys):
    assert shown(capsys, "one line", problem(9, 1, 2)) == ["flow.yaml:9:1: error[sample]: Wrong."]


def test_control_characters_never_reach_the_terminal(capsys):
    lines = shown(capsys, "\x1b]0;title\x07 \u202e \x9b", problem(1, 1, 2, message="\x1b[2J\r"))
    assert all(line.isprintable() for line in lines)


@pytest.mark.parametrize(("no_color", "coloured"), [("", True), ("1", False)])
def test_a_terminal_gets_colour_unless_it_asks_for_none(capsys, monkeypatch, no_color, coloured):
    monkeypatch.setenv("NO_COLOR", no_color)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert ("\x1b[31m" in shown(capsys, "text", problem(1, 1, 2))[0]) == coloured


def test_it_shows_which_approvals_guard_each_step(save, capsys):
    steps = (
        script("build"),
        approval(needs="build"),
        script("ship", needs="ask"),
        script("tidy", needs="ship", run_on="always"),
    )
    files = save(flow=flow_source(*steps, name="release"))
    validate(files)
    assert capsys.readouterr().out.splitlines()[1:] == [
        "  can start with no approval: build, tidy",
        "  guarded by ask: ship",
    ]
    validate(files, as_json=True)
    guards = json.loads(capsys.readouterr().out)["guards"]
    assert guards == [{"file": "flow.yaml", "flow": "release", "approvals": ["ask"], "steps": ["ship"]}]


def test_a_path_that_cannot_even_be_looked_at_gives_no_traceback():
    done = sayso("validate", "a" * 300)
    assert (done.returncode, done.stderr) == (2, f"error: Cannot use {'a' * 300}: File name too long.\n")
