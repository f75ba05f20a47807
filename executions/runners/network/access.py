"""Which network a step gets, and what it is told when that is the cause of a failure."""

import errno
import subprocess
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from executions.engine.result import Failure
from executions.runners.job import Job
from executions.runners.masking import Masker
from executions.runners.network import proxy
from executions.runners.network.namespace import Maker, Namespace, NetworkError, new_namespace, tool
from executions.runners.network.pasta import check_installed
from executions.runners.network.private import private_network
from executions.runners.scratch import RESOLV_CONF, scratch_path

LANDLOCK_HAS_NONE = "Landlock cannot make a private one. Install bubblewrap and passt."


@dataclass(frozen=True, slots=True)
class Link:
    """Where a step is to run: in the namespace if there is one, else on the host's network or with none."""

    namespace: Namespace | None = None
    is_hosts: bool = False
    # A file to show it in place of the host's.
    resolv_conf: Path | None = None


def needs_namespace(job: Job) -> bool:
    wanted = job.program.network
    return job.network.is_private if wanted is True else bool(wanted)


def proxy_variables(job: Job) -> dict[str, str]:
    return proxy.variables(job.program.network) if isinstance(job.program.network, tuple) else {}


def trial(maker: Callable[[], Maker], local_ports: tuple[range, ...]) -> str | None:
    """Why no private network can be made, and the fix."""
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
        # Why it has none, though it did not ask for that.
        self.problem: str | None = None

    @contextmanager
    def opened(self, maker: Callable[[], Maker]) -> Iterator[Link]:
        """`maker` raises NetworkError if the runner can join no namespace. Steps that need no network still work."""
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
        """A sentence for each. The step chose the names in them, so they are masked as its output is."""
        if not (self._proxy and self._proxy.refusals):
            return []
        masked = bytearray()
        masker = Masker(self._job.secrets, masked.extend, self._job.withheld)
        masker.write("\n".join(self._proxy.refusals).encode())
        masker.finish()
        return masked.decode().splitlines()

    def explained(self, failure: Failure) -> Failure:
        causes = [f"It had no network, as {self.problem}"] if self.problem else self.refusals()[:1]
        return replace(failure, reason=" ".join((failure.reason, *causes)))
