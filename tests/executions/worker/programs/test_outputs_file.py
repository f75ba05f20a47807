import pytest

from executions.engine.result import Success
from executions.worker.programs.outputs_file import parse_outputs, read_outputs
from executions.worker.programs.scratch import OUTPUTS


@pytest.mark.parametrize(
    ("data", "outputs"),
    [
        (b"", {}),
        (b"\xef\xbb\xbfa=1\r\n\r\n  \nb=", {"a": "1", "b": ""}),
        (b"query=x=y \n", {"query": "x=y "}),
        ("a=1\r2\u20283\x0c4".encode(), {"a": "1\r2\u20283\x0c4"}),
        (b"a=" + b"x" * 5000 + b"\na=2\n", {"a": "2"}),
        (b"a=" + b"x" * 4095, {"a": "x" * 4095}),
        (b"a<<E=\r\nb=1\r\n\r\n E=\r\nE=\r\nc=<<E\nd<<E\nE", {"a": "b=1\n\n E=", "c": "<<E", "d": ""}),
    ],
    ids=[
        "empty",
        "Windows",
        "first = splits",
        "only a newline ends a line",
        "last value wins",
        "at the limit",
        "blocks",
    ],
)
def test_good_files(data, outputs):
    assert parse_outputs(data) == Success(outputs)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"a=1\n\nwords\n", "Line 3 of the outputs file is not key=value."),
        (b"a=\xff", "Line 1 of the outputs file is not valid UTF-8."),
        (b"a=\0\na=1", "Line 1 of the outputs file holds a NUL."),
        (b"Size=1", "'Size'"),
        (b"=1", "lowercase"),
        (b"a=" + b"x" * 4096, "4 KiB"),
        (b"a=1\nb<<END\ntext\n", "Line 2 of the outputs file starts a value with `<<`"),
    ],
    ids=["no =", "not UTF-8", "NUL", "bad key", "no key", "over the limit", "open block"],
)
def test_bad_files(data, cause):
    assert cause in parse_outputs(data).reason


def test_an_output_that_masking_changed_is_marked(tmp_path):
    (tmp_path / OUTPUTS).write_bytes(b"\xef\xbb\xbfstars=***\r\nimage=webapp:4\nlater=app\nlater=2\nkey=a-long-secret")
    outputs = {"stars": "***", "image": "web***:4", "later": "2", "key": "***"}
    assert read_outputs(tmp_path, ["app", "a-long-secret"]) == Success(outputs, masked=frozenset({"image", "key"}))


def test_a_secret_in_a_block_is_masked(tmp_path):
    (tmp_path / OUTPUTS).write_bytes(b"a<<E\nthe app\nE\nb<<E\nfirst line\nlast\nE\nc<<E\nplain\nE\n")
    outputs = {"a": "the ***", "b": "***", "c": "plain"}
    assert read_outputs(tmp_path, ["app", "first line\nlast"]) == Success(outputs, masked=frozenset("ab"))
