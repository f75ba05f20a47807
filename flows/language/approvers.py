"""Approvers that an expression fills in: what a value may name, and what it bars."""

import re
from collections.abc import Iterable, Mapping

from flows.language.expressions.evaluation import EvaluationError
from flows.language.expressions.tree import names_within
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
    """Raises EvaluationError for a value with no name in it, and for too many names."""
    found = dict.fromkeys(name for each in exclude for name in excluded_in(each, values))
    if len(found) > MOST_EXCLUDED:
        raise EvaluationError(f"`exclude` comes to {len(found):,} names, over the limit of {MOST_EXCLUDED}.")
    return list(found)


def excluded_in(entry: Named, values: Mapping[str, str]) -> list[Approver]:
    """A value here may hold several names, as `decided_by` does, and each may be written `@name`."""
    if isinstance(entry, str):
        return [entry]
    value = values[entry.source].removeprefix("user:")
    names = [name for word in _BETWEEN_NAMES.split(value) if (name := one_name(word.lstrip("@")))]
    # An approval that was skipped has no deciders to keep out.
    if not (names or _reads_only_deciders(entry)):
        raise EvaluationError(
            f"`exclude` would bar nobody: `{entry.source}` came to {value[:80]!r}. Give it a username or an email. "
            "If there may be none, end the expression with `|| 'nobody'`."
        )
    return list(map(Approver.for_user, names))


def _reads_only_deciders(entry: Named) -> bool:
    return all(name.path.endswith(".outputs.decided_by") for name in names_within(entry))


def nobody_in(step: ApprovalStep, values: Mapping[str, str]) -> str:
    """Why the step fails when its computed approvers come to nobody."""
    came_to = ", ".join(dict.fromkeys(repr(values[each.source].removeprefix("user:")[:80]) for each in step.computed))
    among = f" among {listed(step.within)}" if step.within else ""
    return (
        f"Nobody can approve: the computed approvers came to {came_to}. Each must be the username or verified email of "
        f"one member{among} who is not barred. Add `escalate` to say who decides otherwise."
    )
