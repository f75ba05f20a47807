"""Holding a running step to its limits on memory and processes: by a cgroup, or else by measuring it."""

import math
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from executions.engine.result import Failure
from executions.runners import cgroups
from executions.runners.reasons import MACHINE_OUT_OF_MEMORY, out_of_memory, too_many_processes
from executions.runners.runner import Child, Runner
from executions.runners.scratch import scratch_path
from executions.runners.usage import measure

# The next look comes before a step that takes memory this fast could reach its limit.
_BYTES_A_SECOND = 4 * 2**30
_LONGEST_PAUSE_SECONDS = 0.2
_ASKING_SECONDS = 0.05


class Limiter:
    def __init__(self, runner: Runner, child: Child) -> None:
        self._runner = runner
        self._child = child
        self._limits = runner.job.limits
        self._group = runner.cgroup()
        self._breach: Failure | None = None
        self._look_at = 0.0

    def check(self) -> Failure | None:
        """For a supervisor to ask, again and again."""
        if self._group:
            return self.breach()
        if not (self._breach or self._runner.is_limited_by_engine) and time.monotonic() >= self._look_at:
            self._measure()
        return self._breach

    def breach(self) -> Failure | None:
        """The limit that the step has met, if any. It can be asked after the step's end."""
        if self._group and not self._breach:
            if cgroups.count(self._group, "memory.events", "oom_kill"):
                is_own = cgroups.count(self._group, "memory.events", "oom")
                self._breach = out_of_memory(self._limits) if is_own else MACHINE_OUT_OF_MEMORY
            elif cgroups.count(self._group, "pids.events", "max"):
                self._breach = too_many_processes(self._limits)
        return self._breach

    @contextmanager
    def watching(self) -> Iterator[None]:
        """For a program that has no supervisor: ask from a thread, and end the program at a breach."""
        is_over = threading.Event()

        def watch() -> None:
            while not is_over.wait(_ASKING_SECONDS):
                if self.check():
                    self._child.end()
                    return

        thread = threading.Thread(target=watch, name="limiter", daemon=True)
        thread.start()
        try:
            yield
        finally:
            is_over.set()
            thread.join()

    def _measure(self) -> None:
        limits = self._limits
        usage = measure(self._child.pids(), scratch_path(self._runner.job.key), exact_above=limits.memory_bytes)
        if usage.memory_bytes > limits.memory_bytes:
            self._breach = out_of_memory(limits)
        elif usage.processes > limits.processes:
            self._breach = too_many_processes(limits)
        room = limits.memory_bytes - usage.memory_bytes
        self._look_at = time.monotonic() + min(room / _BYTES_A_SECOND, _LONGEST_PAUSE_SECONDS)


@contextmanager
def start_limited(runner: Runner, deadline: float = math.inf) -> Iterator[tuple[Child, Limiter]]:
    with ExitStack() as stack:
        if group := runner.cgroup():
            stack.enter_context(cgroups.made(group, runner.job.limits))
        child = stack.enter_context(runner.start(deadline))
        yield child, Limiter(runner, child)
