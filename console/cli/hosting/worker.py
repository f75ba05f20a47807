"""`sayso worker`: a process of a cluster that runs steps."""

import os
import signal
import time

from console import environment
from console.cli.hosting.lifecycle import announce, drain
from console.cli.hosting.opening import open_data_folder
from console.cli.terminal import collect_signals
from flows.base.errors import CommandError

_POLL_SECONDS = 0.2


def worker() -> None:
    """Run the steps of a cluster. Needs SAYSO_DATABASE_URL and SAYSO_REDIS_URL."""
    if not environment.cluster():
        raise CommandError(
            "A worker belongs to a cluster: set SAYSO_DATABASE_URL and SAYSO_REDIS_URL. "
            "Without them, `sayso serve` runs the steps itself."
        )
    open_data_folder(runs_steps=True)

    from django.conf import settings

    from executions.coordinator.celery_worker import consuming
    from executions.coordinator.cluster import running_node
    from executions.coordinator.disk_care import start_disk_care
    from executions.worker.programs.cgroups import claim_group
    from executions.worker.programs.limits import raise_open_files_limit
    from flows.base.write import release_connection

    raise_open_files_limit()
    claim_group()
    start_disk_care()
    release_connection()
    signals = collect_signals(signal.SIGINT, signal.SIGTERM)
    greeting = f"Sayso is working, with {settings.SLOTS} slots\nIts data is in {settings.DATA_DIR}\n"
    with running_node() as queue, consuming(queue, lambda: announce(greeting)) as consumer:
        # A wait with no end would sleep through a signal that the kernel gave to another thread.
        while not signals and not consumer.has_ended:
            time.sleep(_POLL_SECONDS)
        if consumer.has_ended:
            raise CommandError("The worker can no longer take work. The cause is logged above.")
        consumer.take_no_more()
        for pause in drain():
            time.sleep(pause)
    # All is stored. Python's own exit would wait for the libraries' threads, which may be waiting for a service.
    os._exit(os.EX_OK)
