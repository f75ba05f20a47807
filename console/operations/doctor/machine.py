"""Checks of this machine, none of which needs the database."""

import os
import shutil
import sys
import tempfile
from pathlib import Path

import httpx
from django.conf import settings

from console.environment import is_loopback
from console.operations.data_folder import check_can_be_opened, holds_data
from console.operations.doctor.findings import CheckResult, fine, problem, refused, warning
from executions.worker.programs.bubblewrap import find_bubblewrap
from executions.worker.programs.cgroups import delegated_group
from executions.worker.programs.container_engine import find_engine
from executions.worker.programs.job import NetworkRules, RefusalError
from executions.worker.programs.landlock import SECCOMP_FIX, is_sealed, landlock_works
from executions.worker.programs.launch import network_problem
from flows.base.disk import data_disk, disk_at, in_mib
from flows.base.errors import CommandError

APPARMOR_SWITCH = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
CONTAINER_MARKS = ("/.dockerenv", "/run/.containerenv")


def data_folder() -> CheckResult:
    folder = settings.DATA_DIR
    if not os.access(nearest := _nearest_that_exists(folder), os.R_OK | os.W_OK | os.X_OK) or not nearest.is_dir():
        fix = "Run this as the server's account, or set SAYSO_DATA_DIR to a folder of yours."
        return problem(f"{nearest} is not a folder that this account may write.", fix)
    try:
        check_can_be_opened(folder)
    except CommandError as error:
        return refused(error)
    if not holds_data(folder):
        return warning(
            f"{folder} holds no data yet.", "Start `sayso serve`, or set SAYSO_DATA_DIR as the server has it."
        )
    owner = (folder / "workspaces").stat().st_uid
    if strays := [each.name for each in folder.iterdir() if each.lstat().st_uid != owner and each.name != "lost+found"]:
        fix = f"As root, run `chown -R {owner} {folder}`. Run `sayso` commands as the server's account."
        return problem(f"{min(strays)} in {folder} has another owner than the rest.", fix)
    return fine(f"{folder}.")


def disk_space() -> CheckResult:
    disk = data_disk(_nearest_that_exists(settings.DATA_DIR))
    text = f"{in_mib(disk.free - disk.borrowed)} free, and the reserve is {in_mib(disk.reserve)}."
    fix = "Enlarge the disk, or delete executions. SAYSO_RETENTION_DAYS does that by age."
    if disk.is_full:
        return problem(f"{text} Nothing new starts.", fix)
    if disk.is_low:
        return problem(f"{text} Steps that write are stopped.", fix)
    if (temporary := disk_at(folder := tempfile.gettempdir())).is_low:
        text = f"{folder}, where steps keep temporary files, has only {in_mib(temporary.free)} free."
        return problem(text, "Make room there, or set TMPDIR to a folder on a larger disk.")
    return fine(text) if disk.has_room_for(disk.reserve) else warning(text, fix)


def sandbox() -> CheckResult:
    if settings.SANDBOX != "auto":
        return warning("It is off, so any editor's step can read the key and every workspace.", "Unset SAYSO_SANDBOX.")
    if find_bubblewrap():
        return fine("Steps run in bubblewrap.")
    cause, fix = _why_no_bubblewrap()
    if landlock_works() and not is_sealed():
        text = (
            f"Landlock has no seccomp filter, and {cause}. Steps with no image fail, unless one person is alone here."
        )
        return warning(text, SECCOMP_FIX)
    if landlock_works():
        return warning(f"Steps run under Landlock, with no private network or `datavolume_refs`, as {cause}.", fix)
    return warning(f"There is none, as {cause}. Steps with no image fail, unless one person is alone here.", fix)


def network() -> CheckResult:
    """Check the network that steps get once more than one person uses the server."""
    if settings.NETWORK == "host" or settings.SANDBOX != "auto":
        fix = "Unless the whole server is confined, as in Sayso's image, unset SAYSO_NETWORK and SAYSO_SANDBOX."
        return warning("Steps share the host's, so any editor's step can reach its local services.", fix)
    if cause := network_problem(NetworkRules(local_ports=settings.LOCAL_PORTS)):
        text, _, fix = cause.partition(". ")
        text = f"Unless one person is alone here, steps have none, as {text.removesuffix('.')}."
        return warning(text, fix or "See Network in docs/server/security.md.")
    return fine("Each workspace's steps get a private one.")


def step_limits() -> CheckResult:
    """Check how steps are limited. This sees a server's cgroup only if it is started in the same way as the server."""
    if sys.platform != "linux":
        return warning("Only a container limits a step's memory and processes here.", "Give each step an `image`.")
    most = f"A step may hold {in_mib(settings.STEP_MEMORY_BYTES)} and {settings.STEP_PROCESSES:,} processes."
    if delegated_group():
        return fine(f"{most} A server that is started like this command gives each step a cgroup.")
    return fine(f"{most} A server measures its steps, unless it has a cgroup, as under systemd's Delegate=yes.")


def container_engine() -> CheckResult:
    if not (shutil.which("docker") or shutil.which("podman")):
        return fine("There is none. Only steps with an `image` need Docker or Podman.")
    try:
        engine = find_engine()
    except RefusalError:
        fix = "Run `docker info` or `podman info` as this account, to see why."
        return warning("Neither Docker nor Podman answers, so steps with an `image` fail.", fix)
    if engine.kind == "podman" and not any(map(shutil.which, ("catatonit", "/usr/libexec/podman/catatonit"))):
        return warning("Podman answers, but lacks the init that steps run under.", "Install catatonit.")
    if settings.NETWORK == "private" and find_engine("podman").kind == "docker":
        text = "Only Docker answers, whose containers have no network unless one person is alone here."
        return warning(text, "Install Podman, which can give them a private one.")
    return fine(f"{engine.kind.title()} answers.")


def public_url() -> CheckResult:
    if not (url := settings.PUBLIC_URL):
        return fine("There is none. Set SAYSO_PUBLIC_URL before others use this server.")
    try:
        answer = httpx.get(f"{url}/api/v1/session", timeout=5)
    except httpx.HTTPError as error:
        fix = "Start the server and its proxy, and check the name and the certificate."
        return warning(f"{url} does not answer from here: {str(error).removesuffix('.')}.", fix)
    if answer.status_code == httpx.codes.BAD_REQUEST:
        fix = "Have the proxy pass the Host header on, and give the server this SAYSO_PUBLIC_URL."
        return problem(f"The server behind {url} does not know the name that it is called by.", fix)
    if settings.CSRF_COOKIE_NAME not in answer.cookies:
        fix = "Start the server, and point the proxy at its port."
        return warning(f"Something other than Sayso answers at {url}, with status {answer.status_code}.", fix)
    if url.startswith("http:") and not is_loopback(url):
        return warning(f"Passwords travel to {url} unencrypted.", "Put a TLS proxy in front, and use https://.")
    return fine(f"{url} answers.")


def _why_no_bubblewrap() -> tuple[str, str]:
    if sys.platform != "linux":
        return "bubblewrap needs Linux", "Give each step an `image`."
    if not shutil.which("bwrap"):
        return "bubblewrap is not installed", "Install the package bubblewrap."
    if any(Path(mark).exists() for mark in CONTAINER_MARKS):
        return (
            "this container may not make namespaces",
            "If a flow needs more, see Docker in docs/server/deployment.md.",
        )
    if APPARMOR_SWITCH.exists() and APPARMOR_SWITCH.read_text().strip() == "1":
        return (
            "AppArmor denies bubblewrap its namespaces",
            "Load the profile under AppArmor in docs/server/deployment.md.",
        )
    fix = "Allow user namespaces: see the sysctls user.max_user_namespaces and kernel.unprivileged_userns_clone."
    return "bubblewrap cannot make namespaces", fix


def _nearest_that_exists(folder: Path) -> Path:
    return next(each for each in (folder, *folder.parents) if os.path.lexists(each))
