"""The budgets of an execution and of a month, and spend in Insights."""

from datetime import timedelta
from importlib import import_module

import pytest
from django.apps import apps
from django.utils import timezone

from console.presenters.insights import insights
from console.schemas.insights import InsightsFilter
from executions.actions import finding
from executions.actions.channels import set_channel
from executions.actions.control import retry_step
from executions.actions.deletion import delete_execution
from executions.actions.finding import Filter, matching
from executions.agents.budgets import set_monthly_budget, this_month
from executions.insights.summaries import summarise
from executions.models import Delivery, MonthlySpend
from executions.notifications.outbox import Topic
from flows.base.errors import InvalidError
from tests.executions.by_hand import fresh, launch, save, work_until_idle
from tests.support.client import body_of
from tests.support.flow_builders import agent, call
from tests.support.model_server import calls

LOOP = calls("list_files")


@pytest.fixture
def warnings(member):
    set_channel(member, "money", "json://127.0.0.1:1", [Topic.BUDGET_WARNING])
    return lambda: list(Delivery.objects.order_by("pk").values_list("title", flat=True))


def test_an_executions_budget_covers_its_children_and_warns_once_before_it_stops(desk, warnings):
    desk.model.script("Done.")
    child = save(desk.member, agent("a", desk.save_agent()))
    root = launch(desk.member, call("each", child, for_each=str([*range(12)])), budget={"requests": 10})
    work_until_idle()
    assert (len(desk.model.requests), fresh(root).state) == (10, "Failed")
    assert warnings() == [f"Budget nearly spent: {root.name}"]
    assert "has used 8 of 10 requests" in Delivery.objects.get().body


def test_a_months_budget_outlasts_deletion_and_ends_with_the_month_or_a_higher_limit(desk, warnings, time_machine):
    set_monthly_budget(desk.member, 0.014, None)
    first = desk.run(LOOP)
    assert "the workspace has used $0.015 of $0.014" in first.step.reason
    assert warnings() == ["Budget nearly spent: default", "Budget spent: default"]
    delete_execution(desk.member, first.execution.name)
    second = desk.run()
    assert (len(desk.model.requests), second.step.state) == (5, "Failed")
    set_monthly_budget(desk.member, 0.016, None)
    retry_step(desk.member, second.execution.name, "a")
    work_until_idle()
    assert (second.step.state, desk.run().step.state) == ("Succeeded", "Failed")
    time_machine.move_to(timezone.now() + timedelta(days=32))
    assert desk.run().step.state == "Succeeded"


def test_a_model_with_no_price_cannot_slip_past_a_budget_in_dollars(desk):
    desk.set_provider("openai", prices={})
    with pytest.raises(InvalidError, match="price of local/small is not known"):
        launch(desk.member, call("sub", save(desk.member, agent("a", desk.save_agent()))), budget={"usd": 1})
    set_monthly_budget(desk.member, 5, None)
    assert ("price of this agent's model" in desk.run().step.reason, desk.model.requests) == (True, [])


def test_the_migration_counts_what_the_month_has_used(desk):
    desk.run(LOOP, "Done.")
    before = this_month(desk.member.workspace_id)
    MonthlySpend.objects.all().delete()
    import_module("executions.migrations.0002_release_0_2").add_up_months(apps, None)
    assert (this_month(desk.member.workspace_id), before[1].used.usd) == (before, 0.006)


def test_insights_counts_a_childs_spend_once(desk, time_machine, monkeypatch):
    desk.model.script("Done.")
    save(desk.member, agent("a", desk.save_agent("reader"), for_each="[1, 2]"), name="child")
    launch(desk.member, agent("a", desk.save_agent("writer")), call("sub", "child"), name="parent")
    work_until_idle()
    time_machine.move_to(timezone.now() + timedelta(days=2))
    summarise()
    for flow, dollars in (("child", 0.006), ("parent", 0.009), ("", 0.009)):
        found = insights(desk.member.workspace, InsightsFilter(flow=flow))
        assert (found.spend.usd, found.total.runs) == (dollars, 1)
    rows = (*found.spend_by_flow, *found.spend_by_agent, *found.spend_by_model)
    assert [(each.name, each.requests) for each in rows] == [
        ("child", 2),
        ("parent", 1),
        ("reader", 2),
        ("writer", 1),
        ("local/small", 3),
    ]
    wanted = (Filter(agent="writer"), Filter(agent="reader"), Filter(model="local/small"), Filter(model="other/small"))
    for most_listed in (10, 0):
        monkeypatch.setattr(finding, "_MOST_LISTED", most_listed)
        assert [len(matching(desk.member, each, 10)) for each in wanted] == [1, 2, 2, 0]


@pytest.mark.parametrize("whose", ["execution", "month"])
def test_agents_side_by_side_pass_a_budget_by_at_most_one_reply(server, model, whose):
    workspace = f"budget-{whose}"
    admin = server.client(server.add_user("admin", workspace), workspace)
    model.script(LOOP)
    body_of(admin.put("/providers/local", json=model.provider("openai")))
    body_of(admin.post("/agents", json={"metadata": {"name": "helper"}, "spec": {"model": "local/small"}}))
    body_of(admin.put("/budget", json={"usd": 0.02} if whose == "month" else {}))
    steps = (
        agent("own", "helper", for_each="[1, 2]"),
        call("sub", admin.save_flow(agent("a", "helper")), for_each="[1, 2]"),
    )
    spec = {"budget": {"usd": 0.02}} if whose == "execution" else {}
    ended = admin.launch(*steps, on_failure="continue", **spec).ended()
    budget = body_of(admin.get("/budget"))
    assert (len(model.requests), ended["usage"]["usd"], budget["usage"]["usd"]) == (7, 0.021, 0.021)
    assert "is spent" in (ended["budget_warning"] or budget["warning"])
