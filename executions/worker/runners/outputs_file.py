"""Reading the `key=value` lines that a step wrote to $ASTRAEUS_OUTPUTS."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path

from executions.content.folders import open_file
from executions.engine.result import Failure, Success, outputs_problem
from executions.worker.runners.masking import MASK, masked
from executions.worker.runners.scratch import OUTPUTS

# Far above the limit on outputs, since a key may be written many times and only its last value counts.
MAX_FILE_BYTES = 1024 * 1024
_TELLING_LENGTH = 8


def read_outputs(scratch: Path, secrets: Collection[str]) -> Success | Failure:
    try:
        with open_file(scratch, OUTPUTS) as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except FileNotFoundError:
        return Failure("The outputs file was deleted, or replaced by something that is not a readable file.")
    if not data:
        return Success()
    if len(data) > MAX_FILE_BYTES:
        return Failure("The outputs file is over 1 MiB, and outputs may take only 4 KiB.")
    # A long secret is masked even in a key or a broken line. One as short as `1` would mangle keys like `sha1`.
    long = [secret for secret in secrets if len(secret) >= _TELLING_LENGTH]
    lines = (line.partition(b"=") for line in masked(data, long).split(b"\n"))
    short = set(secrets) - set(long)
    result = parse_outputs(b"\n".join(key + equals + (value and masked(value, short)) for key, equals, value in lines))
    if isinstance(result, Failure) or not secrets:
        return result
    written = {key: value for key, _, value in (line.partition("=") for line in _lines(data.decode(errors="replace")))}
    return replace(result, masked=frozenset(key for key, value in result.outputs.items() if value != written.get(key)))


def keys_with_mask(outputs: Mapping[str, str]) -> frozenset[str]:
    """For outputs made from text that was masked earlier, where a mask cannot be told from three stars."""
    return frozenset(key for key, value in outputs.items() if MASK.decode() in value)


def _lines(text: str) -> list[str]:
    return [line.removeprefix("\ufeff").removesuffix("\r") for line in text.split("\n")]


def parse_outputs(data: bytes) -> Success | Failure:
    outputs = {}
    for number, raw in enumerate(data.split(b"\n"), start=1):
        try:
            line = raw.decode("utf-8-sig").removesuffix("\r")
        except UnicodeDecodeError:
            return Failure(f"Line {number} of the outputs file is not valid UTF-8.")
        if "\0" in line:
            return Failure(f"Line {number} of the outputs file holds a NUL.")
        key, separator, value = line.partition("=")
        if separator:
            outputs[key] = value
        elif line.strip():
            return Failure(f"Line {number} of the outputs file is not key=value.")
    problem = outputs_problem(outputs)
    return Failure(problem) if problem else Success(outputs)
