"""Every route in the OpenAPI document, tried as each role, as an outsider and as nobody."""

from contextlib import ExitStack

import httpx
import pytest

from console.api.root import api
from tests.support.browser_session import BrowserSession
from tests.support.client import LOCAL, Client, body_of, refusal
from tests.support.contract_builders import shell
from tests.support.flow_builders import agent, approval, event, flow_document, flow_source, script
from tests.support.programs import require
from tests.support.server import unique
from tests.support.toml_builders import flow as toml_flow

ROLES = ("viewer", "editor", "admin")
# The lowest role that may use each route. A new route fails the first test until it is listed here.
LOWEST_ROLE = {
    "viewer": """
        list_flows get_flow list_flow_versions get_flow_version get_flow_usage list_examples
        analyze edit get_language complete hover list_offers get_case_form rehearse
        list_agents get_agent list_agent_versions get_agent_version get_agent_choices get_receipt get_transcript
        list_executions get_execution list_history list_items get_logs list_log_matches get_answer list_artifacts
        get_json get_json_value
        get_insights export_insights get_budget
        get_flow_callers get_agent_callers list_bulk_actions get_bulk_action list_bulk_targets
        get_item_run ask cancel_ask
        get_inbox list_approvals get_approval get_briefing get_shown_file decide decide_several withdraw list_members
        list_triggers list_firings preview_schedule preview_pauses list_weakenings list_documents list_variables
        list_keyed_events list_groups get_group set_delegate delete_delegate
    """,
    "editor": """
        backtest_flow save_flow save_agent try_agent start cancel retry send_event list_files get_file list_secrets
        upload list_entries view_artifact download_artifact compare_artifacts
        get_published download_published download_working_tree pause_trigger
        list_drives list_drive_files get_drive_file list_environments get_environment list_runners get_runner
        send_keyed_event delete_keyed_event
        pause_flow resume_flow pause_execution resume_execution apply
        archive_flow unarchive_flow rename_flow archive_agent unarchive_agent rename_agent
        propose_bulk_action propose_backfill confirm_bulk_action stop_bulk_action
    """,
    "admin": """
        delete_execution set_member remove_member set_group delete_group reassign
        list_providers set_provider delete_provider try_provider
        list_mcp_servers set_mcp_server delete_mcp_server try_mcp_server
        list_channels set_channel delete_channel try_channel set_budget
        get_member disable_member enable_member create_password_link
        list_invitations create_invitation revoke_invitation set_secret delete_secret list_audit export_audit
        list_audit_actors get_provider_dependents get_mcp_server_dependents get_secret_dependents preview_protection
        list_service_accounts create_service_account list_service_tokens create_service_token revoke_service_token
        set_token_approvers
        reveal_webhook_token vouch_for_drive vouch_for_flow vouch_for_agent get_vouching_rights set_vouching_rights
        set_variable delete_variable get_variable_dependents
        set_environment delete_environment get_environment_dependents preview_environment_protection
        create_runner change_runner revoke_runner preview_runner_protection
    """,
}
NEEDS = {operation: role for role, operations in LOWEST_ROLE.items() for operation in operations.split()}
OPEN_TO_ALL = {
    "get_session",
    "sign_in",
    "sign_out",
    "set_password",
    "preview_password_link",
    "get_json_schema",
    "start_sso",
    "preview_invitation",
    "sign_up",
}
FOR_ANY_ACCOUNT = {
    "list_tokens",
    "create_token",
    "revoke_token",
    "change_password",
    "connect_sso",
    "create_workspace",
    *("get_contacts", "choose_topics", "send_test_message"),
    *("mail_email_code", "verify_email", "begin_slack_link", "remove_contact"),
    "accept_invitation",
}
NO_WORKSPACE = OPEN_TO_ALL | FOR_ANY_ACCOUNT
# These give a way in, so no token will do.
NEED_A_SIGN_IN = {
    "create_token",
    "change_password",
    "connect_sso",
    "accept_invitation",
    *("mail_email_code", "verify_email", "begin_slack_link", "remove_contact"),
    "create_invitation",
    "create_password_link",
    "create_service_token",
    "set_token_approvers",
    "reveal_webhook_token",
}
ROUTES = {
    operation["operationId"]: (method, path.removeprefix("/api/v1/workspaces/{workspace}"))
    for path, operations in api.get_openapi_schema()["paths"].items()
    for method, operation in operations.items()
}


def publishing_execution(client):
    outputs = {"note": {"from": "a.note", "path": "a/answer.md"}}
    source = toml_flow({"a": shell('touch "$1"', makes=["note"])}, name=unique("publisher"), outputs=outputs)
    saved = body_of(client.post("/flows", json={"entry": "flow.toml", "files": {"flow.toml": source}}))
    return client.start(saved["metadata"]["name"]).ended()


@pytest.fixture(scope="module")
def world(server, admin):
    """Real things for the routes' paths to name, so that a refusal is never a mere miss."""
    helper = admin.save_agent(unique("agent"), "echo Done.; echo [1] > $SAYSO_JSON")
    execution = admin.launch(
        agent("a", helper),
        approval(needs=["a"], approvers=["role:viewer"], files=["a/answer.md"]),
        event(),
        script("each", "echo ${{ item }}", for_each="[1]"),
        triggers=[{"webhook": "push", "secret": "ACCESS"}],
    )
    request, stored = execution.approval(), execution.read()
    service = body_of(admin.post("/service-accounts", json={"name": unique("ci"), "role": "viewer"}))
    body_of(admin.put("/secrets/ACCESS", json={"value": unique("value")}))
    body_of(admin.put("/vars/ACCESS", json={"value": "plain"}))
    body_of(admin.put("/environments/access", json={}))
    runner = body_of(admin.post("/runners", json={"name": unique("runner"), "labels": ["access"]}))["name"]
    body_of(admin.put("/groups/access", json={}))
    body_of(admin.put("/providers/access", json={"kind": "openai", "base_url": server.url}))
    body_of(admin.put("/mcp-servers/access", json={"command": ["true"]}))
    published = publishing_execution(admin)
    drive = unique("drive")
    in_drive = admin.launch(script("a", "touch note"), drive=drive).ended()["metadata"]["name"]
    artifact = published["published"][0]["artifact"]["id"]
    return {
        "artifact": artifact,
        "for": {name: {"name": published["metadata"]["name"]} for name in ("get_published", "download_published")}
        | {"get_item_run": {"step": "each"}}
        | {"get_drive_file": {"path": f"{in_drive}/note"}},
        "drives": drive,
        "providers": "access",
        "mcp-servers": "access",
        "account": service["username"],
        "secrets": "ACCESS",
        "vars": "ACCESS",
        "environments": "access",
        "groups": "access",
        "runners": runner,
        "events": "paid",
        "id": 0,
        "bulk": body_of(admin.post("/bulk-actions", json={"kind": "retry", "filter": {"name": "none"}}))["id"],
        "trigger": body_of(admin.get(f"/flows/{stored['spec']['flow']}/triggers"))["items"][0]["id"],
        "flows": stored["spec"]["flow"],
        "agents": helper,
        "flow-executions": execution.name,
        "approvals": request["name"],
        "run": stored["receipts"][0]["run"],
        "username": server.add_user("viewer"),
        "step": "a",
        "path": "a/answer.md",
        "event": "go",
        "n": 1,
        "medium": "email",
    }


@pytest.fixture(scope="module")
def signed_in(server, viewer, editor):
    """A browser for each role."""
    names = {"viewer": viewer.name, "editor": editor.name, "admin": server.add_user("admin")}
    with ExitStack() as stack:
        browsers = {role: stack.enter_context(BrowserSession(server.url)) for role in ROLES}
        for role, browser in browsers.items():
            body_of(browser.sign_in(names[role]))
            browser.base_url = f"{server.url}/api/v1/workspaces/default"
        yield browsers


def address(world, operation, **names):
    _, path = ROUTES[operation]
    path += "?since={artifact}" * (operation == "compare_artifacts") + "?q=a" * (operation == "list_log_matches")
    path += "?item=1" * (operation == "get_item_run")
    return path.format_map(world | {"name": world.get(path.split("/")[1])} | world["for"].get(operation, {}) | names)


def attempt(client, world, operation, **names):
    method, path = ROUTES[operation][0], address(world, operation, **names)
    # No route accepts this body, and it is read only once the role has passed, so nothing is changed.
    return client.request(method, path, json=None if method in ("get", "delete") else [])


def test_every_route_has_a_stated_role():
    assert ROUTES.keys() == NEEDS.keys() | NO_WORKSPACE


@pytest.mark.parametrize("operation", NEEDS)
def test_each_role_gets_as_far_as_it_should(request, world, signed_in, operation):
    for role in ROLES:
        client = signed_in[role] if operation in NEED_A_SIGN_IN else request.getfixturevalue(role)
        if ROLES.index(role) < ROLES.index(NEEDS[operation]):
            assert attempt(client, world, operation).status_code == 403
        elif ROUTES[operation][0] == "get":
            assert attempt(client, world, operation).status_code == 200
        else:
            assert attempt(client, world, operation, name="absent", username="absent", bulk=0).status_code in (404, 422)


@pytest.mark.parametrize("operation", NEEDS)
def test_strangers_get_nowhere(server, outsider, world, operation):
    elsewhere = attempt(Client(server.url, "", outsider.token, "default"), world, operation)
    nowhere = attempt(Client(server.url, "", outsider.token, "absent"), world, operation)
    assert (elsewhere.status_code, elsewhere.text) == (404, nowhere.text.replace("absent", "default"))
    assert attempt(Client(server.url, "", "sayso_wrong"), world, operation).status_code == 401
    with httpx.Client(base_url=f"{server.url}/api/v1/workspaces/default", **LOCAL) as nobody:
        assert attempt(nobody, world, operation).status_code == 401


@pytest.mark.parametrize("operation", sorted(FOR_ANY_ACCOUNT))
def test_an_accounts_own_routes_need_an_account(server, world, operation):
    with httpx.Client(base_url=server.url, **LOCAL) as nobody:
        assert attempt(nobody, world, operation).status_code == 401


@pytest.mark.parametrize("operation", sorted(NEED_A_SIGN_IN))
def test_a_token_makes_no_credentials(server, admin, world, operation):
    base_url = admin.base_url if operation in NEEDS else server.url
    with httpx.Client(base_url=base_url, headers=admin.headers, **LOCAL) as client:
        assert "A token cannot" in refusal(attempt(client, world, operation), 403)


# A PUT may make what its path names, and any workspace may be sent an event of any name.
@pytest.mark.parametrize(
    "operation",
    [name for name in NEEDS if "{" in ROUTES[name][1] and ROUTES[name][0] != "put" and name != "send_keyed_event"],
)
def test_a_name_from_another_workspace_does_not_exist(team, world, operation):
    method, path = ROUTES[operation][0], address(world, operation)
    body = {
        "backtest_flow": {"source": flow_source(script("a"))},
        "decide": {"decision": "approve"},
        "create_service_token": {"name": "mine"},
        "pause_trigger": {"paused": True},
        "rename_flow": {"to": "mine"},
        "rename_agent": {"to": "mine"},
        "propose_backfill": {"since": "2020-01-01T00:00:00Z"},
        "preview_protection": {},
        "preview_runner_protection": {},
        "change_runner": {},
        "reassign": {"to": ["role:admin"]},
        "preview_environment_protection": {},
    }.get(operation)
    assert team.owner.request(method, team.path + path, json=body).status_code == 404


def test_listings_and_references_stay_inside_the_workspace(outsider, world):
    for path, query in [("/flows", {"q": world["flows"]}), ("/agents", {}), ("/approvals", {"mine": True})]:
        assert body_of(outsider.get(path, params=query))["items"] == []
    assert body_of(outsider.get("/flow-executions", params={"flow": world["flows"]}))["items"] == []
    flow = outsider.save_flow(agent("a", world["agents"]))
    assert outsider.post("/flow-executions", json={"flow": flow}).status_code == 422


def test_workspaces_have_their_own_flows_and_drives_under_the_same_names(admin, outsider):
    require("bwrap", "apt-get install bubblewrap")
    name, mount = unique("same"), {"datavolume_refs": [{"name": unique("drive"), "mount_path": "/data"}]}
    for client in (admin, outsider):
        step = script("a", f"ls /data; touch /data/{client.name}", mount)
        assert body_of(client.post("/flows", json=flow_document(step, name=name)))["version"] == 1
        execution = client.start(name)
        assert (execution.outcome(), execution.log("a")) == ("Succeeded", "")


def test_a_change_of_role_holds_from_the_next_request(server, admin):
    person = server.client(server.add_user("editor"))
    request = admin.launch(approval()).approval()
    body_of(admin.put(f"/members/{person.name}", json={"role": "viewer"}))
    assert person.decide(request).status_code == 403
    body_of(admin.delete(f"/members/{person.name}"))
    assert person.get("/flows").status_code == 404


def test_a_workspace_keeps_an_admin(outsider):
    assert outsider.put(f"/members/{outsider.name}", json={"role": "editor"}).status_code == 409
    assert outsider.delete(f"/members/{outsider.name}").status_code == 409
