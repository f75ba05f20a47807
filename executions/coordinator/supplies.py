"""What a worker asks for beside its job: files by digest, and the versions of a Python step's packages."""

import io
from functools import lru_cache

from django.conf import settings

from executions.content.members import member_holding
from executions.content.store import digest_of, write_pack
from executions.models import Attempt, Execution
from executions.worker.leases import job_key
from executions.worker.packages import wanted_by
from executions.worker.programs.job import HANDED_FILES, OWN_FILES
from executions.worker.supplies import clear_cache
from flows.base.write import write
from flows.compiled import files_of, plan_of
from flows.language.program import Program
from flows.models import PackageLock


def packs_of(execution: Execution) -> dict[str, str]:
    """The digests of the zips that the execution's steps are given."""
    own = _own_digest(execution.version_id) if plan_of(execution.version_id).files else ""
    return {name: digest for name, digest in ((OWN_FILES, own), (HANDED_FILES, execution.handed_files)) if digest}


def pack_with(execution: Execution, digest: str) -> bytes:
    """One of the execution's own zips, and never another, whatever the digest."""
    if execution.handed_files and digest == execution.handed_files:
        caller = Execution.objects.only("workspace", "name").get(attempts=execution.parent_attempt_id)
        return caller.load(digest)
    return _own_pack(execution.version_id)


@lru_cache(maxsize=512)
def _own_digest(version_id: int) -> str:
    return digest_of(_own_pack(version_id))


def _own_pack(version_id: int) -> bytes:
    files, pack = sorted(files_of(version_id).items()), io.BytesIO()
    write_pack((member_holding(file.content, path, executable=file.executable) for path, file in files), pack)
    return pack.getvalue()


def lock_of(version_id: int, program: Program, offered: str | None = None, label: str = "") -> str | None:
    """The version's lock for a program. If it has none yet, the one that is offered becomes it.

    Each label of runners has its own, so that no runner chooses the packages of a step that runs elsewhere.
    """
    if not (program.python and program.python.requirements):
        return None
    wanted = digest_of(wanted_by(program) + label) if label else wanted_by(program)
    which = {"version_id": version_id, "wanted": wanted}
    if offered is None:
        return PackageLock.objects.filter(**which).values_list("text", flat=True).first()
    with write():
        return PackageLock.objects.get_or_create(**which, defaults={"text": offered})[0].text


def clear_caches() -> None:
    leased = Attempt.objects.filter(lease_until__isnull=False).values_list("lease_token", flat=True)
    clear_cache(settings.DATA_DIR, lambda: set(map(job_key, leased)))
