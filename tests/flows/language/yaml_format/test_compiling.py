"""What a valid document means."""

import pytest

from flows.language.agents import CommandAgent
from flows.language.expressions.parser import parse_condition, parse_template
from flows.language.expressions.tree import Template
from flows.language.plan import (
    AgentStep,
    ApprovalStep,
    FlowStep,
    Input,
    Plan,
    Repeat,
    Retry,
    RunStep,
    SleepStep,
    WaitEventStep,
)
from flows.language.program import DriveMount, Program
from flows.language.yaml_format.reader import read
from tests.flows.language.yaml_format.samples import NEWSLETTER, document_of, flow_json, flow_yaml, text_at


def template(source):
    return parse_template(source)[0]


def only_step(**fields):
    return document_of(flow_json({"id": "only", **fields})).compiled.steps[0]


def test_every_field_reaches_the_plan():
    program = Program(
        image="pandoc/core:3",
        command=(template("pandoc"), template("--standalone")),
        args=(template("/flow/draft/answer.md"),),
        env={"TITLE": template("Café: ${{ inputs.topic }}")},
        mounts=(DriveMount(drive="brand", path="/mnt/brand", read_only=True),),
        cpu_cores=0.5,
        memory_bytes=268435456,
        network=False,
        grace_seconds=2,
    )
    assert document_of(NEWSLETTER).compiled == Plan(
        name="newsletter",
        description="Draft, check and send the newsletter.",
        drive="mail",
        timeout_seconds=604800,
        on_failure="continue",
        inputs=(
            Input(name="topic", description="What to write about", required=True),
            Input(name="list", default="staff", choices=("staff", "everyone")),
        ),
        steps=(
            AgentStep(
                id="draft",
                agent="writer",
                version=3,
                prompt=template("Write about ${{ inputs.topic }} 🙂\n\nKeep it short.\n"),
                answer_file="draft/answer.md",
                retry=Retry(max=2, is_stated=False),
                repeat=Repeat(until=parse_condition("steps.draft.outputs.words < 400"), max=4),
            ),
            RunStep(
                id="render",
                description="Markdown to HTML",
                needs=("draft",),
                timeout_seconds=90,
                retry=Retry(max=1, backoff_seconds=5),
                program=program,
            ),
            ApprovalStep(
                id="sign-off",
                needs=("render",),
                when=parse_condition("inputs.list == 'everyone'"),
                optional=True,
                target=template("Send ${{ steps.draft.outputs.words }} words?"),
                approvers=("role:admin", "user:desk"),
                wait_seconds=3600,
            ),
            WaitEventStep(id="slot", name="slot-open", needs=("sign-off",)),
            SleepStep(id="settle", seconds=120, needs=("slot",)),
            FlowStep(
                id="send",
                needs=("settle", "render"),
                flow="mailer",
                inputs={"to": template("${{ inputs.list }}")},
                retry=Retry(max=2, is_stated=False),
            ),
        ),
        outputs={"sent": template("${{ steps.send.outputs.count }}")},
    )


def test_an_approval_defaults_to_editors_and_a_day():
    assert only_step(kind="approval", approvers=[]) == ApprovalStep(
        id="only", target=Template.literal("Approve only?"), approvers=("role:editor",), wait_seconds=86400
    )


def test_a_run_step_has_the_defaults_of_a_program():
    assert only_step(kind="run", template={"script": "make"}).program == Program(script=template("make"))


def test_an_image_needs_no_command():
    assert only_step(kind="run", template={"image": "busybox"}).program == Program(image="busybox")


@pytest.mark.parametrize(
    ("stated", "retry"), [({"backoff_seconds": 9}, Retry(max=2, backoff_seconds=9)), ({"max": 0}, Retry(max=0))]
)
def test_retry_keeps_the_default_of_what_it_leaves_out(stated, retry):
    assert only_step(kind="flow", flow="other", retry=stated).retry == retry


def test_an_approval_is_never_retried_by_itself():
    [document] = read(flow_json({"id": "ask", "kind": "approval", "retry": {"max": 5}})).documents
    assert document.compiled.steps[0].retry == Retry(max=0)


def test_an_agents_command_is_literal():
    source = "metadata: {name: echo}\nspec: {command: [tr, '${{ a }}'], env: {TONE: dry}, network: no, image: busybox}"
    command = (Template.literal("tr"), Template.literal("${{ a }}"))
    program = Program(command=command, env={"TONE": template("dry")}, network=False, image="busybox")
    document = document_of(source, default_kind="Agent")
    assert (document.kind, document.compiled) == ("Agent", CommandAgent(name="echo", program=program))


def test_a_stated_kind_beats_the_default():
    assert document_of(NEWSLETTER, default_kind="Agent").kind == "Flow"


def test_the_data_is_what_was_understood_with_no_defaults():
    source = flow_yaml(
        "    - {id: first, kind: SLEEP, seconds: '05', when: null}\n"
        "    - {id: second, kind: run, needs: first, template: {command: 1.0, network: No, user: 1000}}\n"
    )
    [document] = read(source).documents
    assert document.spec["steps"] == [
        {"id": "first", "kind": "sleep", "seconds": 5},
        {
            "id": "second",
            "kind": "run",
            "needs": ["first"],
            "template": {"command": "1.0", "network": False, "user": "1000"},
        },
    ]


def test_references_point_at_their_names():
    references = document_of(NEWSLETTER).references
    assert [(found.kind, found.name, found.version, text_at(NEWSLETTER, found.span)) for found in references] == [
        ("Agent", "writer", 3, "writer"),
        ("Member", "desk", None, '"user:desk"'),
        ("Flow", "mailer", None, "mailer"),
    ]


def test_the_graph_sums_up_each_step():
    assert [(node.id, node.summary, node.retry, node.repeat) for node in document_of(NEWSLETTER).graph] == [
        ("draft", "writer", None, 4),
        ("render", "pandoc --standalone /flow/draft/answer.md", 1, None),
        ("sign-off", "Send ${{ steps.draft.outputs.words }} words?", None, None),
        ("slot", "slot-open", None, None),
        ("settle", "2 min", None, None),
        ("send", "mailer", None, None),
    ]


def test_a_document_with_errors_still_has_a_graph():
    source = flow_yaml(
        "    - {id: first, kind: slep}\n"
        "    - {kind: sleep, seconds: 1}\n"
        "    - id: last\n      kind: approval\n      needs: [first, gone]\n      when: 1 ==\n      target: To do: ask\n"
    )
    [document] = read(source).documents
    assert document.compiled is None
    assert [(node.id, node.kind, node.needs, node.when) for node in document.graph] == [
        ("first", "", (), None),
        ("last", "approval", ("first",), "1 =="),
    ]
