import tempfile
from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.support.client import Client, Execution, body_of, until
from tests.support.flow_builders import approval, script
from tests.support.server import Server

SECRET = "a value that must survive"
# Whatever a step can leave behind. The key's path is known to it only because the test tells it.
LITTER = r"""
echo before > note; ln note twin; printf '#!/bin/sh\necho ran' > tool; chmod 755 tool; mkfifo pipe
ln -s "$DATA/secret-key" key; ln -s "$DATA" data; ln -s note pointer; touch "$(printf 'caf\351\nline')"
mkdir shut; echo inside > shut/file; chmod 500 shut; echo logged
"""
CHECK = 'test "${KEY#a }" = "value that must survive" && test note -ef twin && cat pointer shut/file && ./tool'


@dataclass
class Original:
    """A server that was backed up while one execution waited and another ran."""

    server: Server
    admin: Client
    waiting: Execution
    running: Execution
    head: str
    archive: Path


@pytest.fixture(scope="package")
def original():
    with tempfile.TemporaryDirectory(dir="/var/tmp") as folder, Server(folder) as server:
        admin = server.client()
        body_of(admin.put("/secrets/KEY", json={"value": SECRET}))
        waiting = admin.launch(
            script("litter", LITTER, {"env": {"DATA": str(server.data)}}),
            approval(needs=["litter"]),
            script("check", CHECK, {"env": {"KEY": "${{ secrets.KEY }}"}}, needs=["ask"]),
            drive="shared",
        )
        waiting.approval()
        running = admin.launch(script("long", "test -e began || { touch began; sleep 600; }", retry={"max": 1}))
        until(lambda: running.file("began") is not None)
        body_of(admin.post("/uploads", params={"kind": "file", "name": "given"}, content=b"uploaded"))
        deleted = admin.launch(script("a"))
        deleted.ended()
        body_of(admin.delete(deleted.path))
        head, archive = server.run("audit", "verify"), Path(folder, "backup.tar.gz")
        server.admin("backup", archive)
        yield Original(server, admin, waiting, running, head, archive)
