"""What steps really did, seen from outside Sayso.

Each step's program connects here, says who it is, and waits to be told how to exit. The connection lasts as long as the
program, so the witness also sees two programs overlap, and one that is never stopped. An http step names itself
in its path, and its exit is the response's status.
"""

import random
import select
import socket
import socketserver
import threading
import time
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass

PROGRAM = """
exec 3<>"/dev/tcp/$WITNESS"
step=$SAYSO_STEP${ITEM:+.$ITEM}
for handed in $SAW; do
  if [ -n "$CHECKS_FILES" ] && [ "${handed%=*}" != event ] && [ "$(cat "${handed%=*}")" != "${handed#*=}" ]; then
    SAW="$SAW lacks:$handed"
  fi
done
echo "$TICKET $SAYSO_EXECUTION $step $SAYSO_ATTEMPT $SAW" >&3
echo "Attempt $SAYSO_ATTEMPT, line 1"
read -r status <&3
echo "Attempt $SAYSO_ATTEMPT, line 2"
if [ -n "$CHECKS_FILES" ]; then echo "$SAYSO_ATTEMPT" > "$step"; fi
echo "attempt=$SAYSO_ATTEMPT" >> "$SAYSO_OUTPUTS"
echo "{\\"attempt\\": $SAYSO_ATTEMPT}" > "$SAYSO_JSON"
echo "$status" >&3
exit "$status"
"""
# A step of this name gets no answer until its ticket is released.
HELD = "held"
# An approved step with no stated `retry`. It fails often, and gets no answer while its ticket is `suspended`.
PAY = "pay"


@dataclass
class Run:
    ticket: str
    execution: str
    # For an item of a `for_each`, the item's number follows a dot.
    step: str
    attempt: int
    # What it was handed by the steps before it.
    saw: list[str]
    began: float
    connection: socket.socket
    # The runs that were still alive when it began.
    beside: list["Run"]
    succeeded: bool = False

    def __str__(self):
        return f"{self.execution}, step {self.step}, attempt {self.attempt}"

    @property
    def is_alive(self):
        with suppress(OSError, ValueError):
            hung_up = select.poll()
            hung_up.register(self.connection, select.POLLRDHUP)
            return not hung_up.poll(0)
        return False


class Witness(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 256

    def __init__(self, seed, host="127.0.0.1"):
        super().__init__((host, 0), _Visit)
        self.seed, self.port = seed, self.server_address[1]
        # As bash's /dev/tcp takes it.
        self.place = f"{host}/{self.port}"
        self.runs, self.by_ticket, self.released = [], defaultdict(list), set()
        self.suspended = set()
        self._alive, self._lock = [], threading.Lock()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def alive(self):
        return [run for run in self._alive if run.is_alive]

    def keeps_waiting(self, run):
        if run.step == PAY:
            return run.ticket in self.suspended
        return run.step == HELD and run.ticket not in self.released

    def note(self, words, connection):
        ticket, execution, step, attempt, *saw = words
        with self._lock:
            others = self.alive()
            run = Run(ticket, execution, step, int(attempt), saw, time.time(), connection, others)
            self._alive = [*others, run]
            self.runs.append(run)
            self.by_ticket[ticket].append(run)
        return run


class _Visit(socketserver.StreamRequestHandler):
    def handle(self):
        with suppress(ConnectionError):
            match self.rfile.readline().decode().split():
                case ["POST", path, _]:
                    self._respond(self.server.note(path.split("/")[1:], self.connection))
                case [_, *_] as words:
                    self._answer(self.server.note(words, self.connection))

    def _respond(self, run):
        run.succeeded = not self._fails(run)
        status = b"200 OK" if run.succeeded else b"500 Failed"
        self.wfile.write(b"HTTP/1.1 %s\r\nContent-Length: 0\r\nConnection: close\r\n\r\n" % status)
        self.rfile.read()

    def _answer(self, run):
        self.wfile.write(b"1\n" if self._fails(run) else b"0\n")
        run.succeeded = self.rfile.readline() == b"0\n"
        self.rfile.read()

    def _fails(self, run):
        """Returns once the run may end."""
        luck = random.Random(f"{self.server.seed} {run.ticket} {run.step} {run.attempt}")
        time.sleep(luck.choice([0, 0, 0.02, 0.1, 0.5]))
        while self.server.keeps_waiting(run) and run.is_alive:
            time.sleep(0.05)
        return run.attempt == 1 and luck.random() < (0.3 if run.step == PAY else 0.05)
