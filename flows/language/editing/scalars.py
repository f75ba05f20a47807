"""Spelling a text in YAML, so that every reader gets that text back."""

import json
import re
from typing import NamedTuple

from flows.language.editing.data import Bare
from flows.language.yaml_format.writer import is_misread_bare

# The characters that only an escape in double quotes can hold.
_ESCAPED = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_NOT_PLAIN = re.compile(r"""\A(?:[\s?:,\[\]{}#&*!|>'"%@`]|-(?!\S)|---|\.\.\.)|:\s|\s#|[:\s]\Z|[\t\n]""")
_NOT_PLAIN_IN_BRACKETS = re.compile(r"[?:,\[\]{}]")


class Written(NamedTuple):
    """A value in a block: what stands on the line of its key or dash, and the whole lines below that."""

    head: str
    body: tuple[str, ...] = ()


def on_one_line(text: str, *, in_brackets: bool, style: str, usual_quote: str) -> str:
    """Write the text on one line. `style` is that of the text which it replaces or stands beside."""
    is_quoted = style in ("'", '"')
    if isinstance(text, Bare) or (not is_quoted and _can_be_plain(text, in_brackets)):
        return text
    spares_escapes = '"' in text or "\\" in text
    wants_single = style == "'" if is_quoted else usual_quote == "'" or spares_escapes
    if wants_single and text.isprintable() and (style == "'" or "'" not in text):
        return "'" + text.replace("'", "''") + "'"
    return in_double_quotes(text)


def in_double_quotes(text: str) -> str:
    """Write the text in double quotes, in a form that is valid JSON too."""
    return _ESCAPED.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(text, ensure_ascii=False))


def fits_a_block(text: str) -> bool:
    return bool(text.strip()) and not isinstance(text, Bare) and not _ESCAPED.search(text)


def literal_block(text: str, column: int, indent: int) -> Written:
    """Write the text as a `|` block, for a key or a dash at `column`."""
    # A reader takes the indentation from the first line that has any text, unless the header states it.
    stated = str(indent) if text.lstrip("\n")[0] in " \t" else ""
    lines = text.removesuffix("\n").split("\n")
    return Written(f"|{stated}{_chomping(text)}", tuple(line and " " * (column + indent) + line for line in lines))


def folded_block(text: str, old_lines: list[str], margin: int) -> Written | None:
    """Write a paragraph as a `>` block, keeping the old line breaks where it is unchanged. None for other text."""
    paragraph = text.removesuffix("\n")
    if "\n" in paragraph or paragraph != " ".join(paragraph.split()):
        return None
    old = [line.strip() for line in old_lines if line.strip()]
    first, last = [], []
    while old and paragraph.startswith(old[0] + " "):
        first.append(old.pop(0))
        paragraph = paragraph[len(first[-1]) + 1 :]
    while old and paragraph.endswith(" " + old[-1]):
        last.append(old.pop())
        paragraph = paragraph[: -len(last[-1]) - 1]
    return Written(f">{_chomping(text)}", tuple(" " * margin + line for line in (*first, paragraph, *reversed(last))))


def _chomping(text: str) -> str:
    return "+" if text.endswith("\n\n") else "" if text.endswith("\n") else "-"


def _can_be_plain(text: str, in_brackets: bool) -> bool:
    if in_brackets and _NOT_PLAIN_IN_BRACKETS.search(text):
        return False
    return not (is_misread_bare(text) or _NOT_PLAIN.search(text) or _ESCAPED.search(text))
