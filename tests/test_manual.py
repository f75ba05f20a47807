"""The manual tells the truth: its flows are valid, its commands and links exist, and it leaves nothing out."""

import re
from itertools import pairwise
from urllib.parse import urlsplit

import pytest
import typer

from console.cli.main import build_app
from executions.simulation.rehearsal.expectations import mismatches
from executions.simulation.rehearsal.playing import rehearse
from executions.simulation.rehearsal.reading import read_cases
from flows.language.bundle import Bundle
from flows.language.toml_format.reader import read_bundle
from flows.language.yaml_format.language import DOCUMENT
from flows.language.yaml_format.reader import read
from flows.language.yaml_format.shapes import ListOf, Record, Variants
from tests.support.manual import BLOCKS, CASES, DOCUMENTS, PAGES, ROOT, TEXT, TOML_FLOWS, inline
from tests.support.server import sayso

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


@pytest.mark.parametrize("block", DOCUMENTS, ids=str)
def test_a_flow_or_agent_has_no_problem(block):
    assert read(block.text).diagnostics == ()


@pytest.mark.parametrize("block", TOML_FLOWS, ids=str)
def test_a_toml_flow_has_no_problem(block):
    actions = dict.fromkeys(re.findall(r"\w+\.md", block.text), "Do the work.")
    assert read_bundle(Bundle.from_data("flow.toml", {"flow.toml": block.text} | actions)).reading.diagnostics == ()


def test_no_flow_hides_in_another_kind_of_block():
    looks_like_one = re.compile(r"\b(metadata|spec|kind)\"?:|\[nodes\b|\buses\.")
    others = [block for block in BLOCKS if block not in (*DOCUMENTS, *TOML_FLOWS)]
    assert [block.place for block in others if looks_like_one.search(block.text)] == []


def test_the_cases_hold_for_the_example_that_they_are_said_to_be_for():
    [block] = [block for block in BLOCKS if block.text.startswith(CASES)]
    plan = read((ROOT / "examples/rollout.yaml").read_bytes()).documents[0].compiled
    [case] = read_cases(block.text, plan).cases
    assert list(mismatches(case.expect, rehearse(plan, case))) == []


@pytest.mark.parametrize(
    ("page", "options", "printed"),
    [
        ("docs/tutorial.md", "--input version=1.1 --approve review", "Version 1.1 is out."),
        ("docs/reference/flows.md", "--approve confirm", "deleted=33"),
    ],
)
def test_the_first_flow_of_a_page_runs_as_it_is(tmp_path, page, options, printed):
    (tmp_path / "flow.yaml").write_text(next(block.text for block in DOCUMENTS if block.place.startswith(page)))
    done = sayso("run", tmp_path / "flow.yaml", *options.split())
    assert (done.returncode, printed in done.stdout + done.stderr) == (0, True), done.stderr


@each_page
def test_links_lead_somewhere(page):
    def anchors(target):
        titles = (title.content for start, title in pairwise(PAGES[target]) if start.type == "heading_open")
        return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}

    def is_broken(link):
        target = (page.parent / link.path).resolve() if link.path else page
        return not target.exists() or (link.fragment and link.fragment not in anchors(target))

    links = [urlsplit(token.attrGet("href") or token.attrGet("src")) for token in inline(page, "link_open", "image")]
    assert [link.geturl() for link in links if not link.scheme and is_broken(link)] == []


def test_the_readme_lists_every_page():
    listed = {ROOT / token.attrGet("href") for token in inline(ROOT / "README.md", "link_open")}
    assert set(ROOT.glob("docs/**/*.md")) - listed == set()


def test_the_commands_and_options_that_it_shows_exist():
    spans = [token.content for page in PAGES for token in inline(page, "code_inline")]
    shell = [block.text for block in BLOCKS if block.language in ("sh", "console")]
    lines = re.findall(r"(?<![/\w])sayso ([a-z][^#|;)\n]*)", "\n".join(spans + shell).replace("\\\n", ""))
    assert len(lines) > 50
    for line in lines:
        # What follows `--` is another program's.
        line = line.partition(" -- ")[0]
        command, words = typer.main.get_command(build_app()), line.split()
        while words and words[0].islower() and hasattr(command, "commands"):
            assert words[0] in command.commands, line
            command = command.commands[words.pop(0)]
        options = {name for parameter in command.params for name in parameter.opts}
        assert set(re.findall(r"(?<![\w-])--?[a-z][a-z-]*", line)) <= options, line


def test_every_field_is_in_it():
    def field_names(shape):
        match shape:
            case Variants():
                return set().union(*map(field_names, shape.by_kind.values()))
            case Record():
                return set(shape.by_name).union(*(field_names(field.shape) for field in shape.fields))
            case ListOf():
                return field_names(shape.item)
        return set()

    assert field_names(DOCUMENT) - set(re.findall(r"[`.](\w+)(?=[`.])", TEXT)) == set()


def test_every_setting_is_in_it():
    source = "".join(file.read_text(encoding="utf-8") for file in ROOT.glob("console/**/*.py"))
    assert set(re.findall(r'"(SAYSO_[A-Z_]+)"', source)) - set(re.findall(r"SAYSO_[A-Z_]+", TEXT)) == set()


def test_every_file_that_the_architecture_names_exists():
    files = [
        str(path) for folder in ("client", "console", "executions", "flows") for path in (ROOT / folder).rglob("*.py")
    ]
    named = re.findall(r"`([\w/]+\.py)`", (ROOT / "docs/architecture.md").read_text())
    assert [name for name in named if not any(file.endswith(f"/{name}") for file in files)] == []
