"""A flow as the console draws it."""

from typing import Any

from flows.spec.documents import Document


def graph_of(document: Document) -> dict[str, Any]:
    return {"nodes": document.graph, "triggers": document.triggers, "guards": document.guards}
