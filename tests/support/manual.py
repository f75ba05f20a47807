"""The manual's pages, parsed as a Markdown viewer would, so that no way of writing a block or a link hides it."""

from dataclasses import dataclass
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PAGES = {
    page: MarkdownIt("commonmark").enable("table").parse(page.read_text(encoding="utf-8"))
    for pattern in ("*.md", "docs/**/*.md", "examples/**/README.md")
    for page in sorted(ROOT.glob(pattern))
}
TEXT = "".join(page.read_text(encoding="utf-8") for page in PAGES)


@dataclass(frozen=True)
class Block:
    place: str
    language: str
    text: str

    def __str__(self):
        return self.place


BLOCKS = [
    Block(f"{page.relative_to(ROOT)}:{token.map[0] + 1}", token.info.strip(), token.content)
    for page, tokens in PAGES.items()
    for token in tokens
    if token.type in ("fence", "code_block")
]
# How the blocks of data begin that are no flow and no agent. Every other one is taken for a flow or an agent.
CASES = "cases:"
_OTHER_DATA = (CASES, "scrape_configs:", "# yaml-language-server:", '{"status":', '{"type":')
DOCUMENTS = [block for block in BLOCKS if block.language in ("yaml", "json") and not block.text.startswith(_OTHER_DATA)]
TOML_FLOWS = [block for block in BLOCKS if block.language == "toml"]


def inline(page, *types):
    return [child for token in PAGES[page] for child in token.children or () if child.type in types]
