"""Where a flow of artifacts waits for a person: checkpoints and blocked steps."""

import pytest

from executions.actions.access import waiting_for
from executions.actions.control import cancel_execution, retry_step
from executions.actions.start import start_execution
from executions.approvals import checkpoints
from executions.approvals.evidence import answer_digest, evidence_of
from executions.content.folders import remove_tree
from executions.content.members import scan
from executions.files.paths import flow_folder, history_folder
from executions.files.uploads import from_members
from executions.models import Approval
from flows.base.errors import ConflictError
from tests.executions.by_hand import decide, fresh, open_request, queued, run_attempt, work_until_idle
from tests.executions.worker.contracts.running import attempts, log, run, save, shown
from tests.support.contract_builders import by, commit_all, returns, shell
from tests.support.toml_builders import write_project


@pytest.fixture
def repository(tmp_path):
    files = {"kept.txt": "one\n", "gone.txt": "old\n", ".gitignore": "*.tmp\n"}
    return from_members("directory", "repository", scan(commit_all(write_project(tmp_path / "repository", files))))


def test_a_checkpoint_shows_the_work_so_far_as_it_was(member, repository):
    change = 'echo two >> kept.txt; rm gone.txt; echo fresh > new.txt; touch junk.tmp; echo plan > "$1"'
    nodes = {
        "change": shell(change, makes=["plan"]),
        "aside": shell('echo no > "$1"', makes=["other"]),
        "check": shell('echo ok > "$1/summary.md"', "change", folders=["report"], human_approval=True),
    }
    execution = run(member, nodes, worktree=repository)
    (flow_folder(execution) / "new.txt").write_text("changed afterwards")
    files = shown(open_request("check/approval"))
    diff = files.pop("changes.diff")
    assert files == {"check/report/summary.md": "ok\n", "change/plan": "plan\n"}
    assert [line for line in diff.splitlines() if line[1:2].isalpha() and line[0] in "+-"] == ["-old", "+two", "+fresh"]
    assert "junk" not in diff
    decide(member, step="check/approval")
    assert fresh(execution).state == "Succeeded"


def test_the_flows_own_files_stay_out_of_the_repositorys_commits(member, repository):
    execution = run(member, {"a": shell("touch new.txt; git add --all; git status --short")}, worktree=repository)
    assert log(execution, "a") == "A  new.txt\n"


def test_nothing_that_a_step_does_to_the_repository_hides_a_change_or_runs(member, repository):
    hide = """
        echo two >> kept.txt; git -c user.name=x -c user.email=x@localhost commit -qam Hidden
        echo '* -diff filter=x' > .gitattributes; echo secret.txt >> .git/info/exclude; echo excluded > secret.txt
        echo forced > forced.tmp; mkdir shy; echo '*' > shy/.gitignore; echo shy > shy/file; git add -f *.tmp shy/file
        git init -q inner; echo nested > inner/file; git -C inner config core.fsmonitor 'touch ran'
        for setting in filter.x.clean diff.external core.fsmonitor; do git config $setting 'touch ran'; done
        find .git -type f | sort | xargs cksum
    """
    execution = run(
        member, {"a": shell(hide, human_approval=True), "b": shell(hide.splitlines()[-2], "a")}, worktree=repository
    )
    diff = shown(open_request("a/approval"))["changes.diff"]
    assert {"+two", "+excluded", "+forced", "+shy", "+nested"} <= set(diff.splitlines())
    decide(member, step="a/approval")
    work_until_idle()
    assert (log(execution, "b"), list(flow_folder(execution).rglob("ran"))) == (log(execution, "a"), [])


def test_requesting_changes_runs_the_node_again_with_its_own_artifacts(member):
    script = 'cat "$SAYSO_FEEDBACK_DIR/a/draft" "$SAYSO_FEEDBACK_FILE" > "$1" || echo first > "$1"'
    run(member, {"a": shell(script, makes=["draft"], human_approval=True)}, attempts=1)
    first = open_request("a/approval")
    assert first.note == "The working tree has not changed since the start."
    decide(member, "request_changes", step="a/approval", comment="Longer.")
    work_until_idle()
    assert (shown(first), shown(open_request("a/approval"))) == ({"a/draft": "first\n"}, {"a/draft": "first\nLonger."})


def test_a_checkpoint_names_the_nodes_that_can_still_change_the_tree(member):
    nodes = {
        "a": shell("true", human_approval=True),
        "after-a": shell("true", "a"),
        "b": shell("true", human_approval=True),
        "after-b": shell("true", "b"),
    }
    run(member, nodes)
    assert open_request("a/approval").note.endswith("can still be changed by `after-b`, which is not shown.")


def test_an_agent_that_only_returns_a_result_has_no_answer_to_show(member):
    nodes = {"a": by("talker"), "b": by("mute", "a", human_approval=True)}
    run(member, nodes, {"talker": f"echo Hello; {returns()}", "mute": returns()})
    assert [bool(answer_digest(each)) for each in evidence_of(open_request("b/approval"))] == [True, False]


def test_a_checkpoint_says_what_it_cannot_show(member, monkeypatch):
    monkeypatch.setattr(checkpoints, "MOST_FILES", 2)
    nodes = {"a": shell('cd "$1"; touch 1 2 3', folders=["many"], human_approval=True)}
    execution = start_execution(member, save(member, nodes), {})
    remove_tree(history_folder(execution) / "out" / "git")
    work_until_idle()
    request = open_request("a/approval")
    assert list(shown(request)) == ["a/many/1", "a/many/2"]
    assert ("working tree cannot be shown" in request.note, "1 of the artifacts' files" in request.note) == (True, True)


@pytest.mark.parametrize(("is_cancelled", "requests"), [(False, 1), (True, 0)])
def test_a_repeated_or_late_message_opens_no_further_request(member, is_cancelled, requests):
    execution = start_execution(member, save(member, {"a": shell("true", human_approval=True)}), {})
    run_attempt(queued()[0].pk)
    [checkpoint] = queued()
    if is_cancelled:
        cancel_execution(member, execution.name)
    for _ in range(2):
        run_attempt(checkpoint.pk)
    assert Approval.objects.count() == requests


@pytest.fixture
def blocked(member):
    stuck = returns("blocked", summary="Which database?\nThere are two.")
    script = f'if grep -q "Use the old one."; then {returns()}; else {stuck}; fi'
    return run(member, {"a": by("worker")}, {"worker": script})


def test_a_blocked_step_waits_in_the_inbox_until_a_person_releases_it(member, blocked):
    request = open_request("a")
    assert (blocked.state, waiting_for(member, 10)) == ("Waiting", [request.pk])
    assert "Which database?\nThere are two." in request.target
    with pytest.raises(ConflictError):
        decide(member, "request_changes", step="a", comment="No.")
    decide(member, step="a")
    work_until_idle()
    decide(member, step="a", comment="Use the old one.")
    work_until_idle()
    assert (fresh(blocked).state, len(attempts(blocked, "a")), waiting_for(member, 10)) == ("Succeeded", 3, [])


def test_a_retry_releases_it_too_and_closes_its_request(member, blocked):
    retry_step(member, blocked.name, "a", "Use the old one.")
    work_until_idle()
    assert (fresh(blocked).state, Approval.objects.get().state) == ("Succeeded", "Cancelled")


def test_denying_it_cancels_the_execution(member, blocked):
    decide(member, "deny", step="a", comment="Not worth it.")
    assert (fresh(blocked).state, Approval.objects.get().state) == ("Cancelled", "Denied")
    assert "Not worth it." in blocked.reason


def test_a_step_with_no_attempts_left_is_granted_one_at_a_time(member):
    execution = run(member, {"a": shell("exit 1")}, attempts=2)
    decide(member, step="a")
    work_until_idle()
    assert (len(attempts(execution, "a")), "no attempts left" in open_request("a").target) == (3, True)
