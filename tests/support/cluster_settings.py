"""`pytest --ds tests.support.cluster_settings` runs the tests on PostgreSQL, and the shared server as a cluster."""

from console import cluster_settings
from console.environment import Cluster
from tests.support.services import PASSWORD
from tests.support.settings import *  # noqa: F403

# A fixture fills in the port, once PostgreSQL has started. Tests in this process send no message.
CLUSTER = Cluster(f"postgresql://sayso:{PASSWORD}@127.0.0.1/sayso", redis_url="")
DATABASES = {"default": cluster_settings.database(CLUSTER)}
