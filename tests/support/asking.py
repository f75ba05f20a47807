"""A program that asks from outside, and a person who answers it."""

import subprocess
from contextlib import contextmanager

from tests.support.client import Client, body_of, until
from tests.support.server import clean_environment


class Inbox:
    """A workspace of its own, so that its only open request is the test's."""

    def __init__(self, team):
        self.team, self.person = team, team.join("editor")
        self.asker = self.token(scope="ask")
        self.approver = team.client(team.owner)
        self.env = self.asker.cli_env

    def token(self, **fields) -> Client:
        made = body_of(self.person.post("/account/tokens", json={"name": "agent"} | fields))
        return self.team.client_with(made["token"], self.person.name)

    def open_requests(self):
        return body_of(self.approver.get("/approvals", params={"state": "Pending"}))["items"]

    def request(self):
        return until(self.open_requests, "a request")[0]

    def answer(self, verdict="approve", **body):
        """Decides the open request once there is one, and returns it as it was shown."""
        body_of(self.approver.decide(request := self.request(), verdict, **body))
        return request

    def state_of(self, request):
        return body_of(self.approver.get(f"/approvals/{request['name']}"))["state"]

    @contextmanager
    def running(self, *command, stdin="", cwd=None, **env):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        variables = clean_environment(**self.env | env)
        with subprocess.Popen(list(map(str, command)), env=variables, cwd=cwd, text=True, **pipes) as process:
            process.stdin.write(stdin)
            process.stdin.close()
            process.stdin = None
            try:
                yield process
            finally:
                process.kill()


def ending(process):
    """Its exit code, output and errors."""
    output, errors = process.communicate(timeout=60)
    assert "Traceback" not in errors, errors
    return process.returncode, output, errors
