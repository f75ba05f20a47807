"""Reading the `key=value` lines and `key<<END` blocks that a step wrote to $SAYSO_OUTPUTS."""

import os
import stat
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from executions.content.folders import open_file
from executions.engine.result import Failure, Success, outputs_problem
from executions.worker.programs.masking import MASK, TELLING_LENGTH, masked, masked_text
from executions.worker.programs.scratch import OUTPUTS

# Far above the limit on outputs, since a key may be written many times and only its last value counts.
MAX_FILE_BYTES = 1024 * 1024


def read_outputs(scratch: Path, secrets: Collection[str]) -> Success | Failure:
    if _is_empty(f"{scratch}/{OUTPUTS}"):
        return Success()
    try:
        with open_file(scratch, OUTPUTS) as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except FileNotFoundError:
        return Failure("The outputs file was deleted, or replaced by something that is not a readable file.")
    if len(data) > MAX_FILE_BYTES:
        return Failure("The outputs file is over 1 MiB, and outputs may take only 4 KiB.")
    # A long secret is masked even in a key or a broken line. One as short as `1` would mangle keys like `sha1`.
    long = [secret for secret in secrets if len(secret) >= TELLING_LENGTH]
    result = parse_outputs(masked(data, long), set(secrets) - set(long))
    if isinstance(result, Failure) or not secrets:
        return result
    try:
        written = dict(_entries(data))
    except ValueError:
        # A secret of several lines has become one mask.
        return replace(result, masked=keys_with_mask(result.outputs))
    return replace(result, masked=frozenset(key for key, value in result.outputs.items() if value != written.get(key)))


def _is_empty(file: str) -> bool:
    """Most steps write no outputs, and opening the file safely takes nine system calls."""
    try:
        status = os.lstat(file)
    except OSError:
        return False
    return stat.S_ISREG(status.st_mode) and not status.st_size


def keys_with_mask(outputs: Mapping[str, str]) -> frozenset[str]:
    """For outputs made from text that was masked earlier, where a mask cannot be told from three stars."""
    return frozenset(key for key, value in outputs.items() if MASK.decode() in value)


def parse_outputs(data: bytes, secrets: Collection[str] = ()) -> Success | Failure:
    try:
        outputs = {key: masked_text(value, secrets) for key, value in dict(_entries(data)).items()}
    except ValueError as error:
        return Failure(str(error))
    problem = outputs_problem(outputs)
    return Failure(problem) if problem else Success(outputs)


def _entries(data: bytes) -> Iterator[tuple[str, str]]:
    lines = _lines(data)
    for number, line in lines:
        key, equals, value = line.partition("=")
        if "<<" in key:
            key, _, end = line.partition("<<")
            yield key, "\n".join(_up_to(end, lines, number))
        elif equals:
            yield key, value
        elif line.strip():
            raise ValueError(f"Line {number} of the outputs file is not key=value.")


def _up_to(end: str, lines: Iterator[tuple[int, str]], opening: int) -> Iterator[str]:
    for _, line in lines:
        if end and line == end:
            return
        yield line
    raise ValueError(
        f"Line {opening} of the outputs file starts a value with `<<`, and no line ends it with the same word."
    )


def _lines(data: bytes) -> Iterator[tuple[int, str]]:
    for number, raw in enumerate(data.split(b"\n"), start=1):
        try:
            line = raw.decode("utf-8-sig").removesuffix("\r")
        except UnicodeDecodeError:
            raise ValueError(f"Line {number} of the outputs file is not valid UTF-8.") from None
        if "\0" in line:
            raise ValueError(f"Line {number} of the outputs file holds a NUL.")
        yield number, line
