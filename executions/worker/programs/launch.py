"""Choosing how a step runs, and clearing up after an attempt whose worker died."""

from functools import partial

from msgspec import Struct

from executions.engine.result import Failure
from executions.worker.programs.bubblewrap import Bubblewrap, find_bubblewrap
from executions.worker.programs.confinement import Confinement
from executions.worker.programs.container import Container, container_name
from executions.worker.programs.container_engine import find_engine
from executions.worker.programs.job import ConfinementKind, Host, Job, NetworkRules, RefusalError
from executions.worker.programs.landlock import SECCOMP_FIX, Landlock, is_sealed, landlock_works
from executions.worker.programs.network.access import LANDLOCK_HAS_NONE, needs_namespace, trial
from executions.worker.programs.network.namespace import bubblewrap_maker
from executions.worker.programs.scratch import remove_scratch
from executions.worker.programs.standby import Standby
from executions.worker.programs.unconfined import Unconfined, end_processes
from executions.worker.programs.view import view_of


class Launch(Struct, frozen=True):
    confinement: Confinement

    @property
    def shown(self) -> tuple[str, ...]:
        """The step's own command, without the sandbox or the engine around it. A script stands in its file's place."""
        command = self.confinement.command
        return tuple(command.script or word if word == command.script_path else word for word in command.argv)

    @property
    def prompt(self) -> str | None:
        return self.confinement.command.prompt


def prepare(job: Job, host: Host, standby: Standby | None = None) -> Launch:
    """Choose the confinement and fill in the templates, touching nothing. Raises RefusalError."""
    confinement = _confinement_for(job.on(host, is_followed=job.is_followed and standby is not None), host)
    if standby:
        confinement.standby = standby
    return Launch(confinement)


def refusal_of(error: Exception) -> Failure:
    """Return the failure for an error that was raised while a job was put together or prepared."""
    if isinstance(error, OSError):
        return Failure(f"The step's folder could not be used: {error.strerror}.")
    return Failure(str(error), retryable=False)


def sandbox_kind(host: Host) -> ConfinementKind:
    """The confinement that steps with no image get on this machine."""
    if host.sandbox != "auto":
        return "none"
    if find_bubblewrap():
        return "bubblewrap"
    return "landlock" if landlock_works() else "none"


def network_problem(rules: NetworkRules) -> str | None:
    """Why sandboxed steps on this machine have no network, and the fix."""
    if not rules.is_private:
        return None
    if bwrap := find_bubblewrap():
        return trial(partial(bubblewrap_maker, bwrap), rules.local_ports)
    return LANDLOCK_HAS_NONE if landlock_works() else None


def _confinement_for(job: Job, host: Host) -> Confinement:
    if job.program.image is not None:
        return Container(job, job.program.image, find_engine("podman" if needs_namespace(job) else "docker"))
    if host.sandbox != "auto":
        return Unconfined(job, inherit=host.sandbox == "inherit")
    if bwrap := find_bubblewrap():
        return Bubblewrap(job, view_of(host), bwrap)
    if landlock_works():
        if is_sealed() or host.may_run_unconfined:
            return Landlock(job, view_of(host))
        raise RefusalError(f"Under Landlock alone, a step could change the modes of the server's files. {SECCOMP_FIX}")
    if host.may_run_unconfined:
        return Unconfined(job, inherit=False)
    raise RefusalError(
        "No sandbox works on this machine. Install bubblewrap, give the step an image, "
        "or set SAYSO_SANDBOX=off if the whole server is confined already."
    )


def end_leftovers(key: str, *, in_container: bool) -> bool:
    """End what the job left running on this machine, and delete its scratch folder. Returns whether all is gone."""
    end_processes(key)
    is_gone = not in_container or _remove_container(key)
    remove_scratch(key)
    return is_gone


def _remove_container(key: str) -> bool:
    try:
        # Which of two engines ran the container depended on its network.
        removed = [engine.remove(container_name(key)) for engine in {find_engine(), find_engine("podman")}]
    except RefusalError:
        return False
    return all(removed)
