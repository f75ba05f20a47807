"""Follows a page of the manual from top to bottom, with a real server and people who approve."""

import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from websockets.sync.client import connect

from flows.language.yaml_format.reader import read
from tests.support.client import Execution, body_of
from tests.support.http_service import http_service
from tests.support.manual import ROOT
from tests.support.model_server import model_server
from tests.support.server import SAYSO, Server, clean_environment
from tests.support.shop import offer_tabulate, pretend_shop

# A model's answer that also fits the manual's one schema.
_ANSWER = '{"urgency": "low"}'


@contextmanager
def walkthrough(folder):
    with pretend_shop() as shop, model_server() as model, http_service() as receiver, ExitStack() as stack:
        model.script(_ANSWER)
        shop_port = shop.rpartition(":")[2]
        server = stack.enter_context(Server(folder, SAYSO_LOCAL_PORTS=shop_port, **offer_tabulate(folder / "wheels")))
        # With `admin` as the starter, a quorum of two takes two more people.
        for name in ("ana", "cy"):
            server.admin("add-user", name, "--role", "admin")
        people = [stack.enter_context(server.client(name)) for name in ("admin", "ana", "cy")]
        stack.enter_context(_approving(people))
        ports = {"8000": server.port, "8100": shop_port, "8200": receiver.server_port, "11434": model.server_port}
        yield Walkthrough(server, people[0], ports)


class Walkthrough:
    def __init__(self, server, admin, ports):
        """`ports` maps each port that the manual names on this machine to the one that plays it."""
        self.server, self.admin, self._ports = server, admin, ports

    def follow(self, blocks, folder):
        """Does what the blocks say, in one shell. Returns what the `console` blocks printed, in their order."""
        clone, home = folder / "clone", folder / "home"
        shutil.copytree(ROOT / "examples", clone / "examples")
        (clone / ".venv").symlink_to(sys.prefix)
        script = "\n".join(self._commands(block, folder) for block in blocks)
        home.mkdir()
        (home / ".curlrc").write_text('fail-with-body\nsilent\nshow-error\nnoproxy = "*"\n')
        env = clean_environment(
            **dict.fromkeys(("HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"), str(home)),
            **self.admin.cli_env,
            PATH=f"{Path(SAYSO).parent}:{os.environ['PATH']}",
            WS=str(self.admin.base_url).rstrip("/"),
            SAYSO_DATA_DIR=str(self.server.data),
        )
        with (folder / "log").open("w") as log:
            streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
            shell = subprocess.Popen(
                ["bash", "-euxo", "pipefail", "-c", f"{script}\nwait"],
                cwd=clone,
                env=env,
                start_new_session=True,
                **streams,
            )
        try:
            with suppress(subprocess.TimeoutExpired):
                shell.wait(120)
            assert shell.returncode == 0, (folder / "log").read_text()
        finally:
            with suppress(ProcessLookupError):
                os.killpg(shell.pid, signal.SIGKILL)
            shell.wait()
        return {block: (folder / f"{block.line}.out").read_text() for block in blocks if block.kind == "console"}

    def _commands(self, block, folder):
        text = re.sub(r"(?<=127\.0\.0\.1:)\d+", lambda port: str(self._ports[port[0]]), block.text)
        if block.file:
            return f"mkdir -p {Path(block.file).parent}; printf %s {shlex.quote(text)} > {block.file}"
        if block.kind == "python":
            return f"python -c {shlex.quote(text)}"
        if block.kind == "console":
            typed = [line.removeprefix("$ ") for line in text.splitlines() if line.startswith("$ ")]
            # Only the output judges a command that is shown with some, since it may be shown failing.
            shown = re.findall(r"^\$ (.*)\n(?!\$ |\Z)", text, re.MULTILINE)
            run = "\n".join(f"{line} || true" if line in shown else line for line in typed)
            return f"set +x\n{{\n{run}\n}} 2>&1 | tee {folder / f'{block.line}.out'}\nset -x"
        if block.kind == "sh":
            return text
        # A flow that is no file is pasted into the editor.
        for document in read(text).documents:
            body_of(self.admin.post(f"/{document.kind.lower()}s", json={"source": document.source}))
        return ""

    def outcome_of(self, flow):
        """How the flow's last execution ends. One is started if the page has started none."""
        found = body_of(self.admin.get("/flow-executions", params={"flow": flow}))["items"]
        name = found[0]["metadata"]["name"] if found else self.admin.start(flow).name
        return Execution(self.admin, name).ended()["status"]


@contextmanager
def _approving(people):
    """Each of them approves whatever they may, with the first choice of each field."""
    first = people[0]

    def approve():
        for change in map(json.loads, socket):
            if (change["type"], change["state"]) != ("approval", "Pending"):
                continue
            for request in body_of(first.get("/approvals", params={"state": "Pending"}))["items"]:
                fields = {field["name"]: field["choices"][0] for field in request["fields"]}
                for person in people:
                    person.decide(request, fields=fields)

    address = f"{first.url.replace('http', 'ws')}/ws/workspaces/default"
    headers = {"Authorization": f"Bearer {first.token}"}
    with ThreadPoolExecutor(1) as thread:
        with connect(address, additional_headers=headers, proxy=None) as socket:
            approving = thread.submit(approve)
            yield
        approving.result()
