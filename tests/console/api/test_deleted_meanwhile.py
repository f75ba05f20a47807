"""An execution can be deleted while a request reads it: before any query, or the opening of any file."""

from itertools import count
from pathlib import Path

import pytest
from django.db import connection

from executions.actions.control import cancel_execution
from executions.actions.deletion import delete_execution
from flows.definitions.versions import save_version
from flows.workspaces.tokens import issue_token
from tests.executions.by_hand import decide, launch, open_request, work_until_idle
from tests.support.flow_builders import agent, approval

STEPS = agent("a", "parrot", "Write it."), approval(needs=["a"], files=["a/answer.md"], restart_from="a")


def second_round(member):
    """The names of a cancelled execution and of what it holds."""
    execution = launch(member, *STEPS)
    work_until_idle()
    decide(member, "request_changes", comment="Again.")
    work_until_idle()
    request = open_request().name
    cancel_execution(member, execution.name)
    return {"execution": execution.name, "request": request, "run": execution.attempts.filter(step="a").last().name}


class Deleter:
    """Deletes the execution just before the call with this index."""

    def __init__(self, member, execution, index):
        self.member, self.execution, self.calls_left = member, execution, index

    def __call__(self, function, *arguments, **options):
        self.calls_left -= 1
        if self.calls_left == -1:
            delete_execution(self.member, self.execution)
        return function(*arguments, **options)

    def before(self, function):
        return lambda *arguments, **options: self(function, *arguments, **options)


@pytest.mark.parametrize(
    "path",
    [
        "approvals",
        "approvals/{request}",
        "approvals/{request}/briefing",
        "approvals/{request}/files/a/answer.md",
        "flow-executions/{execution}",
        "flow-executions/{execution}/history",
        "flow-executions/{execution}/steps/a/answer",
        "flow-executions/{execution}/steps/a/log-matches?q=a",
        "receipts/{run}",
    ],
)
def test_it_is_then_shown_or_not_found(client, member, monkeypatch, path):
    save_version(member, "Agent", "metadata: {name: parrot}\nspec: {command: cat}\n")
    headers = {"Authorization": f"Bearer {issue_token(member.user, 'tests')[1]}"}
    # A token's first use is written down, and nothing can be deleted from inside that.
    client.get("/api/v1/workspaces/default/inbox", headers=headers)
    for index in count():
        names = second_round(member)
        deleter = Deleter(member, names["execution"], index)
        with connection.execute_wrapper(deleter), monkeypatch.context() as patch:
            patch.setattr(Path, "open", deleter.before(Path.open))
            status = client.get(f"/api/v1/workspaces/default/{path.format_map(names)}", headers=headers).status_code
        if deleter.calls_left >= 0:
            assert (status, index > 1) == (200, True)
            return
        assert status in ((200,) if path == "approvals" else (200, 404))
