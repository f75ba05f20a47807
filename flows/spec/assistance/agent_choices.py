"""The values that can be written in the fields of a model agent."""

from flows.spec.agents import SET_OUTPUT, TOOL_SETS, one_by_one
from flows.spec.assistance.offers import Offer
from flows.spec.assistance.spot import Spot
from flows.spec.yaml_format.language import AGENT_SPEC
from flows.spec.yaml_format.paths import value_at


def _models(spot: Spot) -> list[Offer]:
    """Where none of a provider's models is known, its name is a start."""
    known = spot.facts.models()
    return [
        Offer(f"{provider}/{model}", "value", "model" if model else "add a model's name")
        for provider in known
        for model in known[provider] or [""]
    ]


def _mcp_servers(spot: Spot) -> list[Offer]:
    return [Offer(name, "value", "MCP server", about) for name, about in spot.facts.mcp_servers().items()]


def _tools(spot: Spot) -> list[Offer]:
    """Those that the agent has. What an MCP server offers is known only once it runs."""
    sets = tuple(name for name in _listed(spot, "tools") if name in TOOL_SETS)
    own = dict.fromkeys((*sets, *one_by_one(sets), SET_OUTPUT))
    return [
        *(Offer(name, "value", "tool") for name in own),
        *(Offer(name, "value", "MCP server") for name in _listed(spot, "mcp_servers")),
    ]


def _listed(spot: Spot, field: str) -> list[str]:
    typed = value_at(spot.document, ("spec", field))
    value = AGENT_SPEC.by_name[field].default if typed is None else typed
    return [item for item in (value if isinstance(value, list | tuple) else [value]) if isinstance(item, str)]


BY_HINT = {"model": _models, "mcp_server": _mcp_servers, "tool": _tools}
