"""What a person can be sent, and how. Apart from the models, so that the command line can list them without Django."""

from enum import StrEnum


class Medium(StrEnum):
    """How a message reaches a person."""

    EMAIL = "email"
    SLACK = "slack"


class PersonalTopic(StrEnum):
    """What a person can choose to hear. An approver hears the first three, and a starter the last."""

    REQUEST = "request"
    REMINDER = "reminder"
    ESCALATION = "escalation"
    DECISION = "decision"
