import json

import pytest

from flows.language.proof.weakenings import weakenings
from flows.language.yaml_format.reader import read
from tests.support.flow_builders import approval, call, compile_flow, script

TERMS = {"approvers": ["role:admin"], "quorum": 2, "self_approval": False, "files": ["plan.txt"]}
BUILD, ASK, DEPLOY = script("build", "make"), approval(needs="build", **TERMS), script("deploy", "ship", needs="ask")
SOMETIMES = {"when": "inputs.amount > 500"}
LOST = "`deploy` can now start without the approval `ask`"


def said(*after, before=(BUILD, ASK, DEPLOY)):
    return weakenings(*(compile_flow(*steps, inputs=[{"name": "amount"}]) for steps in (before, after)))


@pytest.mark.parametrize(
    "after",
    [
        [BUILD, ASK, DEPLOY],
        [BUILD, ASK],
        [BUILD, ASK | {"quorum": 3, "optional": False} | SOMETIMES, DEPLOY],
        [BUILD | {"id": "make"}, ASK | {"id": "ok", "needs": "make"}, DEPLOY | {"id": "ship", "needs": "ok"}],
        [BUILD, ASK, DEPLOY, script("alert", needs="deploy", run_on="failure")],
        [BUILD, ASK, DEPLOY, DEPLOY | {"id": "again"}],
    ],
    ids=["same", "step removed", "stricter", "renamed", "handler added", "guarded copy"],
)
def test_these_weaken_nothing(after):
    assert said(*after) == []


@pytest.mark.parametrize(
    ("ask", "words"),
    [
        ({"approvers": ["role:editor"]}, "can now be given by `role:editor`. It took `role:admin`."),
        ({"approvers": ["role:admin", "user:reviewer"]}, "can now be given by `user:reviewer`. It took `role:admin`."),
        ({"quorum": 1}, "now takes 1 person. It took 2."),
        ({"self_approval": True}, "can now be given by whoever started the execution."),
        ({"files": []}, "no longer shows and holds `plan.txt`."),
    ],
)
@pytest.mark.parametrize("id", ["ask", "renamed"])
def test_looser_terms(ask, words, id):
    assert said(BUILD, ASK | ask | {"id": id}, DEPLOY | {"needs": id}) == [f"The approval `{id}` {words}"]


@pytest.mark.parametrize(
    ("after", "words"),
    [
        ([DEPLOY | {"needs": "build"}], f"{LOST}, which this version drops."),
        ([script("ask"), DEPLOY], f"{LOST}, which this version drops."),
        ([ASK, DEPLOY | {"needs": "build"}], f"{LOST}: no `needs` lead there any more."),
        ([ASK | SOMETIMES | {"optional": True}, DEPLOY], f"{LOST}: `ask` is optional, and can be skipped."),
        ([ASK, DEPLOY | {"run_on": "always"}], f"{LOST}: `run_on: always` runs whether or not `ask` was given."),
        (
            [ASK | SOMETIMES | {"optional": False}, script("x", needs="ask"), DEPLOY | {"needs": ["x", "build"]}],
            f"{LOST}: `ask` can be skipped, and another need then leads round it.",
        ),
        (
            [ASK, script("ship", "ship it")],
            "`ship` can now start without the approval `ask`: no `needs` lead there any more. "
            "It is new, and `deploy` had to wait.",
        ),
    ],
)
def test_a_lost_guard(after, words):
    assert said(BUILD, *after) == [words]


@pytest.mark.parametrize(
    "after",
    [
        [BUILD, ASK, DEPLOY, script("early", "ship")],
        [BUILD, ASK, script("deploy", needs="ask"), script("early", "ship")],
        [script("early", "ship"), ASK | {"needs": "early"}, script("deploy", needs="ask")],
    ],
    ids=["copied", "moved", "moved into an old step"],
)
def test_guarded_work_that_another_step_takes_up(after):
    [words] = said(*after, before=[BUILD, ASK, DEPLOY] + [script("early")] * (BUILD not in after))
    assert words.startswith("`early` can now start without the approval `ask`")
    assert words.endswith("It does the work for which `deploy` had to wait.")


def test_an_approval_that_was_only_sometimes_asked_counts_too():
    before = (BUILD, ask := ASK | SOMETIMES | {"optional": True}, DEPLOY)
    assert said(*before, before=before) == []
    assert said(BUILD, DEPLOY | {"needs": "build"}, before=before) == [f"{LOST}, which this version drops."]
    [words] = said(BUILD, ask | {"when": "inputs.amount > 5000"}, DEPLOY, before=before)
    assert words.endswith("asked only when `inputs.amount > 5000`. It was asked when `inputs.amount > 500`.")


def test_an_agent_that_asks_less():
    def agent(**spec):
        document = {"kind": "Agent", "metadata": {"name": "a"}, "spec": {"model": "local/small"} | spec}
        return read(json.dumps(document)).documents[0].compiled

    asking = agent(tools=["shell"], approve_tools=["shell"])
    assert weakenings(asking, asking) == weakenings(asking, agent()) == []
    assert weakenings(asking, agent(tools=["shell"])) == ["The agent can now call `shell` without asking."]


def test_an_approval_that_no_longer_waits_for_the_work():
    unheld = ASK | {"needs": []}
    assert said(BUILD, unheld, DEPLOY) == ["The approval `ask` can now be given without waiting for `build`."]
    assert said(unheld, BUILD | {"needs": "ask"}, DEPLOY) == said(unheld, DEPLOY) == []


def test_more_time_to_decide_asks_the_same_of_the_same_people():
    assert said(BUILD, ASK | {"wait_seconds": 604_800}, DEPLOY) == []


def sometimes(when, *, step="build", name="amount"):
    """A flow in which every step mentions the first, and whose approval is asked only `when`."""
    first = script(step, f"make > /flow/{step}/out")
    ask = approval(needs=step, optional=True, when=when, files=[f"{step}/out"])
    last = script(f"after-{step}", f"ship ${{{{ steps.{step}.outputs.n }}}} ${{{{ execution.name }}}}", needs="ask")
    return compile_flow(first, ask, last, inputs=[{"name": name}, {"name": "env"}])


def test_renaming_steps_and_inputs_weakens_nothing():
    before = sometimes("steps.build.outputs.n > inputs.amount")
    assert weakenings(before, sometimes("steps.assemble.outputs.n > inputs.sum", step="assemble", name="sum")) == []
    assert len(weakenings(before, sometimes("steps.assemble.outputs.n > inputs.env", step="assemble"))) == 1


@pytest.mark.parametrize(
    ("narrow", "wide"),
    [
        ("N > 100", "N > 10"),
        ("N > 100", "N >= 100"),
        ("N == 100", "N >= 100"),
        ("N <= 5", "N < 5.5"),
        ("100 < N", "N > -1"),
        ("N > 100 && E == 'prod'", "E == 'prod'"),
        ("N > 100 && E == 'prod'", "E == 'prod' && N > 10"),
        ("N > 100", "E == 'prod' || N > 100"),
        ("!(N < 100)", "!(N < 10)"),
    ],
)
def test_asking_more_often_weakens_nothing_and_asking_less_does(narrow, wide):
    narrow, wide = (sometimes(when.replace("N", "inputs.amount").replace("E", "inputs.env")) for when in (narrow, wide))
    assert (len(weakenings(narrow, wide)), len(weakenings(wide, narrow))) == (0, 1)


@pytest.mark.parametrize("when", ["inputs.amount < 1000", "inputs.env > 10", "inputs.amount != 500"])
def test_another_condition_may_ask_less(when):
    assert len(weakenings(sometimes("inputs.amount > 100"), sometimes(when))) == 1


def test_a_list_behind_an_approval_and_going_on_past_a_child_are_named():
    assert said(BUILD, ASK, DEPLOY | {"for_each": "[1, 2]"}) == [
        "`deploy` can now run for each item of a list, on one approval."
    ]
    child = call("check", "sign-off")
    assert said(child | {"allow_failure": True}, before=[child]) == [
        "The execution now goes on if a child of `check` fails, or is denied."
    ]


ROUTED = {
    "approvers": ["user:${{ steps.build.outputs.boss }}"],
    "within": ["group:managers"],
    "exclude": ["user:${{ steps.build.outputs.author }}"],
    "escalate": [{"after_seconds": 600, "to": ["group:finance"]}],
}


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (
            {"within": ["role:editor"]},
            "can now be given by `role:editor`. It took `group:finance` or `group:managers`.",
        ),
        ({"escalate": [{"after_seconds": 600, "to": ["user:ana"]}]}, "can now be given by `user:ana`."),
        ({"escalate": [{"after_seconds": 1, "to": ["group:finance"]}]}, "`group:finance` at a time when it could not"),
        ({"approvers": ["user:${{ inputs.amount }}"]}, "`user:${{ inputs.amount }}` at a time when it could not"),
        ({"exclude": []}, "no longer excludes `user:${{ steps.build.outputs.author }}`."),
        ({"escalate": [{"after_seconds": 900, "to": ["group:finance"]}]}, None),
    ],
)
def test_everyone_whom_an_approval_could_add_counts(change, words):
    before = (BUILD, approval(needs="build", **ROUTED), DEPLOY)
    renamed = json.loads(json.dumps(before[1] | change).replace("build", "make"))
    for after in ((BUILD, before[1] | change), (BUILD | {"id": "make"}, renamed)):
        assert [words in each for each in said(*after, DEPLOY, before=before)] == ([True] if words else [])


def test_a_child_that_can_now_be_started_directly_is_weaker():
    [found] = weakenings(compile_flow(BUILD, guarded_by_caller=True), compile_flow(BUILD))
    assert "started directly" in found


def test_a_step_that_moves_to_a_runner_reaches_more():
    moved = DEPLOY | {"runner": "private"}
    assert said(BUILD, ASK, moved) == ["`deploy` now runs on runners with the label `private`, in their network."]
    assert said(BUILD, ASK, DEPLOY, before=(BUILD, ASK, moved)) == []
