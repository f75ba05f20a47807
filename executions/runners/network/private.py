"""The private networks that are open in this process. Starting one takes too long to do it for each step."""

import logging
import subprocess
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass

from executions.runners.network.namespace import Maker, Namespace, new_namespace
from executions.runners.network.pasta import Uplink

IDLE_SECONDS = 60.0
_LOOK_AGAIN_SECONDS = 0.25

logger = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class _Key:
    owner: str
    maker: Maker
    local_ports: tuple[range, ...]


class _Network:
    """A thread makes it, starts pasta again if that dies, and closes it once no step has used it for a while."""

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
        """Then the steps that are in it stay, and the next gets a new one."""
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


_lock = threading.Lock()
_networks: dict[_Key, _Network] = {}


@contextmanager
def private_network(
    owner: str, maker: Maker, local_ports: Sequence[range], *, keep: bool
) -> Iterator[tuple[Namespace, Uplink]]:
    """Those who give the same owner share one. With `keep`, it stays open for a while, for the next of them."""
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
