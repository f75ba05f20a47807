"""No listing asks the database once for each row, and each stays under a ceiling."""

import json

from django.db import connection
from django.test.utils import CaptureQueriesContext

from console.api.root import api
from flows.models import Trigger
from flows.workspaces.accounts import add_user, create_service_account
from flows.workspaces.invitations import invite
from flows.workspaces.models import User
from flows.workspaces.roles import Role
from flows.workspaces.tokens import issue_token
from tests.executions.by_hand import decide, launch, save, work_until_idle
from tests.executions.worker.contracts.running import run
from tests.support.contract_builders import agent_source, shell
from tests.support.flow_builders import approval, call, script

WORKSPACE = "/api/v1/workspaces/{workspace}"
LISTINGS = {
    path.removeprefix(WORKSPACE)
    for path, methods in api.get_openapi_schema()["paths"].items()
    if methods.get("get", {}).get("operationId", "").startswith("list_") and path.startswith(WORKSPACE)
}
VARIANTS = (
    "/approvals?mine=true&q=run",
    "/approvals?mine=true",
    "/approvals?closed=true",
    "/flow-executions?state=Waiting",
    "/flow-executions?trigger=manual&q=flow",
)
MOST_QUERIES = 10


def grow(send, member, size):
    """Adds `size` rows to each listing. Returns each one's address, by its path."""
    triggers = [{"cron": f"{minute} 0 * * *"} for minute in range(size)]
    for name in (f"n{size}-{n}" for n in range(size)):
        add_user(name, "default", Role.EDITOR)
        send("POST", "/agents", {"source": agent_source(name, "true")})
        send("POST", "/agents", {"source": agent_source("agent", f"echo {name}")})
        invite(member, Role.VIEWER, "", days=1)
        create_service_account(member, f"s{name}", Role.VIEWER)
        issue_token(User.objects.get(username=f"default:sn{size}-0"), name)
        send("PUT", f"/secrets/{name.upper().replace('-', '_')}", {"value": "a long value"})
        send("PUT", f"/vars/{name.upper().replace('-', '_')}", {"value": "plain"})
        send("POST", "/runners", {"name": name, "labels": [name]})
        send("PUT", f"/environments/{name}", {"vars": {"REGION": "eu"}, "secrets": {"KEY": "a long value"}})
        send("PUT", f"/groups/{name}", {"members": [name, member.user.username]})
        send("POST", f"/events/paid?key={name}", {})
        send("PUT", f"/providers/{name}", {"kind": "openai", "base_url": "http://model.test"})
        send("PUT", f"/mcp-servers/{name}", {"command": ["true"]})
        send("PUT", f"/notifications/{name}", {"url": "json://hook.test", "topics": []})
        mount = {"datavolume_refs": [{"name": name, "mount_path": "/data"}]}
        launch(member, approval(id=name), script("a", "true", mount), approval(needs=[name]))
        decide(member, step=name)
        bulk = send("POST", "/bulk-actions", {"kind": "cancel", "filter": {}})["id"]
        send("POST", f"/bulk-actions/{bulk}/confirm")
        save(member, script("a", f"echo {name}"), name="flow", triggers=triggers)
    fan_out = launch(member, call("a", save(member, script("a")), for_each=json.dumps([*range(size)])))
    names = [f"d{n}" for n in range(size)]
    made = run(member, {"a": shell(f'echo x; touch {" ".join(names)}; cp d* "$1"', folders=names)})
    work_until_idle()
    particular = {
        "/flows/{name}": "/flows/flow",
        "/agents/{name}": "/agents/agent",
        "/drives/{name}": f"/drives/n{size}-0",
        "{trigger}": Trigger.objects.last().pk,
        "{bulk}": bulk,
        "{account}": f"default:sn{size}-0",
        "{artifact}": made.artifacts.get(key="d0").pk,
        "{name}/steps/{step}/items": f"{fan_out.name}/steps/a/items",
        "{name}": made.name,
        "{step}": "a",
        "log-matches": "log-matches?q=x",
    }
    addresses = {path: path for path in (*LISTINGS, *VARIANTS)}
    for general, value in particular.items():
        addresses = {path: address.replace(general, str(value)) for path, address in addresses.items()}
    return addresses


def test_a_listing_takes_few_queries_however_many_rows_it_has(send, member):
    def queries_of(address):
        # The first request also reads each new version, once for the life of the process.
        send("GET", address)
        with CaptureQueriesContext(connection) as queries:
            send("GET", address)
        return len(queries)

    few, more = ({path: queries_of(each) for path, each in grow(send, member, size).items()} for size in (1, 3))

    assert more == few
    assert {path: count for path, count in more.items() if count > MOST_QUERIES} == {}
