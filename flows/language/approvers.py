"""Approvers that an expression fills in: what a value may name, and what it bars."""

import re
from collections.abc import Iterable, Mapping

from flows.language.expressions.evaluation import EvaluationError
from flows.language.names import Approver
from flows.language.plan import ApprovalStep, Named
from flows.language.wording import listed

MOST_EXCLUDED = 200
# A username or an email, or something as harmless that names nobody.
_NAME = re.compile(r"[A-Za-z0-9._@+'=%&#!~^$*/?|-]{1,254}")
_BETWEEN_NAMES = re.compile(r'[\s,;:<>()\[\]"]+')


def one_name(value: str) -> str:
    """The username or email in a filled-in `user:…`. It is empty for all else, such as a list of names."""
    name = value.removeprefix("user:").strip()
    return name.lower() if _NAME.fullmatch(name) else ""


def excluded_by(exclude: Iterable[Named], values: Mapping[str, str]) -> list[Approver]:
    """A value here may hold several names, as `decided_by` does. Raises EvaluationError for too many."""
    found: dict[Approver, None] = {}
    for each in exclude:
        if isinstance(each, str):
            found[each] = None
        else:
            names = map(one_name, _BETWEEN_NAMES.split(values[each.source].removeprefix("user:")))
            found |= dict.fromkeys(Approver.for_user(name) for name in names if name)
    if len(found) > MOST_EXCLUDED:
        raise EvaluationError(f"`exclude` comes to {len(found):,} names, over the limit of {MOST_EXCLUDED}.")
    return list(found)


def nobody_in(step: ApprovalStep, values: Mapping[str, str]) -> str:
    """Why the step fails when its computed approvers come to nobody."""
    came_to = ", ".join(dict.fromkeys(repr(values[each.source].removeprefix("user:")[:80]) for each in step.computed))
    among = f" among {listed(step.within)}" if step.within else ""
    return (
        f"Nobody can approve: the computed approvers came to {came_to}. Each must be the username or verified email of "
        f"one member{among} who is not barred. Add `escalate` to say who decides otherwise."
    )
