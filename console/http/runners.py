"""The address of runners' calls. It takes a runner's token and no other, and that token opens nothing else."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from http import HTTPStatus

from django.core.exceptions import RequestDataTooBig
from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse, StreamingHttpResponse
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST
from pydantic import ValidationError

from console.api.errors import problem, respond, unauthorized
from console.live.hub import HAS_WAITED, Held
from executions.content.members import CHUNK_BYTES
from executions.coordinator.runners import NotHeldError, RunnerCoordinator
from executions.runtime.broadcast import label_topic, runner_topic
from executions.worker.remote.calls import (
    CALLS,
    PROCESS_HEADER,
    UNKNOWN_TOKEN,
    VERSION_HEADER,
    WAIT_SECONDS,
    own_version,
    shape_of,
)
from flows.base.disk import NO_ROOM
from flows.base.errors import ActionError, ConflictError, InvalidError, NotFoundError
from flows.base.write import UNAVAILABLE
from flows.language.wording import printable
from flows.workspaces.credentials import bearer_token
from flows.workspaces.models import Runner
from flows.workspaces.runners import find_runner, note_call

# In the META of a call for work that has been held once.
_WAS_HELD = "sayso.was_held"


@csrf_exempt
@require_POST
def answer_runner(request: HttpRequest, call: str) -> HttpResponseBase:
    if HAS_WAITED in request.META:
        return JsonResponse([], safe=False)
    try:
        token = bearer_token(request.headers.get("Authorization", ""))
        if not (token and (runner := find_runner(token))):
            challenge = "Bearer" if token is None else UNKNOWN_TOKEN
            return unauthorized("Send a runner's token as `Authorization: Bearer TOKEN`.", challenge)
        process = printable(request.headers.get(PROCESS_HEADER, ""))[:32]
        if _WAS_HELD not in request.META:
            _check_version(runner, process, request.headers.get(VERSION_HEADER, ""), call)
        return _answer(request, runner, process, call)
    except NotHeldError:
        return problem(HTTPStatus.GONE, "The runner does not hold that attempt.")
    except (ActionError, RequestDataTooBig, *UNAVAILABLE) as error:
        return respond(request, error)
    except OSError as error:
        if error.errno not in NO_ROOM:
            raise
        return problem(HTTPStatus.SERVICE_UNAVAILABLE, "The server's disk is full.")


def _check_version(runner: Runner, process: str, version: str, call: str) -> None:
    """A runner of another version gets no more work, but may finish what it holds while its server is upgraded."""
    version, own = printable(version)[:40], own_version()
    note_call(runner, process, version, can_work=version == own)
    if version != own and call in ("offers", "take"):
        raise ConflictError(
            f"This runner is Sayso {version or 'of no known version'}, and the server is {own}. "
            f"Install {own} on the runner, and start it again."
        )


def _answer(request: HttpRequest, runner: Runner, process: str, call: str) -> HttpResponseBase:
    if call not in CALLS:
        raise NotFoundError("Runners have no such call.")
    shape = shape_of(call)
    # A request keeps its `body` until the garbage collector finds it, by when hundreds of pieces may have come.
    line, _, data = (request.read() if shape.has_data else request.body).partition(b"\n")
    try:
        arguments = shape.arguments.validate_json(line)
    except ValidationError as error:
        raise InvalidError(f"The call cannot be read: {error.errors()[0]['msg']}.") from None
    if _WAS_HELD in request.META:
        # What it passed over may be what it was woken for.
        arguments = (*arguments[:-1], ())
    answer = getattr(RunnerCoordinator(runner, process), call)(*arguments, *([data] if shape.has_data else []))
    if call == "offers" and not answer and "wait" in request.GET:
        request.META[_WAS_HELD] = True
        labels = (label_topic(runner.workspace_id, label) for label in runner.labels)
        return Held([runner_topic(runner.pk), *labels], WAIT_SECONDS)
    if shape.answer is None:
        return StreamingHttpResponse(_in_large_chunks(answer), content_type="application/octet-stream")
    return HttpResponse(shape.answer.dump_json(answer), content_type="application/json")


async def _in_large_chunks(pieces: Iterator[bytes]) -> AsyncIterator[bytes]:
    """Small files would otherwise each cross to a thread and back."""

    def gather() -> bytes:
        chunk = bytearray()
        while len(chunk) < CHUNK_BYTES and (piece := next(pieces, None)) is not None:
            chunk += piece
        return bytes(chunk)

    while chunk := await asyncio.to_thread(gather):
        yield chunk
