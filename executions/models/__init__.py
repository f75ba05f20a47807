"""Django finds an app's models here, so this package alone has something in its `__init__`."""

from executions.models.approvals import NEVER, Approval, Attachment, InboxEntry, Vote
from executions.models.attempts import Attempt, Drive, Receipt
from executions.models.executions import Event, Execution, JournalEntry, Wakeup
from executions.models.notifications import Channel, Delivery

__all__ = [
    "NEVER",
    "Approval",
    "Attachment",
    "Attempt",
    "Channel",
    "Delivery",
    "Drive",
    "Event",
    "Execution",
    "InboxEntry",
    "JournalEntry",
    "Receipt",
    "Vote",
    "Wakeup",
]
