"""Ask a person for approval through Sayso, and start its flows."""

from sayso_client.clients import AsyncClient, Client
from sayso_client.errors import NotApprovedError, RefusedError, SaysoError, UnreachableError
from sayso_client.operations import Answer, Execution, Terms
from sayso_client.shortcuts import ask, ask_async, requires_approval

__all__ = [
    "Answer",
    "AsyncClient",
    "Client",
    "Execution",
    "NotApprovedError",
    "RefusedError",
    "SaysoError",
    "Terms",
    "UnreachableError",
    "ask",
    "ask_async",
    "requires_approval",
]
