"""Renaming a flow or an agent. It keeps its history, and the flows that call it get a version with the new name."""

import re
from collections.abc import Sequence
from dataclasses import replace

from flows.base.errors import ConflictError, ForbiddenError, check_resource_name
from flows.base.write import write
from flows.compiled import bundle_of, document_of, plan_of
from flows.definitions.archiving import calling, lock_definition
from flows.definitions.versions import Save, access_version, check_not_archived, commit_all, prepare_all
from flows.language.bundle import Bundle
from flows.language.diagnostics import Span
from flows.language.documents import Kind
from flows.language.editing.draft import Draft
from flows.language.editing.editor import edited
from flows.language.editing.operations import EditError, SetValue
from flows.language.plan import AgentStep
from flows.language.report import Report
from flows.models import Definition, Version
from flows.protection.claims import described, protections
from flows.protection.rule import reserved_for_webhooks, versions_of_kind
from flows.workspaces import audit
from flows.workspaces.models import Member
from flows.workspaces.roles import Role

_TOML_NAME = re.compile(r"""^(\ufeff?\s*name\s*=\s*)(["']).*?\2""", re.MULTILINE)


def rename(member: Member, kind: Kind, name: str, to: str, saves: Sequence[Save] = ()) -> Version:
    """Returns the version with the new name. It is the first of `saves`, if the member has written that themselves."""
    check_resource_name(kind.lower(), to)
    with write():
        definition = lock_definition(member, kind, name)
        check_not_archived(definition)
        if member.workspace.definitions.filter(kind=kind, name=to).exists():
            raise ConflictError(
                f"The {kind.lower()} '{to}' exists already, perhaps in the archive. Choose another name."
            )
        saves = saves or [_rewritten(access_version(member.workspace, kind, name), kind, name, to)]
        savings = prepare_all(member, saves)
        written = {saving.name for saving in savings if saving.kind == "Flow"}
        callers = [each for each in calling(definition) if each.definition.name not in written]
        savings += prepare_all(member, [_rewritten(each, kind, name, to) for each in callers])
        for saving in savings:
            named = {(each.kind, each.name) for each in saving.document.references}
            if (kind, name) in named | {(saving.kind, saving.name)}:
                raise ConflictError(f"The name could not be changed everywhere in '{saving.name}'. Edit that by hand.")
        _change_name(member, definition, to)
        version = commit_all(savings)[0]
        audit.record(member.workspace, member.user, f"{kind.lower()}.rename", to, {"from": name})
    return version


def _change_name(member: Member, definition: Definition, to: str) -> None:
    """Protections go by flows' names, so a new name must not win a secret, nor lift a rule."""
    is_admin = member.has_role(Role.ADMIN)
    for claim, protection in sorted(protections(member.workspace_id).items()) if definition.kind == "Flow" else ():
        listed = {definition.name, to}.intersection(protection.flows or ())
        if listed and not (is_admin and to in listed):
            raise ForbiddenError(
                f"The protection of the {described(claim)} lists '{min(listed)}'. "
                f"So an admin must rename this flow, once that list has '{to}'."
            )
    if definition.kind == "Agent" and not is_admin and (flow := _protected_flow_pinning(member.workspace_id, to)):
        raise ForbiddenError(
            f"A version of '{flow}', which a protection lists, runs a fixed version of the agent '{to}'. "
            "So only an admin can give an agent that name."
        )
    reserved = reserved_for_webhooks(member.workspace_id)
    Definition.objects.filter(pk=definition.pk).update(name=to)
    if not is_admin and reserved.keys() - reserved_for_webhooks(member.workspace_id).keys():
        raise ForbiddenError("Only an admin can rename it, since its `self_approval: false` guards a webhook's secret.")


def _protected_flow_pinning(workspace_id: int, agent: str) -> str | None:
    """Such a flow would take an older version of whichever agent gets the name, and count it as an admin's work."""
    listed = {flow for protection in protections(workspace_id).values() for flow in protection.flows or ()}
    versions = versions_of_kind(workspace_id, "Flow").filter(definition__name__in=listed, saved_by_admin=True)
    for pk, flow in versions.values_list("pk", "definition__name"):
        if any(step.agent == agent and step.version for step in plan_of(pk).steps_of(AgentStep)):
            return flow
    return None


def _rewritten(version: Version, kind: Kind, name: str, to: str) -> Save:
    """The version with the new name in place of the old: its own, and in its steps."""
    document = document_of(version.pk)
    bundle = bundle_of(version.pk) or Bundle("", {}, source=document.source)
    places = {each.span for each in document.references if (each.kind, each.name) == (kind, name)}
    is_own = (document.kind, version.definition.name) == (kind, name)
    texts = {
        path: bundle.files[path].content.decode() for path in {bundle.entry, *(each.file for each in places)} if path
    }
    texts[""] = document.source
    # From the end, so that the places before stay where they are.
    for place in sorted(places, key=lambda each: (each.line, each.column), reverse=True):
        texts[place.file] = _replaced(texts[place.file], place, name, to)
    if is_own and bundle.entry:
        texts[bundle.entry] = _TOML_NAME.sub(rf'\g<1>"{to}"', texts[bundle.entry], count=1)
    elif is_own:
        try:
            texts[""] = edited(Draft(texts[""], kind), [SetValue(None, ("metadata", "name"), to)]).source
        except EditError as error:
            raise ConflictError(f"{error} Change the name in the editor.") from None
    files = {path: bundle.files[path]._replace(content=text.encode()) for path, text in texts.items() if path}
    source = replace(bundle, source=texts[""], files={**bundle.files, **files}) if bundle.files else texts[""]
    return Save(document.kind, source, vouches=version.saved_by_admin)


def _replaced(text: str, place: Span, name: str, to: str) -> str:
    report = Report(text)
    start, end = report.offset(place.line, place.column), report.offset(place.end_line, place.end_column)
    return text[:start] + to.join(text[start:end].rsplit(name, 1)) + text[end:]
