"""Taking the JSON that a step gives: checked, with secrets masked, and stored."""

import json
import os
import re
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from executions.content.folders import open_file
from executions.content.store import Store
from executions.engine.step_json import MAX_JSON_BYTES, StepJson, kept_json
from executions.worker.programs.job import JobSpec
from executions.worker.programs.masking import MASK, TELLING_LENGTH, masked, masker_for
from executions.worker.programs.scratch import JSON
from flows.language.json_values import has_more_values
from flows.language.output_schemas import check_fit
from flows.language.raw_json import compacted, replaced

# To follow a path, each member of a list is held in memory.
MAX_VALUES = 5_000_000
# A string, with the colon that makes it a key; or a number, `true`, `false` or `null`.
_SCALAR = re.compile(rb'("(?:[^"\\]++|\\.)*+")(:?)|[^\[\]{},"]++')
_CODE_BLOCK = re.compile(rb"^```(?:json)?[ \r]*\n(.*?)^```", re.DOTALL | re.MULTILINE | re.IGNORECASE)


class GivenJson(NamedTuple):
    compact: bytes
    is_masked: bool = False

    def kept(self, job: JobSpec) -> StepJson:
        """Raises ValueError if it does not fit the job's schema, or the flow reads too much of it."""
        assert job.store
        if job.output_schema:
            check_fit(job.output_schema, self.compact)
        return kept_json(self.compact, job.json_reads, Store(job.store).put_bytes, is_masked=self.is_masked)


def read_json_file(scratch: Path, secrets: Collection[str]) -> GivenJson | None:
    """What the program wrote to $SAYSO_JSON, if anything. Raises ValueError."""
    if not os.path.lexists(f"{scratch}/{JSON}"):
        return None
    try:
        with open_file(scratch, JSON) as file:
            data = file.read(MAX_JSON_BYTES + 1)
    except FileNotFoundError:
        raise ValueError("It is a link, or something else that is not a readable file.") from None
    return given_json(data, secrets) if data.strip() else None


def json_of_answer(answer: bytes, secrets: Collection[str]) -> GivenJson:
    """An answer is masked already. Models often put JSON in a Markdown block, also with words around it."""
    try:
        given = given_json(answer, secrets)
    except ValueError:
        if len(blocks := _CODE_BLOCK.findall(answer)) != 1:
            raise
        given = given_json(blocks[0], secrets)
    return given._replace(is_masked=bool(secrets) and MASK in given.compact)


def given_json(data: bytes, secrets: Collection[str]) -> GivenJson:
    """Raises ValueError, with a sentence that says what is wrong with the JSON."""
    if len(data) > MAX_JSON_BYTES:
        raise ValueError("It is over the limit of 32 MiB.")
    compact = compacted(data)
    if len(compact) > MAX_VALUES and has_more_values(compact.decode(), MAX_VALUES):
        raise ValueError(f"It holds more than {MAX_VALUES:,} values, which is the limit.")
    # A secret that is JSON itself, such as a key file, may have lost its blanks by now.
    spellings = {*secrets, *(each for secret in secrets for each in _compact_spelling(secret))}
    held = [each for each in spellings if masked(compact, {each, _escaped(each)}) != compact]
    hidden = _without(compact, held) if held else compact
    return GivenJson(hidden, is_masked=hidden != compact)


def _compact_spelling(secret: str) -> list[str]:
    try:
        return [compacted(secret.encode()).decode()] if secret.lstrip().startswith(("{", "[")) else []
    except ValueError:
        return []


def _escaped(secret: str) -> str:
    return json.dumps(secret, ensure_ascii=False)[1:-1]


def _without(compact: bytes, secrets: Collection[str]) -> bytes:
    """Mask each value by itself, so that the whole is still JSON. As in outputs, a short secret spares the keys."""
    long = [secret for secret in secrets if len(secret) >= TELLING_LENGTH]
    hide = {b"": masker_for(secrets), b":": masker_for(long)}

    def replacement(found: re.Match[bytes]) -> bytes:
        colon = found[2] or b""
        text = (
            json.loads(found[1]).encode()
            if found[1] and b"\\" in found[1]
            else found[0].removesuffix(colon).strip(b'"')
        )
        hidden = hide[colon](text)
        return found[0] if hidden == text else b'"%b"%b' % (_escaped(hidden.decode()).encode(), colon)

    hidden = replaced(_SCALAR, replacement, compact)
    if masked(hidden, long) != hidden:
        raise ValueError("It holds the value of a secret, spread over several values, so that it cannot be masked.")
    return hidden
