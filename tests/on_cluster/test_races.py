"""Requests that reach different servers at the same moment have the effect of one after another."""

import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial

import pytest

from tests.support.browser_session import BrowserSession
from tests.support.client import Client, body_of
from tests.support.flow_builders import approval, event, flow_document, script
from tests.support.server import PASSWORD, unique


def together(*requests):
    start = threading.Barrier(len(requests))

    def send(request):
        start.wait()
        return request()

    with ThreadPoolExecutor(len(requests)) as threads:
        return list(threads.map(send, requests))


def statuses(responses):
    return Counter(response.status_code for response in responses)


@pytest.fixture
def browsers(cluster):
    with ExitStack() as stack:
        yield [stack.enter_context(BrowserSession(server.url)) for server in [cluster, *cluster.others] * 8]


def test_nodes_that_start_together_set_up_once(admins):
    assert [each["username"] for each in body_of(admins[0].get("/members"))["items"]] == ["admin"]
    assert len(body_of(admins[1].get("/flow-executions", params={"flow": "expense-report"}))["items"]) == 1


def test_saves_get_a_number_each_and_leave_the_audit_chain_whole(cluster, admins):
    name = unique("flow")
    documents = [flow_document(event(), name=name, description=f"Save {n}") for n in range(12)]
    saves = together(*(partial(admins[n % 2].post, "/flows", json=each) for n, each in enumerate(documents)))

    assert sorted(body_of(each)["version"] for each in saves) == list(range(1, 13))
    cluster.run("audit", "verify")


def test_a_key_starts_one_execution(admins):
    request = {"json": {"flow": admins[0].save_flow(event())}, "headers": {"Idempotency-Key": unique("key")}}
    starts = together(*(partial(admin.post, "/flow-executions", **request) for admin in admins * 6))

    assert len({body_of(each)["metadata"]["name"] for each in starts}) == 1


def test_a_request_is_decided_once(admins):
    request = admins[0].launch(approval()).approval()
    decisions = together(
        *(partial(admin.decide, request, verdict) for admin in admins for verdict in ("approve", "deny"))
    )

    assert statuses(decisions) == {200: 1, 409: 3}


def test_two_admins_cannot_each_leave_the_other_as_the_last(cluster):
    workspace = unique("pair")
    first, second = (cluster.client(cluster.add_user("admin", workspace), workspace) for _ in range(2))
    pair = first, Client(cluster.others[0].url, second.name, second.token, workspace)
    for _ in range(5):
        changes = together(*(partial(each.put, f"/members/{each.name}", json={"role": "viewer"}) for each in pair))
        assert statuses(changes) == {200: 1, 409: 1}
        left, stayed = pair if changes[0].is_success else reversed(pair)
        body_of(stayed.put(f"/members/{left.name}", json={"role": "admin"}))


def test_an_invitation_lets_one_person_in(team, browsers):
    account = {"token": team.invite(), "password": PASSWORD}
    sign_ups = together(
        *(
            partial(each.post, "/invitation/sign-up", json=account | {"username": unique("new")})
            for each in browsers[:4]
        )
    )

    assert statuses(sign_ups) == {200: 1, 404: 3}


def test_guesses_sent_together_gain_nothing(browsers):
    def allowed(guesses):
        return sum(response.status_code != 429 for response in guesses)

    first, second = unique("absent"), unique("absent")
    one_by_one = allowed([each.sign_in(first) for each in browsers])

    assert allowed(together(*(partial(each.sign_in, second) for each in browsers))) == one_by_one < len(browsers)


def test_waits_and_events_that_come_together_each_find_one_another(admins):
    name = unique("paid")
    # Behind a program, so that a worker opens the wait, beside the sender and not in turn with it.
    steps = script("a"), event(name=name, key="${{ inputs.order }}", needs=["a"])
    flow = admins[0].save_flow(*steps, inputs=[{"name": "order"}])
    starts = [partial(admins[n % 2].start, flow, order=str(n % 3)) for n in range(9)]
    sends = [partial(admins[n % 2].post, f"/events/{name}", params={"key": n % 3}, json={"n": n}) for n in range(9)]
    executions = together(*starts, *sends)[:9]

    taken = [int(each.ended()["steps"]["wait"]["outputs"]["n"]) for each in executions]
    assert (sorted(taken), [n % 3 for n in taken]) == (list(range(9)), [0, 1, 2] * 3)


def test_starts_with_one_unique_key_make_one_execution(admins):
    flow = admins[0].save_flow(event(), inputs=[{"name": "order"}], unique_key="${{ inputs.order }}")
    started = together(*(partial(admins[n % 2].start, flow, order="A") for n in range(8)))
    assert len({each.name for each in started}) == 1
