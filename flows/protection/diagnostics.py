"""What the rule of protection has to say of a document that is about to be saved."""

from collections.abc import Iterator, Mapping
from functools import cache
from itertools import islice

from flows.compiled import document_of
from flows.language.diagnostics import Diagnostic, Span
from flows.language.documents import Document
from flows.language.plan import Plan, target_of
from flows.language.wording import quoted
from flows.models import Version
from flows.protection.claims import Protection, first_with_flows, named_in_flows, protections
from flows.protection.rule import Claimant, Refusal, reserved_for_webhooks, versions_named, versions_of_kind, written_by
from flows.protection.vouching import may_vouch
from flows.workspaces.models import Member

_MOST_REFUSALS = 20


def diagnose_protection(member: Member, document: Document, *, is_changed: bool = False) -> list[Diagnostic]:
    """What would keep this member from saving the document, or keep it from starting once they have."""
    if not document.compiled:
        return []
    workspace_id, protected = member.workspace_id, protections(member.workspace_id)
    current = versions_of_kind(workspace_id, document.kind).filter(current_of__name=document.compiled.name)
    by_admin = may_vouch(member, document.kind, document.compiled.name) or (
        not is_changed and current.filter(source=document.source, saved_by_admin=True).exists()
    )
    if not isinstance(document.compiled, Plan):
        return list(_agent_warnings(document, {} if by_admin else protected, reserved_for_webhooks(workspace_id)))

    @cache
    def version_named(kind: str, name: str, number: int | None) -> int | None:
        return versions_named(workspace_id, kind, name, number).values_list("pk", flat=True).first()

    claimant = Claimant(
        workspace_id=workspace_id,
        plan=document.compiled,
        version_of=lambda step: version_named(*target_of(step), step.version),
        saved_by_admin=by_admin,
    )
    found = list(_drive_warnings(document, claimant, protected)) if protected else []
    if any(
        each.kind in ("Secret", "Environment", "Runner", "Agent", "Flow", "Webhook-secret")
        for each in document.references
    ):
        reserved = reserved_for_webhooks(workspace_id, claimant)
        for refusal in islice(claimant.refusals(protected, reserved), _MOST_REFUSALS):
            found.append(Diagnostic("error", "protected-secret", refusal.message, _place_of(document, refusal)))
        found += _webhook_warnings(document, workspace_id, reserved)
    return found


def _agent_warnings(
    document: Document, protected: Mapping[str, Protection], reserved: Mapping[str, str]
) -> Iterator[Diagnostic]:
    for use in (use for use in document.references if use.kind == "Secret"):
        if use.name in reserved:
            yield Diagnostic("warning", "protected-secret", f"{use.name} {reserved[use.name]}", use.span)
        elif first_with_flows({use.name}, protected):
            message = f"{use.name} goes only to agents that an admin saved. No flow can start this version until then."
            yield Diagnostic("warning", "protected-secret", message, use.span)


def _drive_warnings(
    document: Document, claimant: Claimant, protected: Mapping[str, Protection]
) -> Iterator[Diagnostic]:
    """Warn at the first step that writes a drive which only an admin's versions may write."""
    steps = {frozenset(written_by(claimant.plan, [program])): step for step, program in list(claimant.programs())[::-1]}
    for drives, step in steps.items():
        if problem := claimant.problem_with_writing(set(drives), protected):
            span = next(node.span for node in document.graph if node.id == step.id)
            yield Diagnostic("warning", "protected-drive", f"This version cannot start. {problem}", span)


def _webhook_warnings(document: Document, workspace_id: int, reserved: Mapping[str, str]) -> Iterator[Diagnostic]:
    """Saving the webhook takes its secret away from others, who may have read it already."""
    current = Version.objects.filter(definition__workspace_id=workspace_id, current_of__kind__in=("Flow", "Agent"))
    others = current.exclude(definition__kind=document.kind, definition__name=document.metadata["name"])
    for hook in (each for each in document.references if each.kind == "Webhook-secret" and each.name in reserved):
        for other in map(document_of, others.filter(source__contains=hook.name).values_list("pk", flat=True)):
            if any((each.kind, each.name) == ("Secret", hook.name) for each in other.references):
                message = f"{quoted(other.metadata['name'])} uses {hook.name}, which {reserved[hook.name]}"
                yield Diagnostic("warning", "protected-secret", message, hook.span)
                break


def _place_of(document: Document, refusal: Refusal) -> Span:
    """Where the step names its claim, agent or child. Through an alias it names none, and stands for them."""
    step = next(node.span for node in document.graph if node.id == refusal.step.id)
    name = refusal.through or named_in_flows(refusal.claim)
    places = (each.span for each in document.references if each.name == name and each.span.file == step.file)
    return next((place for place in places if step.line <= place.line <= step.end_line), step)
