"""Choosing how a step runs."""

from dataclasses import dataclass, replace

from executions.runners.bubblewrap import Bubblewrap, find_bubblewrap
from executions.runners.container import Container
from executions.runners.container_engine import find_engine
from executions.runners.job import Confinement, Host, Job, RefusalError
from executions.runners.landlock import SECCOMP_FIX, Landlock, is_sealed, landlock_works
from executions.runners.runner import Runner
from executions.runners.unconfined import Unconfined
from executions.runners.view import view_of


@dataclass(frozen=True, slots=True)
class Launch:
    runner: Runner

    @property
    def confinement(self) -> Confinement:
        return self.runner.confinement

    @property
    def shown(self) -> tuple[str, ...]:
        """The step's own command, without the sandbox or the engine around it. A script stands in its file's place."""
        command = self.runner.command
        return tuple(command.script or word if word == command.script_path else word for word in command.argv)

    @property
    def prompt(self) -> str | None:
        return self.runner.command.prompt


def prepare(job: Job, host: Host) -> Launch:
    """Choose the runner and fill in the templates, touching nothing. Raises RefusalError."""
    return Launch(_runner_for(replace(job, limits=host.limits.lowered_by(job.program)), host))


def sandbox_kind(host: Host) -> Confinement:
    """What steps with no image get on this machine."""
    if host.sandbox != "auto":
        return "none"
    if find_bubblewrap():
        return "bubblewrap"
    return "landlock" if landlock_works() else "none"


def _runner_for(job: Job, host: Host) -> Runner:
    if job.program.image is not None:
        return Container(job, job.program.image, find_engine())
    if host.sandbox != "auto":
        return Unconfined(job, inherit=host.sandbox == "inherit")
    if bwrap := find_bubblewrap():
        return Bubblewrap(job, view_of(host), bwrap)
    if landlock_works():
        if is_sealed() or host.may_run_unconfined():
            return Landlock(job, view_of(host))
        raise RefusalError(f"Under Landlock alone, a step could change the modes of the server's files. {SECCOMP_FIX}")
    if host.may_run_unconfined():
        return Unconfined(job, inherit=False)
    raise RefusalError(
        "No sandbox works on this machine. Install bubblewrap, give the step an image, "
        "or set SAYSO_SANDBOX=off if the whole server is confined already."
    )
