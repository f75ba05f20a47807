"""What the nodes of one file become."""

import json

import pytest

from flows.language.bundle import Bundle
from flows.language.contract import AssetInput, BoundInput, Contract, DeclaredOutput, PublicOutput, Source
from flows.language.expressions.evaluation import judge, render
from flows.language.plan import ApprovalStep
from flows.language.project import File
from flows.language.toml_format.reader import read_bundle
from tests.support.toml_builders import action, flow, gate, plan_of, process, read_flow

NOTES = """\
name = "Docs/Release-Notes"

[limits]
node_attempts = 4
contract_repair_attempts = 2

[inputs.log]
description = "What changed."
accepts = ["text", "file"]

[nodes.draft]
uses.action = "./work.md"
agent = "author"

[nodes.draft.inputs.changes]
description = "One a line."
from = "$log"

[nodes.draft.outputs.text]
description = "The notes."
kind = "file"

[nodes.proof]
uses.action = "./work.md"
agent = "proofreader"
needs = ["draft"]
restart_from = "draft"
human_approval = true

[nodes.proof.inputs.text]
from = "draft.text"

[nodes.proof.limits]
node_attempts = 2

[outputs.notes]
from = "draft.text"
path = "docs/notes.md"
"""
NOTES_INLINE = """\
'name' = '''Docs/Release-Notes'''  # [not a table]
limits = { node_attempts = +4, contract_repair_attempts = 0x2 }
inputs.log = { description = "What changed.", accepts = ["text", "file",] }
outputs . "notes" = { from = "draft.text", path = 'docs/notes.md' }

[ nodes ]
\tdraft.uses = { action = "./work.md" }
\tdraft."ag\\u0065nt" = "author"
\tdraft.inputs.changes = { description = \"\"\"One \\
   a line.\"\"\", from = "$log" }
\tdraft.outputs.text = { description = "The notes.", kind = "file" }
\tproof.uses.action = "./work.md"
\tproof.agent = "proofreader"
\tproof.restart_from = "draft"
\tproof.human_approval = true
\tproof.inputs.text.from = "draft.text"
\tproof.limits.node_attempts = 2"""


def test_an_action_becomes_an_agent_step_with_a_contract():
    plan = plan_of(NOTES)
    draft, proof, _ = plan.steps
    assert (draft.agent, draft.prompt.source, draft.answer_file) == ("author", "Do the work.", None)
    assert draft.contract == Contract(
        inputs=(BoundInput(key="changes", description="One a line.", source=Source(None, "log")),),
        outputs=(DeclaredOutput(key="text", description="The notes.", kind="file"),),
        repair_attempts=2,
        result_required=True,
    )
    assert (proof.needs, proof.skipped_with, proof.restart_from) == (("draft",), ("draft",), "draft")
    assert (draft.retry.max, proof.retry.max, proof.contract.repair_attempts) == (3, 1, 2)
    assert plan.assets == (AssetInput(key="log", description="What changed.", accepts=("text", "file")),)
    assert plan.public_outputs == (
        PublicOutput(key="notes", source=Source("draft", "text"), kind="file", path="docs/notes.md"),
    )


@pytest.mark.parametrize("source", [NOTES_INLINE, "\ufeff" + NOTES.replace("\n", "\r\n")], ids=["inline", "windows"])
def test_the_same_flow_written_another_way_is_the_same_plan(source):
    assert plan_of(source) == plan_of(NOTES)


@pytest.mark.parametrize(
    ("source", "advice"),
    [(NOTES.replace("\n", "\r"), "LF or CRLF"), (NOTES.encode("utf-16"), "as UTF-8"), ("name\xa0= 1", "like a space")],
    ids=["cr", "utf-16", "no-break-space"],
)
def test_a_file_saved_in_a_way_that_toml_forbids_is_told_the_cause(source, advice):
    content = source if isinstance(source, bytes) else source.encode()
    [found] = read_bundle(Bundle("flow.toml", {"flow.toml": File(content)})).reading.diagnostics
    assert advice in found.message


def test_the_document_describes_the_flow():
    [document] = read_flow("owner = 2030-01-01\n" + NOTES).documents
    assert (document.kind, document.metadata) == ("Flow", {"name": "docs.release-notes"})
    assert list(json.loads(json.dumps(document.spec))) == ["name", "limits", "inputs", "nodes", "outputs"]
    assert [(each.name, each.span.file, each.span.line) for each in document.references] == [
        ("author", "flow.toml", 14),
        ("proofreader", "flow.toml", 26),
    ]
    assert [(node.id, node.kind, node.span.line, node.span.end_line) for node in document.graph] == [
        ("draft", "agent", 12, 22),
        ("proof", "agent", 24, 35),
        ("proof/approval", "approval", 29, 29),
    ]


@pytest.mark.parametrize(
    ("name", "saved"), [("My first flow", "my-first-flow"), ("審査", "flow"), ("a" * 99, "a" * 63)]
)
def test_any_name_gives_one_that_a_workspace_takes(name, saved):
    assert plan_of(flow({"a": process()}, name=name)).name == saved


def test_a_checkpoint_stands_between_its_node_and_what_follows():
    plan = plan_of(flow({"a": action(human_approval=True, makes=["x"]), "b": action(takes={"x": "a.x"})}))
    checkpoint = plan.by_id["a/approval"]
    assert isinstance(checkpoint, ApprovalStep)
    assert (checkpoint.needs, checkpoint.restart_from, plan.by_id["b"].needs) == (("a",), "a", ("a/approval",))
    assert (checkpoint.approvers, checkpoint.wait_seconds) == (("role:editor",), None)
    assert (checkpoint.shows_work, checkpoint.optional) == (True, False)
    assert plan_of(NOTES).by_id["proof/approval"].restart_from == "draft"


def test_placeholders_become_names_and_all_else_is_literal():
    words = ["awk", "{print $1}", "--from={inputs.in-file}/a", "{outputs.b}{outputs.b}", "${{ secrets.KEY }}", ""]
    nodes = {"a": process(run=words, takes={"in-file": "$log"}, makes=["b"])}
    [step] = plan_of(flow(nodes, inputs={"log": {"accepts": ["directory"]}})).steps
    paths = {"paths.inputs.in-file": "/in", "paths.outputs.b": "/b"}
    filled = [render(word, paths) for word in step.program.command]
    assert filled == ["awk", "{print $1}", "--from=/in/a", "/b/b", "${{ secrets.KEY }}", ""]
    assert (step.contract.result_required, step.contract.repair_attempts) == (False, 0)


def test_the_environment_of_a_process_may_read_secrets():
    [document] = read_flow(flow({"a": process(env={"AUTH": "Bearer ${{ secrets.KEY }}", "EMPTY": ""})})).documents
    assert document.compiled.steps[0].program.secrets() == {"KEY"}
    assert [(each.kind, each.name) for each in document.references] == [("Secret", "KEY")]


@pytest.mark.parametrize(
    ("wanted", "outcome", "holds"),
    [("it's", "it's", True), ("ok", "OK", False), ("ok", None, False), ("1.1", "1.1", True), ("1.1", "1.10", False)],
)
def test_a_condition_matches_the_outcome_exactly(wanted, outcome, holds):
    step = plan_of(flow({"a": action(), "b": action("a", when=("a", wanted))})).by_id["b"]
    assert judge(step.when, {"steps.a.outputs.outcome": outcome} if outcome else {}).holds == holds


def test_a_gate_waits_for_checkpoints_and_reads_the_reviewers():
    reviews = {"one": action("make", human_approval=True), "two": action("make")}
    plan = plan_of(flow({"make": action(), **reviews, "gate": gate("one", "two", restart_from="make")}))
    assert (plan.by_id["gate"].needs, plan.by_id["gate"].reviewers) == (("one/approval", "two"), ("one", "two"))
    assert [each.outcomes for each in plan.contracts.values()] == [(), *[("approved", "rejected")] * 2]


@pytest.mark.parametrize(
    ("field", "refused"),
    [("humanApproval", True), ("neds", True), ("If", True), ("id", False), ("notes", False), ("agnet", False)],
)
def test_only_a_slip_in_a_guarding_field_is_a_refusal_to_start(field, refused):
    plan = plan_of(flow({"a": process(**{field: 1})}))
    assert [refusal.partition(" looks")[0] for refusal in plan.refusals] == [
        f"flow.toml, line 8: `nodes.a.{field}`"
    ] * refused
