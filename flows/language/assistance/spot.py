"""A place in a document, the facts that completion can look up from there, and what it offers."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, Protocol

from flows.language.documents import Kind
from flows.language.editing.data import Steps
from flows.language.environments import within
from flows.language.plan import Plan
from flows.language.yaml_format.paths import STEPS, Path, items_at, kind_of, shape_at, text_at, value_at
from flows.language.yaml_format.shapes import Shape, Variants

_STEP_DEPTH = len(STEPS) + 1

OfferKind = Literal["field", "key", "value", "step", "agent", "flow", "drive", "approver", "name", "function"]


class Facts(Protocol):
    """What completion needs to know beyond the text. Each fact is asked for only where it is of use."""

    def definitions(self, kind: Kind) -> Collection[str]:
        """The names of the workspace's flows or agents."""

    def plan(self, flow: str, version: int | None) -> Plan | None: ...

    def own_files(self) -> Collection[str]:
        """The paths of the files that are being edited with the text."""

    def drives(self) -> Collection[str]: ...

    def models(self) -> Mapping[str, Collection[str]]:
        """The known models of each provider."""

    def mcp_servers(self) -> Mapping[str, str]:
        """The description of each MCP server, by name."""

    def secrets(self) -> Collection[str]:
        """The qualified names of the secrets of the workspace and its environments."""

    def variables(self) -> Collection[str]:
        """The qualified names of the variables of the workspace and its environments."""

    def environments(self) -> Collection[str]: ...

    def runner_labels(self) -> Collection[str]: ...

    def members(self) -> Mapping[str, str]:
        """The role of each member, by username."""

    def groups(self) -> Collection[str]: ...

    def recent_outputs(self, flow: str) -> Mapping[str, Collection[str]]:
        """The output keys that each step gave in the flow's latest executions."""


@dataclass(frozen=True)
class Spot:
    document: Any
    document_shape: Variants
    path: Path
    facts: Facts

    @property
    def shape(self) -> Shape | None:
        return shape_at(self.document_shape, self.document, self.path)

    @property
    def value(self) -> Any:
        return value_at(self.document, self.path)

    @property
    def is_in_flow(self) -> bool:
        return kind_of(self.document_shape, self.document) == "Flow"

    @property
    def flow_name(self) -> str | None:
        return text_at(self.document, ("metadata", "name"))

    @cached_property
    def steps(self) -> Steps:
        return Steps(self.document)

    @property
    def step(self) -> Any:
        """The step that the spot is in, if any."""
        is_in_step = self.path[: len(STEPS)] == STEPS and len(self.path) >= _STEP_DEPTH
        return value_at(self.document, self.path[:_STEP_DEPTH]) if is_in_step else None

    @property
    def step_id(self) -> str | None:
        return text_at(self.step, ("id",))

    @property
    def path_in_step(self) -> Path:
        return self.path[_STEP_DEPTH:]

    def choices_of_inputs(self) -> dict[str, list[str]]:
        """The choices of each input that has any, by the template that reads that input."""
        declared = items_at(self.document, ("spec", "inputs"))
        found = {text_at(each, ("name",)): items_at(each, ("choices",)) for each in declared}
        return {f"${{{{ inputs.{name} }}}}": list(map(str, each)) for name, each in found.items() if name and each}

    def visible(self, names: Collection[str]) -> list[str]:
        """Of these qualified names, those that the spot's step can read, each by its own name."""
        stated = " ".join(
            (text_at(self.step, ("environment",)) or "").replace("{{", "{{ ").replace("}}", " }}").split()
        )
        environments = ["", *self.choices_of_inputs().get(stated, [stated])]
        return sorted({own for environment in environments for own in within(environment, names)})

    def earlier_steps(self) -> list[str]:
        """The steps that the spot's step depends on, in the order written."""
        found = self.steps.ancestors_of(self.step)
        return [step_id for step_id in self.steps.by_id if step_id in found and step_id != self.step_id]

    def child_of(self, step: Any) -> Plan | None:
        """The flow that a step runs, if the workspace has it."""
        name, version = text_at(step, ("flow",)), text_at(step, ("version",)) or ""
        is_number = version.isdecimal() and len(version) <= 10
        return self.facts.plan(name, int(version) if is_number else None) if name else None


@dataclass(frozen=True, slots=True)
class Offer:
    label: str
    kind: OfferKind
    # A few words to show beside the offer, and sentences to show on request.
    detail: str = ""
    help: str = ""
