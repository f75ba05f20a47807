"""Finding requests, and deciding several together."""

from importlib import import_module

import pytest
from django.apps import apps

from executions.actions.asks import Ask, ask
from executions.actions.start import start_execution
from executions.models import RequestText, SearchValue
from flows.workspaces.accounts import add_user
from flows.workspaces.roles import Role
from flows.workspaces.secrets import set_secret
from tests.executions.by_hand import launch, save
from tests.support.flow_builders import approval, script

WS = "/api/v1/workspaces/default"
INPUTS = [{"name": "order"}, {"name": "note", "default": ""}]
USE = script("use", template={"env": {"KEY": "${{ secrets.KEY }}"}}, needs="ask")


@pytest.fixture
def find(client, member):
    client.force_login(member.user)

    def find(**query):
        """Every page of one row, so that each search is also paged."""
        found, cursor = [], ""
        while cursor is not None:
            page = client.get(f"{WS}/approvals", query | {"limit": 1, "cursor": cursor}).json()
            assert page["items"] or not page["next"]
            found, cursor = found + page["items"], page["next"]
        return found

    return find


def orders(requests):
    return sorted(each["glance"]["order"] for each in requests)


def decide_all(client, requests, verdict="approve"):
    read = [{"name": each["name"], "digest": each["digest"]} for each in requests]
    answer = client.post(f"{WS}/decisions", {"decision": verdict, "requests": read}, "application/json")
    return [each["refusal"] for each in answer.json()["items"]]


@pytest.fixture
def refunds(member):
    set_secret(member, "KEY", "s3cret-value")
    save(member, approval(target="Refund ${{ inputs.order }}?"), USE, name="refund", inputs=INPUTS)
    for order, note in (("1", "Straße 50%"), ("12", "x" * 300), ("3", "key s3cret-value"), ("4", "next-value")):
        start_execution(member, "refund", {"order": order, "note": note})


@pytest.mark.parametrize("view", [{}, {"mine": True}])
def test_requests_are_found_by_words_flow_input_and_label(member, refunds, find, view):
    ask(member, Ask("Drop it?", {"order": "12", "table": "Users"}, {"repo": "shop"}, {}, {}))
    launch(add_user("stranger", "other", Role.ADMIN), approval(), inputs=[{"name": "order", "default": "12"}])
    for query, expected in (
        ({"q": "STRASSE refund"}, ["1"]),
        ({"q": "%"}, ["1"]),
        ({"q": "users shop drop"}, ["12"]),
        ({"q": "users refund"}, []),
        ({"q": "\0"}, []),
        ({"input": "order=1"}, ["1"]),
        ({"input": "order=12"}, ["12", "12"]),
        ({"input": ["order=12", "note=" + "x" * 300]}, ["12"]),
        ({"input": "note=" + "x" * 301}, []),
        ({"label": "repo=shop"}, ["12"]),
        ({"flow": "refund"}, ["1", "12", "3", "4"]),
    ):
        assert (query, orders(find(**view, **query))) == (query, expected)


@pytest.mark.parametrize("view", [{}, {"mine": True}])
def test_a_search_finds_no_secret_even_one_that_was_set_later(member, refunds, find, view):
    assert "s3cret" not in str([*RequestText.objects.values(), *SearchValue.objects.values()])
    assert orders(find(**view, input="note=key ***")) == ["3"]
    assert orders(find(**view, q="next-v")) == ["4"]
    set_secret(member, "KEY", "next-value")
    assert find(**view, q="next-v") == find(**view, input="note=next-value") == []
    assert orders(find(**view, q="x")) == ["12"]
    assert "-value" not in str(find(**view))


def test_the_migration_indexes_as_a_new_request_is(refunds):
    def index():
        return {*RequestText.objects.values_list(), *SearchValue.objects.values_list("execution", "name", "value")}

    before = index()
    RequestText.objects.all().delete()
    SearchValue.objects.all().delete()
    import_module("executions.migrations.0002_release_0_2").index_for_search(apps, None)
    assert index() == before


@pytest.mark.parametrize("pairs", ["order", ["order=1", "order=2"]])
def test_an_input_that_is_no_pair_is_refused(client, find, pairs):
    assert "NAME=VALUE" in client.get(f"{WS}/approvals", {"input": pairs}).json()["detail"]


def test_each_of_several_is_decided_against_its_own_digest(member, client, refunds, find):
    launch(member, approval(fields=[{"name": "amount", "default": "5"}]), inputs=[{"name": "order", "default": "5"}])
    first, second, third, _, with_form = find(mine=True)
    swapped, absent = second | {"digest": first["digest"]}, first | {"name": "absent"}
    refusals = decide_all(client, [swapped, first, absent, with_form, third, first])
    reasons = ["digest differs", None, "no approval", "has a form", None, "already approved"]
    assert all(reason in given if reason else not given for reason, given in zip(reasons, refusals, strict=True))
    assert orders(find(decided_by="owner", closed=True)) == ["1", "3"]
    assert find(decided_by="another") == []

    client.force_login(add_user("viewer", "default", Role.VIEWER).user)
    assert "Only an editor" in decide_all(client, [second], "deny")[0]
