"""What happens on one node reaches the others, and PostgreSQL keeps what SQLite does."""

from concurrent.futures import ThreadPoolExecutor

from console.cluster_settings import CONNECTIONS
from tests.console.live.test_socket import open_socket, received
from tests.support.browser_session import BrowserSession
from tests.support.client import Execution, body_of, refusal, until
from tests.support.flow_builders import agent, call, event, script
from tests.support.server import unique

UNTIL_STOPPED = "trap 'touch stopped; exit' TERM; echo begun; while :; do sleep 0.05; done"


def test_a_cancel_reaches_programs_that_fill_every_slot(admins):
    flow = admins[0].save_flow(script("spin", UNTIL_STOPPED))
    executions = [Execution(admins[1], admins[0].start(flow).name) for _ in range(2)]
    for execution in executions:
        until(lambda each=execution: each.log("spin") == "begun\n", "its log")
    for execution in executions:
        body_of(execution.post("cancel"))
        until(lambda each=execution: each.file("stopped") is not None, "its program to stop")


def test_a_socket_hears_of_what_workers_do(cluster, admins):
    with open_socket(cluster.others[0], token=admins[0].token) as socket:
        execution = admins[0].launch(script("a"), script("b", needs=["a"]))
        execution.ended()
        last = body_of(admins[0].get(f"{execution.path}/history"))["items"][0]["seq"]

        assert [each["seq"] for each in received(socket, execution, last)] == list(range(1, last + 1))


def test_a_child_that_a_worker_starts_knows_its_address(cluster, admins):
    child = admins[0].save_flow(script("a"), outputs={"url": "${{ execution.url }}"})
    parent = admins[0].launch(script("a"), call("sub", child, needs=["a"]))

    url = parent.ended()["steps"]["sub"]["outputs"]["url"]
    assert url.partition("/w/")[0] in (cluster.url, cluster.others[0].url)


def test_requests_that_wait_hold_no_connection(admins):
    execution = admins[0].launch(event())
    with ThreadPoolExecutor(CONNECTIONS * 2) as threads:
        waiting = [threads.submit(execution.outcome) for _ in range(CONNECTIONS * 2)]
        body_of(admins[0].get(execution.path, params={"wait": 1}))
        body_of(execution.post("events/go"))

        assert {each.result() for each in waiting} == {"Succeeded"}


def test_keys_keep_their_order(admins):
    execution = admins[0].launch(script("a"), outputs={"zebra": "1", "b": "2", "aardvark": "3"})

    assert list(execution.ended()["outputs"]) == ["zebra", "b", "aardvark"]


def test_nul_and_broken_utf8_stop_nothing(cluster, admins):
    admin, garbage = admins[0], r"printf 'a\0b\377'"
    execution = admin.launch(
        agent("answers", admin.save_agent(unique("agent"), garbage)),
        script("prints", f"{garbage}; {garbage} >&2; exit 1", needs=["answers"]),
    )
    execution.ended()

    assert execution.states() == {"answers": "Succeeded", "prints": "Failed"}
    assert admin.launch(script("outputs", f'(printf key=; {garbage}) > "$SAYSO_OUTPUTS"')).outcome() == "Failed"
    for path in ("/flows/a%00b", "/flow-executions/a%00%FF", "/approvals/a%00", "/members/a%00"):
        refusal(admin.get(path), 404)
    for path, field in (("/flows", "q"), ("/flow-executions", "flow"), ("/flow-executions", "started_by")):
        assert body_of(admin.get(path, params={field: "a\0b"}))["items"] == []
    with BrowserSession(cluster.url) as browser:
        refusal(browser.sign_in("a\0b"), 422)
    cluster.run("audit", "verify")
