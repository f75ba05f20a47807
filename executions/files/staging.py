"""Getting an execution's files ready before it exists, since nothing large may be copied inside a transaction."""

import re
import secrets
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from django.conf import settings

from executions.content.folders import remove_tree
from executions.content.members import ContentError, TreeMember, check_members, member_holding, write_out
from executions.content.store import Content, Store
from executions.files.artifacts import new_artifact
from executions.files.paths import FLOW_FOLDER, HISTORY_FOLDER, incoming_folder
from executions.files.uploads import InputFile
from executions.files.worktree_history import as_pattern, record_start
from executions.models import Artifact, ArtifactRole, Execution
from executions.models.executions import STORE_FOLDER
from flows.base.errors import InvalidError
from flows.compiled import files_of, plan_of
from flows.language.plan import ApprovalStep
from flows.models import Version

_SETTINGS_FILE = re.compile(r"(.+/)?\.git/(modules/.+/)?config(\.worktree)?")
_LARGEST_BYTES = 1024 * 1024
# A token may stand in place of the user's name, so that goes too.
_USER_IN_ADDRESS = re.compile(rb"(https?://)[^/\s]*@", re.IGNORECASE)
# `http.extraHeader` and `credential.helper`. A backslash continues a line.
_SECRET_SETTING = re.compile(
    rb"(^|\])[ \t]*(?:extraheader|helper)[ \t]*=(?:.*\\\r?\n)*.*", re.IGNORECASE | re.MULTILINE
)


@dataclass(frozen=True)
class Stage:
    """A folder that is being filled, and becomes the execution's own folder."""

    folder: Path | None = None
    artifacts: list[Artifact] = field(default_factory=list)

    def hand_to(self, execution: Execution) -> None:
        if self.folder:
            for artifact in self.artifacts:
                artifact.execution = execution
            Artifact.objects.bulk_create(self.artifacts)
            execution.own_folder.parent.mkdir(exist_ok=True)
            self.folder.rename(execution.own_folder)

    def matches(self, execution: Execution) -> bool:
        """Whether that execution was started with the same files."""
        given = execution.artifacts.filter(attempt=None).values_list("role", "key", "digest")
        return set(given) == {(each.role, each.key, each.digest) for each in self.artifacts}


@contextmanager
def staged(version: Version, assets: Mapping[str, InputFile], worktree: InputFile | None) -> Iterator[Stage]:
    if worktree and not (worktree.kind == "directory" and plan_of(version.pk).contracts):
        raise InvalidError("A `worktree` must be a directory, and is only for a flow whose steps hand over artifacts.")
    if not plan_of(version.pk).contracts:
        yield Stage()
        return
    folder = incoming_folder(version.definition.workspace_id) / secrets.token_hex(16)
    folder.mkdir(parents=True)
    try:
        yield Stage(folder, _fill(folder, version, assets, worktree))
    finally:
        remove_tree(folder)


def _fill(
    folder: Path, version: Version, assets: Mapping[str, InputFile], worktree: InputFile | None
) -> list[Artifact]:
    store, plan = Store(folder / STORE_FOLDER), plan_of(version.pk)
    tree = settings.WORKING_TREE or folder / FLOW_FOLDER
    try:
        # First, since it may delete a stored file that an input would share.
        base = _take_worktree(store, worktree) if worktree else None
        inputs = [
            new_artifact(store, input_file.put_in(store), ArtifactRole.INPUT, key, input_file.name)
            for key, input_file in assets.items()
        ]
        if not settings.WORKING_TREE:
            _lay_out(tree, version, store, base.content if base else None)
    except ContentError as error:
        raise InvalidError(f"The execution's files cannot be taken. {error}") from None
    if any(step.shows_work for step in plan.steps_of(ApprovalStep)):
        record_start(folder / HISTORY_FOLDER, tree, is_project=bool(settings.WORKING_TREE))
    return [*inputs, base] if base else inputs


def _take_worktree(store: Store, input_file: InputFile) -> Artifact:
    content = given = input_file.put_in(store)
    with store.opened(given) as members:
        if (cleaned := list(map(without_credentials, members))) != members:
            content = store.put(check_members(cleaned))
            store.path(given.digest).unlink()
    return new_artifact(store, content, ArtifactRole.WORKTREE, "", input_file.name)


def _lay_out(tree: Path, version: Version, store: Store, base: Content | None) -> None:
    """The version's files replace the worktree's, so that the programs that run are those that were saved."""
    saved = files_of(version.pk)
    own = [member_holding(file.content, path, executable=file.executable) for path, file in saved.items()]
    if base is None:
        write_out(own, tree)
        return
    with store.opened(base) as members:
        write_out(check_members([*(member for member in members if member.path not in saved), *own]), tree)
    if (tree / ".git").is_dir():
        _keep_out_of_commits(saved, tree / ".git")


def _keep_out_of_commits(paths: Iterable[str], repository: Path) -> None:
    """A step's `git add --all` must not take in the flow's own files. Those that git tracks stay tracked."""
    # An upload can hold a file where git has a folder.
    with suppress(OSError):
        (repository / "info").mkdir(exist_ok=True)
        with (repository / "info" / "exclude").open("ab") as rules:
            rules.write(b"\n" + b"".join(map(as_pattern, paths)))


def without_credentials(member: TreeMember) -> TreeMember:
    """Take tokens out of a clone's settings, as every editor can read a working tree. Other files pass unchanged."""
    if not (member.kind == "file" and member.size <= _LARGEST_BYTES and _SETTINGS_FILE.fullmatch(member.path)):
        return member
    with member.open() as file:
        settings = file.read()
    cleaned = _USER_IN_ADDRESS.sub(rb"\1", _SECRET_SETTING.sub(rb"\1", settings))
    return member if cleaned == settings else member_holding(cleaned, member.path)
