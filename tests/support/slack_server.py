"""Slack's Web API and Socket Mode on loopback, with the rules and the limits that Slack's documents state."""

import json
import threading
import uuid
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from queue import Queue

from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

from tests.support.client import until
from tests.support.mailboxes import serving

BOT_TOKEN, APP_TOKEN, CHANNEL = "xoxb-for-tests", "xapp-for-tests", "C0APPROVALS"


class Post(dict):
    """A message, as the arguments that last set it."""

    @property
    def words(self):
        groups = (group for block in self["blocks"] if block["type"] == "rich_text" for group in block["elements"])
        return "\n".join("".join(part["text"] for part in group["elements"]) for group in groups)

    @property
    def links(self):
        parts = (part for block in self["blocks"] for group in block["elements"] for part in group.get("elements", ()))
        return [part["url"] for part in parts if part["type"] == "link"]

    @property
    def buttons(self):
        rows = (block["elements"] for block in self["blocks"] if block["type"] == "actions")
        return {button["text"]["text"]: button for row in rows for button in row}


def _are_valid(blocks):
    def is_valid(element):
        if element["type"] == "button":
            return len(element["value"]) <= 2000 and len(element["text"]["text"]) <= 75
        is_group = element["type"] in ("rich_text_section", "rich_text_quote", "rich_text_preformatted")
        return is_group and element["elements"] and all(part["text"] for part in element["elements"])

    return len(blocks) <= 50 and all(block["elements"] and all(map(is_valid, block["elements"])) for block in blocks)


class _WebApi(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"] or 0))
        arguments = json.loads(body) if body.startswith(b"{") else {}
        answer = self.server.slack.answer(self.path.removeprefix("/api/"), self.headers["Authorization"], arguments)
        is_limited = answer.get("error") == "ratelimited"
        self.send_response(429 if is_limited else 200)
        if is_limited:
            self.send_header("Retry-After", "45")
        self.send_header("Content-Type", "application/json; charset=utf-8")
        self.end_headers()
        self.wfile.write(json.dumps({"ok": "error" not in answer} | answer).encode())

    def log_message(self, *_):
        pass


class Slack:
    def __init__(self):
        # `refusals` are the errors with which the next calls are answered.
        self.posts, self.private, self.refusals, self.sockets = [], [], [], []
        self._acknowledgements = Queue()

    def to(self, recipient):
        return [post for post in self.posts if post["channel"] in (recipient, f"D{recipient}")]

    def answer(self, method, authorization, arguments):
        if authorization != f"Bearer {APP_TOKEN if method == 'apps.connections.open' else BOT_TOKEN}":
            return {"error": "invalid_auth"}
        if self.refusals or not _are_valid(arguments.get("blocks", [])):
            return {"error": self.refusals.pop(0) if self.refusals else "invalid_blocks"}
        match method:
            case "apps.connections.open":
                return {"url": f"ws://127.0.0.1:{self.socket_port}/link/?ticket={uuid.uuid4()}"}
            case "chat.postMessage":
                return self._post(arguments)
            case "chat.update":
                return self._update(arguments)
            case "chat.postEphemeral":
                self.private.append((arguments["user"], arguments["text"]))
                return {}
        return {"error": "unknown_method"}

    def _post(self, arguments):
        """A message to a person's id lands in a conversation that has another."""
        channel = arguments["channel"]
        if not channel.startswith("U") and channel != CHANNEL:
            return {"error": "not_in_channel"}
        place = {"channel": f"D{channel}" if channel != CHANNEL else channel, "ts": f"1700000000.{len(self.posts):06}"}
        self.posts.append(Post(arguments | place))
        return place

    def _update(self, arguments):
        for post in self.posts:
            if (post["channel"], post["ts"]) == (arguments["channel"], arguments["ts"]):
                post.update(arguments)
                return {}
        return {"error": "message_not_found"}

    def keep_open(self, socket):
        socket.send(json.dumps({"type": "hello", "num_connections": len(self.sockets) + 1}))
        self.sockets.append(socket)
        try:
            while True:
                self._acknowledgements.put(json.loads(socket.recv()))
        except ConnectionClosed:
            pass

    def send(self, kind, payload):
        """Send an envelope over the newest connection, and return its acknowledgement."""
        envelope = {"type": kind, "envelope_id": str(uuid.uuid4()), "accepts_response_payload": kind != "interactive"}
        until(lambda: self.sockets, "a connection")[-1].send(json.dumps(envelope | {"payload": payload}))
        acknowledgement = self._acknowledgements.get(timeout=60)
        assert acknowledgement["envelope_id"] == envelope["envelope_id"]
        return acknowledgement

    def command(self, user, line):
        command, _, text = line.partition(" ")
        payload = {"command": command, "text": text, "user_id": user, "team_id": "T0TEAM", "channel_id": CHANNEL}
        return self.send("slash_commands", payload)["payload"]["text"]

    def click(self, user, post, label):
        self.send("interactive", click_on(user, post, label))

    def ask_to_reconnect(self):
        before = len(self.sockets)
        self.sockets[-1].send(json.dumps({"type": "disconnect", "reason": "refresh_requested"}))
        until(lambda: len(self.sockets) > before, "a new connection")


def click_on(user, post, label):
    return {
        "type": "block_actions",
        "team": {"id": "T0TEAM"},
        "user": {"id": user, "team_id": "T0TEAM"},
        "channel": {"id": post["channel"]},
        "container": {"type": "message", "channel_id": post["channel"], "message_ts": post["ts"]},
        "actions": [post.buttons[label]],
    }


@contextmanager
def slack_server():
    slack = Slack()
    with (
        serving(ThreadingHTTPServer(("127.0.0.1", 0), _WebApi)) as web,
        serve(slack.keep_open, "127.0.0.1", 0, close_timeout=0) as sockets,
    ):
        threading.Thread(target=sockets.serve_forever, daemon=True).start()
        web.slack, slack.socket_port = slack, sockets.socket.getsockname()[1]
        tokens = {"SAYSO_SLACK_BOT_TOKEN": BOT_TOKEN, "SAYSO_SLACK_APP_TOKEN": APP_TOKEN}
        # slack-sdk would send even this through a contributor's proxy.
        no_proxy = dict.fromkeys(("HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy"), "")
        slack.env = tokens | no_proxy | {"SAYSO_SLACK_API_URL": f"http://127.0.0.1:{web.port}/api/"}
        yield slack
