"""What a step reaches over the network. `test_network.py` runs these inside the lab."""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pytest
from msgspec import structs

from executions.engine.result import Failure, Success
from executions.worker.programs.attempt import run
from executions.worker.programs.job import NetworkRules, Stop
from executions.worker.programs.launch import prepare
from executions.worker.programs.network import access
from executions.worker.programs.processes import descendants, is_alive
from tests.executions.worker.programs import lab
from tests.executions.worker.programs.lab import FAR_AWAY, MACHINE, NEIGHBOUR, NEIGHBOUR_6, OTHER_PORT, SECOND_ADDRESS
from tests.executions.worker.programs.rig import under
from tests.support.client import until

assert lab.MARK in os.environ, "Outside the lab, these would reach real addresses."

# Busybox has no curl, and its wget no time limit that works.
GET = 'get() { if command -v curl >/dev/null; then curl -gfsS "$1"; else wget -qO- "$1"; fi; }; '
WEB = (range(lab.WEB_PORT, lab.WEB_PORT + 1),)
workspaces = iter(range(1, 1000))


@pytest.fixture
def rig(rig):
    rig.configure(network=NetworkRules(workspace=next(workspaces)))
    return rig


def allow(rig, **rules):
    rig.configure(network=structs.replace(rig.host.network, **rules))


def page(rig, url, **fields):
    """What the step gets there, or None."""
    result = rig.run(f"{GET} get '{url}'", timeout_seconds=60, **fields).result
    assert isinstance(result, Success) or result.reason.startswith("Exited with code"), (result, rig.log)
    return rig.log.strip() if isinstance(result, Success) else None


def _is_a_copy(pid):
    """A holder has the arguments of the helper that forked it."""
    with suppress(OSError):
        parent = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[1]
        return Path(f"/proc/{parent}/cmdline").read_bytes() == Path(f"/proc/{pid}/cmdline").read_bytes()
    return False


def helpers(ancestor=None):
    """The holders and pastas that this process has started, by kind."""
    found = {"holder": set(), "pasta": set()}
    for pid in filter(is_alive, descendants(ancestor or os.getpid())):
        words = Path(f"/proc/{pid}/cmdline").read_text().split("\0")
        if Path(words[0]).name.startswith("pasta"):
            found["pasta"].add(pid)
        elif Path(words[0]).name.startswith("python") and "holder" in words and _is_a_copy(pid):
            found["holder"].add(pid)
    return found


def started_by(action):
    before = helpers()
    action()
    return {kind: (pids - before[kind]).pop() for kind, pids in helpers().items()}


@under("bubblewrap", "podman")
class TestPrivateNetwork:
    def test_other_machines_answer_by_address_and_through_a_resolver_on_the_loopback(self, rig):
        for host in (NEIGHBOUR, FAR_AWAY, f"[{NEIGHBOUR_6}]", "www.example.com"):
            assert page(rig, f"http://{host}/a") == f"neighbour {host}/a"

    def test_the_machine_answers_only_at_listed_ports_of_the_loopback(self, rig):
        assert page(rig, "http://127.0.0.1/") is None
        allow(rig, local_ports=WEB)

        assert page(rig, "http://127.0.0.1/") == "machine 127.0.0.1/"
        assert page(rig, "http://localhost/") == "machine localhost/"
        for closed in (f"127.0.0.1:{OTHER_PORT}", f"0.0.0.0:{OTHER_PORT}", MACHINE, SECOND_ADDRESS):
            assert page(rig, f"http://{closed}/") is None

    def test_the_hosts_network_can_be_given(self, rig):
        allow(rig, is_private=False)
        assert page(rig, f"http://127.0.0.1:{OTHER_PORT}/") == f"machine 127.0.0.1:{OTHER_PORT}/"

    def test_link_local_addresses_have_no_route_and_a_step_cannot_add_one(self, rig):
        def way_to(address):
            return rig.output_of(f"PATH=$PATH:/usr/sbin; ip route get {address} 2>&1 || true")

        assert "via" in way_to(FAR_AWAY)
        assert "not permitted" in rig.output_of("PATH=$PATH:/usr/sbin; ! ip route del unreachable 169.254.0.0/16")
        for address in ("169.254.169.254", "fe80::1", "fd00:ec2::254"):
            assert "No route to host" in way_to(address)
        for address in ("169.254.169.254", "127.0.0.1", MACHINE):
            assert way_to(f"{address} oif eth0").startswith(f"local {address} dev lo")

    def test_only_steps_of_one_workspace_share_a_namespace(self, rig):
        def namespace():
            return rig.output_of("readlink /proc/self/ns/net").strip()

        first, again = namespace(), namespace()
        allow(rig, workspace=next(workspaces))

        assert first == again
        assert len({first, namespace(), str(Path("/proc/self/ns/net").readlink())}) == 3

    def test_a_step_has_the_servers_user_and_no_capability(self, rig):
        user, capabilities = rig.output_of("id -u; grep CapEff /proc/self/status").splitlines()
        assert (user, int(capabilities.split()[1], 16)) == ("0" if rig.image else str(os.geteuid()), 0)


@under("bubblewrap")
class TestLifetime:
    def test_a_running_step_gets_its_network_back_when_pasta_dies(self, rig):
        pasta = started_by(lambda: rig.output_of("true"))["pasta"]
        script = f"touch began; until test -e go && curl -sm1 {NEIGHBOUR}; do sleep 0.05; done"
        with rig.running(script, timeout_seconds=60) as (future, _):
            until((rig.folder / "began").exists)
            os.kill(pasta, signal.SIGKILL)
            until(lambda: not is_alive(pasta))
            (rig.folder / "go").touch()
            assert isinstance(future.result().result, Success)

    @pytest.mark.parametrize("kind", ["holder", "pasta"])
    def test_the_next_step_has_a_network_when_a_helper_has_died(self, rig, kind):
        first = started_by(lambda: rig.output_of("true"))
        os.kill(first[kind], signal.SIGKILL)
        until(lambda: not is_alive(first[kind]))

        assert page(rig, f"http://{NEIGHBOUR}/")
        until(lambda: not is_alive(first["pasta"]))

    def test_an_idle_network_is_closed(self, rig, monkeypatch):
        monkeypatch.setattr(access, "IDLE_SECONDS", 0)
        before = helpers()
        with rig.running("touch began; until test -e go; do sleep 0.05; done") as (future, _):
            until((rig.folder / "began").exists)
            own = [pid for kind, pids in helpers().items() for pid in pids - before[kind]]
            (rig.folder / "go").touch()
            future.result()

        assert len(own) == 2
        until(lambda: not any(map(is_alive, own)))

    def test_nothing_outlives_a_killed_server(self, rig):
        program = (
            "import sys, pathlib; from tests.executions.worker.programs.rig import Rig; "
            "from executions.worker.programs.job import NetworkRules; rig = Rig(pathlib.Path(sys.argv[1])); "
            "rig.configure(network=NetworkRules(workspace=1)); rig.output_of('true'); print(flush=True); input()"
        )
        argv = [sys.executable, "-c", program, rig.host.data_dir]
        with subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
            server.stdout.readline()
            assert all(helpers(server.pid).values())
            started = descendants(server.pid)
            server.kill()
        until(lambda: not any(map(is_alive, started)))

    def test_local_ports_work_on_a_machine_with_no_default_route(self, rig):
        allow(rig, local_ports=WEB)
        lab.ip(f"route del default via {NEIGHBOUR}", f"route del default via {NEIGHBOUR_6}")
        try:
            assert page(rig, "http://127.0.0.1/") == "machine 127.0.0.1/"
        finally:
            lab.ip(f"route add default via {NEIGHBOUR}", f"route add default via {NEIGHBOUR_6}")


class TestListedHosts:
    @under("bubblewrap", "podman")
    @pytest.mark.parametrize("is_private", [True, False])
    def test_only_they_answer(self, rig, is_private):
        allow(rig, is_private=is_private)
        network = ("api.example.com", "*.example.org")

        for host in ("api.example.com", "a.b.example.org", f"API.example.com:{OTHER_PORT}"):
            assert page(rig, f"http://{host}/a?b=c", network=network) == f"neighbour {host}/a?b=c"
        for host in ("www.example.com", "example.org", "notexample.org", NEIGHBOUR):
            assert page(rig, f"http://{host}/", network=network) is None
            assert f"[sayso: The host {host} was refused, as `network` does not list it.]" in rig.log

    @under("bubblewrap", "podman")
    def test_nothing_is_reached_without_the_proxy(self, rig):
        allow(rig, local_ports=WEB)
        script = f"{GET} unset http_proxy all_proxy HTTP_PROXY ALL_PROXY; get {NEIGHBOUR} || get 127.0.0.1"
        assert isinstance(rig.run(script, network=(NEIGHBOUR, "127.0.0.1")).result, Failure)
        assert rig.output_of("cut -d: -sf1 /proc/net/dev", network=(NEIGHBOUR,)).split() == ["lo"]

    @under("bubblewrap")
    @pytest.mark.parametrize("host", ["localhost", "127.0.0.1"])
    def test_a_server_that_the_step_starts_answers_it(self, rig, host):
        serve = "echo own > page; python3 -m http.server 8000 --bind 127.0.0.1 > /dev/null 2>&1 &"
        script = f"{serve} curl -fs --retry 30 --retry-delay 1 --retry-connrefused {host}:8000/page"
        assert rig.output_of(script, network=("a.test",), timeout_seconds=60) == "own\n"

    @under("bubblewrap")
    @pytest.mark.parametrize("way", ["", "--proxytunnel"])
    def test_a_large_body_passes_both_ways(self, rig, way):
        script = f"head -c 8M /dev/urandom > sent; curl -fsS {way} -H Expect: --data-binary @sent a.test | cmp - sent"
        assert rig.output_of(script, network=("a.test",)) == ""

    @under("bubblewrap")
    @pytest.mark.parametrize("host", ["rebound.example.com", "machine.example.com", "localhost", "0.0.0.0"])
    def test_a_name_for_the_machine_answers_only_at_a_listed_port(self, rig, host):
        allow(rig, local_ports=WEB)
        assert page(rig, f"http://{host}/", network=(host,)) == f"machine {host}/"

        reason = rig.run(f"curl -fsp {host}:{OTHER_PORT}", network=(host,)).result.reason

        assert reason.endswith(f"own machine, and SAYSO_LOCAL_PORTS does not list port {OTHER_PORT}.")

    @under("bubblewrap")
    def test_a_secret_in_a_refused_name_is_masked(self, rig):
        job = replace(rig.job("curl -fs hunter2hunter2.example.com", network=("a.test",)), secrets=("hunter2hunter2",))
        with Stop() as stop:
            reason = run(prepare(job, rig.host), stop).result.reason
        assert "The host ***.example.com was refused" in rig.log
        assert "The host ***.example.com was refused" in reason

    @under("bubblewrap")
    def test_what_is_not_a_request_is_told_so(self, rig):
        script = "exec 3<>/dev/tcp/127.0.0.1/3128; printf 'GET / HTTP/1.1\\r\\n\\r\\n' >&3; cat <&3"
        assert rig.output_of(script, network=("a.test",)).startswith("HTTP/1.1 400")
