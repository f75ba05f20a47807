"""`sayso` with its fencing off: a claim or a result is stored whatever the attempt's state and whoever holds it."""

from console.cli.main import main
from flows.base import rows

_update = rows.update


def _update_regardless(model, where, **values):
    return _update(model, {"id": where["id"]} if "lease_token" in values else where, **values)


if __name__ == "__main__":
    rows.update = _update_regardless
    main()
