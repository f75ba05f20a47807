"""What an approver is shown."""

from tests.support.client import body_of, refusal
from tests.support.flow_builders import agent, approval, call, script
from tests.support.server import unique

DRAFT = """
printf 'Title\\n%s\\n' "${SAYSO_FEEDBACK:-first draft}" > notes.md
printf '\\211PNG' > chart.png; echo '<script>1</script>' > page.html; printf 'a\\0b' > data.bin
echo "round=$SAYSO_ATTEMPT" > "$SAYSO_OUTPUTS"
"""


def briefing_of(client, request):
    return body_of(client.get(f"/approvals/{request['name']}/briefing"))


def written(consequence):
    """Each detail on one line, with a value in brackets and anything else under the name of its kind."""
    forms = {"text": "{text}", "value": "[{text}]", "unknown": "<unknown {text}>", "secret": "<secret {text}>"}
    return {
        detail["label"]: " ".join(
            "".join(forms[piece["kind"]].format(**piece) for piece in word) for word in detail["words"]
        )
        for detail in consequence["details"]
    }


def test_what_runs_is_filled_in_as_far_as_it_is_known(admin, viewer):
    body_of(admin.put("/secrets/BRIEFED", json={"value": "not for approvers"}))
    child = admin.save_flow(
        script("inner", "echo ${{ inputs.a }} ${{ inputs.b }}"), inputs=[{"name": "a"}, {"name": "b"}]
    )
    template = {
        "command": "deploy",
        "args": ["${{ inputs.env }}", "v${{ steps.build.outputs.v }}", "${{ steps.ask.outputs.comment }}"],
        "env": {"KEY": "${{ secrets.BRIEFED }}"},
    }
    flow = admin.save_flow(
        script("build", 'echo v=7 > "$SAYSO_OUTPUTS"'),
        approval(needs=["build"]),
        {"id": "deploy", "kind": "run", "needs": ["ask"], "template": template, "retry": {"max": 4}},
        approval("legal", needs=["deploy"], when="inputs.env == 'test'", optional=True),
        call("sub", child, needs=["legal"], inputs={"a": "${{ inputs.env }}", "b": "${{ steps.deploy.outputs.url }}"}),
        script("unrelated"),
        inputs=[{"name": "env"}],
    )
    briefing = briefing_of(viewer, admin.start(flow, env="prod").approval())
    deploy, legal, sub, inner = briefing["consequences"]
    assert written(deploy) == {
        "Command": "deploy [prod] v[7] <unknown steps.ask.outputs.comment>",
        "$KEY": "<secret secrets.BRIEFED>",
    }
    assert (deploy["most_attempts"], legal["when_holds"], sub["also_needs"]) == (5, False, ["legal"])
    assert (inner["level"], written(inner)) == (1, {"Script": "echo [prod] <unknown inputs.b>"})
    assert (briefing["inputs"], [each["outputs"] for each in briefing["evidence"]]) == ({"env": "prod"}, [{"v": "7"}])
    assert "admin" in briefing["still_can"]
    assert viewer.name not in briefing["still_can"]


def test_what_is_too_long_to_show_is_marked_and_so_are_the_steps_after_it(admin):
    steps = [script(f"s{n}", "${{ inputs.x }}" * 500, needs=["ask"]) for n in range(10)]
    execution = admin.launch(approval(), *steps, inputs=[{"name": "x", "default": "x" * 2000}])
    briefing = briefing_of(admin, execution.approval())
    last_pieces = [each["details"][0]["words"][0][-1]["kind"] for each in briefing["consequences"]]
    assert (last_pieces, briefing["has_more_consequences"]) == (["value", "value", "value", "cut"], True)


def test_a_request_in_a_child_also_shows_what_its_caller_does_next(admin):
    execution = admin.launch(call("sub", admin.save_flow(approval())), script("after", "publish", needs=["sub"]))
    [after] = briefing_of(admin, execution.child("sub").approval())["consequences"]
    assert (after["step"], after["level"]) == ("after", -1)


def test_a_second_round_shows_what_changed_and_the_first_keeps_what_it_showed(editor, viewer):
    reader = editor.save_agent(unique("reader"), "tail -n 1 notes.md")
    files = ["notes.md", "chart.png", "page.html", "data.bin"]
    execution = editor.launch(
        script("draft", DRAFT),
        agent("read", reader, needs=["draft"]),
        approval(needs=["read"], restart_from="draft", files=files),
    )
    first = execution.approval()
    assert first["decisions"] == ["approve", "deny", "request_changes"]
    body_of(editor.decide(first, "request_changes", comment="second draft"))
    second = execution.approval()

    before, after = briefing_of(viewer, first), briefing_of(viewer, second)
    assert {change["subject"]: change["diff"] for change in after["changes"]} == {
        "notes.md": "@@ -1,2 +1,2 @@\n Title\n-first draft\n+second draft",
        "The outputs of draft": "@@ -1 +1 @@\n-round=1\n+round=2",
        "The answer of read": "@@ -1 +1 @@\n-first draft\n+second draft",
    }
    assert (after["round"], after["previous"]["votes"][0]["comment"], before["next"]) == (
        2,
        "second draft",
        second["name"],
    )
    assert before["round"] == 1
    assert [attempt["sent_back"] for attempt in execution.read()["steps"]["ask"]["attempts"]] == [True, False]
    assert [(each["attempt"], each["has_answer"]) for each in before["evidence"]] == [(1, False), (1, True)]

    shown = [viewer.get(f"/approvals/{first['name']}/files/{path}") for path in files]
    assert shown[0].text == "Title\nfirst draft\n"
    assert [file["kind"] for file in first["files"]] == ["markdown", "image", "text", "binary"]
    text = "text/plain; charset=utf-8"
    assert [each.headers["Content-Type"] for each in shown] == [text, "image/png", text, "application/octet-stream"]
    refusal(viewer.get(f"/approvals/{first['name']}/files/read/answer.md"), 404)


def test_a_second_round_shows_how_a_steps_json_changed(editor):
    small = script("small", 'echo "{\\"total\\": $SAYSO_ATTEMPT.50}" > "$SAYSO_JSON"')
    large = script("large", 'echo "[$(seq -s, "$SAYSO_ATTEMPT" 2000)]" > "$SAYSO_JSON"', needs=["small"])
    execution = editor.launch(small, large, approval(needs=["large"], restart_from="small"))
    body_of(editor.decide(execution.approval(), "request_changes", comment="Count again."))
    assert {change["subject"]: change["diff"] for change in briefing_of(editor, execution.approval())["changes"]} == {
        "The JSON of small": '@@ -1,3 +1,3 @@\n {\n-  "total": 1.50\n+  "total": 2.50\n }',
        "The JSON of large": None,
    }
