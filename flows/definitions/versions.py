"""Finding and saving versions of flows and agents."""

import time
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from django.db.models import Max, QuerySet

from flows.base.errors import ConflictError, InvalidError, NotFoundError
from flows.base.rows import prepared
from flows.base.write import check_disk_is_not_full, reserve_id, write
from flows.compiled import document_of
from flows.definitions.drafts import only_document, read_draft, refuse_errors
from flows.definitions.triggers import follow_version
from flows.language.bundle import Bundle
from flows.language.documents import Document, Kind
from flows.language.plan import Plan
from flows.language.proof.weakenings import weakenings
from flows.language.suggestions import nearest
from flows.models import Definition, Version
from flows.protection.diagnostics import diagnose_protection
from flows.protection.rule import versions_of_kind
from flows.protection.vouching import may_vouch
from flows.workspaces import audit
from flows.workspaces.models import Member, Workspace
from flows.workspaces.roles import Role


def versions_in(workspace_id: int, kind: Kind) -> QuerySet[Version]:
    versions = versions_of_kind(workspace_id, kind)
    return versions.select_related("definition", "saved_by").defer("source", "bundle", "search_text")


def access_version(workspace: Workspace, kind: Kind, name: str, number: int | None = None) -> Version:
    """The current version, unless a number is given."""
    current = _current.first(workspace.pk, kind, name)
    if current is None:
        raise NotFoundError(version_absence(kind, name, number, latest_numbers(workspace, kind)))
    if number is None:
        return current
    if absence := version_absence(kind, name, number, {name: current.number}):
        raise NotFoundError(absence)
    return versions_in(workspace.pk, kind).get(definition=current.definition, number=number)


@prepared
def _current(workspace_id: int, kind: Kind, name: str) -> QuerySet[Version]:
    return versions_in(workspace_id, kind).filter(definition__name=name).order_by("-number")[:1]


def archived_notice(kind: str, name: str) -> str:
    return f"The {kind.lower()} '{name}' is archived."


def check_not_archived(definition: Definition) -> None:
    if definition.archived_at:
        raise ConflictError(f"{archived_notice(definition.kind, definition.name)} Unarchive it first.")


def latest_numbers(workspace: Workspace, kind: Kind) -> dict[str, int]:
    return dict(workspace.definitions.filter(kind=kind).values_list("name", "current__number"))


def version_absence(kind: Kind, name: str, number: int | None, latest: Mapping[str, int]) -> str | None:
    if name not in latest:
        hint = nearest(name, latest)
        advice = f" Did you mean '{hint}'?" if hint else ""
        return f"There is no {kind.lower()} '{name}' in this workspace.{advice}"
    if number is not None and not 1 <= number <= latest[name]:
        return f"The {kind.lower()} '{name}' has no version {number}. Its latest is {latest[name]}."
    return None


class Save(NamedTuple):
    kind: Kind
    source: str | Bundle
    # Guards against overwriting.
    base_version: int | None = None
    commit: str = ""
    author: str = ""
    # False for text that the member has not read, which their saving must not vouch for.
    vouches: bool = True


def save_version(member: Member, kind: Kind, source: str | Bundle, base_version: int | None = None) -> Version:
    """Make `source` the current version, unless it already is."""
    return save_versions(member, [Save(kind, source, base_version)])[0]


def save_versions(member: Member, saves: Sequence[Save]) -> list[Version]:
    """Save all of these versions, or none."""
    return commit_all(prepare_all(member, saves))


def prepare_all(member: Member, saves: Sequence[Save]) -> "list[Saving]":
    savings = [Saving(member, save) for save in saves]
    if len({(saving.kind, saving.name) for saving in savings}) < len(savings):
        raise InvalidError("Two of the documents have the same kind and name. Rename or remove one.")
    return savings


def commit_all(savings: "list[Saving]") -> list[Version]:
    with write():
        # Whether a flow may use a protected secret depends on its agents, and on the children that it guards.
        saved = {saving: saving.commit() for saving in sorted(savings, key=lambda saving: saving.turn)}
    return [saved[saving] for saving in savings]


class Saving:
    """A version that is ready to save. Making one reads other versions, which no write should have to wait for."""

    def __init__(self, member: Member, save: Save) -> None:
        self._member, self.kind, self._save = member, save.kind, save
        reading, reached = read_draft(save.source, save.kind)
        self.document = only_document(reading, save.kind)
        self.files = reached.files
        self._bundle = reached.as_data() if reached.files else None
        compiled = self.document.compiled
        self.turn = (1 if compiled.guarded_by_caller else 2) if isinstance(compiled, Plan) else 0
        self.name: str = self.document.metadata["name"]
        self._compared_with = last.number if (last := _current.first(member.workspace_id, self.kind, self.name)) else 0
        self._weakened = weakened_by(member.workspace, self.document, self._compared_with)
        diagnose_protection(member, self.document)

    def commit(self) -> Version:
        member, document = self._member, self.document
        definitions = Definition.objects.select_for_update(no_key=True)
        definition, _ = definitions.get_or_create(workspace=member.workspace, kind=self.kind, name=self.name)
        check_not_archived(definition)
        current, save = definition.current, self._save
        vouches = save.vouches and may_vouch(member, self.kind, self.name)
        is_same = current is not None and (current.source, current.bundle) == (document.source, self._bundle)
        refuse_errors(self.kind, diagnose_protection(member, document, is_changed=not is_same))
        if current and is_same:
            if vouches:
                vouch_for_version(member, current)
            return current
        if save.base_version is not None:
            _check_base(definition, save.base_version)
        facts = {"saved_by_admin": vouches, "commit": save.commit, "author": save.author, "bundle": self._bundle}
        version = add_version(member, definition, document.source, search_text=_search_text(document), **facts)
        if isinstance(document.compiled, Plan):
            follow_version(version, document.compiled.triggers)
        weakened = self._weakened
        if self._compared_with != version.number - 1:
            weakened = weakened_by(member.workspace, document, version.number - 1)
        notes = {"weakened": " ".join(weakened), "commit": save.commit}
        detail = {"version": version.number} | {key: note for key, note in notes.items() if note}
        audit.record(member.workspace, member.user, f"{self.kind.lower()}.save", self.name, detail)
        return version


def vouch_for_version(admin: Member, version: Version) -> None:
    """Make the version count as saved by an admin."""
    with write():
        if Version.objects.filter(pk=version.pk, saved_by_admin=False).update(saved_by_admin=True):
            definition = version.definition
            action = f"{definition.kind.lower()}.vouch"
            audit.record(admin.workspace, admin.user, action, definition.name, {"version": version.number})
    version.saved_by_admin = True


def weakened_by(workspace: Workspace, document: Document, number: int | None = None, name: str = "") -> list[str]:
    """How the document weakens the safeguards of a version: by default, the current one of its name."""
    versions = versions_in(workspace.pk, document.kind).filter(definition__name=name or document.metadata.get("name"))
    base = (versions if number is None else versions.filter(number=number)).order_by("-number").first()
    return weakenings(document_of(base.pk).compiled, document.compiled) if base else []


def add_version(member: Member, definition: Definition, source: str, **columns: Any) -> Version:
    """Add a version, inside a `write()` that has locked the definition."""
    check_disk_is_not_full()
    number = definition.current.number + 1 if definition.current else 1
    columns.setdefault("saved_by_admin", member.has_role(Role.ADMIN))
    definition.current = definition.versions.create(
        pk=_unused_id(), number=number, saved_by=member.user, source=source, **columns
    )
    definition.save(update_fields=["current"])
    return definition.current


def _unused_id() -> int:
    """Readings are cached by id, and SQLite would give the id of a version that was rolled back to the next one."""
    highest: int = Version.objects.aggregate(highest=Max("pk", default=0))["highest"]
    chosen = max(time.time_ns() // 1000, highest + 1)
    while not reserve_id(Version, chosen):
        chosen += 1
    return chosen


def _check_base(definition: Definition, base_version: int) -> None:
    current, subject = definition.current, f"{definition.kind.lower()} '{definition.name}'"
    if base_version == (current.number if current else 0):
        return
    if current is None:
        raise ConflictError(f"There is no {subject} yet, so version {base_version} cannot be the base.")
    if base_version == 0:
        raise ConflictError(f"The {subject} already exists. Choose another name.")
    raise ConflictError(f"The {subject} is now at version {current.number}, saved by {current.saved_by.username}.")


def _search_text(document: Document) -> str:
    labels = (f"{key}={value}" for key, value in document.metadata.get("labels", {}).items())
    return "\n".join([document.metadata["name"], document.spec.get("description", ""), *labels]).casefold()
