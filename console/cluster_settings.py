"""The settings in which a cluster differs. An embedded server never imports this."""

from typing import Any

from psycopg import ProgrammingError
from psycopg.conninfo import conninfo_to_dict
from psycopg_pool import ConnectionPool

from console.environment import Cluster
from flows.base.errors import SettingError

# A thread holds a connection only while it uses one, so this need not grow with the slots.
CONNECTIONS = 12
# A peer that vanished is noticed in about 20 s, not after TCP's own quarter of an hour.
_NETWORK = {"connect_timeout": 5, "keepalives_idle": 10, "keepalives_interval": 3, "tcp_user_timeout": 20_000}


def connection_options(cluster: Cluster) -> dict[str, Any]:
    try:
        options = conninfo_to_dict(cluster.database_url)
    except ProgrammingError:
        # The parser's message may quote the password.
        raise SettingError("SAYSO_DATABASE_URL cannot be read. Percent-encode any symbols in its password.") from None
    if not options.get("dbname"):
        raise SettingError("SAYSO_DATABASE_URL must end in the name of a database, as in …:5432/sayso.")
    return {"application_name": "sayso", **_NETWORK, **options}


def database(cluster: Cluster) -> dict[str, Any]:
    options = connection_options(cluster)
    options["pool"] = {
        "min_size": 1,
        "max_size": CONNECTIONS,
        "max_idle": 60,
        # How soon it shows that PostgreSQL is away. While the pool is only busy, the backend waits several times.
        "timeout": 2,
        # While PostgreSQL is away, try every second, where the pool would wait twice as long each time.
        "reconnect_timeout": 1,
        "reconnect_failed": ConnectionPool.check,
    }
    return {"ENGINE": "flows.base.postgresql", "NAME": options.pop("dbname"), "OPTIONS": options}


def channel_layer(cluster: Cluster) -> dict[str, Any]:
    host = {"address": cluster.redis_url, "socket_connect_timeout": 5, "socket_keepalive": True}
    # Redis publishes across its numbered databases, so clusters that share one would hear each other.
    prefix = f"sayso.{connection_options(cluster)['dbname']}."
    return {"BACKEND": "channels_redis.pubsub.RedisPubSubChannelLayer", "CONFIG": {"hosts": [host], "prefix": prefix}}
