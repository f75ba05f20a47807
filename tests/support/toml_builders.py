"""Short ways to write a TOML flow and its project in a test."""

import tomli_w

from flows.language.bundle import Bundle
from flows.language.toml_format.reader import read_bundle


def flow(nodes, attempts=3, **fields):
    limits = {"node_attempts": attempts, "contract_repair_attempts": 1}
    return tomli_w.dumps({"name": "sample", "limits": limits, "nodes": nodes} | fields)


def action(*needs, **fields):
    return _node({"action": "./work.md"}, needs, agent="worker", **fields)


def process(*needs, run=("true",), **fields):
    return _node({"run": list(run)}, needs, **fields)


def call(locator, *needs, **fields):
    return _node({"flow": locator}, needs, **fields)


def gate(*needs, restart_from):
    return _node({"gate": "all-approved"}, needs, restart_from=restart_from)


def _node(uses, needs, takes=None, makes=(), when=None, **fields):
    """`takes` maps keys to sources, `makes` names files, and `when` is a node and its outcome."""
    stated = {
        "needs": list(needs),
        "inputs": {key: {"from": source} for key, source in (takes or {}).items()},
        "outputs": {key: {"kind": "file"} for key in makes},
        "if": when and {"node": when[0], "outcome": when[1]},
    }
    return {"uses": uses} | {name: value for name, value in stated.items() if value} | fields


def read_flow(source, **nested):
    """Each keyword is a flow beside it: `inner` is `./inner.toml`."""
    files = {"flow.toml": source, "work.md": "Do the work."} | {f"{name}.toml": text for name, text in nested.items()}
    return read_bundle(Bundle.from_data("flow.toml", files)).reading


def plan_of(source, **nested):
    reading = read_flow(source, **nested)
    assert reading.valid, reading.diagnostics
    return reading.documents[0].compiled


def codes_of(source, **nested):
    return [found.code for found in read_flow(source, **nested).diagnostics]


def write_project(folder, files):
    """A file that starts with `#!` is made executable."""
    for name, content in files.items():
        file, data = folder / name, content.encode() if isinstance(content, str) else content
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(data)
        file.chmod(0o755 if data.startswith(b"#!") else 0o644)
    return folder
