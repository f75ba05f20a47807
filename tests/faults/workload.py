"""The mix of executions, and the people and programs that drive them through whichever server answers."""

import hashlib
import hmac
import json
import random
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import httpx

from tests.faults.witness import HELD, PAY, PROGRAM
from tests.support.client import ENDED, body_of
from tests.support.flow_builders import approval, call, event, flow_document, http, sleep

# Far more than the longest outage. It only keeps a broken run from hanging.
PATIENCE_SECONDS = 240
_HOOK_SECRET = "the sender's secret"
_GROUPS = ("payers", "stand-ins")

# For each kind of ticket: its flow, and how it must end.
KINDS = {
    "chain": ("chain", "Succeeded"),
    "fan": ("fan", "Succeeded"),
    "nap": ("nap", "Succeeded"),
    "child": ("parent", "Succeeded"),
    "each": ("each", "Succeeded"),
    "items": ("items", "Succeeded"),
    "paused": ("chain", "Succeeded"),
    "asked": ("chain", "Succeeded"),
    "keyed": ("keyed", "Succeeded"),
    "queued": ("one-at-a-time", "Succeeded"),
    "event": ("event", "Succeeded"),
    "webhook": ("chain", "Succeeded"),
    "approved": ("guarded", "Succeeded"),
    "denied": ("guarded", "Failed"),
    "withdrawn": ("guarded", "Cancelled"),
    "cancelled": ("holding", "Cancelled"),
    "child-cancelled": ("holding-parent", "Cancelled"),
    "paid": ("paying", "Succeeded"),
    "paid-over-http": ("paying-over-http", "Succeeded"),
    "paid-by-approved-child": ("approving-parent", "Succeeded"),
    "approved-and-paid-in-child": ("paying-parent", "Succeeded"),
}
# The step that runs a program for each of three items.
MANY = "many"
# These end as their one attempt to pay does.
PAYMENTS = [kind for kind in KINDS if "paid" in kind]


@dataclass
class Ticket:
    """One execution, and what was asked of it and accepted."""

    id: str
    kind: str
    execution: str = ""
    # When the request that lets its last step run was first sent.
    allowed_at: float | None = None
    # From when to when it was surely paused.
    paused: tuple[float, float] = (0, 0)

    @property
    def path(self):
        return f"/flow-executions/{self.execution}"


def flows(witness, runner):
    """Each comes after those that it calls."""

    placed = {"runner": runner} if runner else {}

    def step(id, *needs, saw=None, by="outputs", **env):
        handed = " ".join(f"{need}=${{{{ steps.{need}.{by}.attempt }}}}" for need in needs) if saw is None else saw
        env |= {"WITNESS": "${{ vars.WITNESS }}", "TICKET": "${{ inputs.ticket }}", "SAW": handed}
        env |= {"CHECKS_FILES": "yes"} if runner else {}
        template = {"command": ["bash", "-c", PROGRAM], "env": env, "grace_seconds": 1}
        retry = {"max": 10, "backoff_seconds": 1}
        return {"id": id, "kind": "run", "needs": list(needs), "template": template, "retry": retry} | placed

    def flow(name, *steps, **spec):
        return flow_document(*steps, name=name, inputs=[{"name": "ticket", "required": True}], **spec)

    def around(name, middle, saw="", **spec):
        return flow(name, step("first"), middle | {"needs": ["first"]}, step("last", middle["id"], saw=saw), **spec)

    def approved(name, middle):
        first, later = ([f"group:{each}"] for each in _GROUPS)
        ask = approval(needs=["first"], approvers=first, escalate=[{"after_seconds": 1, "to": later}])
        return flow(name, step("first"), ask, middle | {"needs": ["ask"]}, step("last", middle["id"], saw=""))

    pay = {field: value for field, value in step(PAY).items() if field != "retry"}
    pay_url = f"http://{witness.place.replace('/', ':')}/${{{{ inputs.ticket }}}}/${{{{ execution.name }}}}/{PAY}/1"
    pay_over_http = http(pay_url, PAY, method="POST", environment="production", timeout_seconds=PATIENCE_SECONDS)
    key, event_seen = "${{ inputs.ticket }}", "event=${{ steps.wait.outputs.ticket }}"
    ticket = {"ticket": key}
    hook = {"webhook": "start", "secret": "HOOK", "inputs": {"ticket": "${{ body.ticket }}"}}
    return [
        flow("chain", step("first"), step("second", "first"), step("last", "second"), triggers=[hook]),
        flow("fan", step("first"), *(step(id, "first") for id in "abc"), step("last", *"abc", by="json")),
        flow("item", step("item")),
        around("nap", sleep()),
        around("parent", call("call", "chain", inputs=ticket)),
        around("each", call("call", "item", inputs=ticket, for_each="[1, 2, 3]", max_parallel=2)),
        flow("one-at-a-time", step("first"), step("last", "first"), concurrency={"limit": 1}),
        around("items", step(MANY, saw="", ITEM="${{ item }}") | {"for_each": "[1, 2, 3]", "max_parallel": 2}),
        around("event", event(), saw=event_seen),
        around("keyed", event(key=key), saw=event_seen, unique_key=key),
        around("guarded", approval()),
        flow("holding", step("first"), step(HELD, "first"), step("last", HELD)),
        around("holding-parent", call("call", "holding", inputs=ticket)),
        flow("payment", pay),
        approved("paying", pay),
        approved("paying-over-http", pay_over_http | placed),
        approved("approving-parent", call("call", "payment", inputs=ticket)),
        flow("paying-parent", call("call", "paying", inputs=ticket), step("last", "call", saw="")),
        flow("clock", step("last"), triggers=[{"cron": "* * * * *", "inputs": {"ticket": "clock"}}]),
    ]


def tickets(count, seed):
    kinds = [list(KINDS)[n % len(KINDS)] for n in range(count)]
    random.Random(seed).shuffle(kinds)
    return [Ticket(f"t{n}", kind) for n, kind in enumerate(kinds)]


def eventually(probe, what):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (value := probe()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"gave up waiting for {what}")
        time.sleep(0.2)
    return value


class Driver:
    def __init__(self, clients, witness, asker_token):
        self._clients, self._witness, self._asker_token = clients, witness, asker_token

    def set_up(self, runner):
        body_of(self.ask("PUT", "/secrets/HOOK", json={"value": _HOOK_SECRET}))
        body_of(self.ask("PUT", "/vars/WITNESS", json={"value": self._witness.place}))
        body_of(self.ask("PUT", "/environments/production", json={"requires_approval_by": "role:viewer"}))
        for group in _GROUPS:
            body_of(self.ask("PUT", f"/groups/{group}", json={"members": ["admin"]}))
        for document in flows(self._witness, runner):
            body_of(self.ask("POST", "/flows", json=document))

    def stop_the_clock(self):
        [trigger] = self.get("/flows/clock/triggers")["items"]
        body_of(self.ask("PATCH", f"/flows/clock/triggers/{trigger['id']}", json={"paused": True}))

    def ask(self, method, path, **options):
        """As a careful client does: again, on any server, until one gives a real answer."""

        def once():
            client = random.choice(self._clients)
            url = f"{client.url}{path}" if path.startswith("/hooks/") else path
            with suppress(httpx.TransportError):
                response = client.request(method, url, **options)
                return response if response.status_code not in (429, 503) else None

        return eventually(once, f"an answer to {method} {path}")

    def get(self, path, **params):
        return body_of(self.ask("GET", path, params=params))

    def all(self, path, **params):
        page = self.get(path, limit=500, **params)
        return page["items"] + (self.all(path, **params | {"cursor": page["next"]}) if page["next"] else [])

    def ended(self, name):
        def look():
            execution = self.get(f"/flow-executions/{name}", wait=20)
            return execution if execution["status"]["state"] in ENDED else None

        return eventually(look, f"{name} to end")

    def item_runs(self, execution):
        """Each item as if it were a step, under the name by which the witness knows it."""
        path, steps = f"/flow-executions/{execution['metadata']['name']}/steps/{MANY}", {}
        for n in (each["n"] for each in execution["steps"][MANY]["attempts"]):
            for item in self.get(f"{path}/items", attempt=n)["items"]:
                if item["run_name"] and not item["is_kept"]:
                    run = self.get(f"{path}/item-run", attempt=n, item=item["n"])["attempt"]
                    steps.setdefault(f"{MANY}.{item['n']}", {"attempts": []})["attempts"].append(run)
        return steps

    def drive(self, ticket):
        if ticket.kind == "asked":
            self._ask_first(ticket)
        ticket.execution = self._deliver(ticket) if ticket.kind == "webhook" else self._start(ticket)
        match ticket.kind:
            case "event":
                self._send_event(ticket, f"{ticket.path}/events/go")
            case "keyed":
                self._send_event(ticket, f"/events/go?key={ticket.id}")
            case "paused":
                self._pause_for_a_while(ticket)
            case kind if kind in ("approved", "denied", *PAYMENTS):
                self._decide(ticket)
            case "withdrawn":
                self._request_of(ticket)
                self._cancel(ticket)
            case "cancelled" | "child-cancelled":
                self._cancel_while_held(ticket)

    @contextmanager
    def paying(self, ticket):
        """Keep an approved step running, so that a fault is sure to meet one."""

        def has_begun():
            is_paying = any(run.step == PAY for run in self._witness.by_ticket[ticket.id])
            return is_paying or self.get(ticket.path)["status"]["state"] in ENDED

        self._witness.suspended.add(ticket.id)
        self.drive(ticket)
        eventually(has_begun, "its payment")
        yield
        self._witness.suspended.remove(ticket.id)

    def _start(self, ticket):
        body = {"flow": KINDS[ticket.kind][0], "inputs": {"ticket": ticket.id}}
        # A unique key must do without the header, also when the start is sent twice.
        sends = [{}, {}] if ticket.kind == "keyed" else [{"Idempotency-Key": ticket.id}]
        answers = [body_of(self.ask("POST", "/flow-executions", json=body, headers=each)) for each in sends]
        return answers[-1]["metadata"]["name"]

    def _ask_first(self, ticket):
        """As a script does, which goes on only once it has read a yes."""
        headers = {"Idempotency-Key": ticket.id, "Authorization": f"Bearer {self._asker_token}"}
        asked = body_of(self.ask("POST", "/approvals", json={"target": f"Start {ticket.id}?"}, headers=headers))
        path = f"/approvals/{asked['name']}"
        _done_by_now(self.ask("POST", f"{path}/decision", json={"decision": "approve"}))
        assert (state := self.get(path)["state"]) == "Approved", f"{ticket} was approved, and its ask is {state}"

    def _pause_for_a_while(self, ticket):
        paused = self.ask("POST", f"{ticket.path}/pause")
        _done_by_now(paused)
        if paused.is_success:
            began = time.time()
            time.sleep(1)
            ticket.paused = (began, time.time())
        _done_by_now(self.ask("POST", f"{ticket.path}/resume"))

    def _deliver(self, ticket):
        body = json.dumps({"ticket": ticket.id}).encode()
        signature = hmac.new(_HOOK_SECRET.encode(), body, hashlib.sha256).hexdigest()
        headers = {"X-Hub-Signature-256": f"sha256={signature}", "X-GitHub-Delivery": ticket.id}
        answers = [self.ask("POST", "/hooks/default/chain/start", content=body, headers=headers) for _ in range(2)]
        return body_of(answers[0])["execution"]

    def _send_event(self, ticket, path):
        ticket.allowed_at = time.time()
        headers = {"Idempotency-Key": ticket.id}
        body_of(self.ask("POST", path, json={"ticket": ticket.id}, headers=headers))

    def _request_of(self, ticket):
        # The execution that asks may be a child.
        asking = eventually(lambda: self._witness.by_ticket[ticket.id], "its first step")[0].execution
        return eventually(lambda: self.get("/approvals", execution=asking)["items"], "its request")[0]

    def _decide(self, ticket):
        path = f"/approvals/{self._request_of(ticket)['name']}/decision"
        if ticket.kind != "denied":
            ticket.allowed_at = time.time()
        _done_by_now(self.ask("POST", path, json={"decision": "approve" if ticket.allowed_at else "deny"}))

    def _cancel(self, ticket):
        _done_by_now(self.ask("POST", f"{ticket.path}/cancel"))

    def _cancel_while_held(self, ticket):
        eventually(lambda: any(run.step == HELD for run in self._witness.by_ticket[ticket.id]), "its held step")
        self._cancel(ticket)
        # Half race to succeed before they are stopped. The others end only if they are.
        if int(ticket.id[1:]) % 2:
            self._witness.released.add(ticket.id)


def _done_by_now(response):
    """A conflict means that an earlier try got through, and only its answer was lost."""
    if response.status_code != 409:
        body_of(response)
