"""A worker that reaches its coordinator over its standard streams, with every argument and answer as JSON.

`python -m tests.executions.worker.far_worker DATA_DIR ATTEMPT_ID`
"""

import sys
import threading
import time
from functools import cache, partial
from pathlib import Path
from typing import get_type_hints

from pydantic import TypeAdapter

from executions.engine.result import Failure
from executions.worker.contracts.acceptance import Fulfilled
from executions.worker.leases import leases
from executions.worker.loop import Worker
from executions.worker.programs.attempt import RunResult
from executions.worker.programs.job import Host, Limits
from executions.worker.protocol import Assignment, Coordinator, Next

# Without `ServerWork` and its end, which never leave the coordinator's process.
SENT = {"describe": {"return": Assignment | Failure | None}, "finish": {"run_result": RunResult | Fulfilled}}


@cache
def adapters(method):
    """For the method's arguments, and for its answer."""
    hints = get_type_hints(getattr(Coordinator, method)) | SENT.get(method, {})
    answer = hints.pop("return")
    return TypeAdapter(tuple[*hints.values()]), TypeAdapter(answer)


def serve(coordinator, worker):
    """Answers the calls of a worker's process until it ends, and yields the name of each after it is carried out."""
    for line in worker.stdout:
        method, _, sent = line.partition(" ")
        arguments, answer = adapters(method)
        result = getattr(coordinator, method)(*arguments.validate_json(sent))
        print(answer.dump_json(result, warnings="error").decode(), file=worker.stdin, flush=True)
        yield method


class FarCoordinator:
    _lock = threading.Lock()

    def __getattr__(self, method):
        return partial(self._call, method)

    def _call(self, method, *values):
        arguments, answer = adapters(method)
        with self._lock:
            print(method, arguments.dump_json(values, warnings="error").decode(), flush=True)
            return answer.validate_json(sys.stdin.readline())


def keep_renewing(coordinator):
    while True:
        time.sleep(0.1)
        leases.renew(coordinator)


if __name__ == "__main__":
    far = FarCoordinator()
    threading.Thread(target=keep_renewing, args=[far], daemon=True).start()
    host = Host(data_dir=Path(sys.argv[1]), sandbox="off", limits=Limits(memory_bytes=2**30, processes=4096))
    Worker(host).work_on(far, Next(int(sys.argv[2])), may_go_on=lambda: True)
    with far._lock:
        sys.exit("Django was loaded." if "django" in sys.modules else 0)
