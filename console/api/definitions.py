"""What the routes for flows and for agents share."""

import re
from dataclasses import replace
from datetime import datetime
from typing import Any

from django.db.models import Q, QuerySet

from console.schemas.base import Page
from console.schemas.definitions import BundleBody, Callers, DraftBody, Origin, SaveBody, VersionSummary
from console.schemas.paging import Paging
from flows.base.errors import InvalidError
from flows.compiled import document_of, reading_of
from flows.definitions.archiving import calling
from flows.definitions.drafts import documents_of
from flows.definitions.references import Inventory, diagnose
from flows.definitions.renaming import rename
from flows.definitions.versions import Save, access_version, save_versions, versions_in, weakened_by
from flows.language.bundle import Bundle
from flows.language.documents import Kind
from flows.language.project import ProjectError
from flows.language.yaml_format.writer import write_document
from flows.models import Definition, Version
from flows.workspaces.models import Member


def search(member: Member, kind: Kind, words: str, *, archived: bool) -> QuerySet[Definition]:
    found = member.workspace.definitions.filter(kind=kind, archived_at__isnull=not archived)
    found = found.select_related("current__saved_by", "paused_by")
    # A label is shown as `name: value`, and stored as `name=value`.
    for word in re.findall(r"\S+:\s+\S+|\S+", words.casefold())[:10]:
        as_words = Q(*(Q(current__search_text__contains=part) for part in word.split()))
        found = found.filter(as_words | Q(current__search_text__contains=re.sub(r":\s*", "=", word, count=1)))
    return found.defer("current__source", "current__bundle", "current__search_text")


def current_of(definition: Definition) -> Version:
    assert definition.current
    definition.current.definition = definition
    return definition.current


def list_versions(member: Member, kind: Kind, name: str, paging: Paging) -> Page[VersionSummary]:
    definition = access_version(member.workspace, kind, name).definition
    versions = versions_in(member.workspace_id, kind).filter(definition=definition)
    return paging.newest_first(versions, lambda version: VersionSummary(**_summary(version)))


def save(member: Member, kind: Kind, body: SaveBody, bundle: Bundle | None = None) -> Version:
    def with_files(kind: Kind, source: str) -> str | Bundle:
        return replace(bundle, source=source) if bundle and not bundle.entry and kind == "Flow" else source

    own = bundle if bundle and bundle.entry else with_files(kind, _source_of(kind, body))
    others = (Save(each.kind, with_files(each.kind, each.source), each.base_version) for each in body.also)
    saves = [Save(kind, own, body.base_version), *others]
    if body.renames:
        return rename(member, kind, body.renames, documents_of(own, kind)[0].metadata["name"], saves)
    return save_versions(member, saves)[0]


def callers_of(member: Member, kind: Kind, name: str) -> Callers:
    definition = access_version(member.workspace, kind, name).definition
    return Callers(flows=[each.definition.name for each in calling(definition)])


def weakenings_of(member: Member, saved: Version, asked_at: datetime) -> list[str]:
    """List what the saved version asks people less than the one before. Empty if the save made no new version."""
    is_new = saved.saved_at >= asked_at
    return weakened_by(member.workspace, document_of(saved.pk), saved.number - 1) if is_new else []


def bundle_in(body: BundleBody, *other_forms: object) -> Bundle | None:
    """Return the files in the body, if it has any: a TOML project, or those beside a YAML flow in another form."""
    if body.entry is None and body.files is None and body.binaries is None:
        return None
    is_yaml = any(form is not None for form in other_forms)
    if bool(body.entry) == is_yaml or (body.entry and body.files is None):
        raise InvalidError("Send `entry` and `files` together, and no other form of the flow beside them.")
    try:
        return Bundle.from_data(body.entry or "", body.files or {}, body.binaries, body.executables, body.root)
    except ProjectError as error:
        raise InvalidError(str(error)) from None


def draft_in(body: DraftBody) -> str | Bundle:
    draft = bundle_in(body, body.source) or body.source
    if draft is None:
        raise InvalidError("Send either `source`, or `entry` and `files`.")
    return replace(draft, source=body.source or "") if isinstance(draft, Bundle) else draft


def fields_of(inventory: Inventory, version: Version) -> dict[str, Any]:
    document, row = document_of(version.pk), version.definition
    return _summary(version) | {
        "archived_at": row.archived_at,
        "origin": Origin(name=row.origin, path=row.origin_path, version=row.origin_version) if row.origin else None,
        "metadata": document.metadata,
        "spec": document.spec,
        "source": document.source,
        "diagnostics": [found.as_data() for found in diagnose(inventory, reading_of(version.pk))],
    }


def _summary(version: Version) -> dict[str, Any]:
    return {
        "version": version.number,
        "saved_by": version.saved_by.username,
        "saved_at": version.saved_at,
        "vouched": version.saved_by_admin,
        "commit": version.commit,
        "author": version.author,
    }


def _source_of(kind: Kind, body: SaveBody) -> str:
    if (body.source is None) == (body.metadata is None and body.spec is None):
        raise InvalidError("Send either `source`, or `metadata` and `spec`.")
    if body.kind and body.kind.lower() != kind.lower():
        raise InvalidError(f"This route saves {kind.lower()}s, so `kind` must be {kind} or left out.")
    if body.source is not None:
        return body.source
    try:
        return write_document(kind, body.metadata, body.spec)
    except ValueError as error:
        raise InvalidError(str(error)) from None
