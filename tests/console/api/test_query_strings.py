"""A query parameter is never dropped in silence."""

import re

import pytest

from console.api.root import api
from tests.support.client import refusal


def test_every_route_that_takes_no_body_refuses_an_unknown_one(team):
    """The others would first ask for their body."""
    tried = 0
    for path, operations in api.get_openapi_schema()["paths"].items():
        for method, operation in operations.items():
            if "requestBody" not in operation:
                required = {
                    each["name"]: "1" for each in operation["parameters"] if each["in"] == "query" and each["required"]
                }
                address = re.sub(
                    r"\{\w+\}",
                    "1",
                    path.removeprefix("/api/v1").replace("{workspace}", team.name).replace("{medium}", "email"),
                )
                answer = team.owner.request(method, address, params=required | {"colour": "red"})
                assert refusal(answer, 422).startswith("There is no query parameter `colour`."), path
                tried += 1
    assert tried > 60


@pytest.mark.parametrize(
    ("path", "words"),
    [
        ("/flow-executions?stat=Failed", "Did you mean `state`?"),
        ("/flows?colour=red", "This route takes `limit`, `cursor`, `q` and `show`."),
        ("/flow-executions?state=Failed&state=Cancelled", "`state` takes one value"),
    ],
)
def test_the_refusal_says_what_to_write(admin, path, words):
    assert words in refusal(admin.get(path), 422)


def test_a_refused_request_does_nothing(admin):
    flow = admin.save_flow({"id": "nap", "kind": "sleep", "seconds": 1})
    answer = admin.post("/flow-executions?dry_run=true", json={"flow": flow})
    assert refusal(answer, 422).endswith("This route takes none.")
    assert admin.get("/flow-executions", params={"flow": flow}).json()["items"] == []


def test_a_stranger_is_turned_away_first(outsider, server):
    assert outsider.get(f"{server.url}/api/v1/workspaces/default/flows?colour=red").status_code == 404
