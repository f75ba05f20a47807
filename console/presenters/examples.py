"""The example flows and agents that ship with Sayso."""

from functools import cache
from pathlib import Path

from executions.actions.start import start_execution
from flows.base.write import write
from flows.definitions.versions import save_version
from flows.language.documents import CASES_SUFFIXES, Document
from flows.language.yaml_format.reader import read
from flows.workspaces.models import Member

# The example that is started, so that a new inbox has something in it.
FIRST_EXAMPLE = "expense-report"


@cache
def example_documents() -> list[Document]:
    files = sorted((Path(__file__).parents[1] / "examples").glob("*.yaml"))
    flows = (file for file in files if not file.name.endswith(CASES_SUFFIXES))
    return [document for file in flows for document in read(file.read_bytes()).documents]


def load_examples(member: Member) -> None:
    """Add the examples that the workspace lacks. One that it has may have been edited, and is left alone."""
    with write():
        present = set(member.workspace.definitions.values_list("kind", "name"))
        for document in example_documents():
            if (document.kind, document.metadata["name"]) not in present:
                save_version(member, document.kind, document.source)
        if ("Flow", FIRST_EXAMPLE) not in present:
            start_execution(member, FIRST_EXAMPLE, {})
