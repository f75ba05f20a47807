"""Describing how a new version weakens the last: it asks people less, or lets its programs reach more."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain

from flows.language.agents import SHELL, Agent, CommandAgent, ModelAgent
from flows.language.expressions.implication import implies
from flows.language.expressions.tree import Template
from flows.language.names import EVERYONE, Approver
from flows.language.plan import AgentStep, ApprovalStep, FlowStep, Named, Plan, Step, Working, as_written, fixed_in
from flows.language.program import Network, Program, allows
from flows.language.proof.guards import Guards, beyond, way_round
from flows.language.wording import listed, quoted

_MOST_SAID = 30
# What leads to a step's id in a text: an expression, its folder, or the start of a path that is relative to /flow.
_STEP_MENTION = re.compile(r"(steps\.|/flow/|^(?:\./)?(?=[\w-]+/))([\w-]+)")
# Where a name stands in its text, in a `repr`. It moves when a name before it gets longer.
_OFFSETS = re.compile(r", start=\d+, end=\d+")


def weakenings(before: Plan | Agent | None, after: Plan | Agent | None) -> list[str]:
    match before, after:
        case Plan() as old, Plan() as new:
            found = _Change(old, new).in_words()
            unsaid = len(found) - _MOST_SAID
            return [*found[:_MOST_SAID], f"And {unsaid:,} more."] if unsaid > 0 else found
        case (ModelAgent() | CommandAgent()) as old_agent, (ModelAgent() | CommandAgent()) as new_agent:
            found = list(_looser_agent(old_agent, new_agent))
            if isinstance(new_agent, CommandAgent) or SHELL in new_agent.tools:
                found += _wider_network("The agent", old_agent.program.network, new_agent.program.network)
            return found
    return []


class _Change:
    """An old step's heir is the same step in the new version. A new step's forebears are those that it stands for."""

    def __init__(self, before: Plan, after: Plan) -> None:
        self._before, self._after = before, after
        self._old_guards, self._new_guards = Guards(before), Guards(after)
        self._heirs = _heirs(before, after)
        self._originals = _originals(before, after, self._heirs, self._old_guards)
        self._approvals = [step.id for step in before.steps_of(ApprovalStep)]
        self._renamed_inputs = _renamed_inputs(before, after)

    def in_words(self) -> list[str]:
        found = [*self._lost_guards(), *self._more_runs(), *self._wider_networks(), *self._new_runners()]
        if self._before.guarded_by_caller and not self._after.guarded_by_caller:
            found.append("The flow can now be started directly. It ran only as the child of another.")
        for old in self._before.steps_of(ApprovalStep):
            if new := self._heir_of(old.id):
                found += [*self._asked_earlier(old, new), *self._looser_terms(old, new)]
        return found

    def _looser_terms(self, old: ApprovalStep, new: ApprovalStep) -> Iterator[str]:
        name = f"The approval {quoted(new.id)}"
        yield from (f"{name} {change}" for change in self._wider_circle(old, new))
        if new.quorum < old.quorum:
            yield f"{name} now takes {new.quorum} {'person' if new.quorum == 1 else 'people'}. It took {old.quorum}."
        if new.self_approval and not old.self_approval:
            yield f"{name} can now be given by whoever started the execution."
        shown = {path.source for path in new.files}
        if hidden := sorted({path.source for path in old.files if self._renamed(path.source) not in shown}):
            yield f"{name} no longer shows and holds {listed(hidden, 'and')}."
        was, now = old.optional and old.when, new.optional and new.when
        if was and now and was.source != now.source and not implies(was.expression, now.expression, self._renamed):
            yield f"{name} is now asked only when {quoted(now.source)}. It was asked when {quoted(was.source)}."

    def _wider_circle(self, old: ApprovalStep, new: ApprovalStep) -> Iterator[str]:
        if added := beyond(new.widest, old.widest):
            yield f"can now be given by {listed(added)}. It took {listed(old.widest)}."
        elif sooner := self._asked_sooner(old, new):
            yield f"can now be given by {listed(sooner)} at a time when it could not before."
        if freed := [each for each in old.exclude if not self._is_among(each, new.exclude, is_old=True)]:
            yield f"no longer excludes {listed(as_written(freed), 'and')}."

    def _asked_sooner(self, old: ApprovalStep, new: ApprovalStep) -> list[str]:
        """Those who had to wait longer for an escalation, or to be chosen by an expression, or by another."""
        found = []
        for seconds, named in [(0, new.approvers), *((level.after_seconds, level.to) for level in new.escalate)]:
            due = (level.to for level in old.escalate if level.after_seconds <= seconds)
            then = [*old.approvers, *chain.from_iterable(due)]
            is_open = not beyond(new.within or [EVERYONE], fixed_in(then))
            found += [
                each
                for each in named
                if not (self._is_among(each, then, is_old=False) or (is_open and isinstance(each, Template)))
            ]
        return as_written(found)

    def _is_among(self, one: Named, others: Sequence[Named], *, is_old: bool) -> bool:
        """`one` is of the old version or of the new, and the `others` are of the other."""
        if isinstance(one, Approver):
            return not beyond([one], fixed_in(others))
        texts = as_written(others)
        return self._renamed(one.source) in texts if is_old else one.source in map(self._renamed, texts)

    def _renamed(self, text: str) -> str:
        """A text of the old version, under the new names of the steps and inputs that it mentions."""
        renamed = re.sub(r"inputs\.\w+", lambda name: self._renamed_inputs.get(name[0], name[0]), text)
        return _with_ids(renamed, self._heirs)

    def _more_runs(self) -> Iterator[str]:
        for old, new in self._heirs.items():
            before, after = _most_runs(self._before, old), _most_runs(self._after, new)
            old_step, step = self._before.by_id[old], self._after.by_id[new]
            if _lets_denial_pass(step) and not _lets_denial_pass(old_step):
                yield f"The execution now goes on if a child of {quoted(new)} fails, or is denied."
            if not (self._old_guards.of(old) and self._new_guards.of(new)):
                continue
            if step.for_each and not old_step.for_each:
                yield f"{quoted(new)} can now run for each item of a list, on one approval."
            if after > before:
                was = "once" if before == 1 else f"up to {before} times"
                yield f"{quoted(new)} can now run up to {after} times on one approval. It ran {was}."

    def _wider_networks(self) -> Iterator[str]:
        """A step that is renamed as it is widened has no heir, and is known by the rest of its program."""
        programs, taken = _own_programs(self._after), set(self._heirs.values())
        added = {_apart_from_network(each): step_id for step_id, each in programs.items() if step_id not in taken}
        for old_id, old in _own_programs(self._before).items():
            heir = self._heirs.get(old_id)
            if new_id := heir if heir in programs else added.get(_apart_from_network(old)):
                yield from _wider_network(quoted(new_id), old.network, programs[new_id].network)

    def _new_runners(self) -> Iterator[str]:
        for old, new in self._heirs.items():
            if (label := self._after.by_id[new].runner) not in (None, self._before.by_id[old].runner):
                yield f"{quoted(new)} now runs on runners with the label {quoted(label or '')}, in their network."

    def _asked_earlier(self, old: ApprovalStep, new: ApprovalStep) -> Iterator[str]:
        """Approvers would answer before the work is there to judge. Work that moved behind the approval is fine."""
        ancestors, waited_for = self._after.ancestors, self._before.ancestors[old.id]
        work = (step.id for step in self._before.steps if step.id in waited_for and _does_work(step))
        heirs = filter(None, map(self._heirs.get, work))
        if beside := [heir for heir in heirs if heir not in ancestors[new.id] and new.id not in ancestors[heir]]:
            yield f"The approval {quoted(new.id)} can now be given without waiting for {listed(beside, 'and')}."

    def _lost_guards(self) -> Iterator[str]:
        # By cause: the steps, and the approvals that they lose.
        found: dict[tuple[str, tuple[str, ...]], list[str]] = defaultdict(list)
        for step_id, forebears in self._forebears().items():
            lost = defaultdict(list)
            for approval, cause in self._lost_by(step_id, forebears):
                lost[cause].append(approval)
            for cause, approvals in lost.items():
                found[f"{cause}.{self._descent(step_id, forebears)}", tuple(approvals)].append(step_id)
        for (cause, approvals_lost), steps in found.items():
            noun = "approval" if len(approvals_lost) == 1 else "approvals"
            yield f"{listed(steps, 'and')} can now start without the {noun} {listed(approvals_lost, 'and')}{cause}"

    def _descent(self, step_id: str, forebears: list[str]) -> str:
        """Why a step that never had the guard is said to have lost it."""
        if original := self._originals.get(step_id):
            return f" It does the work for which {quoted(original)} had to wait."
        return "" if forebears[0] in self._heirs else f" It is new, and {listed(forebears, 'and')} had to wait."

    def _forebears(self) -> dict[str, list[str]]:
        """What each step was before. A new one may stand in for any guarded step that is gone."""
        was = {heir: [old] for old, heir in self._heirs.items()}
        was |= {copy: [original, *was.get(copy, ())] for copy, original in self._originals.items()}
        gone = [step.id for step in self._before.steps if step.id not in self._heirs and _does_work(step)]
        guarded = [step_id for step_id in gone if self._old_guards.of(step_id)]
        return {step.id: old for step in self._after.steps if _does_work(step) and (old := was.get(step.id, guarded))}

    def _lost_by(self, step_id: str, forebears: list[str]) -> Iterator[tuple[str, str]]:
        """An approval that was only sometimes asked is no guard, but losing it still counts."""
        guarded = {approval for old in forebears for approval in self._old_guards.of(old)}
        waited = frozenset[str]().union(*(self._before.ancestors[old] for old in forebears))
        guards = set(self._new_guards.of(step_id))
        for approval in filter(waited.__contains__, self._approvals):
            heir = self._heir_of(approval)
            was_sometimes_asked = not any(self._before.by_id[old].is_handler for old in forebears)
            if (heir and heir.id in guards) or not (approval in guarded or was_sometimes_asked):
                continue
            if heir is None:
                yield approval, ", which this version drops"
            elif heir.id not in self._after.ancestors[step_id]:
                yield heir.id, ": no `needs` lead there any more"
            elif approval in guarded or self._after.by_id[step_id].is_handler:
                yield heir.id, f": {way_round(self._after, step_id, heir)}"

    def _heir_of(self, approval: str) -> ApprovalStep | None:
        heir = self._after.by_id.get(self._heirs.get(approval, ""))
        return heir if isinstance(heir, ApprovalStep) else None


def _heirs(before: Plan, after: Plan) -> dict[str, str]:
    """The new id of each step that is still there. A renamed one is known by what it does."""
    heirs = {step.id: step.id for step in before.steps if step.id in after.by_id}
    # A step may mention itself, or another that is renamed with it.
    unknown = dict.fromkeys(before.by_id.keys() ^ after.by_id.keys(), "")
    for likeness in (
        _work_of,
        lambda step: _with_ids(_work_of(step), unknown),
        lambda step: None if _does_work(step) else step.kind,
    ):
        taken, added = set(heirs.values()), defaultdict(list)
        for step in (step for step in after.steps if step.id not in taken):
            added[likeness(step)].append(step.id)
        for step in before.steps:
            if step.id not in heirs and (key := likeness(step)) and added[key]:
                heirs[step.id] = added[key].pop(0)
    return heirs


def _originals(before: Plan, after: Plan, heirs: dict[str, str], guards: Guards) -> dict[str, str]:
    """For each step that takes up the very work of a guarded one, that one's id."""
    acting = (step for step in before.steps if isinstance(step, Working))
    guarded = {_work_of(step): step.id for step in acting if guards.of(step.id)}
    did = {heir: _work_of(before.by_id[old]) for old, heir in heirs.items()}
    does = {step.id: _work_of(step) for step in after.steps}
    return {step_id: guarded[work] for step_id, work in does.items() if work in guarded and work != did.get(step_id)}


def _work_of(step: Step) -> str:
    """The same for two steps that differ only in their name and in when they run."""
    step = replace(step, answer_file=None) if isinstance(step, AgentStep) else step
    return _OFFSETS.sub(
        "", repr(replace(step, id="", description="", needs=(), when=None, run_on="success", allow_failure=False))
    )


def _with_ids(text: str, ids: Mapping[str, str]) -> str:
    return _STEP_MENTION.sub(lambda mention: mention[1] + ids.get(mention[2], mention[2]), text)


def _renamed_inputs(before: Plan, after: Plan) -> dict[str, str]:
    """As expressions name them. A renamed input stands in the same place, and differs in nothing else."""
    lasting = {each.name for each in before.inputs} & {each.name for each in after.inputs}
    return {
        f"inputs.{old.name}": f"inputs.{new.name}"
        for old, new in zip(before.inputs, after.inputs, strict=False)
        if lasting.isdisjoint((old.name, new.name)) and replace(old, name=new.name) == new
    }


def _own_programs(plan: Plan) -> dict[str, Program]:
    """The programs that the flow itself defines, by step id. An agent's is compared when the agent is saved."""
    return {step.id: step.program for step in plan.program_steps if not isinstance(step, AgentStep)}


def _apart_from_network(program: Program) -> str:
    return repr(replace(program, network=True))


def _wider_network(subject: str, old: Network, new: Network) -> Iterator[str]:
    if old is True or new is False:
        return
    was = f"It could reach only {listed(old, 'and')}." if old else "It had no network."
    if new is True:
        yield f"{subject} can now reach any host. {was}"
    elif added := [host for host in new if not allows(old or (), host)]:
        yield f"{subject} can now reach {listed(added, 'and')}. {was}"


def _most_runs(plan: Plan, step_id: str) -> int:
    step = plan.by_id[step_id]
    return plan.most_attempts(step) if isinstance(step, Working) else 1


def _lets_denial_pass(step: Step) -> bool:
    return isinstance(step, FlowStep) and bool(step.allow_failure or (step.for_each and step.for_each.max_failed))


def _does_work(step: Step) -> bool:
    return not isinstance(step, ApprovalStep)


def _looser_agent(old: Agent, new: Agent) -> Iterator[str]:
    if not (isinstance(old, ModelAgent) and old.approve_tools):
        return
    if not isinstance(new, ModelAgent):
        yield f"The agent now runs a command, which asks no one. It asked about {listed(old.approve_tools, 'and')}."
        return
    usable = {*new.tools, *new.mcp_servers}
    unasked = [tool for tool in old.approve_tools if tool.partition("/")[0] in usable and not new.needs_approval(tool)]
    if unasked:
        yield f"The agent can now call {listed(unasked, 'and')} without asking."
    if new.approve_tools and (added := beyond(new.approvers, old.approvers)):
        yield f"Its tool calls can now be approved by {listed(added)}. They took {listed(old.approvers)}."
