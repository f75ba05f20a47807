"""What the client does, with no I/O, so that it is written once for the sync and the async client.

An operation is a generator. It yields a call to make or seconds to sleep, and is sent the answer or thrown the error.
"""

import json
import time
import uuid
from base64 import b64encode
from collections.abc import Callable, Generator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, Literal, TypeAlias, TypedDict, TypeVar

from sayso_client.errors import SaysoError, UnreachableError
from sayso_client.login import Login, route

Json = dict[str, Any]
T = TypeVar("T")

# How long a server may be away: when something is to begin, and when an execution is awaited.
_PATIENCE_TO_BEGIN, _PATIENCE_TO_WAIT = 10, 300
_HELD_SECONDS = 30
# For what a program does on its way out.
_BRIEFLY = {"timeout": 3}
_ENDED = ("Succeeded", "Failed", "Cancelled")


@dataclass(frozen=True)
class Call:
    method: str
    path: str
    # As httpx takes them.
    options: Mapping[str, Any] = field(default_factory=dict)


Operation: TypeAlias = Generator[Call | float, Json, T]


class Terms(TypedDict, total=False):
    """What a request shows beside its question, and who may decide it."""

    # A `command` is shown as a command, and a `diff` as a diff.
    details: Mapping[str, object]
    # Contents by path.
    files: Mapping[str, str | bytes]
    approvers: Sequence[str]
    exclude: Sequence[str]
    # Each has `after_seconds`, and `to` with more approvers.
    escalate: Sequence[Mapping[str, object]]
    quorum: int
    # A form. Each field has a `name`, and what else a flow's approval step allows.
    fields: Sequence[Mapping[str, object]]
    wait_seconds: int
    labels: Mapping[str, str]
    # Asking again with the same key gives the same request, and so the same answer.
    key: str


@dataclass(frozen=True)
class Answer:
    """A request as it stands. It is true only if it is approved."""

    name: str
    url: str
    state: Literal["Pending", "Approved", "Denied", "Expired", "Cancelled"]
    decided_by: tuple[str, ...]
    comment: str
    fields: Mapping[str, str]
    # All that the API gives.
    data: Json = field(repr=False)

    @property
    def approved(self) -> bool:
        return self.state == "Approved"

    def __bool__(self) -> bool:
        return self.approved

    @property
    def reason(self) -> str:
        """What became of it, as a sentence for a person or a model."""
        if self.decided_by:
            return f"{self.state} by {', '.join(self.decided_by)}" + (f": {self.comment}" if self.comment else ".")
        words = {"Expired": "Nobody decided in time.", "Cancelled": "The request was withdrawn."}
        return words.get(self.state, "Nobody has decided yet.")


@dataclass(frozen=True)
class Execution:
    """An execution as it stands. It is true only if it has succeeded."""

    name: str
    url: str
    state: Literal["Pending", "Running", "Waiting", "Succeeded", "Failed", "Cancelled"]
    reason: str
    outputs: Mapping[str, str]
    data: Json = field(repr=False)

    def __bool__(self) -> bool:
        return self.state == "Succeeded"


def ask(login: Login, question: str, terms: Terms, on_open: Callable[[Answer], object] | None) -> Operation[Answer]:
    """Whatever stops the wait also withdraws the request, since nobody would act on its answer."""
    call, answer = _call_to_ask(question, terms), None
    try:
        answer = _answer(login, (yield from _patiently(call, _PATIENCE_TO_BEGIN)))
        if on_open:
            on_open(answer)
        return (yield from _until_closed(login, answer))
    except GeneratorExit:
        raise
    except BaseException as error:
        with suppress(SaysoError):
            if answer is None and not isinstance(error, SaysoError):
                # It may be open though its name has not arrived. The same key gives that name.
                answer = _answer(login, (yield replace(call, options={**call.options, **_BRIEFLY})))
            if answer is not None:
                yield from withdraw(login, answer.name)
        raise


def request(login: Login, question: str, terms: Terms) -> Operation[Answer]:
    return _answer(login, (yield from _patiently(_call_to_ask(question, terms), _PATIENCE_TO_BEGIN)))


def _call_to_ask(question: str, terms: Terms) -> Call:
    body: Json = {"target": question, **terms, "files": {}, "binaries": {}}
    for path, content in terms.get("files", {}).items():
        if isinstance(content, str):
            body["files"][path] = content
        else:
            body["binaries"][path] = b64encode(content).decode()
    return _call_with_key("/approvals", body, body.pop("key", ""))


def answer_to(login: Login, name: str, *, wait: bool) -> Operation[Answer]:
    answer = _answer(login, (yield from _patiently(Call("GET", route("approvals", name)), _PATIENCE_TO_BEGIN)))
    return (yield from _until_closed(login, answer)) if wait else answer


def withdraw(login: Login, name: str) -> Operation[Answer]:
    return _answer(login, (yield Call("POST", route("approvals", name, "cancel"), _BRIEFLY)))


def start(login: Login, flow: str, inputs: Mapping[str, object], version: int | None, key: str) -> Operation[Execution]:
    body = {"flow": flow, "inputs": inputs, "version": version}
    return _execution(login, (yield from _patiently(_call_with_key("/flow-executions", body, key), _PATIENCE_TO_BEGIN)))


def result_of(login: Login, name: str) -> Operation[Execution]:
    held = Call("GET", route("flow-executions", name), {"params": {"wait": _HELD_SECONDS}})
    while (execution := _execution(login, (yield from _patiently(held, _PATIENCE_TO_WAIT)))).state not in _ENDED:
        # A server that is stopping holds no answer back.
        yield 0.05
    return execution


def _until_closed(login: Login, answer: Answer) -> Operation[Answer]:
    """A request outlives a restart of its server, so this waits for the server as long as the request could be open."""
    opened, expires = answer.data["created_at"], answer.data["expires_at"] or answer.data["created_at"]
    patience = (datetime.fromisoformat(expires) - datetime.fromisoformat(opened)).total_seconds() + _PATIENCE_TO_BEGIN
    held = Call("GET", route("approvals", answer.name), {"params": {"wait": _HELD_SECONDS}})
    while answer.state == "Pending":
        if (answer := _answer(login, (yield from _patiently(held, patience)))).state == "Pending":
            yield 0.05
    return answer


def _call_with_key(path: str, body: Json, key: str) -> Call:
    """The key makes it safe to send again when the first answer was lost."""
    try:
        content = json.dumps(body, default=_as_json, allow_nan=False)
    except (TypeError, ValueError) as error:
        raise SaysoError(f"That cannot be sent as JSON: {error}.") from None
    if not (key.isascii() and key.isprintable()):
        raise SaysoError("A key may hold only printable ASCII.")
    headers = {"Idempotency-Key": key or uuid.uuid4().hex, "Content-Type": "application/json"}
    return Call("POST", path, {"content": content, "headers": headers})


def _as_json(value: object) -> object:
    if isinstance(value, Mapping):
        return dict(value)
    # A path, a date or a decimal reads best as its text. For other objects, `str` gives their `repr`.
    return str(value)


def _patiently(call: Call, seconds: float) -> Operation[Json]:
    give_up_at, pause = None, 0.1
    while True:
        try:
            return (yield call)
        except UnreachableError:
            give_up_at = give_up_at or time.monotonic() + seconds
            if time.monotonic() + pause > give_up_at:
                raise
        yield pause
        pause = min(pause * 2, 2.0)


def _answer(login: Login, data: Json) -> Answer:
    verdict = {"Approved": "approve", "Denied": "deny"}.get(data["state"])
    votes = [vote for vote in data["votes"] if vote["decision"] == verdict and not vote["lapsed"]]
    return Answer(
        name=data["name"],
        url=login.page_url("inbox", data["name"]),
        state=data["state"],
        decided_by=tuple(vote["by"] for vote in votes),
        comment="\n".join(vote["comment"] for vote in votes if vote["comment"]),
        fields=votes[-1]["fields"] if votes else {},
        data=data,
    )


def _execution(login: Login, data: Json) -> Execution:
    name, status = data["metadata"]["name"], data["status"]
    return Execution(name, login.page_url("executions", name), status["state"], status["reason"], data["outputs"], data)
