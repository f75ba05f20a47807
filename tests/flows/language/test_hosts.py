"""`network` as a list of hosts."""

import json

import pytest

from flows.language.preview import Known, Room, step_details, text_of
from flows.language.program import allows
from flows.language.proof.weakenings import weakenings
from flows.language.yaml_format.reader import read

LISTED = ["api.github.com", "*.example.com"]


def document(kind, spec):
    return read(json.dumps({"kind": kind, "metadata": {"name": "a"}, "spec": spec})).documents[0]


def flow(network, step="fetch"):
    return document("Flow", {"steps": [{"id": step, "kind": "run", "template": {"script": ":", "network": network}}]})


def agent(network):
    return document("Agent", {"model": "local/small", "tools": ["shell"], "network": network})


def test_a_step_and_an_agent_take_a_list():
    hosts = [*LISTED, "localhost", "203.0.113.1", "2001:db8::1"]
    assert flow(hosts).compiled.steps[0].program.network == agent(hosts).compiled.program.network == tuple(hosts)


@pytest.mark.parametrize(
    "network", [[], ["*"], ["https://a.test"], ["a.test:443"], ["a.*.test"], ["*.0.0.1"], ["10.0.0.0/8"], "a.test"]
)
def test_what_is_no_list_of_hosts_is_an_error(network):
    assert flow(network).compiled is None


@pytest.mark.parametrize(
    ("host", "is_allowed"),
    [
        *((host, True) for host in ("API.github.com", "api.github.com.", "a.b.example.com")),
        *((host, False) for host in ("github.com", "a.api.github.com", "example.com", "myexample.com")),
    ],
)
def test_what_a_list_allows(host, is_allowed):
    assert allows(LISTED, host) == is_allowed


@pytest.mark.parametrize(
    ("network", "shown"), [(LISTED, ["Only api.github.com, *.example.com"]), (False, ["None"]), (True, [])]
)
def test_a_request_shows_it(network, shown):
    details = step_details(flow(network).compiled.steps[0], Known(values={}, room=Room(10_000)))
    assert [text_of(each) for each in details if each.label == "Network"] == shown


@pytest.mark.parametrize(
    ("before", "after", "words"),
    [
        (LISTED, True, "any host. It could reach only `api.github.com` and `*.example.com`."),
        (
            ["a.example.com"],
            ["a.example.com", "*.example.com"],
            "`*.example.com`. It could reach only `a.example.com`.",
        ),
        (False, ["a.test"], "`a.test`. It had no network."),
    ],
)
def test_widening_is_a_weaker_version_and_narrowing_is_not(before, after, words):
    assert weakenings(flow(before).compiled, flow(after).compiled) == [f"`fetch` can now reach {words}"]
    assert weakenings(flow(before).compiled, flow(after, "get").compiled) == [f"`get` can now reach {words}"]
    assert weakenings(agent(before).compiled, agent(after).compiled) == [f"The agent can now reach {words}"]
    assert weakenings(flow(after).compiled, flow(before).compiled) == []
