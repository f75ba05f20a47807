"""What a step reaches over the network, and what it is told when it has none."""

import os
import shutil
import socket
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from executions.engine.result import Failure, Success
from executions.worker.programs import disk_watch, launch
from executions.worker.programs.job import NetworkRules
from executions.worker.programs.launch import network_problem
from executions.worker.programs.network.destinations import Destinations
from executions.worker.programs.network.namespace import NetworkError, new_namespace
from flows.base.disk import WAYS_TO_MAKE_ROOM, Disk
from tests.executions.worker.programs import lab
from tests.executions.worker.programs.rig import under
from tests.support.client import until
from tests.support.flow_builders import HOLDS_MEMORY, script
from tests.support.programs import require, unavailable
from tests.support.server import Server


def test_in_the_lab():
    require("pasta", "apt-get install passt")
    require("curl", "apt-get install curl")
    if os.geteuid():
        unavailable("Only root can build the lab.")
    tests = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", Path(__file__).with_name("in_the_lab.py")]
    command = ["unshare", "--net", "--mount", sys.executable, "-m", lab.__name__, *tests]
    done = subprocess.run(command, capture_output=True, text=True, timeout=900)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("address", ["169.254.169.254", "::ffff:169.254.169.254", "fe80::1%lo", "fd00:ec2::254"])
def test_the_proxy_objects_to_link_local_addresses_at_listed_ports_too(address):
    assert Destinations((address,), [range(80, 81)]).objection(address, 80) == "its address is link-local"


def knock(rig, **fields):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return rig.run(f": < /dev/tcp/127.0.0.1/{listener.getsockname()[1]}", **fields).result


@under("bubblewrap")
def test_without_pasta_steps_run_with_no_network_and_are_told_what_to_install(rig, monkeypatch):
    rig.configure(network=NetworkRules())
    which = shutil.which
    monkeypatch.setattr(shutil, "which", lambda name, **options: None if name == "pasta" else which(name, **options))
    problem = "pasta is not installed. Install the package passt."

    assert rig.output_of("cut -d: -sf1 /proc/net/dev").split() == ["lo"]
    assert knock(rig).reason == f"Exited with code 1. It had no network, as {problem}"
    assert network_problem(rig.host.network) == problem


@under("landlock")
def test_a_step_that_a_limit_stopped_is_told_nothing_of_the_network(rig):
    rig.configure(network=NetworkRules())
    run_result = rig.run(HOLDS_MEMORY, memory_bytes=32 * 2**20)
    assert run_result.result.reason.endswith("raise the step's requested_resources.memory_bytes.")


@under("landlock")
def test_a_step_that_met_the_end_of_the_disk_is_told_nothing_of_the_network(rig, monkeypatch):
    rig.configure(network=NetworkRules())
    monkeypatch.setattr(disk_watch, "disk_at", lambda _: Disk(size=2**30, free=2**24))
    assert rig.run("echo words > /dev/full").result.reason.endswith(WAYS_TO_MAKE_ROOM)


@under("landlock")
def test_under_landlock_steps_have_no_network_unless_they_may_have_the_hosts(rig):
    rig.configure(network=NetworkRules())
    datagram = ": > /dev/udp/127.0.0.1/$PORT"
    with socket.socket(type=socket.SOCK_DGRAM) as own:
        own.bind(("127.0.0.1", 0))
        assert isinstance(rig.run(datagram, env={"PORT": str(own.getsockname()[1])}).result, Failure)
    assert rig.output_of("echo works") == "works\n"
    assert knock(rig).reason.endswith(network_problem(rig.host.network))
    assert "Install bubblewrap" in network_problem(rig.host.network)

    rig.configure(network=NetworkRules(is_private=False))

    assert isinstance(knock(rig), Success)
    assert knock(rig, network=False) == Failure("Exited with code 1.")
    assert network_problem(rig.host.network) is None


@under("podman")
def test_with_docker_alone_a_container_has_no_network(rig, monkeypatch):
    # Podman takes the same options, and stands in for it.
    engine = replace(launch.find_engine("podman"), kind="docker")
    monkeypatch.setattr(launch, "find_engine", lambda _: engine)
    rig.configure(network=NetworkRules())

    reason = rig.run("cut -d: -sf1 /proc/net/dev; false").result.reason

    assert rig.log.split() == ["lo"]
    assert "Docker cannot join a private one. Install Podman" in reason


def test_a_server_shares_its_network_only_while_one_person_uses_it(tmp_path):
    require("pasta", "apt-get install passt")
    with socket.create_server(("127.0.0.1", 0)) as listed, socket.create_server(("127.0.0.1", 0)) as other:
        ports = {"listed": listed.getsockname()[1], "other": other.getsockname()[1]}
        steps = [
            script(name, f"if : < /dev/tcp/127.0.0.1/{port}; then touch {name}; fi") for name, port in ports.items()
        ]
        with Server(tmp_path, SAYSO_LOCAL_PORTS=str(ports["listed"])) as server, server.client() as client:

            def reached():
                execution = client.launch(*steps)
                assert execution.outcome() == "Succeeded"
                return {name for name in ports if execution.file(name) is not None}

            assert reached() == {"listed", "other"}
            server.add_user("editor")
            assert reached() == {"listed"}


@under("bubblewrap")
def test_each_step_with_a_list_has_a_network_of_its_own(rig):
    listed = {"network": ("example.com",)}
    script = "readlink /proc/self/ns/net"
    with rig.running(f"{script} > first; until test -e go; do sleep 0.01; done", **listed) as (future, _):
        until(lambda: (rig.folder / "first").exists() and (rig.folder / "first").read_text())
        second = rig.output_of(f"{script}; cat /proc/net/tcp > sockets; touch go", **listed)
        future.result()

    assert second != (rig.folder / "first").read_text()
    # A heading, and its own proxy.
    assert len((rig.folder / "sockets").read_text().splitlines()) == 2


def test_a_helper_that_cannot_start_says_why():
    maker = ("/bin/sh", "-c", "echo Not allowed >&2; exit 1")

    with pytest.raises(NetworkError, match="could be made: Not allowed"), new_namespace(maker):
        pass
