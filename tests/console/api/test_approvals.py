from concurrent.futures import ThreadPoolExecutor

from tests.support.client import body_of, refusal
from tests.support.flow_builders import approval, script


def test_a_role_includes_those_above_it_and_a_name_is_exact(admin, editor, viewer):
    def who_can(*approvers):
        name = admin.launch(approval(approvers=list(approvers))).approval()["name"]
        return [body_of(person.get(f"/approvals/{name}"))["can_decide"] for person in (viewer, editor, admin)]

    assert who_can() == [False, True, True]
    assert who_can("role:viewer") == [True, True, True]
    assert who_can("role:admin", f"user:{viewer.name}") == [True, False, True]
    assert who_can(f"user:{viewer.name[:-1]}") == [False, False, False]


def test_someone_who_is_not_an_approver_is_told_who_is(editor, viewer):
    execution = editor.launch(approval(approvers=["role:admin", f"user:{viewer.name}"]))
    detail = refusal(editor.decide(execution.approval()), 403)
    assert (detail, execution.states()) == (
        f"Only an admin or {viewer.name} may decide this request.",
        {"ask": "Waiting"},
    )


def test_a_denial_runs_nothing_and_keeps_its_comment(editor):
    execution = editor.launch(approval(), script("deploy", "touch deployed", needs=["ask"]))
    decided = body_of(editor.decide(execution.approval(), "deny", comment="Not on a Friday."))
    assert [(vote["by"], vote["decision"]) for vote in decided["votes"]] == [(editor.name, "deny")]
    assert execution.ended()["status"]["reason"] == f"Step 'ask' failed. Denied by {editor.name}: Not on a Friday."
    assert execution.file("deployed") is None


def test_of_many_decisions_at_once_exactly_one_counts(admin, editor):
    execution = editor.launch(approval())
    request, tries = execution.approval(), [(admin, "approve"), (editor, "deny")] * 4
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(lambda each: each[0].decide(request, each[1]), tries))
    assert sorted(answer.status_code for answer in answers) == [200] + [409] * 7
    [winner] = (answer.json() for answer in answers if answer.is_success)
    assert execution.outcome() == {"Approved": "Succeeded", "Denied": "Failed"}[winner["state"]]


def test_a_refused_decision_leaves_the_request_open(editor):
    execution = editor.launch(approval())
    request = execution.approval()
    assert "digest" in refusal(editor.decide(request, digest="sha256:other"), 409)
    assert "4 KiB" in refusal(editor.decide(request, comment="x" * 4096), 422)
    assert "decision" in refusal(editor.decide(request, "maybe"), 422)
    body_of(editor.decide(request, digest=request["digest"], comment="Go."))
    assert execution.ended()["steps"]["ask"]["outputs"] == {"decided_by": editor.name, "comment": "Go."}


def test_my_inbox_is_sorted_by_deadline_and_pages_past_a_decided_request(server, admin):
    person = server.client(server.add_user("viewer"))
    mine = {"approvers": [f"user:{person.name}"]}
    steps = [approval(f"in{minutes}", wait_seconds=minutes * 600, **mine) for minutes in (3, 1, 2)]
    execution = admin.launch(*steps, approval("other"))
    query = {"mine": True, "execution": execution.name, "limit": 1}
    waiting = body_of(person.get("/inbox"))["waiting"]

    first = body_of(person.get("/approvals", params=query))
    body_of(person.decide(first["items"][0]))
    rest = body_of(person.get("/approvals", params=query | {"limit": 9, "cursor": first["next"]}))
    assert [item["step"] for item in first["items"] + rest["items"]] == ["in1", "in2", "in3"]
    assert body_of(person.get("/inbox"))["waiting"] == waiting - 1
    closed = body_of(person.get("/approvals", params={"closed": True, "execution": execution.name}))
    assert [item["step"] for item in closed["items"]] == ["in1"]
