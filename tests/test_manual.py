"""The manual tells the truth: its examples run, its tables are current, and its links and commands exist."""

import re
import shlex
import subprocess
import tempfile
from itertools import pairwise
from pathlib import Path
from urllib.parse import urlsplit

import pytest
import typer
import yaml

from console.cli.commands import build_app
from console.schemas.executions import JournalEntry
from executions.simulation.rehearsal.expectations import mismatches
from executions.simulation.rehearsal.playing import rehearse
from executions.simulation.rehearsal.reading import read_cases
from executions.worker.contracts.reports import parse_report
from flows.language.yaml_format.reader import read
from tests.manual_tables import refreshed, tables
from tests.support.manual import BLOCKS, DOCUMENTS, PAGES, ROOT, inline
from tests.support.programs import require
from tests.support.walkthrough import walkthrough

APP = typer.main.get_command(build_app())
TEXT = "".join(page.read_text(encoding="utf-8") for page in PAGES)
# The kinds of block that hold flows and agents, with the state in which each flow must end.
ENDINGS = {"yaml": "Succeeded", "yaml fails": "Failed"}
FOLLOWED = [block for block in BLOCKS if block.file or block.kind in ("sh", "console", "python", *ENDINGS)]
# For a page whose examples hold this text: the program that they need, and its package.
NEEDS = {
    "curl ": ("curl", "curl"),
    "jq ": ("jq", "jq"),
    "openssl ": ("openssl", "openssl"),
    "kind: http": ("ip", "iproute2"),
}


def page_name(page):
    return str(page.relative_to(ROOT))


def flows_in(block):
    reading = read(block.text)
    assert reading.diagnostics == (), block
    return [document for document in reading.documents if document.kind == "Flow"]


@pytest.fixture(scope="module")
def walk():
    # Not under /tmp, which a sandbox replaces.
    with tempfile.TemporaryDirectory(dir="/var/tmp") as folder, walkthrough(Path(folder)) as walk:
        yield walk


@pytest.mark.parametrize("page", dict.fromkeys(block.page for block in FOLLOWED), ids=page_name)
def test_a_reader_can_follow_the_page(walk, tmp_path, page):
    blocks = [block for block in FOLLOWED if block.page == page]
    for word, (program, package) in NEEDS.items():
        if any(word in block.text for block in blocks):
            require(program, f"apt-get install {package}")
    for block, printed in walk.follow(blocks, tmp_path).items():
        for line in re.findall(r"^(?!\$ ).+", block.text, re.MULTILINE):
            assert re.search(".*".join(re.escape(part.strip()) for part in line.split("…")), printed), printed
    for block in blocks:
        others = "".join(other.text for other in blocks if other != block)
        if block.file:
            assert re.split(r"[./]", block.file)[0] in others, f"Nothing uses the file of {block}."
        for flow in flows_in(block) if block in DOCUMENTS else ():
            if f"sayso run {block.file}" not in others:
                status = walk.outcome_of(flow.metadata["name"])
                assert status["state"] == ENDINGS[block.kind], (block, status)


def check_command(line, *, is_whole):
    """The commands and options after `sayso` exist. A whole line also gives all that its command requires."""
    command, words = APP, shlex.split(line)
    while words and words[0].islower() and hasattr(command, "commands"):
        assert words[0] in command.commands, line
        command = command.commands[words.pop(0)]
    if is_whole:
        command.make_context("sayso", words)
    else:
        options = {"--help"} | {name for parameter in command.params for name in parameter.opts}
        assert set(re.findall(r"(?<![\w-])--?[a-z][a-z-]*", line.partition(" -- ")[0])) <= options, line


def check_shell(text):
    subprocess.run(["bash", "-n"], input=text, text=True, check=True)
    for line in re.findall(r"(?:^|exec (?:-T )?(?:server )?)sayso ([a-z][^#|;<>\n]*)", text, re.MULTILINE):
        check_command(line, is_whole=True)
    for target in re.findall(r"^make (\S+)", text, re.MULTILINE):
        assert f"\n{target}:" in (ROOT / "Makefile").read_text()


def check_pipeline(text):
    yaml.safe_load(text)
    commands = re.findall(r"- (?:run: )?(.*sayso .*)", text)
    assert commands
    check_shell("\n".join(commands))


def check_rehearsal(text):
    plan = read(text).documents[0].compiled
    [case] = read_cases("cases: [{name: all goes well, expect: {state: Succeeded}}]", plan).cases
    assert list(mismatches(case.expect, rehearse(plan, case))) == []


# For blocks that need root, the internet or another program.
CHECKS = {
    "sh elsewhere": check_shell,
    "yaml ci": check_pipeline,
    "yaml rehearsed": check_rehearsal,
    "yaml prometheus": yaml.safe_load,
    "json result": lambda text: parse_report(text.encode(), ()),
    "json change": JournalEntry.model_validate_json,
}


@pytest.mark.parametrize("block", [block for block in BLOCKS if block not in FOLLOWED], ids=str)
def test_every_other_block_is_checked(block):
    assert block.kind in CHECKS, "No test takes this kind of block. CONTRIBUTING.md lists the kinds."
    CHECKS[block.kind](block.text)


def test_the_commands_in_its_sentences_exist():
    spans = "\n".join(token.content for page in PAGES for token in inline(page, "code_inline"))
    lines = re.findall(r"(?<![/\w])sayso ([a-z][^#|;)\n]*)", spans)
    assert len(lines) > 50
    for line in lines:
        check_command(line, is_whole=False)


def test_its_tables_are_those_of_the_code():
    assert set(re.findall(r"^<!-- table: (.+) -->", TEXT, re.MULTILINE)) == set(tables())
    texts = {page_name(page): page.read_text(encoding="utf-8") for page in PAGES}
    assert [name for name, text in texts.items() if refreshed(text) != text] == [], "Run `make manual`."


@pytest.mark.parametrize("page", PAGES, ids=page_name)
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


def test_every_setting_is_in_it():
    source = "".join(file.read_text(encoding="utf-8") for file in ROOT.glob("console/**/*.py"))
    assert set(re.findall(r'"(SAYSO_[A-Z_]+)"', source)) - set(re.findall(r"SAYSO_[A-Z_]+", TEXT)) == set()


def test_every_file_that_the_architecture_names_exists():
    files = [
        str(path) for folder in ("client", "console", "executions", "flows") for path in (ROOT / folder).rglob("*.py")
    ]
    named = re.findall(r"`([\w/]+\.py)`", (ROOT / "docs/architecture.md").read_text())
    assert [name for name in named if not any(file.endswith(f"/{name}") for file in files)] == []
