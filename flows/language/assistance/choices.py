"""The keys and values that completion offers at a spot in a document."""

from collections.abc import Iterator

from flows.language import cron
from flows.language.agents import SET_OUTPUT, TOOL_SETS, one_by_one
from flows.language.assistance.forms import summary_of
from flows.language.assistance.spot import Offer, Spot
from flows.language.names import Approver
from flows.language.yaml_format.language import AGENT_SPEC
from flows.language.yaml_format.paths import items_at, record_of, shape_at, text_at, value_at
from flows.language.yaml_format.shapes import (
    AnyJson,
    Boolean,
    Choice,
    Hint,
    ListOf,
    MapOf,
    Name,
    Shape,
    Text,
    TextOr,
    Variants,
)

_ROLES = {"admin": "Admins.", "editor": "Editors and admins.", "viewer": "Every member of the workspace."}

_TRIGGERS = ("spec", "triggers")
# No line here starts with `*`, which YAML would take for an alias.
_COMMON_LINES = ("0 * * * *", "0,15,30,45 * * * *", "30 2 * * *", "0 9 * * MON-FRI", "0 9 * * MON", "0 0 1 * *")
_NAMES_OF_A_DELIVERY = (
    Offer("body.", "name", "the request's body", "Add the path to a value, as in `body.commits.0.id`."),
    Offer("headers.", "name", "a header", "Add its name, in any case."),
    Offer("headers.x-github-event", "name", "header", "What happened on GitHub, such as `push` or `pull_request`."),
)


def keys_at(spot: Spot) -> Iterator[Offer]:
    """Offer the keys of the map at the spot."""
    shape = spot.shape
    if record := record_of(shape, spot.value):
        for field in record.fields:
            yield Offer(field.name, "field", summary_of(field), field.help)
    elif isinstance(shape, MapOf) and shape.hint == "child_inputs" and (child := spot.child_of(spot.step)):
        for declared in child.inputs:
            yield Offer(declared.name, "key", "required" if declared.required else "optional", declared.description)
    elif isinstance(shape, MapOf) and shape.hint == "own_inputs":
        for stated in items_at(spot.document, ("spec", "inputs")):
            if name := text_at(stated, ("name",)):
                yield Offer(name, "key", "input", text_at(stated, ("description",)) or "")


def values_at(spot: Spot) -> Iterator[Offer]:
    """Offer the values that fit the spot or, for a list, the values of its items."""
    match innermost(spot.shape):
        case Choice(values):
            yield from (Offer(value, "value", help=_help_on_kind(spot, value)) for value in values)
        case Boolean():
            yield from (Offer(value, "value") for value in ("true", "false"))
        case Text(hint=hint) | Name(hint=hint) if hint:
            yield from _hinted(spot, hint)


def innermost(shape: Shape | None) -> Shape | None:
    """Return the shape of what a list or a map holds, or else the shape itself."""
    match shape:
        case ListOf(inner) | MapOf(_, inner) | TextOr(inner) | AnyJson(inner):
            return innermost(inner)
    return shape


def _help_on_kind(spot: Spot, value: str) -> str:
    holder = shape_at(spot.document_shape, spot.document, spot.path[:-1])
    return holder.by_kind[value].help if isinstance(holder, Variants) and spot.path[-1] == "kind" else ""


def _hinted(spot: Spot, hint: Hint) -> list[Offer]:
    match hint:
        case "step":
            return [_step(spot, other) for other in spot.steps.by_id if not _would_cycle(spot, other)]
        case "earlier_step":
            return [_step(spot, other) for other in spot.earlier_steps()]
        case "agent":
            return [Offer(name, "agent", "agent") for name in spot.facts.definitions("Agent")]
        case "flow":
            return [Offer(name, "flow", "flow") for name in spot.facts.definitions("Flow") if name != spot.flow_name]
        case "drive":
            return [Offer(name, "drive", "drive") for name in spot.facts.drives()]
        case "approver":
            roles = [Offer(Approver.for_role(role), "approver", "role", who) for role, who in _ROLES.items()]
            people = spot.facts.members().items()
            groups = [Offer(Approver.for_group(name), "approver", "group") for name in spot.facts.groups()]
            return [*roles, *groups, *(Offer(Approver.for_user(name), "approver", role) for name, role in people)]
    offers = _BY_HINT.get(hint)
    return offers(spot) if offers else []


def _would_cycle(spot: Spot, need: str) -> bool:
    return spot.step_id is not None and spot.steps.would_cycle(need, spot.step_id)


def _step(spot: Spot, step_id: str) -> Offer:
    description = text_at(spot.steps.by_id[step_id], ("description",))
    return Offer(step_id, "step", spot.steps.kind_of(step_id) or "", description or "")


def _models(spot: Spot) -> list[Offer]:
    """Offer the known models. For a provider with none, offer its name as a start."""
    known = spot.facts.models()
    return [
        Offer(f"{provider}/{model}", "value", "model" if model else "add a model's name")
        for provider in known
        for model in known[provider] or [""]
    ]


def _mcp_servers(spot: Spot) -> list[Offer]:
    return [Offer(name, "value", "MCP server", about) for name, about in spot.facts.mcp_servers().items()]


def _tools(spot: Spot) -> list[Offer]:
    """Offer the agent's own tools. What an MCP server offers is known only once it runs."""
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


def is_in_trigger(spot: Spot) -> bool:
    return spot.path[: len(_TRIGGERS)] == _TRIGGERS


def names_in_trigger(spot: Spot) -> tuple[Offer, ...]:
    is_webhook = text_at(spot.document, (*spot.path[: len(_TRIGGERS) + 1], "webhook")) is not None
    return _NAMES_OF_A_DELIVERY if is_webhook else ()


def _lines(spot: Spot) -> list[Offer]:
    return [Offer(line, "value", cron.in_words(line)) for line in _COMMON_LINES]


def _zones(spot: Spot) -> list[Offer]:
    return [Offer(zone, "value") for zone in cron.zones()]


def _secrets(spot: Spot) -> list[Offer]:
    return [Offer(name, "value", "secret") for name in spot.visible(spot.facts.secrets())]


def _environments(spot: Spot) -> list[Offer]:
    chosen = [Offer(read, "value", " or ".join(choices)) for read, choices in spot.choices_of_inputs().items()]
    return [*(Offer(name, "value", "environment") for name in spot.facts.environments()), *chosen]


def _runners(spot: Spot) -> list[Offer]:
    return [Offer(label, "value", "label") for label in spot.facts.runner_labels()]


def _python_files(spot: Spot) -> list[Offer]:
    return [Offer(path, "value", "file") for path in spot.facts.own_files() if path.endswith(".py")]


_BY_HINT = {
    "python": _python_files,
    "model": _models,
    "mcp_server": _mcp_servers,
    "tool": _tools,
    "cron": _lines,
    "timezone": _zones,
    "secret": _secrets,
    "environment": _environments,
    "runner": _runners,
}
