"""What an agent is: a program of its own, or a model that Sayso drives."""

from dataclasses import dataclass

from flows.language.names import Approver
from flows.language.program import Program

SHELL = "shell"
SET_OUTPUT = "set_output"
# The tools that each word of `tools` stands for.
TOOL_SETS = {"files": ("read_file", "write_file", "list_files"), SHELL: (SHELL,)}
# No MCP server may have one of these names, so that a word of `approve_tools` has one meaning.
OWN_NAMES = frozenset({SET_OUTPUT, *TOOL_SETS}).union(*TOOL_SETS.values())


@dataclass(frozen=True, slots=True, kw_only=True)
class Guardrails:
    """Patterns that fail the step when one of them matches."""

    deny_input: tuple[str, ...] = ()
    deny_output: tuple[str, ...] = ()
    deny_tool_args: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class Budget:
    """What models may use: for all the attempts of a step, for an execution with its children, or in a month."""

    requests: int | None = None
    tokens: int | None = None
    usd: float | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class CommandAgent:
    """A program that reads a prompt on standard input and answers on standard output."""

    name: str
    description: str = ""
    program: Program
    guardrails: Guardrails = Guardrails()
    # A JSON Schema, as JSON, that the step's JSON must fit.
    output_schema: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class ModelAgent:
    name: str
    description: str = ""
    provider: str
    model: str
    instructions: str = ""
    # Sayso's own tools, one by one.
    tools: tuple[str, ...]
    mcp_servers: tuple[str, ...] = ()
    # Each is one of `tools`, an MCP server, or `server/tool`.
    approve_tools: tuple[str, ...] = ()
    approvers: tuple[Approver, ...]
    budget: Budget
    # Where its shell runs. The script comes with each call.
    program: Program
    guardrails: Guardrails = Guardrails()
    output_schema: str | None = None

    @property
    def full_model(self) -> str:
        return f"{self.provider}/{self.model}"

    def needs_approval(self, tool: str) -> bool:
        return tool in self.approve_tools or tool.partition("/")[0] in self.approve_tools


Agent = CommandAgent | ModelAgent


def model_of(agent: Agent) -> str | None:
    return agent.full_model if isinstance(agent, ModelAgent) else None


def one_by_one(names: tuple[str, ...]) -> tuple[str, ...]:
    """Return the same tools, with each set replaced by its members."""
    return tuple(dict.fromkeys(tool for name in names for tool in TOOL_SETS.get(name, (name,))))
