"""What `sayso doctor` says of a cluster."""

from tests.console.cli.hosting.test_doctor import examine, problems
from tests.support.cluster import Cluster
from tests.support.server import free_port


def test_a_cluster_needs_its_services_and_a_worker(services, tmp_path):
    cluster = Cluster(services, tmp_path)
    with cluster.workers[0] as worker:
        assert f"sayso-{worker.process.pid}@" in examine(cluster.env)["workers"].text
    assert problems(examine(cluster.env)) == {"workers"}
    nowhere = f"sayso:hush@127.0.0.1:{free_port()}"
    away = {"SAYSO_DATABASE_URL": f"postgresql://{nowhere}/sayso", "SAYSO_REDIS_URL": f"redis://{nowhere}/0"}
    found = examine(cluster.env | away)
    assert (problems(found), "hush" in str(found)) == ({"database", "Redis"}, False)
