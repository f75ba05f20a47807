"""Which triggers of a new version are the old ones. What they do when they fire is tested with the executions."""

import pytest

from flows.definitions.drafts import plan_of_draft
from flows.definitions.triggers import paused_in_draft, set_pause
from flows.models import Trigger
from tests.executions.by_hand import save
from tests.support.flow_builders import approval, flow_source

NIGHTLY = {"cron": "0 2 * * *", "inputs": {"env": "test"}}


def pauses_after_saving(member, *triggers):
    spec = {"name": "report", "inputs": [{"name": "env"}]} | ({"triggers": list(triggers)} if triggers else {})
    foreseen = paused_in_draft(member, plan_of_draft(flow_source(approval(), **spec)))
    save(member, approval(), **spec)
    rows = Trigger.objects.filter(removed=False).order_by("position")
    assert foreseen == [row.position for row in rows if row.due_at is None]
    return [bool(row.paused_by) for row in rows]


@pytest.fixture
def paused(member):
    pauses_after_saving(member, NIGHTLY)
    set_pause(Trigger.objects.get(), member.user)


@pytest.mark.parametrize(
    ("change", "stays_paused"),
    [
        ({"cron": "30 3 * * *"}, True),
        ({"cron": "0 2 * * MON"}, True),
        ({"timezone": "Asia/Tokyo"}, True),
        ({"inputs": {"env": "prod"}}, True),
        ({"cron": "0 9 * * MON-FRI"}, False),
        ({"cron": "@hourly", "inputs": {"env": "prod"}}, False),
    ],
)
def test_an_edit_keeps_a_pause_and_a_new_schedule_inherits_none(member, paused, change, stays_paused):
    assert pauses_after_saving(member, NIGHTLY | change) == [stays_paused]


@pytest.mark.parametrize("between", [[], [{"cron": "0 9 * * MON"}]])
def test_restoring_a_version_keeps_its_pauses(member, paused, between):
    assert not any(pauses_after_saving(member, *between))
    assert pauses_after_saving(member, NIGHTLY) == [True]


@pytest.mark.parametrize("change", [{"cron": "0 3 * * *"}, {"inputs": {"env": "prod"}}])
def test_a_schedule_that_only_resembles_a_removed_one_is_new(member, paused, change):
    pauses_after_saving(member)
    assert pauses_after_saving(member, NIGHTLY | change) == [False]
