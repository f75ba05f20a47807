"""A local stand-in for a provider. It streams scripted replies in whichever of the three protocols it is asked."""

import json
import threading
from collections.abc import Callable
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "key-for-the-tests"
# With the default usage, a request costs $0.003.
PRICES = {"small": {"input": 10, "output": 100}}


@dataclass
class Reply:
    text: str = ""
    # Each is a tool's name and its arguments. Arguments that are text are sent as they are.
    calls: list = field(default_factory=list)
    usage: tuple | None = (100, 20)
    # "cut" closes the stream early, "hang" keeps it open, and "length" stops at the model's limit.
    ending: str = "whole"
    # Is given the stream's events, and returns those that a server with departures of its own would send.
    rewrite: Callable = list

    @property
    def pieces(self):
        return [self.text[start : start + 5] for start in range(0, len(self.text), 5)]

    @property
    def sent_calls(self):
        return [(name, given if isinstance(given, str) else json.dumps(given)) for name, given in self.calls]


@dataclass
class Refusal:
    status: int
    message: str = "No."
    code: str = "error"
    headers: dict = field(default_factory=dict)
    metadata: dict | None = None


@dataclass
class Request:
    path: str
    headers: dict
    body: dict

    @property
    def text(self):
        return json.dumps(self.body, ensure_ascii=False)


def calls(tool, **arguments):
    return Reply(calls=[(tool, arguments)])


def _chat_completions(reply, serial):
    def chunk(delta, finish=None):
        choice = {"index": 0, "delta": delta, "finish_reason": finish}
        return {"id": "c", "object": "chat.completion.chunk", "created": 1, "model": "small", "choices": [choice]}

    body = [chunk({"role": "assistant"}), *(chunk({"content": piece}) for piece in reply.pieces)]
    for n, (name, arguments) in enumerate(reply.sent_calls):
        opening = {"index": n, "id": f"call_{serial}_{n}", "type": "function", "function": {"name": name}}
        body += [
            chunk({"tool_calls": [each]}) for each in (opening, {"index": n, "function": {"arguments": arguments}})
        ]
    end = [chunk({}, "length" if reply.ending == "length" else "tool_calls" if reply.calls else "stop")]
    if reply.usage:
        usage = {"prompt_tokens": reply.usage[0], "completion_tokens": reply.usage[1], "total_tokens": sum(reply.usage)}
        end.append(chunk({}) | {"choices": [], "usage": usage})
    return body, end


def _messages(reply, serial):
    used, made = reply.usage or (0, 0)
    message = {"id": "m", "type": "message", "role": "assistant", "model": "small", "content": []}
    body = [{"type": "message_start", "message": message | {"usage": {"input_tokens": used, "output_tokens": 0}}}]
    texts = [{"type": "text_delta", "text": piece} for piece in reply.pieces]
    blocks = [({"type": "text", "text": ""}, texts)] if texts else []
    for n, (name, arguments) in enumerate(reply.sent_calls):
        block = {"type": "tool_use", "id": f"toolu_{serial}_{n}", "name": name, "input": {}}
        blocks.append((block, [{"type": "input_json_delta", "partial_json": arguments}]))
    for index, (block, deltas) in enumerate(blocks):
        body.append({"type": "content_block_start", "index": index, "content_block": block})
        body += [{"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas]
        body.append({"type": "content_block_stop", "index": index})
    reason = "max_tokens" if reply.ending == "length" else "tool_use" if reply.calls else "end_turn"
    closing = {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": {"output_tokens": made}}
    return body, [closing, {"type": "message_stop"}]


def _responses(reply, serial):
    response = {"id": f"resp_{serial}", "object": "response", "created_at": 1, "model": "small", "output": []}
    body = [{"type": "response.created", "response": response | {"status": "in_progress"}}]
    place, items = {"item_id": f"msg_{serial}", "output_index": 0, "content_index": 0}, []
    body += [{"type": "response.output_text.delta", "delta": piece, **place} for piece in reply.pieces]
    for n, (name, arguments) in enumerate(reply.sent_calls, start=1):
        ids = {"id": f"fc_{serial}_{n}", "call_id": f"call_{serial}_{n}"}
        item = {"type": "function_call", "name": name, "arguments": "", **ids}
        body.append({"type": "response.output_item.added", "output_index": n, "item": item})
        items.append(item | {"arguments": arguments})
        delta = {"item_id": ids["id"], "output_index": n, "delta": arguments}
        body.append({"type": "response.function_call_arguments.delta", **delta})
    status = "incomplete" if reply.ending == "length" else "completed"
    content = [{"type": "output_text", "text": reply.text, "annotations": []}]
    message = {"type": "message", "id": place["item_id"], "role": "assistant", "status": status, "content": content}
    ended = response | {"status": status, "output": [message] * bool(reply.text) + items}
    if reply.ending == "length":
        ended["incomplete_details"] = {"reason": "max_output_tokens"}
    if reply.usage:
        ended["usage"] = {"input_tokens": reply.usage[0], "output_tokens": reply.usage[1]}
    return body, [{"type": f"response.{status}", "response": ended}]


_PROTOCOLS = {"completions": _chat_completions, "messages": _messages, "responses": _responses}


class _Handler(BaseHTTPRequestHandler):
    disable_nagle_algorithm = True

    def do_GET(self):
        if self.path in self.server.routes:
            self._send_json(*self.server.routes[self.path]())
        elif KEY in (self.headers["x-api-key"], self.headers.get("authorization", "").removeprefix("Bearer ")):
            self._send_json(200, {"object": "list", "data": [{"id": "small"}, {"id": "large"}], "has_more": False})
        else:
            self._refuse(Refusal(401, f"Unknown: {self.headers['x-api-key'] or self.headers['authorization']}"))

    def do_POST(self):
        headers = {name.lower(): value for name, value in self.headers.items()}
        body = json.loads(self.rfile.read(int(headers["content-length"])))
        if self.path in self.server.routes:
            self._send_json(*self.server.routes[self.path](body))
            return
        request = Request(self.path.partition("?")[0], headers, body)
        self.server.requests.append(request)
        reply = self.server.reply_to(request)
        if isinstance(reply, Refusal):
            self._refuse(reply)
            return
        reply = Reply(reply) if isinstance(reply, str) else reply
        with suppress(ConnectionError):
            self._stream(reply, request)
        if reply.ending == "hang":
            self.server.hung_up.set()

    def _stream(self, reply, request):
        body, end = _PROTOCOLS[request.path.rpartition("/")[2]](reply, len(self.server.requests))
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in body if reply.ending in ("cut", "hang") else reply.rewrite(body + end):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())
        if reply.ending == "hang":
            self.rfile.read()

    def _refuse(self, refusal):
        error = {"message": refusal.message, "type": refusal.code, "code": refusal.code}
        error |= {"metadata": refusal.metadata} if refusal.metadata else {}
        self._send_json(refusal.status, {"type": "error", "error": error}, refusal.headers)

    def _send_json(self, status, data, headers=None):
        self.send_response(status)
        for name, value in ({"Content-Type": "application/json"} | (headers or {})).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(data).encode())

    def log_message(self, *_):
        pass


class ModelServer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        # For a path outside the protocols, a function that gives the status and the JSON.
        self.routes = {}
        self.hung_up = threading.Event()
        self.script("Done.")

    def script(self, *replies):
        """Each is a text, a Reply, a Refusal, or a function of the request that gives one. The last repeats."""
        self._replies = list(replies)

    def reply_to(self, request):
        reply = self._replies.pop(0) if self._replies[1:] else self._replies[0]
        return reply(request) if callable(reply) else reply

    def provider(self, kind="openai"):
        """The body that makes it a provider."""
        return {
            "kind": kind,
            "base_url": self.url + ("/v1" if kind == "openai" else ""),
            "api_key": KEY,
            "prices": PRICES,
        }


@contextmanager
def model_server():
    with ModelServer() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()
