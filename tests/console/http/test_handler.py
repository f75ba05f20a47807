"""The ASGI handler, in an order of events that a real server meets only by chance."""

import asyncio
import threading
import time
from concurrent.futures import Future

import pytest
from django.http import HttpResponse, StreamingHttpResponse

from console.http import handler
from console.live.hub import Held, Hub

pytestmark = pytest.mark.django_db

END = {"type": "nudge", "changed": [(1, 7)], "ended": True}


@pytest.fixture
def hub(monkeypatch):
    monkeypatch.setattr(handler, "hub", Hub())
    return handler.hub


def begin(route, send):
    """Returns the request's task, and the queue of what its client sends."""
    application, messages = handler.Handler(), asyncio.Queue()
    application.get_response = route
    messages.put_nowait({"type": "http.request"})
    scope = {"type": "http", "method": "GET", "path": "/", "headers": []}
    return asyncio.create_task(application(scope, messages.get, send)), messages


async def endless():
    while True:
        yield b"x"


@pytest.mark.parametrize("is_stream", [False, True])
def test_a_client_that_leaves_after_a_shutdown_cut_its_request_off_raises_nothing(is_stream):
    async def left_over_errors():
        answering = asyncio.Event()

        async def send_slowly(message):
            answering.set()
            await asyncio.Future()

        request, messages = begin(
            lambda _: StreamingHttpResponse(endless()) if is_stream else HttpResponse(), send_slowly
        )
        await answering.wait()
        request.cancel()
        await asyncio.wait([request])
        orphans = asyncio.all_tasks() - {asyncio.current_task()}
        messages.put_nowait({"type": "http.disconnect"})
        ends = await asyncio.wait_for(asyncio.gather(*orphans, return_exceptions=True), 30)
        return [end for end in ends if isinstance(end, Exception)]

    assert asyncio.run(left_over_errors()) == []


def test_a_route_that_a_shutdown_cuts_off_can_still_read_its_body():
    began, is_cut_off, body = threading.Event(), threading.Event(), Future()

    def route(request):
        began.set()
        is_cut_off.wait(30)
        try:
            body.set_result(request.body)
        except ValueError as error:
            body.set_exception(error)
        return HttpResponse()

    async def cut_off():
        request, _ = begin(route, None)
        await asyncio.to_thread(began.wait, 30)
        request.cancel()
        await asyncio.wait([request])
        is_cut_off.set()

    asyncio.run(cut_off())
    assert body.result(30) == b""


def test_an_end_that_comes_between_the_route_and_the_wait_is_not_missed(hub):
    def route(request):
        if request.META.setdefault("calls", []):
            return HttpResponse("ended")
        request.META["calls"].append(1)
        hub.hear(END)
        return Held(7, 3600)

    async def body():
        sent = asyncio.Queue()
        await asyncio.wait_for(begin(route, sent.put)[0], 30)
        return [sent.get_nowait() for _ in range(2)][1]["body"]

    assert asyncio.run(body()) == b"ended"


def test_an_end_from_before_a_retry_stops_no_wait_and_a_client_that_leaves_does(hub):
    async def answers():
        hub.hear(END)
        time.sleep(0.001)
        sent = asyncio.Queue()
        request, messages = begin(lambda _: Held(7, 3600), sent.put)
        while not (hub._waiters or request.done()):
            await asyncio.sleep(0.01)
        messages.put_nowait({"type": "http.disconnect"})
        await asyncio.wait_for(request, 30)
        return sent.qsize()

    assert asyncio.run(answers()) == 0
    assert not hub._waiters
