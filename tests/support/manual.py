"""The manual's pages, parsed as a Markdown viewer would, so that no way of writing a block or a link hides it."""

import re
from dataclasses import dataclass
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PAGES = {
    page: MarkdownIt("commonmark").enable("table").parse(page.read_text(encoding="utf-8"))
    for pattern in ("*.md", "client/*.md", "docs/**/*.md", "examples/**/README.md")
    for page in sorted(ROOT.glob(pattern))
}


@dataclass(frozen=True)
class Block:
    page: Path
    line: int
    # The words after its opening fence.
    kind: str
    text: str

    def __str__(self):
        return f"{self.page.relative_to(ROOT)}:{self.line}"

    @property
    def file(self):
        """The file that the reader is to save it as, which a comment on its first line names."""
        named = re.match(r"(?:# |<!-- )([\w./-]+\.\w+)(?: -->)?\n", self.text)
        return named and named[1]


BLOCKS = [
    Block(page, token.map[0] + 1, token.info.strip(), token.content)
    for page, tokens in PAGES.items()
    for token in tokens
    if token.type in ("fence", "code_block")
]
# The blocks that hold flows and agents.
DOCUMENTS = [
    block
    for block in BLOCKS
    if block.kind in ("yaml", "yaml fails", "yaml rehearsed") and not str(block.file).endswith(".cases.yaml")
]


def inline(page, *types):
    return [child for token in PAGES[page] for child in token.children or () if child.type in types]
