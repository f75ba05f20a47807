"""What is checked and pinned before an execution starts."""

import json

import pytest

from executions.actions.decisions import Decision, decide_approval
from executions.actions.start import start_execution
from executions.files.paths import flow_folder
from executions.models import Approval, Execution
from flows.base.errors import InvalidError
from flows.definitions.inputs import complete_inputs
from flows.definitions.references import Inventory, diagnose
from flows.definitions.versions import save_version
from flows.language.yaml_format.reader import read
from tests.executions.by_hand import fresh, launch, save, work_until_idle
from tests.support.flow_builders import agent, approval, call, compile_flow, flow_document, script

INPUTS = [
    {"name": "ticket", "required": True},
    {"name": "env", "default": "test", "choices": ["test", "prod"]},
    {"name": "size", "choices": ["s", "l"]},
]


def test_checking_what_a_flow_names_takes_one_query_for_each_kind(member, django_assert_num_queries):
    save_agent(member, "hello")
    steps = [agent(f"a{n}", f"absent-{n}", "Go") for n in range(20)] + [agent("known", "parrot", "Go")]
    steps.append(approval(approvers=[f"user:nobody-{n}" for n in range(5)]))
    reading, workspace = read(json.dumps(flow_document(*steps))), member.workspace
    with django_assert_num_queries(2):
        codes = [found.code for found in diagnose(Inventory(workspace), reading)]
    assert codes == ["missing-agent"] * 20 + ["missing-member"] * 5


def save_agent(member, word):
    save_version(member, "Agent", f"metadata: {{name: parrot}}\nspec: {{command: [echo, {word}]}}\n")


@pytest.mark.parametrize("given", [{"ticket": "T1"}, {"ticket": "T1", "env": "test", "size": ""}])
def test_inputs_get_their_defaults(given):
    assert complete_inputs(compile_flow(approval(), inputs=INPUTS), given) == {
        "ticket": "T1",
        "env": "test",
        "size": "",
    }


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({}, "needs the input 'ticket'"),
        ({"ticket": ""}, "cannot be empty"),
        ({"tickt": "T1"}, "no input 'tickt'. Did you mean 'ticket'?"),
        ({"ticket": "T1", "env": "Prod"}, "must be one of: test, prod"),
        ({"ticket": "T1", "env": ""}, "must be one of: test, prod"),
        ({"ticket": "é" * 32769}, "64 KiB"),
        ({"ticket": "a\0b"}, "NUL"),
    ],
)
def test_a_wrong_input_is_named(given, message):
    with pytest.raises(InvalidError) as refusal:
        complete_inputs(compile_flow(approval(), inputs=INPUTS), given)
    assert message in str(refusal.value)


def test_what_runs_after_an_approval_is_what_existed_before_it(member):
    save_agent(member, "old")
    save(member, agent("say", "parrot"), name="child", outputs={"edition": "old"})
    root = launch(
        member, approval(), call("sub", "child", needs=["ask"]), outputs={"e": "${{ steps.sub.outputs.edition }}"}
    )
    save_agent(member, "new")
    save(member, agent("say", "parrot"), name="child", outputs={"edition": "new"})

    decide_approval(member, Approval.objects.get().name, Decision("approve"))
    work_until_idle()
    assert fresh(root).outputs == {"e": "old"}
    assert (flow_folder(Execution.objects.get(depth=1)) / "say/answer.md").read_text() == "old\n"


def test_a_step_can_name_an_earlier_version(member):
    save_agent(member, "old")
    save_agent(member, "new")
    root = launch(member, agent("then", "parrot", version=1), agent("now", "parrot"))
    work_until_idle()
    assert [(flow_folder(root) / step / "answer.md").read_text() for step in ("then", "now")] == ["old\n", "new\n"]


@pytest.mark.parametrize(
    ("step", "message"),
    [
        (agent("s", "parot"), "no agent 'parot' in this workspace. Did you mean 'parrot'?"),
        (agent("s", "parrot", version=2), "has no version 2"),
        (call("s", "needy"), "needs the input 'ticket'"),
        (call("s", "needy", inputs={"ticket": "1", "colour": "red"}), "no input 'colour'"),
        (call("s", "two"), "root → two → three → four"),
        (call("s", "loop"), "root → loop → root → loop"),
    ],
)
def test_a_flow_that_could_not_finish_does_not_start(member, step, message):
    save_agent(member, "hello")
    save(member, approval(), name="needy", inputs=INPUTS)
    for name, callee in [("two", "three"), ("three", "four"), ("loop", "root")]:
        save(member, call("s", callee), name=name)
    save(member, script("s"), name="four")
    with pytest.raises(InvalidError) as refusal:
        start_execution(member, save(member, step, name="root"), {})
    assert message in str(refusal.value)
    assert not Execution.objects.exists()
