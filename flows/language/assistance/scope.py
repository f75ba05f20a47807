"""The names that an expression may read at a spot."""

from collections.abc import Collection, Iterator, Mapping

from flows.language.assistance.choices import innermost, is_in_trigger, names_in_trigger
from flows.language.assistance.spot import Offer, Spot
from flows.language.environments import VARS
from flows.language.expressions.functions import FUNCTIONS
from flows.language.plan import FAN_OUT_OUTPUTS, FIXED_OUTPUTS, TIMED_OUT
from flows.language.program import SECRETS
from flows.language.yaml_format.language import FILLED_FOR_EACH_ITEM
from flows.language.yaml_format.name_rules import EXECUTION_NAMES, gives_json
from flows.language.yaml_format.paths import items_at, text_at, value_at
from flows.language.yaml_format.shapes import Text

FUNCTION_OFFERS = [Offer(name, "function", each.signature, each.help) for name, each in FUNCTIONS.items()]


def names_in_scope(spot: Spot) -> Iterator[Offer]:
    if is_in_trigger(spot):
        yield from names_in_trigger(spot)
    elif spot.is_in_flow:
        yield from _names_of_the_flow(spot)
    held = innermost(spot.shape)
    if isinstance(held, Text) and held.hint == "variable":
        for name in spot.visible(spot.facts.secrets()):
            yield Offer(SECRETS + name, "name", "secret", "Its value is masked in logs and outputs.")


def _names_of_the_flow(spot: Spot) -> Iterator[Offer]:
    for declared in items_at(spot.document, ("spec", "inputs")):
        if name := text_at(declared, ("name",)):
            yield Offer(f"inputs.{name}", "name", "input", text_at(declared, ("description",)) or "")
            if (text_at(declared, ("type",)) or "").lower() == "json":
                yield Offer(f"inputs.{name}.", "name", "part of the input", "Add a key, or a place in a list, from 0.")
    for name in spot.visible(spot.facts.variables()):
        yield Offer(VARS + name, "name", "variable", "Its value is fixed when the execution starts.")
    if spot.path[:2] in (("spec", "concurrency"), ("spec", "unique_key")):
        yield Offer("execution.started_by", "name", "execution", EXECUTION_NAMES["started_by"])
        return
    if spot.path_in_step and spot.path_in_step[0] in FILLED_FOR_EACH_ITEM and _fans_out(spot.step):
        yield Offer("item", "name", "item", "The item of the list: text as it is, anything else as JSON.")
        yield Offer("item.", "name", "part of the item", "Add a key of an object, or a place in a list, from 0.")
    readable = _readable_steps(spot)
    seen = spot.facts.recent_outputs(spot.flow_name) if readable and spot.flow_name else {}
    for step_id in readable:
        yield from _outputs(spot, step_id, seen)
        if gives_json(spot.steps.kind_of(step_id), fans_out=_fans_out(spot.steps.by_id[step_id])):
            help = "Add a path, such as `lines.0.sku`. One that leads nowhere is `null`."
            yield Offer(f"steps.{step_id}.json.", "name", "its JSON", help)
        yield Offer(f"steps.{step_id}.state", "name", "state", "How it ended, such as `Succeeded` or `Skipped`.")
        yield Offer(f"steps.{step_id}.reason", "name", "reason", "Why it failed, was skipped or was cancelled.")
    for word, meaning in EXECUTION_NAMES.items():
        yield Offer(f"execution.{word}", "name", "execution", meaning)


def _fans_out(step: object) -> bool:
    return value_at(step, ("for_each",)) is not None


def _readable_steps(spot: Spot) -> list[str]:
    if spot.step is None:
        return list(spot.steps.by_id)
    reads_itself = spot.path_in_step[:1] == ("repeat",)
    return [*spot.earlier_steps(), *([spot.step_id] if spot.step_id and reads_itself else [])]


def _outputs(spot: Spot, step_id: str, seen: Mapping[str, Collection[str]]) -> Iterator[Offer]:
    prefix, step, kind = f"steps.{step_id}.outputs.", spot.steps.by_id[step_id], spot.steps.kind_of(step_id)
    if kind in FIXED_OUTPUTS and not _fans_out(step):
        asked = filter(None, (text_at(field, ("name",)) for field in items_at(step, ("fields",))))
        for key in (*FIXED_OUTPUTS[kind], *asked):
            yield Offer(prefix + key, "name", "output", f"An output of this {kind} step.")
    elif _fans_out(step):
        yield from (Offer(prefix + key, "name", "output", "A count of the step's items.") for key in FAN_OUT_OUTPUTS)
    elif kind == "flow" and (child := spot.child_of(step)):
        for key in child.outputs:
            yield Offer(prefix + key, "name", "output", f"An output of the flow `{child.name}`.")
    else:
        helps = dict.fromkeys(seen.get(step_id, ()), "The step gave this output in a recent execution.")
        if (text_at(step, ("on_timeout",)) or "").lower() == "continue":
            helps[TIMED_OUT] = "`true` if the event did not come in time. Otherwise `null`."
        yield from (Offer(prefix + key, "name", "output", help) for key, help in helps.items())
        yield Offer(prefix, "name", "any output", "Add the output's key. One that the step does not give is `null`.")
