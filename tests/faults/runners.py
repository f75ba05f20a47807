"""Runners in networks of their own, which reach the server only over HTTPS, and what can go wrong between them.

It needs a network namespace of its own, in which it makes one more for each runner.
"""

import socket
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

from tests.faults.set_ups import SetUp, drain_and_start, freeze, kill_and_start, one_that_pays
from tests.support.client import body_of, until
from tests.support.runners import Line, Runner, certificate_for
from tests.support.server import SAYSO, Server

LEASE_SECONDS = 4
# The witness has another address, so that a partition does not hide what steps do.
SERVER_ADDRESS, WITNESS_ADDRESS = "10.21.0.1", "10.21.0.2"
_PAST_THE_LEASE = LEASE_SECONDS * 1.35 + 1.5
_SANDBOXES = ("auto", "off")


def _ip(*commands, inside=()):
    subprocess.run([*inside, "ip", "-batch", "-"], input="\n".join(commands), text=True, check=True)


def prepare_network():
    if [name for _, name in socket.if_nameindex() if name.startswith(("e", "w"))]:
        raise SystemExit(
            "This changes the network. Run it under `unshare --map-root-user --net`, as `make faults` does."
        )
    _ip("link set lo up", *(f"address add {each}/32 dev lo" for each in (SERVER_ADDRESS, WITNESS_ADDRESS)))


class RunnersSetUp(SetUp):
    label = "far"

    def __init__(self, folder, luck):
        super().__init__()
        self._folder, self._luck, self.cut_short = folder, luck, []
        self.server = Server(folder, SAYSO_LEASE_SECONDS=str(LEASE_SECONDS))
        self.servers = [self.server]
        self.faults = [
            *(self.cut_a_runner_off_briefly, self.cut_a_runner_off_past_its_lease, self.kill_the_server),
            *(self.kill_a_runner, self.freeze_a_runner, self.drain_a_runner),
        ]

    def start(self):
        certificate, tls = certificate_for(SERVER_ADDRESS, self._folder)
        line = self.enter_context(Line(self.server.port, address=SERVER_ADDRESS, tls=tls))
        self.server.env["SAYSO_PUBLIC_URL"] = line.url
        self._admin = self.enter_context(self.enter_context(self.server).client())
        settings = {"SAYSO_URL": line.url, "SSL_CERT_FILE": certificate, "NO_PROXY": "*", "no_proxy": "*"}
        settings |= {"SAYSO_NETWORK": "host", "SAYSO_SLOTS": "6", "SAYSO_DRAIN_SECONDS": "1"}
        self._runners = []
        for n, sandbox in enumerate(_SANDBOXES, start=1):
            runner = Runner(
                self._admin, self._folder, terms={"labels": [self.label]}, SAYSO_SANDBOX=sandbox, **settings
            )
            runner.inside = self._new_network(n)
            runner.program = (*runner.inside, SAYSO)
            self._runners.append(self.enter_context(runner))

    def _new_network(self, n):
        """Returns the command that enters it."""
        holder = self.enter_context(subprocess.Popen(["unshare", "--net", "cat"], stdin=subprocess.PIPE))
        until(lambda: Path(f"/proc/{holder.pid}/ns/net").readlink() != Path("/proc/self/ns/net").readlink())
        _ip(
            f"link add name to{n} type veth peer name out netns {holder.pid}",
            f"address add 10.21.{n}.1/24 dev to{n}",
            f"link set to{n} up",
        )
        inside = ("nsenter", "--target", str(holder.pid), "--net")
        own = ("link set lo up", f"address add 10.21.{n}.2/24 dev out", "link set out up")
        _ip(*own, f"route add default via 10.21.{n}.1", inside=inside)
        return inside

    def has_settled(self):
        return not any(runner.undelivered() for runner in self._runners)

    def cut_a_runner_off_briefly(self):
        """Its payment must outlast that."""
        runner = self._some_runner()
        before = self._payments_on(runner)
        with self._cut_off(runner):
            time.sleep(LEASE_SECONDS * 0.6)
        time.sleep(LEASE_SECONDS * 0.8)
        for execution in before:
            [attempt] = body_of(self._admin.get(f"/flow-executions/{execution}"))["steps"]["pay"]["attempts"]
            self.cut_short += [execution] if "Lost" in attempt["reason"] else []

    def cut_a_runner_off_past_its_lease(self):
        with self._cut_off(self._some_runner()):
            time.sleep(_PAST_THE_LEASE)

    def kill_the_server(self):
        kill_and_start(self.server)

    def kill_a_runner(self):
        kill_and_start(self._some_runner())

    def freeze_a_runner(self):
        freeze(self._some_runner(), _PAST_THE_LEASE)

    def drain_a_runner(self):
        drain_and_start(self._some_runner())

    @contextmanager
    def _cut_off(self, runner):
        """The server still hears it, and its answers vanish. So calls are carried out, and then sent again."""
        address = f"10.21.{self._runners.index(runner) + 1}.2"
        rule = f"from {SERVER_ADDRESS} to {address} blackhole"
        _ip(f"rule add {rule}")
        try:
            yield
        finally:
            _ip(f"rule del {rule}")

    def _some_runner(self):
        return one_that_pays(self._runners, self._luck)

    def _payments_on(self, runner):
        running = body_of(self._admin.get(f"/runners/{runner.name}"))["running"]
        return [each["execution"] for each in running if each["step"] == "pay"]
