"""One person's view of a running server, through its API."""

import time
import uuid

import httpx

from tests.support.flow_builders import flow_document

ENDED = ("Succeeded", "Failed", "Cancelled")
# For an httpx client of a local server. To read the certificate authorities takes longer than most tests' requests.
LOCAL = {"trust_env": False, "verify": False}


def until(probe, what="the condition"):
    """Returns the first true value of `probe`. The limit only keeps a broken test from hanging."""
    deadline = time.monotonic() + 60
    while not (value := probe()):
        assert time.monotonic() < deadline, f"Gave up waiting for {what}."
        time.sleep(0.03)
    return value


def body_of(response):
    assert response.is_success, f"{response.status_code}: {response.text[:1000]}"
    return response.json() if response.content else None


def refusal(response, status):
    """The detail of an error that must have this status."""
    assert response.status_code == status, f"{response.status_code}: {response.text[:1000]}"
    return response.json()["detail"]


class Client(httpx.Client):
    def __init__(self, url, name, token, workspace="default"):
        super().__init__(
            base_url=f"{url}/api/v1/workspaces/{workspace}",
            headers={"Authorization": f"Bearer {token}"},
            timeout=90,
            **LOCAL,
        )
        self.url, self.name, self.token, self.workspace = url, name, token, workspace

    @property
    def cli_env(self):
        return {"SAYSO_URL": self.url, "SAYSO_TOKEN": self.token, "SAYSO_WORKSPACE": self.workspace}

    def save_flow(self, *steps, **spec):
        """Returns the flow's name."""
        return body_of(self.post("/flows", json=flow_document(*steps, **spec)))["metadata"]["name"]

    def save_agent(self, name, script, **spec):
        document = {"metadata": {"name": name}, "spec": {"command": ["sh", "-c", script]} | spec}
        return body_of(self.post("/agents", json=document))["metadata"]["name"]

    def add_provider(self, model_server, kind="openai"):
        """Returns the provider's name."""
        return body_of(self.put(f"/providers/local-{uuid.uuid4().hex[:8]}", json=model_server.provider(kind)))["name"]

    def save_model_agent(self, provider, **spec):
        """Returns the agent's name."""
        document = {
            "metadata": {"name": f"agent-{uuid.uuid4().hex[:8]}"},
            "spec": {"model": f"{provider}/small"} | spec,
        }
        return body_of(self.post("/agents", json=document))["metadata"]["name"]

    def start(self, flow, **inputs):
        started = body_of(self.post("/flow-executions", json={"flow": flow, "inputs": inputs}))
        return Execution(self, started["metadata"]["name"])

    def launch(self, *steps, **spec):
        """Saves a flow and starts it."""
        return self.start(self.save_flow(*steps, **spec))

    def decide(self, approval, decision="approve", **body):
        return self.post(f"/approvals/{approval['name']}/decision", json={"decision": decision} | body)


class Execution:
    def __init__(self, client, name):
        self.client, self.name, self.path = client, name, f"/flow-executions/{name}"

    def read(self):
        return body_of(self.client.get(self.path))

    def states(self):
        return {id: step["state"] for id, step in self.read()["steps"].items()}

    def ended(self):
        execution = body_of(self.client.get(self.path, params={"wait": 60}))
        assert execution["status"]["state"] in ENDED, (execution["status"], self.states())
        return execution

    def outcome(self):
        return self.ended()["status"]["state"]

    def approval(self):
        """Its open request, once there is one."""
        query = {"execution": self.name, "state": "Pending"}
        return until(lambda: body_of(self.client.get("/approvals", params=query))["items"], "an approval")[0]

    def child(self, step, attempt=1):
        found = until(lambda: self.read()["steps"][step]["attempts"][attempt - 1 :], "a child")
        return Execution(self.client, found[0]["name"])

    def log(self, step, **params):
        return self.client.get(f"{self.path}/steps/{step}/logs", params=params).raise_for_status().text

    def file(self, path):
        """The text of a file under /flow, or None."""
        response = self.client.get(f"{self.path}/files/{path}")
        return None if response.status_code == 404 else response.raise_for_status().text

    def post(self, action, **options):
        return self.client.post(f"{self.path}/{action}", **options)
