"""Which network a step gets, and how a failure that it causes is explained. Steps share private networks."""

import errno
import logging
import subprocess
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from executions.engine.result import Failure
from executions.worker.programs.job import Job
from executions.worker.programs.masking import masked_text
from executions.worker.programs.network import proxy
from executions.worker.programs.network.namespace import Maker, Namespace, NetworkError, new_namespace, tool
from executions.worker.programs.network.pasta import Uplink, check_installed
from executions.worker.programs.scratch import RESOLV_CONF, scratch_path

LANDLOCK_HAS_NONE = "Landlock cannot make a private one. Install bubblewrap and passt."

IDLE_SECONDS = 60.0
_LOOK_AGAIN_SECONDS = 0.25

logger = logging.getLogger(__name__)


_lock = threading.Lock()


@dataclass(frozen=True, slots=True)
class Link:
    """Where a step is to run: in the namespace if there is one, else on the host's network or with none."""

    namespace: Namespace | None = None
    is_hosts: bool = False
    # A resolv.conf to show the step in place of the host's.
    resolv_conf: Path | None = None


def needs_namespace(job: Job) -> bool:
    wanted = job.program.network
    return job.network.is_private if wanted is True else bool(wanted)


def proxy_variables(job: Job) -> dict[str, str]:
    return proxy.variables(job.program.network) if isinstance(job.program.network, tuple) else {}


def trial(maker: Callable[[], Maker], local_ports: tuple[range, ...]) -> str | None:
    """Try to make a private network. If that fails, return the cause and the fix."""
    try:
        check_installed()
        _try_once(maker(), local_ports)
    except (NetworkError, OSError, subprocess.TimeoutExpired) as error:
        return str(error)
    return None


@cache
def _try_once(maker: Maker, local_ports: tuple[range, ...]) -> None:
    """An error is not cached, so a repair needs no restart."""
    with private_network("a trial", maker, local_ports, keep=False):
        pass


class Access:
    """One step's use of the network."""

    def __init__(self, job: Job) -> None:
        self._job = job
        hosts = job.program.network
        self._proxy = proxy.Proxy(hosts, job.network.local_ports) if isinstance(hosts, tuple) else None
        # Why the step has no network, though it asked for one.
        self.problem: str | None = None

    @contextmanager
    def opened(self, maker: Callable[[], Maker]) -> Iterator[Link]:
        """`maker` raises NetworkError if the confinement can join no namespace. Steps with no network still work."""
        with ExitStack() as stack:
            link = Link(is_hosts=bool(self._job.program.network))
            try:
                if needs_namespace(self._job):
                    link = self._open(stack, maker())
            except NetworkError as error:
                link, self.problem = Link(), str(error)
            except (subprocess.TimeoutExpired, TimeoutError):
                raise OSError(errno.ETIMEDOUT, "its network took too long to start") from None
            yield link

    def _open(self, stack: ExitStack, maker: Maker) -> Link:
        if self._proxy:
            tool("ip")
            tool("nsenter")
            namespace = stack.enter_context(new_namespace(maker, proxy.PORT))
            assert namespace.listener
            stack.enter_context(self._proxy.serving(namespace.listener))
            return Link(namespace)
        check_installed()
        rules = self._job.network
        owner = self._job.key if rules.workspace is None else f"workspace {rules.workspace}"
        network = private_network(owner, maker, rules.local_ports, keep=rules.workspace is not None)
        namespace, uplink = stack.enter_context(network)
        if (text := uplink.resolv_conf()) is None:
            return Link(namespace)
        (file := scratch_path(self._job.key) / RESOLV_CONF).write_bytes(text)
        return Link(namespace, resolv_conf=file)

    def refusals(self) -> list[str]:
        """A sentence for each connection that the proxy refused. The step chose the host names, so they are masked."""
        if not (self._proxy and self._proxy.refusals):
            return []
        return masked_text("\n".join(self._proxy.refusals), self._job.secrets).splitlines()

    def explained(self, failure: Failure) -> Failure:
        causes = [f"It had no network, as {self.problem}"] if self.problem else self.refusals()[:1]
        return replace(failure, reason=" ".join((failure.reason, *causes)))


@dataclass(frozen=True, slots=True)
class _Key:
    owner: str
    maker: Maker
    local_ports: tuple[range, ...]


class _Network:
    """A private network. Its thread makes it, restarts pasta if that dies, and closes it once it has been idle."""

    def __init__(self, key: _Key, idle_seconds: float) -> None:
        self.ready: Future[tuple[Namespace, Uplink]] = Future()
        self.users = 0
        self.last_used = time.monotonic()
        self._key = key
        self._idle_seconds = idle_seconds
        self._pasta: subprocess.Popen[bytes] | None = None
        threading.Thread(target=self._keep, name="network", daemon=True).start()

    @property
    def is_broken(self) -> bool:
        """Whether the network has failed. The steps that are in it stay, and the next gets a new one."""
        if not self.ready.done():
            return False
        if self.ready.exception() or not self.ready.result()[0].is_held:
            return True
        return self._pasta is None or self._pasta.poll() is not None

    def _keep(self) -> None:
        try:
            uplink = Uplink.of_this_host(self._key.local_ports)
            with new_namespace(self._key.maker) as namespace:
                uplink.configure(namespace)
                while self._serve(namespace, uplink):
                    logger.warning("The pasta of %s has ended, and is started again.", self._key.owner)
        except Exception as error:
            if self.ready.done():
                logger.warning("The running steps of %s have lost their network, as %s", self._key.owner, error)
            else:
                self.ready.set_exception(error)
        finally:
            with _lock:
                self._withdraw()

    def _serve(self, namespace: Namespace, uplink: Uplink) -> bool:
        """Returns when pasta has ended, with whether it is still needed."""
        with uplink.connected(namespace) as self._pasta:
            if not self.ready.done():
                self.ready.set_result((namespace, uplink))
            while True:
                time.sleep(_LOOK_AGAIN_SECONDS)
                with _lock:
                    if not self.users and (self.is_broken or time.monotonic() - self.last_used >= self._idle_seconds):
                        self._withdraw()
                        return False
                if self._pasta.poll() is not None:
                    return True

    def _withdraw(self) -> None:
        if _networks.get(self._key) is self:
            del _networks[self._key]


_networks: dict[_Key, _Network] = {}


@contextmanager
def private_network(
    owner: str, maker: Maker, local_ports: Sequence[range], *, keep: bool
) -> Iterator[tuple[Namespace, Uplink]]:
    """Open or join the owner's network.

    Starting one is slow, so with `keep` it stays open a while for the next step.
    """
    key = _Key(owner, maker, tuple(local_ports))
    with _lock:
        network = _networks.get(key)
        if network is None or network.is_broken:
            network = _networks[key] = _Network(key, IDLE_SECONDS if keep else 0)
        network.users += 1
    try:
        yield network.ready.result()
    finally:
        with _lock:
            network.users -= 1
            network.last_used = time.monotonic()
