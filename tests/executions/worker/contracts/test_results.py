"""The result contract: what is accepted, what is sent back to be mended, and what fails."""

import pytest

from executions.models import Artifact
from executions.worker.contracts.reports import BreachError, parse_report
from flows.workspaces.secrets import set_secret
from tests.executions.worker.contracts.running import attempts, log, run, texts
from tests.support.contract_builders import by, returns, shell
from tests.support.toml_builders import gate

WRITES = 'echo fine > "$SAYSO_OUTPUT_NOTE"'
BREACHES = {
    "No result was written": WRITES,
    "not valid JSON": f'{WRITES}; echo done > "$SAYSO_RESULT"',
    "$SAYSO_RESULT is a symlink": f'{WRITES}; ln -s /etc/passwd "$SAYSO_RESULT"',
    "`note` was not accepted. It is missing": returns(),
    "It must be a file": f'mkdir "$SAYSO_OUTPUT_NOTE"; {returns()}',
    "It is a symlink": f'ln -s /etc/passwd "$SAYSO_OUTPUT_NOTE"; {returns()}',
    "It is not a regular file": f'mkfifo "$SAYSO_OUTPUT_NOTE"; {returns()}',
    "needs a `restart_from`": f"{WRITES}; {returns('restart')}",
    "must lie inside": f"{WRITES}; {returns(artifacts=['../store'])}",
    "lies behind a symlink": f"{WRITES}; ln -sn /etc way; {returns(artifacts=['way/passwd'])}",
    "`deep/link` is a link": f"{WRITES}; mkdir -p d/deep; ln -s /etc d/deep/link; {returns(artifacts=['d'])}",
    "overlaps `d`": f"{WRITES}; mkdir d; touch d/a; {returns(artifacts=['d', 'd/a'])}",
}


@pytest.mark.parametrize("problem", BREACHES)
def test_a_breach_goes_back_to_the_agent_and_is_mended_in_the_same_attempt(member, problem):
    mend = f'rm -r "$SAYSO_OUTPUT_NOTE"; cat > "$SAYSO_OUTPUT_NOTE"; {returns()}'
    script = f"if [ -e tried ]; then {mend}; else touch tried; {BREACHES[problem]}; fi"
    execution = run(member, {"a": by("worker", makes=["note"])}, {"worker": script})
    [made] = texts(execution, "a")
    assert (execution.state, made["note"].startswith("Do the work.")) == ("Succeeded", True)
    assert problem in made["note"].partition("## Your result was not accepted")[2]


def test_an_attempt_fails_once_its_repairs_are_used_up_and_keeps_nothing(member):
    script = f"echo ran; {WRITES}; {returns(artifacts=['absent'])}"
    execution = run(member, {"a": by("worker", makes=["note"])}, {"worker": script}, attempts=2)
    assert [each.reason.endswith("It was sent back once.") for each in attempts(execution, "a")] == [True, True]
    assert (log(execution, "a").count("ran\n"), execution.reason[:7]) == (2, "Blocked")
    assert not [*Artifact.objects.all(), *execution.own_folder.glob("store/*"), *execution.own_folder.glob("*.hand*")]


def test_a_reviewer_must_give_the_gate_a_verdict(member):
    nodes = {"a": shell("true"), "b": by("vague", "a"), "c": by("vague", "a"), "g": gate("b", "c", restart_from="a")}
    execution = run(member, nodes, {"vague": returns(outcome="fine")}, attempts=1)
    assert "must be `approved` or `rejected`, not `fine`" in attempts(execution, "b")[0].reason


@pytest.mark.parametrize(
    ("script", "states"),
    [
        ("true", ["Succeeded"]),
        ("exit 3", ["Failed", "Failed"]),
        (f"{returns()}; exit 3", ["Failed", "Failed"]),
        ('echo { > "$SAYSO_RESULT"', ["Failed", "Failed"]),
        (f'[ "$SAYSO_ATTEMPT" = 1 ] || exit 0; {returns("restart")}; exit 1', ["Succeeded", "Succeeded"]),
    ],
)
def test_a_process_needs_no_result_and_is_never_asked_to_mend_one(member, script, states):
    execution = run(member, {"a": shell("true"), "b": shell(f"echo ran; {script}", "a", restart_from="a")}, attempts=2)
    assert ([each.state for each in attempts(execution, "b")], log(execution, "b")) == (states, "ran\n")


def test_only_the_result_sets_the_outcome(member):
    forged = shell('echo outcome=go >> "$SAYSO_OUTPUTS"')
    execution = run(member, {"a": forged, "b": shell("true", "a", when=("a", "go"))})
    assert (execution.state, attempts(execution, "b")) == ("Succeeded", [])


def test_secrets_are_masked_in_a_result(member):
    set_secret(member, "TOKEN", "swordfish")
    node = shell(returns(summary="It is swordfish."), env={"TOKEN": "${{ secrets.TOKEN }}"})
    assert attempts(run(member, {"a": node}), "a")[0].report["summary"] == "It is ***."


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("[]", "a JSON object"),
        ("{}", "`status` must be"),
        ('{"status": ["complete"]}', "`status` must be"),
        ('{"status": "complete", "feeback": "x"}', "no field `feeback`"),
        ('{"status": "complete", "outcome": 1}', "must be a string"),
        ('{"status": "complete", "summary": "\\ud800"}', "invalid Unicode"),
        ('{"status": "complete", "artifacts": "a"}', "a list of paths"),
        pytest.param('{"status": "restart", "feedback": "%s"}' % ("x" * 70_000), "over the limit", id="long"),
        pytest.param("[" * 100_000, "not valid JSON", id="deep"),
    ],
)
def test_a_malformed_result_is_named(text, problem):
    with pytest.raises(BreachError, match=problem):
        parse_report(text.encode(), ())
