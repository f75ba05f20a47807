"""The keys and the values that can be written at a spot."""

from collections.abc import Iterator

from flows.spec.assistance import agent_choices, trigger_choices
from flows.spec.assistance.offers import Offer
from flows.spec.assistance.spot import Spot
from flows.spec.assistance.wording import summary_of
from flows.spec.yaml_format.paths import items_at, record_of, shape_at, text_at
from flows.spec.yaml_format.shapes import Boolean, Choice, Hint, ListOf, MapOf, Name, Shape, Text, TextOr, Variants

_ROLES = {"admin": "Admins.", "editor": "Editors and admins.", "viewer": "Every member of the workspace."}


def keys_at(spot: Spot) -> Iterator[Offer]:
    """For the map that is at the spot."""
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
    """For a list, those of its items."""
    match innermost(spot.shape):
        case Choice(values):
            yield from (Offer(value, "value", help=_help_on_kind(spot, value)) for value in values)
        case Boolean():
            yield from (Offer(value, "value") for value in ("true", "false"))
        case Text(hint=hint) | Name(hint=hint) if hint:
            yield from _hinted(spot, hint)


def innermost(shape: Shape | None) -> Shape | None:
    """What a list or a map holds, or the shape itself."""
    match shape:
        case ListOf(inner) | MapOf(_, inner) | TextOr(inner):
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
            roles = [Offer(f"role:{role}", "approver", "role", who) for role, who in _ROLES.items()]
            return [*roles, *(Offer(f"user:{name}", "approver", role) for name, role in spot.facts.members().items())]
    offers = (agent_choices.BY_HINT | trigger_choices.BY_HINT).get(hint)
    return offers(spot) if offers else []


def _would_cycle(spot: Spot, need: str) -> bool:
    return spot.step_id is not None and spot.steps.would_cycle(need, spot.step_id)


def _step(spot: Spot, step_id: str) -> Offer:
    description = text_at(spot.steps.by_id[step_id], ("description",))
    return Offer(step_id, "step", spot.steps.kind_of(step_id) or "", description or "")
