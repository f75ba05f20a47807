"""Python steps with packages, from an index that the tests serve."""

import tempfile

import pytest

from tests.support.client import body_of
from tests.support.flow_builders import flow_document, flow_source
from tests.support.packages import add_source_package, add_wheel, package_index
from tests.support.server import Server, sayso, unique

PASSWORD = "pass-of-the-index"


def python(id, code, *requirements, template=None, **fields):
    template = {"python": code, "requirements": requirements} | (template or {})
    return {"id": id, "kind": "run", "template": template, "retry": {"max": 0}} | fields


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    return tmp_path_factory.mktemp("index")


@pytest.fixture(scope="module")
def private(index):
    """A server for a team, whose index takes a password."""
    with package_index(index, f"robot:{PASSWORD}") as port, tempfile.TemporaryDirectory(dir="/var/tmp") as folder:
        variables = {
            "UV_DEFAULT_INDEX": f"ours=http://localhost:{port}/",
            "UV_INDEX_OURS_USERNAME": "robot",
            "UV_INDEX_OURS_PASSWORD": PASSWORD,
        }
        with Server(folder, SAYSO_LOCAL_PORTS=str(port), **variables) as server:
            server.add_user("editor")
            yield server


def test_a_version_keeps_the_packages_that_it_first_resolved_even_without_its_cache(private, index):
    add_wheel(index / "ledger", "ledger", "1.0", needs=["abacus"])
    add_wheel(index / "abacus", "abacus", "1.0")
    code = '# /// script\n# dependencies = ["ledger"]\n# ///\nimport abacus\nprint("abacus", abacus.VERSION)\n'
    client = private.client()
    steps = [python(id, "job.py", template={"network": False}) for id in ("one", "two")]
    document = flow_document(*steps, files=["job.py"])
    flow = body_of(client.post("/flows", json=document | {"files": {"job.py": code}}))["metadata"]["name"]

    def logs():
        execution = client.start(flow)
        assert execution.outcome() == "Succeeded", execution.read()["steps"]
        return execution.log("one") + execution.log("two")

    first = logs()
    assert [first.count(each) for each in ("Resolving ledger.", "Installing abacus==1.0, ledger==1.0.")] == [1, 1]
    add_wheel(index / "abacus", "abacus", "2.0")
    assert logs() == "abacus 1.0\n" * 2
    cache = private.data / "cache"
    cache.rename(cache.with_name("lost"))
    assert logs().count("abacus 1.0\n") == 2
    body_of(client.post("/flows", json=document | {"files": {"job.py": code + "\n"}}))
    assert logs().count("abacus 2.0\n") == 2


def test_a_step_cannot_write_its_packages_and_each_workspace_installs_its_own(private, index):
    add_wheel(index / "stamp", "stamp", "1.0")
    code = """\
import os, stamp
assert not any(name.startswith("UV_") for name in os.environ)
assert os.path.exists(stamp.__cached__)
os.chmod(stamp.__file__, 0o644)
"""
    other = unique("other")
    for client in (private.client(), private.client(private.add_user("admin", other), other)):
        execution = client.launch(python("job", code, "stamp"))
        assert execution.outcome() == "Failed"
        assert "Installing stamp==1.0" in execution.log("job")
        assert "Read-only file system" in execution.log("job")


@pytest.mark.parametrize(
    ("code", "requirements", "cause"),
    [
        ("print(1)", ["absent"], "absent"),
        # It could read the index's password.
        ("print(1)", ["handmade"], "no usable wheels"),
        ('# /// script\n# requires-python = ">=3.99"\n# ///\nprint(1)', [], ">=3.99"),
    ],
)
def test_a_step_whose_needs_cannot_be_met_does_not_start_and_says_why(private, index, code, requirements, cause):
    add_source_package(index / "handmade", "handmade", "1.0")
    execution = private.client().launch(python("job", code, *requirements))
    reason = execution.ended()["steps"]["job"]["reason"]
    assert "did not start" in reason
    assert cause in reason


def test_a_package_is_built_in_a_sandbox_with_nothing_of_the_step(tmp_path):
    (beside := tmp_path / "beside").write_text("private")
    build = f"import os; assert 'hunter2' not in str(os.environ) and not os.path.exists({str(beside)!r})"
    add_source_package(tmp_path / "wheels", "handmade", "1.0", build)
    code = "import handmade, os\nprint('made', handmade.VERSION, len(os.environ['KEY']))"
    step = python("job", code, "needs.txt", template={"env": {"KEY": "${{ secrets.KEY }}"}})
    (tmp_path / "needs.txt").write_text("# Ours\nhandmade>=1  # has no wheel\n")
    (tmp_path / "flow.json").write_text(flow_source(step, files=["needs.txt"]))
    (tmp_path / "empty").mkdir()
    env = {
        "KEY": "hunter2",
        "UV_FIND_LINKS": str(tmp_path / "wheels"),
        "UV_DEFAULT_INDEX": (tmp_path / "empty").as_uri(),
    }
    done = sayso("run", tmp_path / "flow.json", "--secret", "KEY", env=env)
    assert (done.returncode, "made 1.0 7" in done.stdout + done.stderr) == (0, True), done.stderr
