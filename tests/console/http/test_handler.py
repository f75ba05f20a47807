"""The ASGI handler, in an order of events that a real server meets only by chance."""

import asyncio

from console.http.handler import Handler


def test_a_client_that_leaves_after_a_shutdown_cut_its_request_off_raises_nothing():
    async def left_over_errors():
        messages, answering = asyncio.Queue(), asyncio.Event()

        async def send_slowly(message):
            answering.set()
            await asyncio.Future()

        messages.put_nowait({"type": "http.request"})
        scope = {"type": "http", "method": "GET", "path": "/api/v1/absent", "headers": [(b"host", b"127.0.0.1")]}
        request = asyncio.create_task(Handler()(scope, messages.get, send_slowly))
        await answering.wait()
        request.cancel()
        await asyncio.wait([request])
        orphans = asyncio.all_tasks() - {asyncio.current_task()}
        messages.put_nowait({"type": "http.disconnect"})
        ended, _ = await asyncio.wait(orphans, return_when=asyncio.FIRST_COMPLETED)
        return [task.exception() for task in ended]

    assert asyncio.run(left_over_errors()) == [None]
