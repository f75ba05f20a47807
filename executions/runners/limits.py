"""`requested_resources` for programs of the host."""

import math
import os
import random
import shutil

from flows.spec.program import Program


def limiting_prefix(program: Program) -> list[str]:
    """Commands that set the limits and then become the next one. They come with util-linux, so macOS has none."""
    prefix = []
    if program.memory_bytes and (prlimit := shutil.which("prlimit", path=os.defpath)):
        # Not --as: Node and Go reserve far more address space than they use.
        prefix += [prlimit, f"--data={program.memory_bytes}", "--"]
    if program.cpu_cores and (taskset := shutil.which("taskset", path=os.defpath)):
        prefix += [taskset, "--cpu-list", ",".join(map(str, _some_cores(program.cpu_cores)))]
    return prefix


def _some_cores(wanted: float) -> list[int]:
    """Drawn at random, so that steps do not all crowd the first core."""
    cores = list(os.sched_getaffinity(0))
    return random.sample(cores, min(math.ceil(wanted), len(cores)))
