"""Finding executions by their inputs, words and state."""

import random
from importlib import import_module
from urllib.parse import urlencode

import pytest
from django.apps import apps

from executions.actions import finding
from executions.actions.asks import Ask, ask
from executions.actions.control import cancel_execution, retry_what_failed
from executions.actions.keyed_events import send_keyed_event
from executions.actions.start import start_execution
from executions.models import SearchValue
from flows.definitions.versions import save_version
from flows.workspaces.accounts import add_user
from flows.workspaces.groups import set_group
from flows.workspaces.roles import Role
from flows.workspaces.secrets import set_secret
from tests.executions.by_hand import decide, fresh, launch, save, work_until_idle
from tests.support.flow_builders import approval, event, flow_source, script

INPUTS = [{"name": "order"}, {"name": "note"}]


@pytest.fixture
def find(send):
    def find(**query):
        names, cursor = [], ""
        while cursor is not None:
            page = send("GET", f"/flow-executions?{urlencode({'limit': 3, 'cursor': cursor, **query}, doseq=True)}")
            names, cursor = names + [item["metadata"]["name"] for item in page["items"]], page["next"]
        return names

    return find


def test_words_are_found_in_inputs_names_and_keys_and_only_in_the_workspace(member, find, send):
    flow = save(member, event(key="invoice-${{ inputs.order }}"), inputs=INPUTS, unique_key="sale/${{ inputs.order }}")
    wanted = start_execution(member, flow, {"order": "1234", "note": "For Zoë <zoe@example.com>"}).name
    start_execution(member, flow, {"order": "12345"})
    stranger = add_user("stranger", "other", Role.ADMIN)
    start_execution(stranger, save(stranger, approval(), inputs=INPUTS), {"order": "1234"})
    ask(member, Ask("May I?", {"order": "1234"}, {}, {}, {}))
    send_keyed_event(member, "go", "invoice-1234", "{}")

    for words in ("1234", "order 1234", "ZOË example.com", wanted, wanted[-6:], "sale/1234", "invoice-1234"):
        assert find(q=words) == [wanted], words
    assert find(input="order=1234") == [wanted]
    assert find(q="%") == find(q="123") == find(input="order=123") == find(input=["order=1234", "note=x"]) == []
    assert send("GET", "/flow-executions?q=12345")["items"][0]["glance"] == {"order": "12345", "note": ""}


def test_an_order_is_found_by_its_number_whatever_stands_before_that(member, find):
    flow = save(member, approval(), inputs=INPUTS)
    names = [start_execution(member, flow, {"order": each}).name for each in ("ORD-1234", "ORD1234", "#1234", "X12345")]
    assert (find(q="order 1234"), find(q="ord1234")) == (names[2::-1], [names[1]])


def test_the_failed_step_and_the_reason_follow_a_retry(member, find):
    once = "[ -e again ] || { touch again; exit 7; }"
    name = launch(member, script("charge", once, retry={"max": 0}), approval(needs=["charge"])).name
    work_until_idle()
    assert find(failed_step="charge") == find(q="charge 7") == [name]
    assert find(failed_step="ask") == []
    retry_what_failed(member, name)
    work_until_idle()
    assert find(failed_step="charge") == find(q="charge 7") == []
    assert find(q="waiting decision") == [name]


def test_a_secret_in_an_input_is_not_copied_to_the_index(member):
    set_secret(member, "KEY", "s3cretvalue")
    step = script("a", "true", {"env": {"KEY": "${{ secrets.KEY }}"}})
    start_execution(member, save(member, step, inputs=INPUTS), {"note": "use s3cretvalue"})
    stored = str(list(SearchValue.objects.values()))
    assert ("use ***" in stored, "s3cret" in stored) == (True, False)


def test_any_filter_gives_what_reading_every_row_would(member, find, monkeypatch):
    monkeypatch.setattr(finding, "_SAMPLE", 2)
    dice, people, rows = random.Random(1), [member, add_user("kim", "default", Role.EDITOR)], []
    for team in "ab":
        source = flow_source(approval(), name=f"of-{team}", inputs=INPUTS)
        save_version(member, "Flow", source.replace('"metadata": {', f'"metadata": {{"labels": {{"team": "{team}"}},'))
    for _ in range(24):
        starter, team, order, note = map(dice.choice, (people, "ab", "123", ["red", "blue"]))
        execution = start_execution(starter, f"of-{team}", {"order": order, "note": note})
        if dice.random() < 0.3:
            cancel_execution(member, execution.name)
        facts = {
            "flow": f"of-{team}",
            "label": f"team={team}",
            "input": f"order={order}",
            "q": note,
            "trigger": "manual",
        }
        rows.insert(0, (fresh(execution), facts | {"started_by": starter.user.username, "state": execution.state}))
    for _ in range(25):
        wanted = {key: dice.choice(rows)[1][key] for key in dice.sample(sorted(rows[0][1]), dice.randint(1, 3))}
        since = dice.choice(rows[12:])[0].created_at
        expected = [row.name for row, facts in rows if wanted.items() <= facts.items() and row.created_at >= since]
        assert find(**wanted, since=since.isoformat()) == expected, wanted
    assert find(trigger="webhook") == find(started_by="nobody") == []


def test_a_group_finds_the_executions_that_waited_for_it_to_the_end(member, find):
    for group in ("sre", "dba"):
        set_group(member, group, [member.user.username], None)
    flow = save(member, approval(approvers=["group:sre"]))
    decided = start_execution(member, flow, {}).name
    decide(member)
    cancel_execution(member, start_execution(member, flow, {}).name)
    start_execution(member, flow, {})
    assert (find(waited_for="group:sre"), find(waited_for="group:dba")) == ([decided], [])


def test_the_migration_indexes_a_failure_as_the_engine_does(member):
    def index():
        return set(SearchValue.objects.values_list("execution", "kind", "name", "value", "created_at", "follows_state"))

    step = script("a", "false", retry={"max": 1, "backoff_seconds": 0}, needs="ask")
    set_group(member, "sre", [member.user.username], None)
    start_execution(member, save(member, approval(approvers=["group:sre"]), step, inputs=INPUTS), {"order": "7"})
    decide(member)
    work_until_idle()
    before = index()
    SearchValue.objects.all().delete()
    import_module("executions.migrations.0002_release_0_2").index_for_search(apps, None)
    assert index() == before
    assert {"again", "voter", "group"} < {each[1] for each in before}
