import pytest

# The libraries are loaded here, so that no test's time limit is spent on that.
import executions.agents.tools.mcp
import executions.agents.vendors.anthropic
import executions.agents.vendors.openai  # noqa: F401
from executions.agents import asking
from tests.executions.agents.desk import Desk
from tests.programs import require


@pytest.fixture
def desk(member, model, monkeypatch):
    """Speaks Chat Completions."""
    monkeypatch.setattr(asking, "FIRST_BACKOFF_SECONDS", 0)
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
def sandboxed(settings):
    require("bwrap", "apt-get install bubblewrap")
    settings.SANDBOX = "auto"
