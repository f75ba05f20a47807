"""The limits on a webhook's body. What a delivery does is tested with the triggers."""

import pytest

from flows.workspaces.secrets import set_secret
from tests.executions.by_hand import save
from tests.support.flow_builders import approval


@pytest.mark.parametrize(("count", "status"), [(250_000, 202), (250_001, 422)])
def test_a_body_may_hold_250_000_values(member, client, count, status):
    set_secret(member, "HOOK", "a-long-random-value")
    trigger = {"webhook": "push", "secret": "HOOK", "when": "body.0 == 1"}
    save(member, approval(), name="deploy", triggers=[trigger])
    proof = {"Authorization": "Bearer a-long-random-value"}
    answer = client.post("/hooks/default/deploy/push", [1] * count, content_type="application/json", headers=proof)
    assert answer.status_code == status
