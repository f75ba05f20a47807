import pytest

# The libraries are loaded here, so that no test's time limit is spent on that.
import executions.agents.tools.mcp
import executions.agents.vendors.anthropic
import executions.agents.vendors.openai  # noqa: F401
from executions.agents import model_requests
from executions.agents.running import Clock
from tests.executions.agents.desk import Desk
from tests.support.client import until
from tests.support.programs import require


@pytest.fixture
def desk(member, model, monkeypatch):
    """Speaks Chat Completions."""
    monkeypatch.setattr(model_requests, "FIRST_BACKOFF_SECONDS", 0)
    return Desk(member, model)


@pytest.fixture(params=["completions", "messages", "responses"])
def any_desk(request, desk, monkeypatch):
    if request.param == "messages":
        desk.set_provider("anthropic")
    if request.param == "responses":
        desk.become_vendor(monkeypatch, "openai")
    yield desk
    assert {each.path.rpartition("/")[2] for each in desk.model.requests} == {request.param}


@pytest.fixture
def no_timeout_until(monkeypatch):
    """On a busy machine, a short time limit could pass before the work that it is meant to interrupt has begun."""
    ring = Clock._ring

    def hold(has_begun):
        def ring_late(*arguments):
            try:
                until(has_begun)
            finally:
                ring(*arguments)

        monkeypatch.setattr(Clock, "_ring", ring_late)

    return hold


@pytest.fixture
def sandboxed(settings):
    require("bwrap", "apt-get install bubblewrap")
    settings.SANDBOX = "auto"
