"""How a working tree has changed since its execution started.

git works this out in the sandbox, in a repository of Sayso's own that lies outside the tree. So it writes nothing to
the tree's repository, and nothing that a step commits or configures there changes what is shown.
"""

import logging
import os
import re
import secrets
import subprocess
from pathlib import Path

from executions.content.folders import open_file
from executions.content.members import ContentError
from executions.engine.result import Failure
from executions.runtime.host import this_host
from executions.worker.programs.attempt import run
from executions.worker.programs.job import READABLE, WRITABLE, Job, RefusalError, Shared, Stop
from executions.worker.programs.launch import prepare
from executions.worker.programs.reasons import last_line
from flows.language.expressions.tree import Template
from flows.language.program import Program

logger = logging.getLogger(__name__)

MAX_DIFF_BYTES = 8 * 1024 * 1024
_SECONDS = 600

_PRELUDE = r"""
export GIT_DIR="$KEPT/git" GIT_WORK_TREE="$PWD" GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
take_in_everything() {
  # git passes over a repository inside the tree, unless its index already names something in there.
  nothing=$(git hash-object -w /dev/null)
  for _ in 1 2 3 4; do
    git ls-files --others --exclude-standard \
      | sed -n "s|^\(.*/\)\(\"*\)\$|100644 $nothing	\1.sayso\2|p" | git update-index --add --replace --index-info
  done
  git add --all
}
"""
_START = r"""
export GIT_INDEX_FILE="$KEPT/index"
git init --quiet --template=
git config core.compression 0
git config core.excludesFile /dev/null
mkdir "$GIT_DIR/info"
cp "$GIVEN/ignored" "$GIT_DIR/info/exclude"
echo '* -text -ident -filter !diff !working-tree-encoding' > "$GIT_DIR/info/attributes"
take_in_everything
git update-index --add -z --stdin < "$GIVEN/tracked"
git update-ref refs/start "$(git write-tree)"
"""
_DIFF = r"""
export GIT_INDEX_FILE="$KEPT/$SAYSO_ATTEMPT_KEY.index"
trap 'rm -f "$GIT_INDEX_FILE"' EXIT
cp -p "$KEPT/index" "$GIT_INDEX_FILE"
# An ignored file that a step has added by force goes into the next commit. The tree may have no index of its own.
(GIT_INDEX_FILE="$PWD/.git/index" git ls-files -z --cached --ignored --exclude-standard || true) \
  | git update-index --add --remove --replace -z --stdin
take_in_everything
git -c core.quotePath=false diff --cached --patch-with-stat --output="$KEPT/$SAYSO_ATTEMPT_KEY.diff" refs/start
"""


def record_start(folder: Path, tree: Path, *, is_project: bool) -> None:
    """Record the working tree as it starts. If that fails, the execution goes on, and its checkpoints have no diff."""
    # A user's folder that git has no rules for could hold anything, of any size.
    if is_project and not any((above / ".git").exists() for above in (tree, *tree.parents)):
        return
    tracked, ignored = _project_rules(tree) if is_project else (_files_in(tree), [])
    for part in (READABLE, WRITABLE):
        (folder / part).mkdir(parents=True)
    (folder / READABLE / "tracked").write_bytes(b"".join(os.fsencode(path) + b"\0" for path in tracked))
    (folder / READABLE / "ignored").write_bytes(b"".join(map(as_pattern, ignored)))
    try:
        with Stop() as stop:
            _run_git(_START, folder, tree, _new_key(), stop)
    except ContentError as error:
        logger.warning("The working tree could not be recorded, so checkpoints will show no diff. %s", error)


def diff_since_start(folder: Path, tree: Path, stop: Stop) -> bytes:
    """The working tree's diff, cut one byte past MAX_DIFF_BYTES. Raises ContentError."""
    if not folder.exists():
        raise ContentError("The project is not in a git work tree.")
    key = _new_key()
    try:
        _run_git(_DIFF, folder, tree, key, stop)
        with open_file(folder / WRITABLE, f"{key}.diff") as diff:
            return diff.read(MAX_DIFF_BYTES + 1)
    finally:
        (folder / WRITABLE / f"{key}.diff").unlink(missing_ok=True)


def _run_git(script: str, folder: Path, tree: Path, key: str, stop: Stop) -> None:
    job = Job(
        key=key,
        execution="",
        step="",
        attempt=1,
        program=Program(script=Template.literal(_PRELUDE + script), grace_seconds=1),
        scope={},
        folder=tree,
        shared=Shared(folder=folder, variables={"GIVEN": READABLE, "KEPT": WRITABLE}),
        log=folder / f"{key}.log",
        timeout_seconds=_SECONDS,
    )
    try:
        result = run(prepare(job, this_host()), stop).result
    except RefusalError as refusal:
        raise ContentError(str(refusal)) from None
    if isinstance(result, Failure):
        said = job.log.read_text(errors="replace").strip() if job.log.exists() else ""
        raise ContentError(f"{last_line(said)}." if said else result.reason)


def _new_key() -> str:
    return f"git-{secrets.token_hex(16)}"


def _files_in(tree: Path) -> list[str]:
    """Whatever was uploaded is followed, even if a .gitignore names it."""
    files = (path.relative_to(tree) for path in tree.rglob("*") if path.is_file())
    return [str(path) for path in files if ".git" not in path.parts]


def _project_rules(project: Path) -> tuple[list[str], list[str]]:
    """What git tracks there in spite of its rules, and what it ignores.

    The rules may lie where the sandbox cannot see them, above the project or in the user's home. No step has run yet.
    """
    tracked = [path for path in _ignored_in(project, "--cached") if (project / path).is_file()]
    return tracked, _ignored_in(project, "--others", "--directory")


def _ignored_in(project: Path, *which: str) -> list[str]:
    """Without an answer from git, the tree's own .gitignore files are all that counts."""
    command = ["git", "-c", "core.fsmonitor=false", "ls-files", "-z", "--ignored", "--exclude-standard", *which]
    try:
        listing = subprocess.run(command, cwd=project, stdin=subprocess.DEVNULL, capture_output=True, check=True)
    except (OSError, subprocess.CalledProcessError):
        return []
    return os.fsdecode(listing.stdout).split("\0")[:-1]


def as_pattern(path: str) -> bytes:
    """The line by which git ignores this one path."""
    return os.fsencode("/" + re.sub(r"[\\*?\[ ]", r"\\\g<0>", path).replace("\n", "?") + "\n")
