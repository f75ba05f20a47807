"""What steps are handed: inputs, feedback, and the artifacts of the steps around them."""

import pytest
from django.db import connection

from executions.actions.deletion import delete_execution
from executions.actions.start import start_execution
from executions.files.artifacts import published
from flows.base.errors import InvalidError
from flows.definitions.versions import save_version
from flows.language.bundle import Bundle
from tests.executions import by_hand
from tests.executions.worker.contracts.running import attempts, log, run, save, shown, texts
from tests.executions.worker.programs.conftest import confinement  # noqa: F401
from tests.support.containers import BUSYBOX
from tests.support.contract_builders import agent_source, by, returns, shell
from tests.support.flow_builders import call
from tests.support.toml_builders import flow, gate

TASK = {"task": {"accepts": ["text"]}}


def test_every_confinement_hands_over_artifacts_and_none_lets_a_step_alter_one(member, settings, tmp_path, confinement):  # noqa: F811
    settings.DATA_DIR, settings.SANDBOX = tmp_path / "app data", "off" if confinement == "none" else "auto"
    settings.DATA_DIR.mkdir()
    meddle = """
        chmod -R u+w "$SAYSO_INPUT_SITE"; echo altered > "$SAYSO_INPUT_SITE/css/page"; cat > "$SAYSO_OUTPUT_PROMPT"
        echo "$SAYSO_INPUT_SITE" > "$SAYSO_ARTIFACTS_DIR/path"; cp "$SAYSO_INPUT_SITE/css/page" seen
        echo '{"status": "complete", "artifacts": ["seen", "'"$SAYSO_ARTIFACTS_DIR"'/path"]}' > "$SAYSO_RESULT"
    """
    save_version(
        member, "Agent", agent_source("meddler", meddle, **{"image": BUSYBOX} if confinement == "podman" else {})
    )
    nodes = {
        "make": shell('mkdir "$2/css"; cp "$1" "$2/css/page"', takes={"task": "$task"}, folders=["site"]),
        "meddle": by("meddler", takes={"site": "make.site"}, makes=["prompt"]),
        "read": shell('cat "$1/css/page"', "meddle", takes={"site": "make.site"}, human_approval=True),
    }
    execution = run(member, nodes, given={"task": "as made"}, inputs=TASK)
    [made] = texts(execution, "meddle")
    assert (attempts(execution, "meddle")[0].confinement, log(execution, "read")) == (confinement, "as made")
    assert f"- `{made['path'].strip()}` (directory)" in made["prompt"]
    assert made["seen"] == ("altered\n" if confinement == "none" else "as made")
    assert "+++ b/seen" in shown(by_hand.open_request("read/approval"))["changes.diff"]


def test_an_artifact_that_was_changed_in_the_store_is_not_passed_on(member):
    nodes = {
        "make": shell('echo true > "$1"', makes=["note"]),
        "meddle": shell('for file in ../store/*; do chmod u+w "$file"; echo false > "$file"; done', "make"),
        "read": shell('cat "$1"', "meddle", takes={"note": "make.note"}),
    }
    assert "no longer has that digest" in run(member, nodes).reason


def test_a_restart_brings_the_exact_feedback_and_the_restarters_artifacts(member):
    feedback = "  Two lines,\nwith /flow, ${{ secrets.X }} and `$(ticks)`. "
    author = f"""
        {{ cat; printf '[%s]' "$SAYSO_FEEDBACK"; cat "$SAYSO_FEEDBACK_DIR"/review/notes; }} > "$SAYSO_OUTPUT_DRAFT"
        cat "$SAYSO_FEEDBACK_DIR"/review/.supplemental/trace; {returns()}
    """
    # With no sandbox, a /flow in the script itself would be filled in.
    send_back = returns("restart", feedback=feedback, artifacts=["trace"]).replace("/", r"\/")
    review = f"""
        echo "notes $SAYSO_ATTEMPT" > "$2"; echo traced > trace
        [ "$SAYSO_ATTEMPT" = 2 ] || {send_back}
    """
    nodes = {
        "write": by("author", makes=["draft"]),
        "review": shell(review, takes={"draft": "write.draft"}, makes=["notes"], restart_from="write"),
    }
    execution = run(member, nodes, {"author": author})
    first, second = (made["draft"] for made in texts(execution, "write"))
    assert ("Feedback" in first, log(execution, "write")) == (False, "traced\n")
    assert f"## Feedback on your earlier work\n\n{feedback}\n" in second
    assert second.endswith(f"[{feedback}]notes 1\n")
    assert [made["notes"] for made in texts(execution, "review")] == ["notes 1\n", "notes 2\n"]


def test_a_gate_sends_back_every_review_and_passes_supplemental_artifacts_on(member):
    def reviewer(verdict):
        return f'echo "$SAYSO_STEP" | tee "$SAYSO_OUTPUT_NOTES" > "$SAYSO_STEP.log"; {verdict}'

    rejects, approves = returns(outcome="rejected", feedback="No."), returns(outcome="approved", artifacts=["hard.log"])
    agents = {
        "easy": reviewer(returns(outcome="approved")),
        "hard": reviewer(f'if [ "$SAYSO_ATTEMPT" = 1 ]; then {rejects}; else {approves}; fi'),
    }
    nodes = {
        "make": shell('cat "$SAYSO_FEEDBACK_FILE"; echo; cat "$SAYSO_FEEDBACK_DIR"/*/notes || true'),
        **{name: by(name, "make", makes=["notes"]) for name in agents},
        "gate": gate("easy", "hard", restart_from="make"),
        "ship": shell('cat "$SAYSO_SUPPLEMENTAL_DIR/hard/hard.log"', "gate"),
    }
    execution = run(member, nodes, agents)
    assert log(execution, "make") == "## easy: approved\n\n## hard: rejected\n\nNo.\neasy\nhard\n"
    assert log(execution, "ship") == "hard\n"


def test_nothing_is_copied_or_hashed_inside_a_transaction(member, at):
    # The test itself runs inside a transaction.
    held, own = [], len(connection.atomic_blocks)
    at("content: before hashing", lambda: held.append(len(connection.atomic_blocks) > own))
    nodes = {"a": shell('cp "$1" "$2"; touch new', takes={"task": "$task"}, makes=["copy"], human_approval=True)}
    run(member, nodes, given={"task": "Go."}, inputs=TASK)
    assert set(held) == {False}


def test_only_what_was_made_is_published_and_only_on_success_and_it_goes_with_the_execution(member):
    nodes = {
        "a": shell('echo a > "$1"', makes=["note"], human_approval=True),
        "b": shell('echo b > "$1"', "a", makes=["note"], when=("a", "never")),
    }
    execution = run(member, nodes, outputs={key: {"from": f"{key}.note", "path": key} for key in nodes})
    assert published(execution) == []
    by_hand.decide(member, step="a/approval")
    [(output, artifact)] = published(by_hand.fresh(execution))
    assert (output.path, execution.store.path(artifact.digest).read_text()) == ("a", "a\n")
    delete_execution(member, execution.name)
    assert not execution.own_folder.exists()


def test_a_flow_that_hands_over_artifacts_is_no_child(member):
    with pytest.raises(InvalidError, match="working tree of its own"):
        by_hand.launch(member, call("sub", save(member, {"a": shell("true")})))


def test_a_near_miss_of_a_guarding_field_refuses_to_start(member):
    source = flow({"a": shell("true", human_aproval=True)})
    save_version(member, "Flow", Bundle.from_data("flow.toml", {"flow.toml": source}))
    with pytest.raises(InvalidError, match="human_aproval"):
        start_execution(member, "sample", {})
