"""The proof of approval: for each step, the approvals that must stand given before it can start, on every path.

It follows the engine's rules for starting and skipping, and takes any `when` to be able to go either way. So it may
miss a guard, but never claims one too many. Sets of approvals are bits of an integer, and each need is visited once.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import reduce
from operator import and_, or_
from typing import NamedTuple

from flows.language.names import Approver
from flows.language.plan import ApprovalStep, GateStep, Plan, Step
from flows.language.wording import quoted


@dataclass(frozen=True, slots=True)
class GuardGroup:
    """Steps that stand behind the same approvals. Whatever guards one of those guards them too."""

    approvals: tuple[str, ...]
    steps: tuple[str, ...]


class Guards:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._approvals = [step.id for step in plan.in_order if isinstance(step, ApprovalStep)]
        bits = {approval: 1 << place for place, approval in enumerate(self._approvals)}
        self._masks: dict[str, int] = {}
        self._nearest: dict[int, tuple[int, tuple[str, ...]]] = {}
        for step_id, mask in _Prover(plan, bits).prove().items():
            if mask not in self._nearest:
                self._nearest[mask] = self._reduced(mask)
            self._masks[step_id], nearest = self._nearest[mask]
            self._nearest[self._masks[step_id]] = self._masks[step_id], nearest

    def of(self, step_id: str) -> list[str]:
        """The approvals that guard the step, each after those that guard it."""
        mask = self._masks[step_id]
        return [approval for place, approval in enumerate(self._approvals) if mask >> place & 1]

    def groups(self) -> list[GuardGroup]:
        """Every guarded step, in the order written. Only its last approvals are named, so a long chain stays short."""
        steps = defaultdict(list)
        for step in self._plan.steps:
            steps[self._masks[step.id]].append(step.id)
        return [GuardGroup(self._nearest[mask][1], tuple(ids)) for mask, ids in steps.items() if mask]

    def _reduced(self, mask: int) -> tuple[int, tuple[str, ...]]:
        """The set with all that guards its members, and those members that guard no other."""
        whole, nearest = 0, []
        while mask:
            place = mask.bit_length() - 1
            nearest.append(self._approvals[place])
            whole |= 1 << place | self._masks[self._approvals[place]]
            mask &= ~whole
        return whole, tuple(reversed(nearest))


def behind_any(plan: Plan, approvals: Collection[str]) -> set[str]:
    """The steps that start only once one of these is given, though not on every path the same one."""
    guards = _Prover(plan, {approval: 1 << place for place, approval in enumerate(approvals)}).prove()
    either = _Prover(plan, dict.fromkeys(approvals, 1), looks_ahead=False).prove()
    return {step_id for step_id in plan.by_id if guards[step_id] or either[step_id]}


class _Known(NamedTuple):
    """What a step's fate tells of the approvals, as long as nothing before it has failed."""

    # The approvals that were given if it succeeded.
    succeeded: int
    # Those that were given if it succeeded, or was skipped in a way that lets its dependents run.
    passed: int
    # Those that were given however it ended.
    ended: int
    may_skip: bool
    # Whether it can be skipped because an approval before it was.
    may_be_unapproved: bool
    # Whether it can be that, or be a skipped approval that is not optional.
    may_withhold: bool


class _Prover:
    def __init__(self, plan: Plan, bits: Mapping[str, int], *, looks_ahead: bool = True) -> None:
        """`looks_ahead` also credits a step with the checkpoint after it. No two approvals may then share a bit."""
        self._plan, self._bits = plan, bits
        self._known: dict[str, _Known] = {}
        self._before: dict[str, int] = {}
        # For each step, the approvals after it, and those of them that are asked whenever it has run.
        self._after: dict[str, int] = defaultdict(int)
        self._asked_after: dict[str, int] = defaultdict(int)
        for step in reversed(plan.in_order) if looks_ahead else ():
            for need in step.needs:
                self._after[need] |= self._after[step.id] | bits.get(step.id, 0)
                self._asked_after[need] |= bits.get(step.id, 0) if _follows_its_work(plan, step) else 0

    def prove(self) -> dict[str, int]:
        return {step.id: self._prove(step) for step in self._plan.in_order}

    def _prove(self, step: Step) -> int:
        needs = [self._known[need] for need in step.needs]
        asked = [self._known[approval.id] for approval in self._approvals_needed(step)]
        self._before[step.id] = _union(self._before[need] | self._bits.get(need, 0) for need in step.needs)

        # A skipped approval stops the steps that need it, and then those whose needs were all stopped.
        inherited = _union(need.ended for need in needs)
        consent = inherited | _union(each.passed for each in asked) | _common(need.passed for need in needs)
        may_be_unapproved = any(each.may_withhold for each in asked) or _each(n.may_be_unapproved for n in needs)
        if isinstance(step, GateStep):
            consent = inherited

        started = self._handler_guards(step) if step.is_handler else consent | self._work_before(step)
        succeeded = started | self._bits.get(step.id, 0) | self._asked_after[step.id]
        if isinstance(step, GateStep):
            succeeded |= _union(self._known[reviewer].succeeded for reviewer in step.reviewers)

        skips_itself = self._skips_itself(step)
        is_binding = isinstance(step, ApprovalStep) and not step.optional
        passed = consent | (succeeded if is_binding or not skips_itself else 0)
        may_withhold = may_be_unapproved or (is_binding and skips_itself)
        ended = inherited if may_withhold else passed
        may_skip = skips_itself or may_be_unapproved
        self._known[step.id] = _Known(succeeded, passed, ended, may_skip, may_be_unapproved, may_withhold)
        return started & self._before[step.id]

    def _handler_guards(self, handler: Step) -> int:
        """A handler runs past every approval but those of its own needs that are handlers too."""
        binding = (
            approval
            for approval in self._approvals_needed(handler)
            if approval.is_handler and not (approval.optional and self._skips_itself(approval))
        )
        return _union(self._known[approval.id].succeeded for approval in binding)

    def _work_before(self, step: Step) -> int:
        """What follows from the steps that must have run for this one to."""
        found = _union(self._known[producer].succeeded for producer in step.skipped_with)
        if step.rules.skip_spreads:
            found |= _common(self._known[need].succeeded for need in step.needs)
        if step.rules.skip_spreads and step.id in self._plan.contracts:
            # Work from before a skipped checkpoint is no way round it.
            either = _common(self._known[need].succeeded | self._after[need] for need in step.needs)
            found |= either & self._before[step.id]
        return found

    def _skips_itself(self, step: Step) -> bool:
        """Whether it can be skipped with no skipped approval to blame."""
        skippable = [self._known[need].may_skip for need in step.needs]
        return (
            step.when is not None
            or step.run_on == "failure"
            or (step.rules.skip_spreads and _each(skippable))
            or (step.id in self._plan.contracts and any(skippable))
            or any(self._known[producer].may_skip for producer in step.skipped_with)
        )

    def _approvals_needed(self, step: Step) -> Iterator[ApprovalStep]:
        return (need for need in map(self._plan.by_id.__getitem__, step.needs) if isinstance(need, ApprovalStep))


def _follows_its_work(plan: Plan, step: Step) -> bool:
    """Whether it is skipped only if all its needs were, as a checkpoint is."""
    is_plain = step.when is None and not step.is_handler and not step.skipped_with
    return is_plain and step.rules.skip_spreads and not any(isinstance(plan.by_id[n], ApprovalStep) for n in step.needs)


def _union(masks: Iterable[int]) -> int:
    """What is known when all of some facts hold."""
    return reduce(or_, masks, 0)


def _common(masks: Iterable[int]) -> int:
    """What is known when one of them holds, whichever it is."""
    found = list(masks)
    return reduce(and_, found) if found else 0


def _each(flags: Iterable[bool]) -> bool:
    """Like `all`, but false when there are none."""
    return set(flags) == {True}


def way_round(plan: Plan, step_id: str, approval: ApprovalStep) -> str:
    """A clause that says how the step can start without an approval that comes before it."""
    name = quoted(approval.id)
    if plan.by_id[step_id].is_handler and not (approval.is_handler and approval.id in plan.by_id[step_id].needs):
        return f"`run_on: {plan.by_id[step_id].run_on}` runs whether or not {name} was given"
    if approval.optional and (approval.when or approval.is_handler):
        return f"{name} is optional, and can be skipped"
    return f"{name} can be skipped, and another need then leads round it"


def beyond(approvers: Collection[Approver], allowed: Collection[Approver]) -> list[Approver]:
    """The approvers who may be someone that `allowed` does not name."""
    return [approver for approver in approvers if not any(each.includes(approver) for each in allowed)]
