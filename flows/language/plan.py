"""The Plan: a flow as the engine sees it, whichever format it was written in.

Where formats disagree on a rule, the rule is a plain field here, so nothing after a reader asks about the format.
"""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, wraps
from graphlib import TopologicalSorter
from typing import Any, ClassVar, Concatenate, Literal, ParamSpec, TypeVar, assert_never

from flows.language.agents import Budget
from flows.language.contract import AssetInput, Contract, PublicOutput
from flows.language.environments import VARS, Environment, environments_of, qualified
from flows.language.expressions.tree import LENGTH, Condition, Name, Template, names_within
from flows.language.names import EDITORS, EVERYONE, Approver
from flows.language.program import Program
from flows.language.requests import STATUS
from flows.language.triggers import Trigger

T = TypeVar("T")
P = ParamSpec("P")
InputType = Literal["text", "number", "integer", "boolean", "date", "json"]

# How many flows deep a chain of child flows may go, the root included.
MAX_DEPTH = 3
# The outputs that every approval has, beside those of its form.
APPROVAL_OUTPUTS = ("decided_by", "comment")
# The kinds of step whose outputs are known beforehand. An approval's form adds to its own.
FIXED_OUTPUTS = {"approval": APPROVAL_OUTPUTS, "sleep": (), "http": (STATUS,)}
# The output of a wait that goes on without its event.
TIMED_OUT = "timed_out"
# The outputs of a step with `for_each`.
FAN_OUT_OUTPUTS = ("total", "succeeded", "failed")
MAX_INPUT_BYTES = 64 * 1024
# A name that reads a step's JSON: the step, and the path.
JSON_NAME = re.compile(r"steps\.([^.]+)\.json((?:\.[^.]+)*)")


@dataclass(frozen=True, slots=True, kw_only=True)
class Input:
    """A value that a person gives: to start a flow, or on the form of an approval."""

    name: str
    description: str = ""
    required: bool = False
    default: str | None = None
    choices: tuple[str, ...] = ()
    type: InputType = "text"
    # Canonical values of its type. For text, they count characters.
    min: str | None = None
    max: str | None = None
    pattern: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Retry:
    # Attempts after the first.
    max: int = 0
    backoff_seconds: int = 0
    # A format's default is no permission to repeat what was approved once. What the flow states is.
    is_stated: bool = True


@dataclass(frozen=True, slots=True, kw_only=True)
class Repeat:
    until: Condition
    max: int


@dataclass(frozen=True, slots=True, kw_only=True)
class ForEach:
    # It gives a JSON list, or the path in the drive folder of a file that holds one.
    source: Template
    is_file: bool
    max_parallel: int
    # The step succeeds with up to this many failed items, and starts no more items once there are more.
    # With None, every item runs and one failure fails the step.
    max_failed: int | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Concurrency:
    """How many executions of the flow with the same key may be under way."""

    key: Template
    limit: int


# An approver as written: fixed, or `user:` and a name that is computed when the request opens.
Named = Approver | Template


def fixed_in(named: Iterable[Named]) -> list[Approver]:
    return [each for each in named if isinstance(each, Approver)]


def as_written(named: Iterable[Named]) -> list[str]:
    return [each.source if isinstance(each, Template) else each for each in named]


@dataclass(frozen=True, slots=True, kw_only=True)
class Escalation:
    # Counted from when the request opens.
    after_seconds: int
    to: tuple[Named, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class Rules:
    """The rules on which flow formats differ."""

    # Whether the step is skipped when all of its needs were.
    skip_spreads: bool = False
    # What `retry.max` limits: the failures of one round, or every attempt over the whole execution.
    retry_counts: Literal["failures", "attempts"] = "failures"
    # With no attempts left, the step fails, or is blocked until a person grants one more.
    when_spent: Literal["fail", "block"] = "fail"


@dataclass(frozen=True, slots=True, kw_only=True)
class _Step:
    kind: ClassVar[str]

    # Any text, `/` included: whoever makes a path or a URL of it must allow for that.
    id: str
    description: str = ""
    needs: tuple[str, ...] = ()
    when: Condition | None = None
    # Whether it runs when all before it went well, when something before it failed, or either way.
    run_on: Literal["success", "failure", "always"] = "success"
    retry: Retry = Retry()
    repeat: Repeat | None = None
    timeout_seconds: int | None = None
    # Only for a step that acts on the world.
    for_each: ForEach | None = None
    # Whether the execution goes on past its failure. Never for an approval.
    allow_failure: bool = False
    # Ancestors that it cannot do without: it is skipped if any of them was.
    skipped_with: tuple[str, ...] = ()
    # The ancestor, or the group of them, that runs again with all that follows it when this step sends the work back.
    restart_from: str | None = None
    rules: Rules = Rules()
    # Only a step that a worker runs has these. The second is the label of the runners on which it runs.
    environment: Environment | None = None
    runner: str | None = None

    @property
    def is_handler(self) -> bool:
        return self.run_on != "success"

    def labels(self, inputs: Mapping[str, str], by_environment: Mapping[str, str]) -> set[str]:
        """The labels of the runners on which it can run. Once the inputs are known, there is at most one."""
        found = (by_environment.get(each) or self.runner for each in environments_of(self.environment, inputs))
        return set(filter(None, found))


@dataclass(frozen=True, slots=True, kw_only=True)
class RunStep(_Step):
    kind = "run"

    program: Program
    contract: Contract | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class HttpStep(RunStep):
    """Its program is a `request`, so every rule for what a step may run, read and reach holds for it too."""

    kind = "http"


@dataclass(frozen=True, slots=True, kw_only=True)
class AgentStep(_Step):
    kind = "agent"

    agent: str
    version: int | None = None
    prompt: Template
    # Where in the drive folder the answer goes, if anywhere.
    answer_file: str | None = None
    contract: Contract | None = None

    def answer_path(self, item: int) -> str | None:
        return f"{self.id}/{item}/answer.md" if item else self.answer_file


@dataclass(frozen=True, slots=True, kw_only=True)
class ApprovalStep(_Step):
    kind = "approval"

    target: Template
    # Never empty.
    approvers: tuple[Named, ...] = (EDITORS,)
    # A computed approver must be one of these, unless there are none.
    within: tuple[Approver, ...] = ()
    exclude: tuple[Named, ...] = ()
    # The soonest first.
    escalate: tuple[Escalation, ...] = ()
    # None never expires.
    wait_seconds: int | None = None
    # Whether its dependents may run when it is skipped by its own condition, or with the work that it would approve.
    optional: bool = False
    # How many different people must approve, and whether the one who started the execution may be among them.
    quorum: int = 1
    self_approval: bool = True
    fields: tuple[Input, ...] = ()
    # Paths in the drive folder, shown with the request.
    files: tuple[Template, ...] = ()
    # Whether the request shows its ancestors' artifacts, and how the working tree has changed.
    shows_work: bool = False

    @property
    def named(self) -> tuple[Named, ...]:
        """Its approvers, and all that an escalation can add."""
        return (*self.approvers, *(each for level in self.escalate for each in level.to))

    @property
    def computed(self) -> list[Template]:
        return [each for each in self.named if isinstance(each, Template)]

    @property
    def widest(self) -> list[Approver]:
        """Everyone whom it could ever name. The proof and protection go by this."""
        return list(dict.fromkeys((*fixed_in(self.named), *((self.within or (EVERYONE,)) if self.computed else ()))))


@dataclass(frozen=True, slots=True, kw_only=True)
class GateStep(_Step):
    """Succeeds when every reviewer approves, and sends the work back when one rejects it."""

    kind = "gate"

    # Its needs, except that a need may be the approval that follows a reviewer.
    reviewers: tuple[str, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class WaitEventStep(_Step):
    kind = "wait_event"

    name: str
    on_timeout: Literal["fail", "continue"] = "fail"
    # With a key, it also takes an event that is sent to the workspace.
    key: Template | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class SleepStep(_Step):
    kind = "sleep"

    seconds: int


@dataclass(frozen=True, slots=True, kw_only=True)
class FlowStep(_Step):
    kind = "flow"

    flow: str
    version: int | None = None
    inputs: Mapping[str, Template] = field(default_factory=dict)
    # As written. See `handed_path`.
    files: tuple[str, ...] = ()


# Each kind joins one of these groups. The checks on secrets, drives, networks and approvals go by the groups.
# The steps that a worker runs. Only these can be given a secret, a drive or the network.
ProgramStep = RunStep | AgentStep
# The steps that act on the world.
Working = ProgramStep | FlowStep
# The steps that only wait or decide.
Passive = ApprovalStep | GateStep | WaitEventStep | SleepStep
Step = Working | Passive


def target_of(step: AgentStep | FlowStep) -> tuple[Literal["Agent", "Flow"], str]:
    """The kind and the name of the definition that the step runs."""
    return ("Agent", step.agent) if isinstance(step, AgentStep) else ("Flow", step.flow)


def names_read(step: Working) -> list[Name]:
    """The names in what the step runs, or passes to its child."""
    match step:
        case RunStep():
            templates = list(step.program.templates())
        case AgentStep():
            templates = [step.prompt]
        case FlowStep():
            templates = list(step.inputs.values())
    return [name for template in templates for name in template.names()]


@dataclass(frozen=True, kw_only=True)
class Plan:
    name: str
    description: str = ""
    inputs: tuple[Input, ...] = ()
    triggers: tuple[Trigger, ...] = ()
    # In the order written. The needs exist and hold no cycle.
    steps: tuple[Step, ...]
    outputs: Mapping[str, Template] = field(default_factory=dict)
    timeout_seconds: int | None = None
    on_failure: Literal["stop", "continue"] = "stop"
    drive: str | None = None
    # The files and folders that `spec.files` lists, and a digest of all that is in them.
    files: tuple[str, ...] = ()
    files_digest: str = ""
    concurrency: Concurrency | None = None
    unique_key: Template | None = None
    budget: Budget | None = None
    # It runs only as a child, and its caller's approvals count for its protected secrets and environments.
    guarded_by_caller: bool = False
    assets: tuple[AssetInput, ...] = ()
    public_outputs: tuple[PublicOutput, ...] = ()
    # Names for runs of steps, each with the steps at which it begins. No step has a group's name.
    groups: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    # Why it must not be started, although it is valid.
    refusals: tuple[str, ...] = ()

    @cached_property
    def by_id(self) -> Mapping[str, Step]:
        return {step.id: step for step in self.steps}

    @cached_property
    def ancestors(self) -> Mapping[str, frozenset[str]]:
        """For each step, all that it depends on, directly or not."""
        found: dict[str, frozenset[str]] = {}
        for step in self.in_order:
            found[step.id] = frozenset(step.needs).union(*(found[need] for need in step.needs))
        return found

    @cached_property
    def followed_by_program(self) -> frozenset[str]:
        """The steps on whose success a `run` step starts with no more to wait for."""
        plain = (step for step in self.steps_of(RunStep) if not (step.is_handler or step.program.request))
        return frozenset(step.needs[0] for step in plain if len(step.needs) == 1)

    @cached_property
    def behind_approval(self) -> frozenset[str]:
        """The steps that have an approval among their ancestors."""
        approvals = {step.id for step in self.steps_of(ApprovalStep)}
        return frozenset(step.id for step in self.steps if not approvals.isdisjoint(self.ancestors[step.id]))

    @cached_property
    def in_order(self) -> tuple[Step, ...]:
        """Every step after its needs."""
        graph = TopologicalSorter({step.id: step.needs for step in self.steps})
        return tuple(self.by_id[step_id] for step_id in graph.static_order())

    @cached_property
    def program_steps(self) -> tuple[ProgramStep, ...]:
        """A kind that is in no group fails the type check here, so that it cannot miss the safety checks."""
        found = []
        for step in self.steps:
            if isinstance(step, ProgramStep):
                found.append(step)
            elif not isinstance(step, FlowStep | Passive):
                assert_never(step)
        return tuple(found)

    @cached_property
    def contracts(self) -> Mapping[str, Contract]:
        return {step.id: step.contract for step in self.program_steps if step.contract}

    @cached_property
    def gates(self) -> tuple[GateStep, ...]:
        return tuple(self.steps_of(GateStep))

    @cached_property
    def handlers(self) -> tuple[Step, ...]:
        return tuple(step for step in self.steps if step.is_handler)

    @cached_property
    def approvals_with_files(self) -> tuple[ApprovalStep, ...]:
        return tuple(step for step in self.steps_of(ApprovalStep) if step.files)

    @cached_property
    def kept_apart(self) -> frozenset[tuple[str, str]]:
        """Pairs of approvals that take different people, since the second excludes the first's `decided_by`."""
        approvals = list(self.steps_of(ApprovalStep))
        deciders = {f"steps.{step.id}.outputs.decided_by": step.id for step in approvals}
        reads = ((name.path, step.id) for step in approvals for name in names_within(step.exclude))
        return frozenset((deciders[path], second) for path, second in reads if path in deciders)

    @cached_property
    def fan_outs(self) -> tuple[Step, ...]:
        return tuple(step for step in self.steps if step.for_each)

    @cached_property
    def json_reads(self) -> Mapping[str, tuple[str, ...]]:
        """For each step whose JSON is read, all that follows its `steps.<id>.json`, such as `.ids` or `.ids:length`."""
        found: dict[str, dict[str, None]] = {}
        for name in names_within((self.steps, self.outputs), holding=".json"):
            if path := JSON_NAME.fullmatch(name.path):
                found.setdefault(path[1], {})[path[2] + (LENGTH if name.is_counted else "")] = None
        return {step_id: tuple(reads) for step_id, reads in found.items()}

    @cached_property
    def environments(self) -> frozenset[Environment]:
        return frozenset(step.environment for step in self.steps if step.environment)

    @cached_property
    def names_runners(self) -> bool:
        return any(step.runner for step in self.steps)

    @cached_property
    def _variables(self) -> tuple[Name, ...]:
        names = names_within((self.steps, self.outputs, self.concurrency, self.unique_key), holding=VARS)
        return tuple(name for name in names if name.path.startswith(VARS))

    def variables_read(self, inputs: Mapping[str, str]) -> set[str]:
        """The qualified names of the variables that it can read, as far as these inputs choose its environments."""
        return {
            qualified(environment, name.path.removeprefix(VARS))
            for name in self._variables
            for environment in environments_of(name.environment, inputs)
        }

    def most_retries(self, step: Step, called_behind_approval: bool = False) -> int:
        """`called_behind_approval` is for a child execution, all of whose steps are behind its caller's approvals."""
        is_behind = called_behind_approval or step.id in self.behind_approval
        return 0 if is_behind and not step.retry.is_stated else step.retry.max

    def most_attempts(self, step: Step) -> int:
        """The most attempts that the step's own retries and rounds allow. A restart gives it as many again."""
        return (self.most_retries(step) + 1) * (step.repeat.max if step.repeat else 1)

    def runs_once(self, step: Step, called_behind_approval: bool) -> bool:
        """Whether the step's start rules out running its whole flow again, unless the caller states a `retry`."""
        is_behind = called_behind_approval or step.id in self.behind_approval
        return isinstance(step, Working) and (is_behind or step.retry.max == 0)

    def waits_in_line(self, wait: WaitEventStep) -> list[str]:
        """This wait, and those for the same event before or after it. No event releases two of these."""
        namesakes = (step.id for step in self.steps_of(WaitEventStep) if step.name == wait.name)
        before = self.ancestors[wait.id] | {wait.id}
        return [each for each in namesakes if each in before or wait.id in self.ancestors[each]]

    def entries(self, name: str) -> tuple[str, ...]:
        """The steps at which a step or a group begins."""
        return self.groups.get(name, (name,))

    def segment(self, first: str) -> list[Step]:
        """A step or a group, and all that depend on it, each after its needs."""
        reached = set(self.entries(first))
        for step in self.in_order:
            if not reached.isdisjoint(step.needs):
                reached.add(step.id)
        return [step for step in self.in_order if step.id in reached]

    def steps_of(self, kind: type[T]) -> tuple[T, ...]:
        return _steps_of(self, kind)

    @cached_property
    def _derived(self) -> dict[object, Any]:
        return {}


def kept_with_plan(derive: Callable[Concatenate[Plan, P], T]) -> Callable[Concatenate[Plan, P], T]:
    """Cache what depends only on a Plan and a few arguments, for as long as that Plan is kept."""

    # A Plan is pickled with its keys, and pickle finds a function by its name.
    @wraps(derive)
    def get(plan: Plan, /, *arguments: P.args, **named: P.kwargs) -> T:
        derived: dict[object, T] = plan._derived
        if (key := (get, arguments, *named.items())) not in derived:
            derived[key] = derive(plan, *arguments, **named)
        return derived[key]

    return get


@kept_with_plan
def _steps_of(plan: Plan, kind: type[T]) -> tuple[T, ...]:
    return tuple(step for step in plan.steps if isinstance(step, kind))
