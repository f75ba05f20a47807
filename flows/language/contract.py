"""Files that pass through a flow: what it is given, what each step takes and makes, and what is published."""

from dataclasses import dataclass
from typing import Literal

ArtifactKind = Literal["file", "directory"]
AssetKind = Literal["text", "file", "directory"]

# How a template names the path of a step's input or output. The key follows, and the worker fills it in.
INPUT_PATH = "paths.inputs."
OUTPUT_PATH = "paths.outputs."
# The output in which a step's result puts its outcome, and the two outcomes that a gate understands.
OUTCOME = "outcome"
APPROVED, REJECTED = "approved", "rejected"


@dataclass(frozen=True, slots=True, kw_only=True)
class AssetInput:
    """Something that must be given to start the flow."""

    key: str
    description: str = ""
    accepts: tuple[AssetKind, ...]


@dataclass(frozen=True, slots=True)
class Source:
    """A declared output of a step or, with no step, an asset input of the flow."""

    step: str | None
    key: str


@dataclass(frozen=True, slots=True, kw_only=True)
class BoundInput:
    key: str
    description: str = ""
    source: Source


@dataclass(frozen=True, slots=True, kw_only=True)
class DeclaredOutput:
    key: str
    description: str = ""
    kind: ArtifactKind


@dataclass(frozen=True, slots=True, kw_only=True)
class Contract:
    """What a step is handed, and what it must hand back for its attempt to be accepted."""

    inputs: tuple[BoundInput, ...] = ()
    outputs: tuple[DeclaredOutput, ...] = ()
    # How often an invalid result is sent back for repair, inside one attempt.
    repair_attempts: int = 0
    # Where no result is required, a program that exits with 0 and writes none is complete.
    result_required: bool = False
    # A complete result must have one of these outcomes. Empty allows any outcome, or none.
    outcomes: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class PublicOutput:
    key: str
    description: str = ""
    # Always a step's output, never an input of the flow.
    source: Source
    kind: ArtifactKind
    # Relative and canonical; `.` only for a directory. No path of a flow is, or lies in, another.
    path: str


def variable_suffix(key: str) -> str:
    """What follows `SAYSO_INPUT_` or `SAYSO_OUTPUT_` in the name of the variable that holds the key's path."""
    return key.upper().replace("-", "_")
