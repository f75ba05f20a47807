"""What a stored version means."""

import pytest

from executions.actions.trials import try_draft
from flows.base.errors import InvalidError
from flows.compiled import plan_of
from flows.definitions.versions import save_version
from tests.support.flow_builders import approval, flow_source


def test_a_version_that_was_rolled_back_lends_its_meaning_to_no_later_one(member):
    draft = "metadata: {name: draft}\nspec: {command: env, env: {KEY: '${{ secrets.MISSING }}'}}"
    with pytest.raises(InvalidError, match="MISSING"):
        try_draft(member, draft, "Go.")
    for name in ("first", "second"):
        plan = plan_of(save_version(member, "Flow", flow_source(approval("ask"), name=name)).pk)
        assert (plan.name, list(plan.by_id)) == (name, ["ask"])
