"""A draft as the editor shows it: its problems, its graph and its data."""

from dataclasses import replace

from console.api.schemas.editor import Analysis
from console.presenters.graphs import graph_of
from flows.drafts import agents_beside, compile_bundle
from flows.protection import diagnose_protection
from flows.references import diagnose
from flows.spec.assistance.as_typed import as_typed
from flows.spec.assistance.subjects import subjects_of
from flows.spec.diagnostics import Diagnostic
from flows.spec.documents import Reading
from flows.spec.editing.draft import Draft
from flows.spec.toml_format.bundle import Bundle
from flows.spec.yaml_format.paths import text_at
from flows.workspaces.models import Member


def bundle_analysis(member: Member, bundle: Bundle) -> Analysis:
    reading, reached = compilation = compile_bundle(bundle)
    document = next(iter(reading.documents), None)
    beside = dict(agents_beside(bundle, compilation))
    # The places of their references name no file, so what they lack is left for their own pages to say.
    agents = tuple(replace(agent, references=()) for each in beside.values() for agent in each.documents)
    problems = tuple(found for each in beside.values() for found in each.diagnostics)
    diagnostics = _diagnose(member, Reading(reading.documents + agents, reading.diagnostics + problems))
    return Analysis(
        name=document and document.metadata.get("name"),
        diagnostics=[found.as_data() | {"step": None, "path": None} for found in diagnostics],
        graph=document and graph_of(document),
        metadata=document.metadata if document else {},
        spec=document.spec if document else {},
        editable=False,
        reached=list(reached.files),
        agent_files=list(beside),
    )


def source_analysis(member: Member, draft: Draft) -> Analysis:
    diagnostics = _diagnose(member, draft.reading)
    subjects = subjects_of(draft, diagnostics)
    metadata = as_typed(draft, "metadata")
    return Analysis(
        name=text_at(metadata, ("name",)),
        diagnostics=[found.as_data() | about._asdict() for found, about in zip(diagnostics, subjects, strict=True)],
        graph=graph_of(draft.document) if draft.document else None,
        metadata=metadata,
        spec=as_typed(draft, "spec"),
        editable=draft.syntax_error is None,
    )


def _diagnose(member: Member, reading: Reading) -> list[Diagnostic]:
    found = diagnose(member.workspace, reading)
    found += (each for document in reading.documents for each in diagnose_protection(member, document))
    return sorted(found, key=lambda diagnostic: diagnostic.span)
