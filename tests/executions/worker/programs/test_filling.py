import pytest

from executions.worker.programs.filling import Piece, fill, joined
from tests.executions.worker.programs.rig import template


def filled(source, **inputs):
    return joined(fill(template(source), {f"inputs.{name}": value for name, value in inputs.items()}, "/real"))


@pytest.mark.parametrize(
    "source",
    [
        "/flow",
        "/flow/a/b",
        "cd /flow; ls '/flow' \"/flow/a\" >/flow/b",
        "--out=/flow/a -I/flow/include",
        "/bin:/flow/bin",
        "${DIR:-/flow/a}",
        "file:///flow/a",
        "Look in /flow. Then read `/flow/a.md` (/flow/b), [c](/flow/c).",
    ],
)
def test_flow_is_filled_in_where_it_starts_a_path(source):
    assert filled(source) == source.replace("/flow", "/real")


@pytest.mark.parametrize(
    "source",
    [
        "/flows /flow-2 /flow_a /flow.txt",
        "a/flow ./flow ../flow ~/flow */flow é/flow",
        '$DIR/flow ${DIR}/flow $(pwd)/flow "$DIR"/flow "$DIR"\'/flow\'',
        "https://flow/a https://example.com/flow/a",
        "sed s/flow/x/",
    ],
)
def test_other_paths_stay(source):
    assert filled(source) == source


def test_only_the_start_of_a_path_is_filled_in():
    assert filled("/flow/flow") == "/real/flow"


def test_values_stay_as_they_are_and_count_as_context():
    assert filled("${{ inputs.x }}", x="/flow/a") == "/flow/a"
    assert filled("${{ inputs.x }}/flow /flow${{ inputs.x }} /flow/${{ inputs.x }}", x="s") == "s/flow /flows /real/s"
    assert filled("/fl${{ inputs.x }}", x="ow") == "/flow"


def test_the_folder_is_a_value_unless_it_is_mounted():
    assert Piece("/my data", is_value=True) in fill(template("cat /flow/a"), {}, "/my data")
    assert fill(template("cat /flow/a"), {}, "/flow") == [Piece("cat /flow/a", is_value=False)]
