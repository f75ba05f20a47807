"""The inputs with which a draft would have been started."""

from collections.abc import Mapping

from executions.replay.findings import Finding
from executions.replay.history import History
from flows.inputs import complete_inputs
from flows.spec.plan import Plan
from flows.workspaces.errors import InvalidError


def inputs_for_draft(draft: Plan, current: Plan, history: History) -> Mapping[str, str] | Finding:
    """The record has defaults filled in, so a value that equals the default may or may not have been given.

    An input that the draft leaves as the `current` version has it keeps its recorded value.
    """
    if draft.refusals:
        return Finding(f"would have been refused: {draft.refusals[0]}", certain=True)
    recorded = history.origin.inputs
    if draft.assets != history.plan.assets and _asset_terms(draft) != _asset_terms(history.plan):
        return Finding("would have needed other inputs than the recorded ones", certain=False)
    if draft.inputs == history.plan.inputs:
        return recorded
    given, declared = dict(recorded), {each.name: each for each in draft.inputs}
    inherited = {each.name: each for each in current.inputs}
    for old in history.plan.inputs:
        new = declared.get(old.name)
        if new != old and new == inherited.get(old.name):
            if new is None:
                del given[old.name]
            continue
        if recorded[old.name] != (old.default or ""):
            continue
        del given[old.name]
        if new and ((new.default or "") != recorded[old.name] or (new.required and new.default is None)):
            return Finding(
                f"may have left the input `{old.name}` to its default, which the draft changes", certain=False
            )
    try:
        return complete_inputs(draft, given)
    except InvalidError as error:
        return Finding(f"would have been refused: {str(error).removesuffix('.')}", certain=True)


def _asset_terms(plan: Plan) -> dict[str, set[str]]:
    return {asset.key: set(asset.accepts) for asset in plan.assets}
