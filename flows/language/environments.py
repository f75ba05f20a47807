"""A step's environment, and the names of the variables and secrets that belong to one."""

from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass

# How an expression names a variable.
VARS = "vars."


@dataclass(frozen=True, slots=True)
class Environment:
    """Where a step reads its variables and secrets first."""

    # Its name, or the choices of the input that names it.
    names: tuple[str, ...]
    input: str | None = None

    def chosen(self, inputs: Mapping[str, str]) -> str | None:
        """Its name, or None if the input that names it is not among these."""
        return inputs.get(self.input) if self.input else self.names[0]


def environments_of(environment: Environment | None, inputs: Mapping[str, str]) -> tuple[str, ...]:
    """The names that it can have under these inputs. The empty name stands for the workspace itself."""
    if environment is None:
        return ("",)
    return (name,) if (name := environment.chosen(inputs)) else environment.names


def qualified(environment: str, name: str) -> str:
    """An environment's variable or secret is called as in `production/REGION`, and the workspace's by its own name."""
    return f"{environment}/{name}" if environment else name


def unqualified(name: str) -> str:
    return name.rpartition("/")[2]


def resolved(name: str, existing: Container[str]) -> str:
    """The qualified name if the environment has such a value, and otherwise the workspace's."""
    return name if name in existing else unqualified(name)


def within(environment: str, names: Iterable[str]) -> dict[str, str]:
    """Those of the qualified names that belong to the environment, each by its own name."""
    return {unqualified(name): name for name in names if name.rpartition("/")[0] == environment}


def variables_for(wanted: Iterable[str], available: Mapping[str, str]) -> dict[str, str]:
    """The value of each wanted variable that has one, in its environment or else in the workspace."""
    return {name: available[source] for name in wanted if (source := resolved(name, available)) in available}
