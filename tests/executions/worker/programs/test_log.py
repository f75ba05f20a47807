import pytest

from executions.worker.programs import log
from executions.worker.programs.log import Log


@pytest.mark.parametrize(
    ("chunks", "ending"),
    [
        ([b"ab", b"cd"], b"abcd"),
        ([b"abc", b"defg"], b"when the step ends.]\nefg"),
        ([b"abcd", b"efg", b"hi"], b"\n[sayso: 2 bytes are left out here.]\nghi"),
    ],
)
def test_the_file_only_grows_and_keeps_both_ends(tmp_path, monkeypatch, chunks, ending):
    monkeypatch.setattr(log, "HEAD_BYTES", 4)
    monkeypatch.setattr(log, "TAIL_BYTES", 3)
    path = tmp_path / "log"
    snapshots = []

    with Log(path) as writer:
        for chunk in chunks:
            writer.write(chunk)
            snapshots.append(path.read_bytes())

    final = path.read_bytes()
    assert snapshots[0] == chunks[0]
    assert all(final.startswith(snapshot) for snapshot in snapshots)
    assert final.startswith(b"abcd")
    assert final.endswith(ending)
