"""Writing JSON data as YAML that a person would be content to edit."""

import io
import re
from collections.abc import Iterator
from itertools import islice

import yaml

from flows.language.documents import Kind
from flows.language.yaml_format.tree_builder import MAX_NESTING, MAX_NODES, TOO_DEEP

# A node is one event or two.
_MAX_EVENTS = 2 * MAX_NODES
# Lists of single words up to this width go on one line.
_INLINE_WIDTH = 60
_WORD = re.compile(r"[\w./:=@-]*")
# Plain scalars that some YAML reader takes for a number, a date, a boolean, null or a merge.
_RETYPED = re.compile(
    r"[-+]?\.?[0-9][\w.:+-]*|[0-9]{4}-.*|[-+]?\.(?:inf|nan)|y|n|yes|no|on|off|true|false|null|~|<<|=|", re.I
)
# Line ends other than `\n` survive only as escapes.
_ODD_LINE_END = re.compile("[\r\x85\u2028\u2029]")


def write_document(kind: Kind, metadata: object, spec: object) -> str:
    return write_data({"kind": kind, "metadata": metadata, "spec": spec})


def write_data(data: dict[str, object]) -> str:
    """Write data as YAML. Raises ValueError if the data nests deeper, or has far more nodes, than a file may."""
    document = list(islice(_events(data, depth=1), _MAX_EVENTS + 1))
    if len(document) > _MAX_EVENTS:
        raise ValueError(f"The document holds more than {MAX_NODES:,} nodes. Split it up.")
    start = [yaml.StreamStartEvent(), yaml.DocumentStartEvent()]
    stream = io.StringIO()
    emitter = _Emitter(stream, allow_unicode=True, width=2**31)
    for event in (*start, *document, yaml.DocumentEndEvent(), yaml.StreamEndEvent()):
        emitter.emit(event)
    return stream.getvalue()


def is_misread_bare(text: str) -> bool:
    """Whether the text needs quotes although YAML's syntax allows it without."""
    # The reader questions a plain value that starts with a curly quote or a no-break space.
    return bool(_RETYPED.fullmatch(text)) or text.startswith(("\u201c", "\u201e", "\u2018", "\xa0"))


class _Emitter(yaml.emitter.Emitter):
    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        """Indent a list under its key, as people do."""
        super().increase_indent(flow, indentless=False)

    def analyze_scalar(self, scalar: str) -> yaml.emitter.ScalarAnalysis:
        """PyYAML keeps tabs and trailing spaces out of blocks, which would put many a script on one long line."""
        analysis: yaml.emitter.ScalarAnalysis = super().analyze_scalar(scalar)
        if scalar[:1].strip() and scalar.replace("\t", "").replace("\n", "").isprintable():
            analysis.allow_block = True
        return analysis


def _events(value: object, depth: int) -> Iterator[yaml.Event]:
    if isinstance(value, dict | list) and depth > MAX_NESTING:
        raise ValueError(TOO_DEEP)
    if isinstance(value, dict):
        yield yaml.MappingStartEvent(None, None, implicit=True)
        for key, item in value.items():
            yield _scalar(key)
            yield from _events(item, depth + 1)
        yield yaml.MappingEndEvent()
    elif isinstance(value, list):
        yield yaml.SequenceStartEvent(None, None, implicit=True, flow_style=_fits_one_line(value))
        for item in value:
            # In a list the word `null` is text, so a missing item is written as nothing at all.
            yield from [_plain("")] if item is None else _events(item, depth + 1)
        yield yaml.SequenceEndEvent()
    else:
        yield _scalar(value)


def _fits_one_line(items: list[object]) -> bool:
    words = [item for item in items if isinstance(item, str) and _WORD.fullmatch(item)]
    return len(words) == len(items) and len(", ".join(words)) <= _INLINE_WIDTH


def _scalar(value: object) -> yaml.ScalarEvent:
    match value:
        case None:
            return _plain("null")
        case bool():
            return _plain("true" if value else "false")
        case str():
            return yaml.ScalarEvent(None, None, (True, True), value, style=_style(value))
    return _plain(str(value))


def _plain(text: str) -> yaml.ScalarEvent:
    return yaml.ScalarEvent(None, None, (True, True), text)


def _style(text: str) -> str | None:
    """The style to ask for. The emitter falls back to quotes wherever that style cannot hold the text."""
    if _ODD_LINE_END.search(text):
        return '"'
    if "\n" in text:
        return "|"
    return '"' if is_misread_bare(text) else None
