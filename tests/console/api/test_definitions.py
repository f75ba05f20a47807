"""Saving and reading flows and agents."""

import json

import pytest

from tests.support.client import body_of, refusal
from tests.support.flow_builders import agent, approval, flow_document, flow_source, sleep
from tests.support.server import unique


def test_a_source_is_kept_byte_for_byte(editor):
    name = unique("kept")
    source = f"\ufeff# née 😀\r\nmetadata: {{name: {name}}}\r\nspec:\r\n  steps: [{{id: a, kind: sleep, seconds: '5'}}]"
    body_of(editor.post("/flows", json={"source": source}))
    stored = body_of(editor.get(f"/flows/{name}"))
    assert (stored["source"], stored["saved_by"]) == (source, editor.name)
    assert stored["spec"] == {"steps": [{"id": "a", "kind": "sleep", "seconds": 5}]}


def test_versions_count_up_and_a_stale_base_overwrites_nothing(editor, admin):
    name = unique("versions")
    first, second, third = ({"source": flow_source(sleep(seconds=n), name=name)} for n in (1, 2, 3))
    assert body_of(editor.post("/flows", json=first | {"base_version": 0}))["version"] == 1
    assert "already exists" in refusal(editor.post("/flows", json=second | {"base_version": 0}), 409)
    assert body_of(admin.post("/flows", json=second | {"base_version": 1}))["version"] == 2
    assert body_of(admin.post("/flows", json=second | {"base_version": 1}))["version"] == 2
    assert "version 2, saved by admin" in refusal(editor.post("/flows", json=third | {"base_version": 1}), 409)
    assert [item["version"] for item in body_of(editor.get(f"/flows/{name}/versions"))["items"]] == [2, 1]
    assert body_of(editor.get(f"/flows/{name}/versions/1"))["source"] == first["source"]


def test_an_invalid_flow_gets_all_its_diagnostics_and_is_not_saved(editor):
    document = flow_document(sleep(seconds=0), approval(need=["nap"]))
    response = editor.post("/flows", json=document)
    assert "(and 1 more)" in refusal(response, 422)
    assert len(response.json()["diagnostics"]) == 2
    refusal(editor.get(f"/flows/{document['metadata']['name']}"), 404)


def test_a_missing_agent_is_a_warning_until_it_exists(editor):
    helper = unique("late")
    flow = editor.save_flow(agent("a", helper))
    [warning] = body_of(editor.get(f"/flows/{flow}"))["diagnostics"]
    assert (warning["severity"], warning["code"]) == ("warning", "missing-agent")
    assert helper in refusal(editor.post("/flow-executions", json={"flow": flow}), 422)
    editor.save_agent(helper, "true")
    assert body_of(editor.get(f"/flows/{flow}"))["diagnostics"] == []


def test_an_approver_who_is_not_a_member_is_a_warning(editor):
    flow = editor.save_flow(approval(approvers=[f"user:{editor.name}", "user:amdin", "role:admin"]))
    [warning] = body_of(editor.get(f"/flows/{flow}"))["diagnostics"]
    assert (warning["code"], "'amdin'" in warning["message"]) == ("missing-member", True)


def test_search_reads_names_descriptions_and_labels_and_pages_do_not_shift(editor):
    word = unique("Größe")
    described = [editor.save_flow(sleep(), description=f"About {word} 100%") for _ in range(2)]
    labelled = flow_document(sleep())
    labelled["metadata"]["labels"] = {"topic": word}
    body_of(editor.post("/flows", json=labelled))

    first = body_of(editor.get("/flows", params={"q": word.upper(), "limit": 2}))
    editor.save_flow(sleep(), description=word)
    rest = body_of(editor.get("/flows", params={"q": word, "limit": 2, "cursor": first["next"]}))
    names = [item["metadata"]["name"] for item in first["items"] + rest["items"]]
    assert (names, rest["next"]) == ([labelled["metadata"]["name"], *reversed(described)], None)


def test_analyze_gives_a_graph_while_there_are_errors(viewer):
    analysis = body_of(
        viewer.post("/editor/analyze", json={"source": flow_source(sleep(seconds=0), approval(needs=["nap"]))})
    )
    assert [(node["id"], node["needs"]) for node in analysis["graph"]["nodes"]] == [("nap", []), ("ask", ["nap"])]
    assert [found["severity"] for found in analysis["diagnostics"]] == ["error"]


BAD_BODIES = {
    "empty": (b"", 422, "JSON object"),
    "cut short": (b'{"source": ', 422, "not valid JSON"),
    "a list": (b"[]", 422, "JSON object"),
    "not UTF-8": (b'{"source": "\xe9"}', 422, "UTF-8"),
    "half a surrogate pair": (b'{"source": "\\ud83d"}', 422, "Unicode"),
    "NaN": (b'{"spec": NaN}', 422, "NaN"),
    "very deep": (b"[" * 100_000, 422, "nested"),
    "a deep spec": (b'{"metadata": {}, "spec": ' + b"[" * 500 + b"]" * 500 + b"}", 422, "64"),
    "nothing to save": (b"{}", 422, "either `source`"),
    "a misspelt field": (b'{"sorce": ""}', 422, "no field 'sorce'"),
    "a wrong type": (b'{"source": 5}', 422, "source: Input should be a valid string"),
    "two documents": (
        json.dumps({"source": "\n---\n".join(flow_source(sleep(), name=n) for n in "ab")}),
        422,
        "several",
    ),
    "an agent": (json.dumps({"source": "kind: Agent\nmetadata: {name: a}\nspec: {command: cat}"}), 422, "agents"),
    "a large source": (json.dumps({"source": "#" * (4 * 2**20 + 1)}), 413, "4 MiB"),
    "a large body": (b" " * 14 * 2**20, 413, "13 MiB"),
}


@pytest.mark.parametrize("case", BAD_BODIES)
def test_a_bad_body_is_refused_with_its_cause(editor, case):
    body, status, cause = BAD_BODIES[case]
    assert cause in refusal(editor.post("/flows", content=body), status)


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("/flows?limit=0", 422),
        ("/flows?cursor=abc", 422),
        ("/flows?cursor=1-", 422),
        ("/flows/%00", 404),
        ("/flows/a/versions/99999999999999999999999", 404),
        ("/flow-executions?state=done", 422),
        ("/flow-executions?since=yesterday", 422),
        ("/flow-executions/a?wait=61", 422),
        ("/flow-executions/a?wait=nan", 422),
        ("/nothing", 404),
    ],
)
def test_a_bad_address_gets_a_detail(editor, path, status):
    assert refusal(editor.get(path), status)


def test_a_wrong_method_gets_a_detail(editor):
    assert "GET" in refusal(editor.patch("/flows"), 405)


def test_the_documents_of_a_file_are_saved_together_or_not_at_all(editor):
    flow, helper = unique("flow"), editor.save_agent(unique("agent"), "echo Old.")
    agent_source = f"kind: Agent\nmetadata: {{name: {helper}}}\nspec: {{command: cat}}\n"
    source = f"{agent_source}---\n{flow_source(agent('a', helper), name=flow)}"
    own, [other] = body_of(editor.post("/editor/documents", json={"source": source})).values()
    assert [(each["kind"], each["name"], each["version"]) for each in (own, other)] == [
        ("Flow", flow, 0),
        ("Agent", helper, 1),
    ]

    def save(flow_base, agent_base):
        also = [{"kind": "Agent", "source": other["source"], "base_version": agent_base}]
        return editor.post("/flows", json={"source": own["source"], "base_version": flow_base, "also": also})

    assert helper in refusal(save(0, 0), 409)
    assert flow in refusal(save(7, 1), 409)
    assert (editor.get(f"/flows/{flow}").status_code, body_of(editor.get(f"/agents/{helper}"))["version"]) == (404, 1)
    assert body_of(save(0, 1))["diagnostics"] == []
    assert body_of(editor.get(f"/agents/{helper}"))["source"] == agent_source
