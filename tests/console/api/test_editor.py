import json

import httpx
import pytest

from flows.language.yaml_format.json_schema import json_schema
from tests.support.client import LOCAL, body_of, refusal
from tests.support.flow_builders import approval, call, event, flow_source, sleep
from tests.support.server import unique

SOURCE = """\
metadata: {name: gated}
spec:
  steps:
    - {id: ask, kind: approval}
    - {id: nap, kind: sleep, needs: [ask], seconds: 5}
"""


def ask(client, route, source=SOURCE, **body):
    return client.post(f"/editor/{route}", json={"source": source} | body)


def labels(offers):
    return [offer["label"] for offer in offers]


def test_an_edit_answers_with_the_whole_analysis(viewer):
    edits = [
        {"op": "add_step", "step": {"id": "write", "kind": "agent", "agent": "absent"}, "after": "ask"},
        {"op": "connect", "from": "ask", "to": "write"},
        {"op": "connect", "from": "write", "to": "nap"},
        {"op": "disconnect", "from": "ask", "to": "nap"},
        {"op": "rename_step", "id": "nap", "to": "rest"},
        {"op": "set", "id": "rest", "path": ["seconds"], "value": "soon"},
    ]
    answer = body_of(ask(viewer, "edit", edits=edits))
    assert answer.pop("removal") == {
        "without_reconnecting": {"breaks": [], "lost_approvals": []},
        "with_reconnecting": None,
    }
    assert body_of(ask(viewer, "analyze", answer.pop("source"))) == answer
    assert answer["spec"]["steps"][2] == {"id": "rest", "kind": "sleep", "needs": ["write"], "seconds": "soon"}
    assert [(found["code"], found["step"], found["path"]) for found in answer["diagnostics"]] == [
        ("missing-field", "write", ["input"]),
        ("missing-agent", "write", ["agent"]),
        ("wrong-type", "rest", ["seconds"]),
    ]
    assert [found["missing_name"] for found in answer["diagnostics"]] == [None, "absent", None]


def test_a_draft_with_errors_still_says_which_steps_are_tried_once(viewer):
    steps = [
        {"id": "before", "kind": "run"},
        {"id": "ask", "kind": "approval", "needs": ["before"]},
        {"id": "stated", "kind": "run", "needs": ["ask"], "retry": {"backoff_seconds": 1}},
        {"id": "later", "kind": "run", "needs": ["stated"]},
    ]
    nodes = body_of(ask(viewer, "analyze", flow_source(*steps)))["graph"]["nodes"]
    assert [node["id"] for node in nodes if node["tried_once"]] == ["later"]


def test_a_removal_says_what_it_does(viewer):
    removal = body_of(ask(viewer, "edit", edit={"op": "remove_step", "id": "ask"}))["removal"]
    assert removal["without_reconnecting"]["lost_approvals"] == [
        {"steps": ["nap"], "approvals": ["ask"], "message": "`nap` will run without the approval `ask`."}
    ]


def test_a_number_is_written_as_it_was_sent(viewer):
    edit = '{"op": "set", "path": ["metadata", "labels", "v"], "value": 1.10}'
    answer = body_of(viewer.post("/editor/edit", content=f'{{"source": {json.dumps(SOURCE)}, "edit": {edit}}}'))
    assert answer["metadata"]["labels"] == {"v": "1.10"}


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ({}, "either `edit` or `edits`"),
        ({"edit": {"op": "move"}}, "'add_step'"),
        ({"edit": {"op": "set", "path": [1.5], "value": 1}}, "path"),
        ({"edit": {"op": "set", "path": ["kind"]}}, "value"),
        ({"edits": [{"op": "remove_step", "id": "ask"}] * 2}, "There is no step `ask`."),
    ],
)
def test_a_refused_edit_gets_its_reason(viewer, body, reason):
    assert reason in refusal(ask(viewer, "edit", **body), 422)


@pytest.mark.parametrize("source", ["", "spec: [", "metadata: {name: [a]}\nspec: 3", "- a"])
def test_any_text_can_be_analysed(viewer, source):
    answer = body_of(ask(viewer, "analyze", source))
    assert (answer["name"], answer["spec"], bool(answer["diagnostics"])) == (None, {}, True)


def test_the_language_describes_forms(viewer):
    language = body_of(viewer.get("/editor/language"))
    assert [kind["kind"] for kind in language["documents"]] == ["Flow", "Agent"]
    assert all(kind["help"] for kind in language["steps"])
    asking = next(kind for kind in language["steps"] if kind["kind"] == "approval")
    fields = {field["name"]: field for field in asking["fields"]}
    assert fields["approvers"]["shape"]["item"]["hint"] == "approver"
    assert fields["wait_seconds"] == {
        "name": "wait_seconds",
        "label": "Wait",
        "help": "How long approvers have to decide.",
        "required": False,
        "default": 86400,
        "common": False,
        "shape": {"type": "number", "hint": "duration", "minimum": 60, "maximum": 604800, "whole": True},
    }


def test_completion_knows_the_outputs_of_this_workspace_alone(admin, viewer, outsider):
    execution = admin.launch(event())
    body_of(execution.post("events/go", json={"amount": 12}))
    name = execution.ended()["spec"]["flow"]
    lines = [f"metadata: {{name: {name}}}", "spec:", "  steps: [{id: wait}]", "  outputs:", "    a: 🙂 ${{ steps."]
    position = {"line": 5, "column": len(lines[-1]) + 1}
    ours, theirs = (body_of(ask(one, "complete", "\r\n".join(lines), **position)) for one in (viewer, outsider))
    assert ours["span"] == {"file": "", "line": 5, "column": 14, "end_line": 5, "end_column": 20}
    ours_alone = set(labels(ours["items"])) - set(labels(theirs["items"]))
    # Other tests give this workspace variables.
    assert {name for name in ours_alone if not name.startswith("vars.")} == {"steps.wait.outputs.amount"}


def test_pickers_offer_what_the_workspace_has(admin, viewer):
    helper = admin.save_agent(unique("agent"), "true")
    child = admin.save_flow(sleep(), inputs=[{"name": "to"}])
    source = flow_source(call("child", child), approval(), {"id": "write", "kind": "agent"})

    def offers(step, field):
        return body_of(ask(viewer, "offers", source, id=step, path=[field]))

    assert helper in labels(offers("write", "agent")["values"])
    assert child in labels(offers("child", "flow")["values"])
    assert labels(offers("child", "inputs")["keys"]) == ["to"]
    assert f"user:{viewer.name}" in labels(offers("ask", "approvers")["values"])
    assert "no step" in refusal(ask(viewer, "offers", id="absent", path=[]), 422)
    body_of(admin.post(f"/flows/{child}/archive"))
    assert child not in labels(offers("child", "flow")["values"])


def test_hovering(viewer):
    assert body_of(ask(viewer, "hover", line=3, column=4))["hover"]["help"] == "What the flow does."
    assert body_of(ask(viewer, "hover", line=999, column=999)) == {"hover": None}


def test_the_json_schema_needs_no_credentials(server):
    assert body_of(httpx.get(f"{server.url}/api/v1/schema.json", **LOCAL)) == json_schema()
