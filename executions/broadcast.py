"""The `broadcast` seam: how open pages learn that an execution changed.

A nudge can be lost or late, so it carries no news of its own. Listeners read the journal.
"""

import asyncio
from typing import Literal, TypedDict

from channels.layers import get_channel_layer
from django.db import transaction

GROUP = "changes"


class Nudge(TypedDict):
    type: Literal["nudge"]
    workspace: int
    execution: int
    ended: bool


# The in-memory layer is not thread-safe, so it is used only on the loop of the server, once that listens.
_loop: asyncio.AbstractEventLoop | None = None


def send_on(loop: asyncio.AbstractEventLoop) -> None:
    global _loop
    _loop = loop


def broadcast(workspace_id: int, execution_id: int, *, ended: bool) -> None:
    """Nudge every listener once the current transaction has committed."""
    nudge = Nudge(type="nudge", workspace=workspace_id, execution=execution_id, ended=ended)

    def send() -> None:
        layer = get_channel_layer()
        if layer and _loop and _loop.is_running():
            asyncio.run_coroutine_threadsafe(layer.group_send(GROUP, dict(nudge)), _loop)

    transaction.on_commit(send, robust=True)
