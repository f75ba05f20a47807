"""What only steps with an image do."""

import json
import os
import shutil
import subprocess

import pytest

from executions.engine.result import Failure
from executions.worker.programs import launch
from executions.worker.programs.container_engine import ContainerEngine, find_engine
from executions.worker.programs.job import Mount, RefusalError
from tests.executions.worker.programs.rig import Rig, under
from tests.support.client import until
from tests.support.containers import BUSYBOX
from tests.support.programs import require


@under("podman")
def test_a_command_replaces_the_entrypoint(rig, podman):
    image = podman.import_busybox("localhost/greeter:1", changes=['ENTRYPOINT ["echo", "hello"]', 'CMD ["world"]'])

    assert rig.output_of(image=image) == "hello world\n"
    assert rig.output_of(image=image, args=["--rm", "you"]) == "hello --rm you\n"
    assert rig.output_of(image=image, command=["echo"]) == "\n"
    assert podman.container_names() == []


@under("podman")
def test_a_script_runs_in_bash_where_the_image_has_it(rig, podman):
    image = podman.import_busybox("localhost/with-bash:1", programs={"bash": 'echo bash "$@"'})

    assert rig.output_of("true", image=image) == "bash -euo pipefail -c true\n"
    assert rig.run("false; true").result == Failure("Exited with code 1.")


@under("podman")
def test_values_that_no_env_file_can_hold_arrive_whole(rig):
    values = {"LINES": "one\ntwo\n", "RETURN": "end\r", "LONG": "x" * 65_536}

    rig.output_of(command=["sh", "-c", "cat /proc/$$/environ > environ"], env=values)

    env = dict(item.partition("=")[::2] for item in (rig.folder / "environ").read_bytes().decode().split("\0"))
    assert env.items() >= values.items()
    assert not [name for name in env if "CARRIES" in name]


@under("podman")
def test_a_missing_program_is_named_behind_such_values_too(rig):
    result = rig.run(command=["kubctl"], env={"LINES": "one\ntwo"}).result

    assert result == Failure("The program 'kubctl' was not found on PATH in the image.", retryable=False)


@under("podman")
def test_a_stop_reaches_the_program_in_an_image_with_no_shell(rig, podman):
    image = podman.import_busybox("localhost/no-shell:1", without={"sh"})
    script = "trap 'echo tidied; exit' TERM; sleep 100 & echo ready; wait"
    with rig.running(command=["busybox", "ash", "-c", script], image=image, grace_seconds=600) as (future, stop):
        until(lambda: rig.log == "ready\n")
        stop.request()
        future.result(timeout=60)

    assert rig.log == "ready\ntidied\n"


@under("podman")
def test_a_missing_image(rig):
    result = rig.run("true", image="localhost/absent:1").result

    assert result == Failure("The image 'localhost/absent:1' was not found.", retryable=False)


@under("podman")
def test_the_engines_own_exit_code_is_not_taken_from_a_step(rig):
    assert rig.run("echo image not known; exit 125").result == Failure("Exited with code 125.")


@under("podman")
def test_an_engine_that_gives_up_says_why(rig):
    mounts = (Mount(source=rig.folder / "gone", path="/data", read_only=True),)

    reason = rig.run("true", mounts=mounts).result.reason

    assert reason.startswith(f"Podman could not run the image {BUSYBOX!r}: ")
    assert "gone" in reason


@under("podman")
def test_cores_are_limited(rig):
    script = "cat /sys/fs/cgroup/cpu.max /sys/fs/cgroup/cpu/cpu.cfs_quota_us 2>/dev/null || true"

    assert rig.output_of(script, cpu_cores=0.5).split()[0] == "50000"


@under("podman")
@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"image": "--privileged"}, "not the name of an image"),
        ({"image": "dir:/srv/image"}, "not the name of an image"),
        ({"image": "oci-archive:../image.tar"}, "not the name of an image"),
        ({"command": [""]}, "not the name of a program"),
        ({"command": ['["sh", "-c"]']}, "not the name of a program"),
        ({"env": {"KEY": "one\ntwo"}}, "KEY is very long or has several lines"),
    ],
)
def test_refusals(rig, fields, message):
    with pytest.raises(RefusalError, match=message):
        rig.prepare(**fields)


@under("podman")
def test_a_mount_path_cannot_carry_options(rig):
    with pytest.raises(RefusalError, match="colon"):
        rig.prepare("true", mounts=(Mount(source=rig.folder, path="/data:rw", read_only=True),))


@under("podman")
def test_dockers_client_keeps_its_configuration_but_gives_no_step_its_proxies(rig, podman, tmp_path, monkeypatch):
    client = require("docker", "apt-get install docker.io")
    folder, socket = tmp_path / "docker", podman.folder / "engine.sock"
    monkeypatch.setenv("DOCKER_CONFIG", str(folder))
    # Only the configuration says where the engine is: Podman, which speaks Docker's API.
    monkeypatch.delenv("DOCKER_HOST")
    subprocess.run([client, "context", "create", "own", f"--docker=host=unix://{socket}"], check=True)
    proxies = dict.fromkeys(("httpProxy", "httpsProxy", "allProxy"), "http://me:hunter2@proxy.test")
    (folder / "config.json").write_text(json.dumps({"currentContext": "own", "proxies": {"default": proxies}}))
    monkeypatch.setattr(launch, "find_engine", lambda _: ContainerEngine("docker", client, os.geteuid() != 0, False))

    with subprocess.Popen(["podman", "system", "service", "--time=0", f"unix://{socket}"]) as service:
        try:
            until(socket.exists)
            script, own = "env | grep -i _proxy; echo listed; sleep 60", {"https_proxy": "http://own.test"}
            # The step is stopped, since Docker's client can miss the end of one of Podman's containers.
            with rig.running(script, env=own, network=False, grace_seconds=0):
                until(lambda: "listed" in rig.log)
                assert rig.log == "https_proxy=http://own.test\nlisted\n"
        finally:
            service.kill()


@pytest.fixture
def install(tmp_path, monkeypatch, undetected_engine):
    """Put a stand-in for a client on an otherwise empty PATH. It answers `info`, and prints any other arguments."""
    monkeypatch.setenv("PATH", str(tmp_path))

    def install(name, info, otherwise="printf '%s\\n' \"$@\""):
        script = f"""if [ "$1" = info ]; then echo '{json.dumps(info)}'; else {otherwise}; fi"""
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)

    return install


PODMAN_INFO = {"host": {"security": {"rootless": True}}}


def test_an_image_never_falls_back_to_the_host_and_a_late_engine_is_found(install, tmp_path):
    rig = Rig(tmp_path / "data", sandbox="off", image="registry.example:5000/team/tool@sha256:0a1b")
    with pytest.raises(RefusalError, match="neither Docker nor Podman is installed"):
        rig.prepare("true")

    install("docker", {"ServerVersion": "", "ServerErrors": ["no daemon"]})
    with pytest.raises(RefusalError, match="`docker info` will say why"):
        rig.prepare("true")

    install("podman", PODMAN_INFO)
    assert rig.prepare("true").confinement.kind == "podman"


@pytest.mark.parametrize(("info", "kind"), [({"ServerVersion": "28.0"}, "docker"), (PODMAN_INFO, "podman")])
def test_the_docker_command_comes_first_whatever_is_behind_it(install, info, kind):
    install("docker", info)
    install("podman", PODMAN_INFO)

    assert (find_engine().client, find_engine().kind) == (shutil.which("docker"), kind)


@pytest.mark.parametrize(("options", "user"), [([], f"{os.geteuid()}:56"), (["name=rootless"], "0:0")])
def test_a_container_runs_as_whoever_is_the_servers_user_outside(install, tmp_path, monkeypatch, options, user):
    install("docker", {"ServerVersion": "28.0", "SecurityOptions": options})
    monkeypatch.setattr("os.getegid", lambda: 56)
    rig = Rig(tmp_path / "data", image="tool")

    assert f"--user={user}" in rig.output_of("true").splitlines()


def test_a_failed_step_is_not_retried_if_its_container_cannot_be_removed(install, tmp_path):
    install("docker", {"ServerVersion": "28.0"}, otherwise="echo 'The daemon has gone.'; exit 125")

    result = Rig(tmp_path / "data", image="tool").run("true").result

    assert not result.retryable
    assert "could not be removed, and may still run" in result.reason


@pytest.mark.parametrize(
    ("error", "times"),
    [("removal of container a is already in progress", 3), ("unlinkat userdata/shm: device or resource busy", 1)],
    ids=["another worker removes it", "its start was cut short"],
)
def test_a_container_that_goes_after_an_error_counts_as_removed(install, error, times):
    has_gone = f'printf x >> "$0.asked"; read -r asked < "$0.asked"; [ ${{#asked}} -gt {times} ] && exit'
    install("docker", {"ServerVersion": "28.0"}, otherwise=f"{has_gone}; echo '{error}' >&2; exit 1")

    assert find_engine().remove("a")
