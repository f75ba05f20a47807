"""Django finds an app's models here, so this package alone has something in its `__init__`."""

from executions.models.agents import Bookmark, CallState, Charge, EntryKind, Receipt, ToolCall, TranscriptEntry
from executions.models.approvals import NEVER, Approval, ApprovalKind, Attachment, InboxEntry, Vote
from executions.models.artifacts import Artifact, ArtifactRole, Upload
from executions.models.attempts import Attempt, Drive, Item
from executions.models.budgets import BudgetWarning, MonthlyBudget, MonthlySpend
from executions.models.bulk import BulkAction, BulkKind, BulkState, BulkTarget, TargetOutcome
from executions.models.concurrency import QueueEntry, QueueLock, Standing
from executions.models.executions import Event, Execution, JournalEntry, Wakeup
from executions.models.firings import Firing, FiringOutcome
from executions.models.keys import KeyedEvent, KeyedWait, Taking, UniqueKey
from executions.models.notifications import Alert, Channel, Delivery, DeliveryKind, Mention, SlackPost
from executions.models.search import RequestText, SearchValue
from executions.models.summaries import StaleMark, Summary, SummaryProgress

__all__ = [
    "NEVER",
    "Alert",
    "Approval",
    "ApprovalKind",
    "Artifact",
    "ArtifactRole",
    "Attachment",
    "Attempt",
    "Bookmark",
    "BudgetWarning",
    "BulkAction",
    "BulkKind",
    "BulkState",
    "BulkTarget",
    "CallState",
    "Channel",
    "Charge",
    "Delivery",
    "DeliveryKind",
    "Drive",
    "EntryKind",
    "Event",
    "Execution",
    "Firing",
    "FiringOutcome",
    "InboxEntry",
    "Item",
    "JournalEntry",
    "KeyedEvent",
    "KeyedWait",
    "Mention",
    "MonthlyBudget",
    "MonthlySpend",
    "QueueEntry",
    "QueueLock",
    "Receipt",
    "RequestText",
    "SearchValue",
    "SlackPost",
    "StaleMark",
    "Standing",
    "Summary",
    "SummaryProgress",
    "Taking",
    "TargetOutcome",
    "ToolCall",
    "TranscriptEntry",
    "UniqueKey",
    "Upload",
    "Vote",
    "Wakeup",
]
