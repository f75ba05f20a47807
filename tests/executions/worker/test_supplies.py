"""A flow's own files and those that it hands on, from saving to the step that reads them."""

import os
import subprocess
import time

import pytest

from executions.coordinator.supplies import clear_caches, pack_with
from executions.worker.supplies import UNUSED_SECONDS
from tests.executions import by_hand
from tests.support.client import body_of, refusal
from tests.support.flow_builders import agent, approval, call, flow_document, flow_source, script
from tests.support.model_server import calls
from tests.support.server import sayso, unique

JOB = {"id": "job", "kind": "run", "template": {"python": "scripts/job.py", "args": ["${{ execution.name }}; x"]}}


def save(client, document, files, **more):
    return body_of(client.post("/flows", json=document | {"files": files} | more))


def launch(client, *steps, files, **more):
    listed = sorted({path.partition("/")[0] for path in [*files, *more.get("binaries", ())]})
    return client.start(save(client, flow_document(*steps, files=listed), files, **more)["metadata"]["name"])


def test_steps_read_the_files_and_cannot_change_them(editor):
    files = {
        "scripts/job.py": "import sys, near\nfrom lib import far\nprint(near.WORD, far.WORD, sys.argv[1:])\n",
        "scripts/near.py": "WORD = 'near'\n",
        "lib/far.py": "WORD = 'far'\n",
        "tool": "#!/bin/sh\nod -An -tx1 $1\n",
    }
    tool = {"id": "tool", "kind": "run", "template": {"command": ["$SAYSO_SOURCE/tool", "$SAYSO_SOURCE/data"]}}
    write = script("write", 'cd "$SAYSO_SOURCE"; if chmod u+w tool || echo >> tool || touch new; then exit 1; fi')
    reader = agent("reader", editor.save_agent(unique("reader"), 'cat "$SAYSO_SOURCE/lib/far.py"'))
    execution = launch(editor, JOB, tool, write, reader, files=files, binaries={"data": "AP8="}, executables=["tool"])
    assert execution.outcome() == "Succeeded", execution.read()["steps"]
    assert execution.log("job") == f"near far ['{execution.name}; x']\n"
    assert execution.log("tool").split() == ["00", "ff"]
    assert execution.log("reader") == "WORD = 'far'\n"


def test_a_models_shell_reads_them_too(admin, model):
    model.script(calls("shell", command='cat "$SAYSO_SOURCE/rules.txt"'), "Done.")
    reader = admin.save_model_agent(admin.add_provider(model), tools=["shell"])
    assert launch(admin, agent("read", reader), files={"rules.txt": "Be brief."}).outcome() == "Succeeded"
    assert "Be brief." in model.requests[1].text


def test_a_changed_script_is_a_new_version_and_what_was_approved_is_what_runs(admin, editor, viewer):
    document = flow_document(approval(), JOB | {"needs": "ask"}, files=["scripts/"])
    flow = document["metadata"]["name"]
    first = {"scripts/job.py": "print('first')", "scripts/other.py": ""}
    assert save(admin, document, first | {"notes.md": "", "scripts/.env": ""})["bundle"]["files"] == first
    assert save(editor, document, first)["version"] == 1
    execution = editor.start(flow)
    request = execution.approval()

    changed = first | {"scripts/job.py": "print('second')"}
    saved = save(editor, document, changed)
    assert (saved["version"], saved["vouched"]) == (2, False)
    later = editor.start(flow)
    assert later.approval()["digest"] != request["digest"]
    [step] = body_of(viewer.get(f"/approvals/{request['name']}/briefing"))["consequences"]
    assert step["files"] == {"version": 1, "count": 2, "named": ["scripts/job.py"]}
    shown = sayso("flows", "get", flow, "--version", "1", "--file", "scripts/job.py", env=viewer.cli_env)
    assert shown.stdout == "print('first')"
    body_of(editor.decide(request))
    assert (execution.outcome(), execution.log("job")) == ("Succeeded", "first\n")

    def same(files):
        return body_of(editor.post(f"/flows/{flow}/backtest", json={"source": saved["source"], "files": files}))["same"]

    assert [same(files) for files in (first, *(first | {path: "#"} for path in first))] == [1, 0, 0]
    later.post("cancel")


def test_a_flow_is_not_saved_without_the_files_that_it_lists(editor):
    source = flow_source(JOB, files=["scripts/"])
    assert "No file came with the flow at `scripts`" in refusal(editor.post("/flows", json={"source": source}), 422)
    edit = {"op": "set", "id": "job", "path": ["template", "python"], "value": "scripts/jbo.py"}
    edited = body_of(
        editor.post("/editor/edit", json={"source": source, "edit": edit, "files": {"scripts/job.py": ""}})
    )
    [found] = edited["diagnostics"]
    assert (found["step"], found["path"], edited["reached"]) == ("job", ["template", "python"], ["scripts/job.py"])
    assert "Did you mean `scripts/job.py`?" in found["message"]


def test_apply_and_run_take_the_files_from_beside_the_flow(editor, tmp_path):
    name = unique("nightly")
    files = {"job.py": "print('ran')", "data.json": "[1]", ".env": "", "local.key": "", "__pycache__/job.pyc": ""}
    (tmp_path / "scripts/__pycache__").mkdir(parents=True)
    for path, text in files.items():
        (tmp_path / "scripts" / path).write_text(text)
    (tmp_path / "flow.json").write_text(flow_source(JOB, name=name, files=["scripts/"]))
    (tmp_path / ".gitignore").write_text("*.key\n")
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    assert sayso("validate", tmp_path).returncode == 0
    assert sayso("apply", "-f", tmp_path, env=editor.cli_env).returncode == 0
    assert list(body_of(editor.get(f"/flows/{name}"))["bundle"]["files"]) == ["scripts/data.json", "scripts/job.py"]
    assert "ran" in sayso("run", tmp_path / "flow.json", "--no-sandbox").stderr
    (tmp_path / "scripts/link").symlink_to(tmp_path / ".gitignore")
    assert "`scripts/link` is a symlink" in sayso("validate", tmp_path / "flow.json").stderr


def test_children_read_what_they_are_handed_as_it_was(editor):
    text = 'cd "$SAYSO_FILES"; if touch new; then exit 1; fi 2>/dev/null; grep -r . | sort'
    child = editor.save_flow(script("read", text), inputs=[{"name": "n"}])
    make = script("make", "mkdir out; echo a > out/a; echo b > b; echo c > c")
    each = {"for_each": "[1, 2]", "max_parallel": 1, "inputs": {"n": "${{ item }}"}}
    steps = [
        call(id, child, needs="make", files=["out/", "/flow/b", "rules.txt"], **more)
        for id, more in {"one": {}, "each": each}.items()
    ]
    execution = launch(editor, make, *steps, files={"rules.txt": "own\n"})
    assert execution.outcome() == "Succeeded", execution.read()["steps"]
    assert execution.child("one").log("read") == "b:b\nout/a:a\nrules.txt:own\n"


@pytest.mark.parametrize(
    ("text", "cause"),
    [("true", "There is no `out`"), ("mkdir out; ln -s ../x out/x", "is a link"), ("truncate -s 33M out", "32 MiB")],
)
def test_what_cannot_be_handed_over_fails_the_step(editor, text, cause):
    step = call("call", editor.save_flow(script("read")), needs="make", files=["out"])
    assert cause in editor.launch(script("make", text), step).ended()["steps"]["call"]["reason"]


@pytest.mark.parametrize(("count", "state"), [(1, "Succeeded"), (2, "Failed")])
def test_a_folder_does_not_count_as_one_of_its_files(member, monkeypatch, count, state):
    monkeypatch.setattr("executions.store.handed_files.MAX_FILES", 1)
    child = by_hand.save(member, script("read"))
    make = script("make", f"mkdir out; cd out; touch $(seq {count})")
    execution = by_hand.launch(member, make, call("call", child, needs="make", files=["out"]))
    by_hand.work_until_idle()
    assert by_hand.fresh(execution).state == state


def test_an_empty_digest_names_no_handed_files(member):
    execution = by_hand.launch(member, approval())
    assert pack_with(execution, "") == pack_with(execution, "sha256:" + "0" * 64)


def test_handed_files_carry_a_protected_secret_neither_out_nor_in(admin, editor):
    secret, keeper = unique("KEY").replace("-", "_"), unique("keeper")
    body_of(admin.put(f"/secrets/{secret}", json={"value": "the-key-itself", "flows": [keeper]}))
    use = script("use", 'echo "$KEY" > key', {"env": {"KEY": f"${{{{ secrets.{secret} }}}}"}})
    copier = editor.save_flow(script("copy", 'cp "$SAYSO_FILES/key" .'))
    admin.save_flow(use, call("call", copier, needs="use", files=["key"]), name=keeper)
    execution = editor.start(keeper)
    assert execution.outcome() == "Succeeded"
    assert "only admins" in refusal(editor.get(f"{execution.child('call').path}/files/key"), 403)

    giver = editor.launch(script("make", "touch code"), call("call", keeper, needs="make", files=["code"]))
    assert "an editor's flow handed this one files" in giver.ended()["steps"]["call"]["reason"]


def test_the_cache_loses_what_is_unused_and_what_a_lost_attempt_left(db, tmp_path):
    cache = tmp_path / "cache/1"
    for name in ("source-new", "python-old", "attempt-lost"):
        (cache / name / "inside").mkdir(parents=True)
    os.utime(cache / "python-old", (0, time.time() - UNUSED_SECONDS - 60))
    clear_caches()
    assert [entry.name for entry in cache.iterdir()] == ["source-new"]
