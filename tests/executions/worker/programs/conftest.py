import pytest

from executions.worker.programs import bubblewrap, container_engine, etc_copy, landlock, launch
from tests.executions.worker.programs.rig import ON_THE_HOST, Rig
from tests.support.containers import BUSYBOX
from tests.support.programs import require, unavailable


@pytest.fixture(params=[*ON_THE_HOST, "podman"])
def confinement(request, monkeypatch):
    """Make this machine look like one on which Sayso picks the named confinement."""
    if request.param == "bubblewrap":
        require("bwrap", "apt-get install bubblewrap")
        monkeypatch.setattr(etc_copy, "USES_BEFORE_COPYING", 0)
        if not bubblewrap.find_bubblewrap():
            unavailable("bubblewrap may not make namespaces here.")
    elif request.param == "landlock":
        monkeypatch.setattr(launch, "find_bubblewrap", lambda: None)
        if not landlock.landlock_works():
            unavailable("Landlock needs Linux 6.2 or later.")
    elif request.param == "podman":
        for name, value in request.getfixturevalue("podman").env.items():
            monkeypatch.setenv(name, value)
    return request.param


@pytest.fixture
def rig(confinement, tmp_path):
    # The blank is there because the data folder has one on macOS.
    data_dir = tmp_path / "app data"
    return Rig(
        data_dir, sandbox="off" if confinement == "none" else "auto", image=BUSYBOX if confinement == "podman" else None
    )


@pytest.fixture
def undetected_engine():
    container_engine.find_engine.cache_clear()
    yield
    container_engine.find_engine.cache_clear()
