"""Real `sayso serve` and `sayso worker` processes on one PostgreSQL database, one Redis and one data folder."""

from contextlib import ExitStack
from pathlib import Path

from tests.support.server import Node, Server


class Cluster(Server):
    """`with Cluster(services, folder, workers=2) as server:` is a server, with `workers` and `others` beside it."""

    def __init__(self, services, folder, *options, workers=1, servers=1, **env):
        super().__init__(folder, *options, **services.fresh_env() | env)
        self.others = [Server(folder, *options, log=f"server-{n}.log", **self.env) for n in range(1, servers)]
        self.workers = [
            Node(["worker"], "Sayso is working", Path(folder, f"worker-{n}.log"), self.env) for n in range(workers)
        ]

    def __enter__(self):
        """All at once, as on a real first start."""
        with ExitStack() as stack:
            for node in self.nodes:
                node.launch()
                stack.callback(Node.__exit__, node)
            for node in self.nodes:
                node.wait_until_started()
            self._running = stack.pop_all()
        return self

    def __exit__(self, *_):
        self._running.close()

    @property
    def redis_database(self):
        return int(self.env["SAYSO_REDIS_URL"].rpartition("/")[2])

    @property
    def nodes(self):
        return [self, *self.others, *self.workers]
