import hmac
import json

import pytest

from flows.workspaces.secrets import set_secret
from tests.executions.by_hand import save
from tests.support.flow_builders import approval

SECRET = "a-long-random-value"


def signature(body, secret=SECRET):
    return {"X-Hub-Signature-256": "sha256=" + hmac.new(secret.encode(), body, "sha256").hexdigest()}


@pytest.fixture
def hook(member, client):
    """Saves a flow with a webhook, and gives the means to call that."""
    set_secret(member, "HOOK", SECRET)

    def deliver(body=b"{}", headers=None, *, proof=None, kind="application/json", path="default/deploy/push"):
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        headers = (signature(body) if proof is None else proof) | (headers or {})
        return client.generic("POST", f"/hooks/{path}", body, content_type=kind, headers=headers)

    def make(*steps, value="fixed", by=member, spec=None, **fields):
        trigger = {"webhook": "push", "secret": "HOOK", "inputs": {"value": value}} | fields
        triggers = [trigger, {"webhook": "other", "secret": "HOOK", "inputs": {"value": "other"}}]
        spec = {"inputs": [{"name": "value"}], "triggers": triggers} | (spec or {})
        save(by, *(steps or [approval()]), name="deploy", **spec)
        return deliver

    return make
