"""A source that is being edited, and the one document in it that the editor works on."""

from functools import cached_property
from typing import Any

from flows.language.diagnostics import Diagnostic
from flows.language.documents import Document, Kind
from flows.language.editing.data import data_of
from flows.language.yaml_format.checked import Checked
from flows.language.yaml_format.paths import document_shape
from flows.language.yaml_format.reader import examine

# The problems that leave the structure of the text in doubt.
_UNPARSED = (
    "bad-character",
    "no-document",
    "too-large",
    "too-deep",
    "syntax",
    "indentation",
    "needs-quotes",
    "bad-alias",
    "duplicate-key",
)


class Draft:
    """A draft's document is the first of the kind asked for or, if there is none, the first of the file."""

    def __init__(self, source: str, kind: Kind = "Flow") -> None:
        self.source = source
        self.kind = kind
        self.shape = document_shape(kind)
        self.reading, roots = examine(source, kind)
        documents = self.reading.documents
        index = next((index for index, document in enumerate(documents) if document.kind == kind), 0)
        self.document: Document | None = documents[index] if documents else None
        self.root: Checked | None = roots[index] if roots else None

    @property
    def syntax_error(self) -> Diagnostic | None:
        errors = (found for found in self.reading.diagnostics if found.severity == "error")
        return next((found for found in errors if found.code in _UNPARSED), None)

    @cached_property
    def data(self) -> Any:
        return data_of(self.root.node) if self.root else None
