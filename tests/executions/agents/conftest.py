from contextlib import suppress
from functools import partial

import pytest

# The libraries are loaded here, so that no test's time limit is spent on that.
import executions.agents.tools.mcp
import executions.agents.vendors.anthropic
import executions.agents.vendors.openai  # noqa: F401
from executions.agents import model_requests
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
def no_timeout_until(at):
    """On a busy machine, a short time limit could pass before the work that it is meant to interrupt has begun."""

    def wait(has_begun):
        # The limit must pass in any case, or the test would hang where it should fail.
        with suppress(AssertionError):
            until(has_begun)

    return lambda has_begun: at("agent: before timeout", partial(wait, has_begun))


@pytest.fixture
def sandboxed(settings):
    require("bwrap", "apt-get install bubblewrap")
    settings.SANDBOX = "auto"
