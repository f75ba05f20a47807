"""Running a model agent in the test's own process, against a scripted provider."""

import json

from console.presenters import receipts
from executions.actions.decisions import Decision, decide_approval
from executions.agents.clients import VENDORS
from executions.files.paths import flow_folder, log_file
from executions.models import Approval, Receipt
from executions.models.snapshots import steps_of
from flows.connections.providers import set_provider
from flows.definitions.versions import save_version
from tests.executions.by_hand import fresh, launch, work_until_idle
from tests.support.flow_builders import agent
from tests.support.model_server import KEY, PRICES


class Desk:
    def __init__(self, member, model):
        self.member, self.model = member, model
        self.set_provider("openai")

    def set_provider(self, kind, key=KEY, prices=PRICES):
        set_provider(self.member, "local", kind, self.model.provider(kind)["base_url"], key, prices)

    def become_vendor(self, monkeypatch, kind):
        """A provider with no `base_url`, whose vendor's address leads to the local server."""
        monkeypatch.setitem(VENDORS, kind, self.model.provider(kind)["base_url"])
        set_provider(self.member, "local", kind, "", KEY, PRICES)

    def save_agent(self, name="helper", **spec):
        document = {"metadata": {"name": name}, "spec": spec if "command" in spec else {"model": "local/small"} | spec}
        return save_version(self.member, "Agent", json.dumps(document)).definition.name

    def start(self, *replies, step=None, before=(), **spec):
        """A flow whose step `a` runs an agent with this spec. It is not retried unless `step` says so."""
        self.model.script(*replies or ["Done."])
        own = agent("a", self.save_agent(**spec), retry={"max": 0}) | (step or {})
        return Run(self.member, launch(self.member, *before, own))

    def run(self, *replies, **options):
        run = self.start(*replies, **options)
        work_until_idle()
        return run

    @property
    def last_told(self):
        """The whole of the latest request, as text."""
        return self.model.requests[-1].text


class Run:
    def __init__(self, member, execution):
        self.member, self.execution = member, execution

    @property
    def step(self):
        return steps_of(fresh(self.execution))["a"]

    @property
    def attempt(self):
        return self.execution.attempts.filter(step="a").latest("n")

    @property
    def folder(self):
        return flow_folder(self.execution)

    @property
    def log(self):
        return log_file(self.attempt).read_text() if log_file(self.attempt).exists() else ""

    @property
    def receipt(self):
        return receipts.receipt(Receipt.objects.get(attempt=self.attempt))

    @property
    def transcript(self):
        return receipts.transcript(Receipt.objects.get(attempt=self.attempt), 0, 500).items

    @property
    def call_states(self):
        return [call.state for call in self.receipt.tool_calls]

    @property
    def results(self):
        return [entry.text for entry in self.transcript if entry.kind == "tool_result"]

    @property
    def requests(self):
        return list(Approval.objects.filter(attempt__execution=self.execution, state="Pending").order_by("pk"))

    def decide(self, verdict="approve", **details):
        """Its first open request."""
        decide_approval(self.member, self.requests[0].name, Decision(verdict, **details))

    def everything_kept(self):
        return f"{self.log} {self.transcript} {self.receipt} {self.step}"
