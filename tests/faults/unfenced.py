"""`sayso` with its fencing off: a claim or a result is stored whatever the attempt's state and whoever holds it."""

import time
from functools import partial

from console.cli.main import main
from flows.base import fault_points, rows

_update = rows.update


def _update_regardless(model, where, **values):
    return _update(model, {"id": where["id"]} if "lease_token" in values else where, **values)


if __name__ == "__main__":
    rows.update = _update_regardless
    # An attempt is otherwise queued so briefly that every repeated message can miss it. These come each 0.2 s.
    fault_points.hooks["batch: joined"] = partial(time.sleep, 0.3)
    main()
