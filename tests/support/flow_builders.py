"""Short ways to write a flow in a test."""

import json
import uuid

from flows.language.yaml_format.reader import read

# Told to stop, it goes on until the file `go` is there.
SLOW_TO_STOP = "trap 'until [ -e go ]; do sleep 0.05; done; echo tidied; exit' TERM; echo began; sleep 600 & wait"
# Holds 64 MiB while it sleeps. Were `sleep` last, bash would become it, and so give the memory back.
HOLDS_MEMORY = "text=$(head -c 64M /dev/zero | tr -c a a); sleep 60; true"


def script(id, text="true", template=None, **fields):
    """A run step that is not retried unless it says so."""
    return {"id": id, "kind": "run", "template": {"script": text} | (template or {}), "retry": {"max": 0}} | fields


def plain(id, text="true", **fields):
    """A run step that states no `retry`."""
    return {"id": id, "kind": "run", "template": {"script": text}} | fields


def http(url, id="call", **fields):
    return {"id": id, "kind": "http", "url": url} | fields


def approval(id="ask", **fields):
    return {"id": id, "kind": "approval", "target": "May it run?"} | fields


def event(id="wait", name="go", **fields):
    return {"id": id, "kind": "wait_event", "name": name} | fields


def sleep(id="nap", seconds=1, **fields):
    return {"id": id, "kind": "sleep", "seconds": seconds} | fields


def call(id, flow, **fields):
    return {"id": id, "kind": "flow", "flow": flow} | fields


def agent(id, name, prompt="Begin.", **fields):
    return {"id": id, "kind": "agent", "agent": name, "input": prompt} | fields


def flow_document(*steps, name=None, **spec):
    return {"metadata": {"name": name or f"flow-{uuid.uuid4().hex[:8]}"}, "spec": {"steps": list(steps)} | spec}


def flow_source(*steps, **spec):
    return json.dumps(flow_document(*steps, **spec), indent=2)


def compile_flow(*steps, **spec):
    reading = read(flow_source(*steps, **spec))
    assert reading.valid, reading.diagnostics
    return reading.documents[0].compiled
