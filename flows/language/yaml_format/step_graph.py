"""The steps of a flow and how they depend on each other, as far as a document with errors tells."""

from collections.abc import Collection, Set
from functools import cached_property

from flows.language.graphs import cycles
from flows.language.plan import FAN_OUT_OUTPUTS, FIXED_OUTPUTS
from flows.language.report import Report
from flows.language.suggestions import MAX_GUESSES, nearest
from flows.language.wording import did_you_mean, listed, quoted
from flows.language.yaml_format.checked import Checked
from flows.language.yaml_format.inside_text import replacing


class StepGraph:
    def __init__(self, steps: Checked) -> None:
        self.steps = steps.items
        self.by_id: dict[str, Checked] = {}
        for step in self.steps:
            if step["id"].value is not None:
                self.by_id.setdefault(step["id"].value, step)
        # With an id missing or doubled, a name that matches no step may well be right.
        self.knows_every_id = bool(self.steps) and len(self.by_id) == len(self.steps)
        self._ancestors: dict[str, set[str]] = {}
        self._unknown: set[str] = set()

    @cached_property
    def known_outputs(self) -> dict[str, Collection[str]]:
        """The output keys of each step whose outputs the flow's own text settles."""
        known: dict[str, Collection[str]] = {}
        for step_id, step in self.by_id.items():
            if (kind := step["kind"].value) in FIXED_OUTPUTS and "for_each" not in step:
                asked = filter(None, (field["name"].value for field in step["fields"].items))
                known[step_id] = dict.fromkeys((*FIXED_OUTPUTS[kind], *asked))
            elif "for_each" in step:
                known[step_id] = FAN_OUT_OUTPUTS
        return known

    def needs_of(self, step: Checked) -> dict[str, Checked]:
        """The needs that exist, each with the item that names it."""
        return {need.value: need for need in step["needs"].items if need.value in self.by_id}

    def ancestors_of(self, step: Checked) -> Set[str]:
        """What the step depends on. With a mistake among the needs on the way, that might be any step."""
        step_id = step["id"].value
        is_named = self.by_id.get(step_id) is step
        if is_named and step_id in self._ancestors:
            return self._ancestors[step_id]
        found: set[str] = set()
        waiting = [step]
        while waiting:
            stated = waiting.pop()["needs"]
            needs = {need.value for need in stated.items}
            if stated.unreadable or not needs <= self.by_id.keys():
                return set(self.by_id)
            for need in needs - found:
                if need in self._ancestors:
                    found |= self._ancestors[need]
                else:
                    waiting.append(self.by_id[need])
            found |= needs
        if is_named:
            self._ancestors[step_id] = found
        return found

    def explain_unknown(self, step_id: str, asker: str | None) -> tuple[str, str | None]:
        """A message for an id that no step has, and the likely one."""
        others = [other for other in self.by_id if other != asker]
        self._unknown.add(step_id)
        guess = nearest(step_id, others) if len(self._unknown) <= MAX_GUESSES else None
        advice = did_you_mean(guess, f"Name one of {listed(others)}." if others else "Add it, or remove this.")
        return f"There is no step {quoted(step_id)}. {advice}", guess


def check_needs(report: Report, graph: StepGraph) -> None:
    if graph.knows_every_id:
        for step in graph.steps:
            _report_unknown_needs(report, graph, step)
    if any(step_id in graph.ancestors_of(step) for step_id, step in graph.by_id.items()):
        _report_cycles(report, graph)


def _report_unknown_needs(report: Report, graph: StepGraph, step: Checked) -> None:
    for need in step["needs"].items:
        if need.value is None or need.value in graph.by_id:
            continue
        message, guess = graph.explain_unknown(need.value, step["id"].value)
        if "," in need.value:
            message = f"There is no step {quoted(need.value)}. Write several needs as a list: `[a, b]`."
        fix = replacing(report, need.scalar, 0, len(need.value), guess) if guess else None
        report.error("unknown-step", message, need.node, fix)


def _report_cycles(report: Report, graph: StepGraph) -> None:
    needs = {step_id: graph.needs_of(step) for step_id, step in graph.by_id.items()}
    for cycle in cycles(needs):
        report.error("cycle", cycle.message, needs[cycle.step][cycle.need].node)
