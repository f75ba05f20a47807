"""TOML flows on a server: their versions, their uploads, and their artifacts."""

import pytest

from tests.support.client import body_of, refusal
from tests.support.contract_builders import returns, shell, unzipped, zip_of
from tests.support.server import unique
from tests.support.toml_builders import action, call, flow

INPUTS = {"title": {"accepts": ["text"]}, "pages": {"accepts": ["directory"]}}


def bundle(nodes, more=None, **fields):
    files = {"flow.toml": flow(nodes, name=unique("Team/site"), **fields)} | (more or {})
    return {"entry": "flow.toml", "files": files}


def upload(client, content, kind="directory"):
    sent = client.post("/uploads", params={"kind": kind, "name": "sent"}, content=content)
    return {"upload": body_of(sent)["upload"]}


@pytest.fixture(scope="module")
def site(editor):
    """An execution that has built a site twice, and published the second."""
    build = 'cp -r "$2"/. "$3"; echo "<b>$(cat "$1") $SAYSO_ATTEMPT" > "$3/index.html"; ln -sf /etc/passwd link'
    check = f'echo checked > "$1"; [ "$SAYSO_ATTEMPT" = 2 ] || {returns("restart", feedback="Again.")}'
    nodes = {
        "build": shell(build, takes={"title": "$title", "pages": "$pages"}, folders=["site"]),
        "check": shell(check, "build", makes=["log"], restart_from="build"),
    }
    outputs = {"site": {"from": "build.site", "path": "www"}, "log": {"from": "check.log", "path": "logs/check.txt"}}
    saved = body_of(editor.post("/flows", json=bundle(nodes, inputs=INPUTS, outputs=outputs)))
    # Large enough for the server to take it in through a file.
    pages = upload(editor, zip_of({"docs/a.md": "# A", "big": "0123456789" * 30_000}, method=0))
    execution = editor.start(saved["metadata"]["name"], title="Home", pages=pages)
    assert execution.outcome() == "Succeeded"
    return execution


def test_a_version_holds_the_files_that_its_flow_reaches(editor):
    nested = {"inner.toml": flow({"a": action()}), "work.md": "Work.", "unused.md": ""}
    sent = bundle({"sub": call("./inner.toml")}, nested, inputs=INPUTS)
    first = body_of(editor.post("/flows", json=sent))
    name = first["metadata"]["name"]
    assert (name[:9], set(first["bundle"]["files"])) == ("team.site", {"flow.toml", "inner.toml", "work.md"})
    assert first["assets"][0] == {"key": "title", "description": "", "accepts": ["text"]}
    assert [(each["code"], each["file"]) for each in first["diagnostics"]] == [("missing-agent", "inner.toml")]
    assert body_of(editor.post("/flows", json=first["bundle"]))["version"] == 1

    sent["files"]["work.md"] = "Work harder."
    assert editor.post("/flows", json=sent | {"base_version": 0}).status_code == 409
    assert body_of(editor.post("/flows", json=sent))["version"] == 2
    assert body_of(editor.get(f"/flows/{name}/versions/1"))["bundle"] == first["bundle"]


def test_a_broken_bundle_is_analyzed_and_refused_by_file_and_line(editor):
    broken = bundle({"sub": call("./inner.toml")}, {"inner.toml": flow({"a": shell("true", "absent")})})
    analysis = body_of(editor.post("/editor/analyze", json=broken))
    assert [(each["id"], each["call"]) for each in analysis["graph"]["nodes"]] == [("sub/a", "sub")]
    assert [each["file"] for each in analysis["diagnostics"]] == ["inner.toml"]
    assert "Line 9 of inner.toml" in refusal(editor.post("/flows", json=broken), 422)
    for route in ("/flows", "/editor/analyze"):
        assert "not a plain path" in refusal(editor.post(route, json=bundle({}, {"../x": ""})), 422)
        assert "no other form" in refusal(editor.post(route, json=broken | {"source": ""}), 422)


def test_artifacts_are_listed_browsed_and_compared_between_rounds(editor, site):
    steps = site.read()["steps"]
    [first], [second] = (attempt["artifacts"] for attempt in steps["build"]["attempts"])
    assert steps["check"]["attempts"][0]["result"]["status"] == "restart"
    assert [attempt["sent_back"] for attempt in steps["check"]["attempts"]] == [True, False]
    assert steps["build"]["attempts"][1]["feedback_from"] == {"check": 1}
    assert body_of(editor.get(f"{site.path}/steps/build/artifacts", params={"attempt": 1}))["items"] == [first]

    path = f"/artifacts/{second['id']}"
    assert [each["name"] for each in body_of(editor.get(f"{path}/entries"))["items"]] == ["big", "docs", "index.html"]
    assert body_of(editor.get(f"{path}/entries?path=docs"))["items"][0]["display"] == "markdown"
    page = editor.get(f"{path}/content?path=index.html")
    assert (page.text, page.headers["Content-Type"]) == ("<b>Home 2\n", "text/plain; charset=utf-8")
    assert editor.get(f"{path}/content?path=big", headers={"Range": "bytes=299993-"}).text == "3456789"
    assert unzipped(editor.get(f"{path}/download?path=docs").content) == {"a.md": "# A"}
    assert [editor.get(f"{path}/content?path={each}").status_code for each in ("docs", "../x", "/big")] == [404] * 3
    assert body_of(editor.get(f"{path}/changes", params={"since": first["id"]}))["items"] == [
        {"path": "index.html", "change": "changed", "diff": "@@ -1 +1 @@\n-<b>Home 1\n+<b>Home 2"}
    ]


def test_published_outputs_and_the_working_tree_are_downloaded(editor, site):
    assert [each["path"] for each in site.read()["published"]] == ["www", "logs/check.txt"]
    assert editor.get(f"{site.path}/artifacts/www/index.html").text == "<b>Home 2\n"
    assert unzipped(editor.get(f"{site.path}/artifacts/logs").content) == {"check.txt": "checked\n"}
    assert len(unzipped(editor.get(f"{site.path}/artifacts.zip").content)) == 4
    assert "published nothing at" in refusal(editor.get(f"{site.path}/artifacts/index.html"), 404)
    tree = unzipped(editor.get(f"{site.path}/files.zip").content)
    assert (set(tree), tree["link"]) == ({"flow.toml", "link"}, "/etc/passwd")


def test_run_again_takes_the_same_files_and_is_safe_to_repeat(editor, site):
    spec, key = site.read()["spec"], {"Idempotency-Key": unique("again")}
    inputs = spec["inputs"] | {name: {"artifact": asset["id"]} for name, asset in spec["assets"].items()}
    body = {"flow": spec["flow"], "inputs": inputs}
    again, repeated = (body_of(editor.post("/flow-executions", json=body, headers=key)) for _ in range(2))
    assert again["metadata"] == repeated["metadata"]
    assert again["spec"]["assets"]["pages"]["digest"] == spec["assets"]["pages"]["digest"]
    inputs["pages"] = upload(editor, zip_of({}))
    assert editor.post("/flow-executions", json=body, headers=key).status_code == 409


def test_a_start_checks_its_inputs_and_takes_nothing_of_another_workspace(editor, outsider, site):
    def problem(status=422, worktree=None, **inputs):
        body = {"flow": site.read()["spec"]["flow"], "inputs": {"title": "Home"} | inputs, "worktree": worktree}
        return refusal(editor.post("/flow-executions", json=body), status)

    file, pages = upload(editor, b"x", "file"), upload(editor, zip_of({}))
    assert "needs the input 'pages'" in problem()
    assert "accepts directory, not file" in problem(pages=file)
    assert "has no input 'more'" in problem(pages=pages, more="")
    assert "`upload`" in problem(pages={"uplod": "x"})
    assert "must be a directory" in problem(pages=pages, worktree=file)
    assert "both a file and a folder" in problem(pages=pages, worktree=upload(editor, zip_of({"flow.toml/a": ""})))
    assert "no upload" in problem(404, pages=upload(outsider, zip_of({})))
    assert "leads outside" in refusal(editor.post("/uploads?kind=directory", content=zip_of({"../a": ""})), 422)


def test_a_checkpoint_shows_a_viewer_none_of_the_work(editor, viewer):
    node = shell('echo "private-$SAYSO_ATTEMPT" | tee kept > "$1"', makes=["note"], human_approval=True)
    execution = editor.start(body_of(editor.post("/flows", json=bundle({"a": node})))["metadata"]["name"])
    body_of(editor.decide(execution.approval(), "request_changes", comment="Again."))
    request = f"/approvals/{execution.approval()['name']}"
    for path in ("files/changes.diff", "files/a/note", "briefing"):
        assert ["private-2" in each.get(f"{request}/{path}").text for each in (editor, viewer)] == [True, False]
    assert "Only editors" in refusal(viewer.get(f"{request}/files/a/note"), 403)
    assert [body_of(each.get(request))["can_open_files"] for each in (editor, viewer)] == [True, False]
