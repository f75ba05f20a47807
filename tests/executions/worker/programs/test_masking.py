import base64
import random

import pytest

from executions.worker.programs.masking import Masker, masked, masked_file
from executions.worker.programs.outputs_file import read_outputs

KEY = '{\r\n  "id": "abc123",\r\n  "key": "né-456"\r\n}\r\n'


def in_chunks(secrets, chunks, withheld=()):
    passed = []
    masker = Masker(secrets, passed.append, withheld)
    for chunk in chunks:
        masker.write(chunk)
    masker.finish()
    return passed


@pytest.mark.parametrize(
    ("secrets", "text", "shown"),
    [
        (["s3cret"], "a s3cret, s3crets3cret, s3cre", "a ***, ******, s3cre"),
        (["s3cret\n"], "[s3cret]", "[***]"),
        (["abcd", "cdef"], "abcdef cdef", "*** ***"),
        (["abc", "abcdef"], "abcde abcdef", "***de ***"),
        ([KEY], KEY, "***\r\n"),
        ([KEY], '{ "key": "né-456" }', "{ *** }"),
        (["user\nno\nlong-password"], "no user, long-password", "no user, ***"),
        (["ab\ncd"], "ab cd ab\ncd ab\r\ncd", "ab cd *** ***"),
        ([], "plain", "plain"),
    ],
)
def test_secrets_are_masked_wherever_the_stream_is_cut(secrets, text, shown):
    data = text.encode()
    for size in range(1, len(data) + 1):
        chunks = [data[start : start + size] for start in range(0, len(data), size)]
        assert b"".join(in_chunks(secrets, chunks)).decode() == shown


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("secret", ["s3cret", "né-€456", "1"])
def test_a_file_is_masked_in_its_own_encoding(encoding, secret):
    text = "\ufeffZoë={0}\r\n€{0}€ {0}"
    assert masked_file(text.format(secret).encode(encoding), [secret]).decode(encoding) == text.format("***")


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        (r"""{"key": "it's \"né\" & <b>"}""", '{"key": "***"}'),
        (r"""{"key": "it's \"n\u00e9\" & <b>"}""", '{"key": "***"}'),
        (r"""{"key": "it's \"né\" \u0026 \u003cb\u003e"}""", '{"key": "***"}'),
        ("postgres://app:it%27s%20%22n%C3%A9%22%20%26%20%3Cb%3E@db", "postgres://app:***@db"),
        ("?key=it%27s+%22n%C3%A9%22+%26+%3Cb%3E", "?key=***"),
        (r"""+ echo 'it'\''s "né" & <b>'""", "+ echo '***'"),
        ("key: aXQncyAibsOpIiAmIDxiPg==", "key: ***"),
    ],
    ids=["JSON", "JSON in ASCII", "Go's JSON", "an address", "a query", "a trace", "base64"],
)
def test_a_secret_is_masked_as_tools_encode_it(text, shown):
    assert masked(text.encode(), ["""it's "né" & <b>\n"""]).decode() == shown


@pytest.mark.parametrize("before", ["", "a:", "ab:", "abc:"])
@pytest.mark.parametrize("after", ["", "\n"])
def test_base64_is_masked_among_other_text(before, after):
    encoded = base64.b64encode(f"{before}long-password{after}".encode())
    start, end = masked(encoded, ["long-password"]).split(b"***")
    assert len(start) + len(end) <= len(encoded) - 16


def test_base64_is_masked_over_several_lines_but_not_for_a_short_secret():
    key = "".join(map(str, range(80)))
    assert masked(base64.encodebytes(f"{key}\n".encode()), [key]) == b"***Cg==\n"
    assert masked(b"YXBw", ["app"]) == b"YXBw"


def test_only_a_possible_start_of_a_secret_is_held_back():
    assert in_chunks(["s3cret"], [b"Working... ", b"key: s3c", b"ond"]) == [b"Working... ", b"key: ", b"s3cond", b""]


@pytest.mark.parametrize("guess", [b"s3c", b"s3x", b"xyz"])
def test_what_is_held_back_tells_nothing_of_a_withheld_secret(guess):
    assert in_chunks(["s3cret"], [b"A line.\n", b"key: " + guess], ["s3cret"]) == [b"A line.\n", b"key", b": " + guess]


def test_random_streams_give_what_the_whole_text_gives():
    dice = random.Random(0)
    for _ in range(2000):
        secrets = ["".join(dice.choices("ab", k=dice.randint(2, 5))) for _ in range(dice.randint(1, 3))]
        chunks = ["".join(dice.choices("abc", k=dice.randint(0, 6))).encode() for _ in range(8)]
        shown = b"".join(in_chunks(secrets, chunks, withheld=secrets[: dice.randint(0, 2)]))
        assert shown == masked(b"".join(chunks), secrets)
        assert not any(secret.encode() in shown for secret in secrets)


def test_a_short_secret_spares_the_keys_of_outputs_and_a_long_one_spares_nothing(tmp_path):
    (tmp_path / "outputs").write_text("sha1=a1\n")
    assert read_outputs(tmp_path, ["1"]).outputs == {"sha1": "a***"}
    (tmp_path / "outputs").write_text("U2VjcmV0IQ==\n")
    assert read_outputs(tmp_path, ["U2VjcmV0IQ=="]).reason == "Line 1 of the outputs file is not key=value."
