"""Django finds an app's models here, so this package alone has something in its `__init__`."""

from executions.models.agents import Bookmark, CallState, Charge, EntryKind, Receipt, ToolCall, TranscriptEntry
from executions.models.approvals import NEVER, Approval, Attachment, InboxEntry, Vote
from executions.models.artifacts import Artifact, ArtifactRole, Upload
from executions.models.attempts import Attempt, Drive
from executions.models.executions import Event, Execution, JournalEntry, Wakeup
from executions.models.firings import Firing, FiringOutcome
from executions.models.items import Item
from executions.models.notifications import Channel, Delivery
from executions.models.turns import Standing, Turn, Turnstile

__all__ = [
    "NEVER",
    "Approval",
    "Artifact",
    "ArtifactRole",
    "Attachment",
    "Attempt",
    "Bookmark",
    "CallState",
    "Channel",
    "Charge",
    "Delivery",
    "Drive",
    "EntryKind",
    "Event",
    "Execution",
    "Firing",
    "FiringOutcome",
    "InboxEntry",
    "Item",
    "JournalEntry",
    "Receipt",
    "Standing",
    "ToolCall",
    "TranscriptEntry",
    "Turn",
    "Turnstile",
    "Upload",
    "Vote",
    "Wakeup",
]
