"""The rule for protected secrets, environments and runners: which steps get one, and who may touch what they use.

- With `requires_approval_by`, a step gets the secret only behind an approval by that role or group. In a flow with
  `guarded_by_caller`, what its own approvals leave unproven is owed by the step that calls it.
- With `flows`, only those flows get it, and only where all that they load is an admin's work: the version, its agents,
  the drives that it mounts, its working tree and the flows that hand files to it.
- Where an editor does not meet the protection, only admins may read the files that the secret may have reached.
- A secret that opens the webhook of a flow with `self_approval: false` goes to no step.

The rule is applied on saving, on starting and before each step. `executions.approvals.protection` supplies what has
happened, such as the votes, and refuses a change to a drive that would race with a running step.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Container, Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache, cached_property
from typing import Any, NamedTuple

from django.db.models import Max, Q, QuerySet

from flows.base.errors import ForbiddenError
from flows.base.rows import prepared
from flows.compiled import agent_of, plan_of
from flows.language.names import Approver
from flows.language.plan import MAX_DEPTH, AgentStep, ApprovalStep, FlowStep, Plan, ProgramStep, Working
from flows.language.program import Program
from flows.language.proof.guards import behind_any, beyond, way_round
from flows.language.triggers import Webhook
from flows.language.wording import listed, quoted
from flows.models import TRIAL, Trigger, Version
from flows.protection.claims import (
    Protection,
    claims_of,
    described,
    first_with_flows,
    is_covered_by_environment,
    named_in_flows,
    protections,
    runner_claims,
    settings_page,
)
from flows.workspaces.environments import environment_labels
from flows.workspaces.models import Member, Secret
from flows.workspaces.people import named_by
from flows.workspaces.roles import Role
from flows.workspaces.secrets import now_and_since, secret_names

_EVER = datetime.fromtimestamp(0, UTC)


class UsedDrive(NamedTuple):
    """What has been done to a named drive."""

    name: str
    # The secrets that its executions' folders may hold.
    secrets: list[str]
    # A flow that could write it in a version that no admin saved.
    unvouched_writer: str


class History(NamedTuple):
    """What has happened before a step starts."""

    claimant: "Claimant"
    # The drives that any step of the flow mounts.
    drives: list[UsedDrive]
    has_worktree: bool
    # User ids: the execution's starter, and everyone whose approval stands before the step.
    started_by: int | None
    approved_by: set[int]
    # The callers whose files have been handed down to it.
    givers: "list[Claimant]"


class Refusal(NamedTuple):
    step: Working
    claim: str
    # The agent or the child flow through which the step makes the claim, if it does.
    through: str | None
    message: str


@dataclass(frozen=True, kw_only=True)
class Claimant:
    """A flow that wants secrets, saved or not."""

    workspace_id: int
    plan: Plan
    # The id of the version that a step would run, if there is one.
    version_of: Callable[[AgentStep | FlowStep], int | None]
    saved_by_admin: bool
    is_trial: bool = False
    # The flow's name today, which a version from before a rename does not state.
    current_name: str = ""

    def programs(self) -> Iterator[tuple[ProgramStep, Program]]:
        for step in self.plan.program_steps:
            if not isinstance(step, AgentStep):
                yield step, step.program
            elif version_id := self.version_of(step):
                yield step, agent_of(version_id).program

    def claims(self, step: ProgramStep, program: Program, protected: Mapping[str, Protection]) -> set[str]:
        """All that the step could ask for, whatever the inputs."""
        labels = step.labels({}, self._environment_labels if step.environment else {})
        own = claims_of(step, program, {}, self._secret_names if step.environment else ())
        return own | runner_claims(labels, protected)

    @cached_property
    def _environment_labels(self) -> dict[str, str]:
        return environment_labels(self.workspace_id)

    @cached_property
    def _secret_names(self) -> set[str]:
        return secret_names(self.workspace_id)

    def refusals(self, protected: Mapping[str, Protection], reserved: Mapping[str, str]) -> Iterator[Refusal]:
        """Why steps may not have their secrets. `reserved` is what `reserved_for_webhooks` gives."""
        if not (protected or reserved):
            return
        for claim, steps in self._own_users(protected, reserved).items():
            if problem := reserved.get(claim) or self.problem_with_flows(claim, protected[claim]):
                yield _refusal(steps[0], claim, problem)
            elif not self.plan.guarded_by_caller:
                yield from self._unproven(claim, steps, protected[claim])
        for claim, calls in self._calls_that_owe(protected).items() if not self.plan.guarded_by_caller else ():
            yield from self._unproven(claim, calls, protected[claim])

    def resting_on(self, approval: ApprovalStep, protected: Mapping[str, Protection]) -> list[Approver]:
        """The `requires_approval_by` of each protection that this approval is there to meet."""
        required = {
            protected[claim].approver
            for claim, steps in self._users(protected).items()
            if any(approval.id in self.plan.ancestors[step.id] for step in steps)
        }
        return sorted(each for each in required if each and not self._others(each)[approval.id])

    def _own_users(
        self, protected: Mapping[str, Protection], reserved: Container[str] = ()
    ) -> dict[str, list[Working]]:
        users: dict[str, list[Working]] = defaultdict(list)
        for step, program in self.programs():
            for claim in sorted(self.claims(step, program, protected)):
                if (claim in protected or claim in reserved) and not is_covered_by_environment(claim):
                    users[claim].append(step)
        return users

    def _calls_that_owe(self, protected: Mapping[str, Protection], depth: int = 1) -> dict[str, list[Working]]:
        """By claim, the steps that call a flow which leaves the approval of that claim to its caller."""

        @cache
        def owed_to(version_id: int) -> list[str]:
            child = saved_claimant(self.workspace_id, version_id, self.version_of)
            users = child._users(protected, depth + 1)
            return [claim for claim, steps in users.items() if any(child._unproven(claim, steps, protected[claim]))]

        calls: dict[str, list[Working]] = defaultdict(list)
        for step in self.plan.steps_of(FlowStep) if protected and depth < MAX_DEPTH else ():
            if (version_id := self.version_of(step)) and plan_of(version_id).guarded_by_caller:
                for claim in owed_to(version_id):
                    calls[claim].append(step)
        return calls

    def _users(self, protected: Mapping[str, Protection], depth: int = 1) -> dict[str, list[Working]]:
        own, calls = self._own_users(protected), self._calls_that_owe(protected, depth)
        return {claim: own[claim] + calls[claim] for claim in sorted(own.keys() | calls.keys())}

    def problem_with_flows(self, claim: str, protection: Protection) -> str | None:
        """Why the protection's `flows` rule this one out. The words complete "… uses the secret NAME, which"."""
        if protection.flows is None:
            return None
        if self.is_trial or (self.current_name or self.plan.name) not in protection.flows:
            kept = f"is only for {listed(protection.flows, 'and')}" if protection.flows else "is for no flow"
            return f"{kept}. An admin can change that under Settings, {settings_page(claim)}."
        if not self.saved_by_admin:
            return "goes only to versions that an admin saved. An admin can vouch for this one on its page."
        if name := self._editors_agent():
            return f"goes only to flows whose agents an admin saved. An admin can vouch for {quoted(name)} on its page."
        return None

    def advice_for_editors(self) -> str | None:
        """How the flow can become an admin's work. None if it is already, with its agents."""
        if name := self._editors_agent() if self.saved_by_admin else self.plan.name:
            return f"An admin can vouch for {quoted(name)} on its page."
        return None

    def problem_with_writing(self, drives: set[str], protected: Mapping[str, Protection]) -> str | None:
        """Why the flow may not write one of these drives: what a protected secret meets must be an admin's work."""
        if not (drives and (advice := self.advice_for_editors())):
            return None
        for drive, flow, secret in guarded_drives(self.workspace_id, protected):
            if drive in drives:
                return (
                    f"The drive {quoted(drive)} is mounted by {quoted(flow)}, which has the protected "
                    f"{described(secret)}, so only versions that an admin saved can write it. {advice} "
                    "Or mount it with `read_only: true`."
                )
        return None

    def problem_with_use(
        self, programs: list[Program], drives: list[UsedDrive], protected: Mapping[str, Protection]
    ) -> str | None:
        """Why these programs of the flow may not read the `drives` that they mount, or write those that they name."""
        if (closed := closed_drive(self.workspace_id, drives)) and (advice := self.advice_for_editors()):
            drive, secret = closed
            return (
                f"The drive {quoted(drive)} holds the files of steps that were given the protected secret {secret}, "
                f"so only versions that an admin saved can mount it. {advice}"
            )
        return self.problem_with_writing(written_by(self.plan, programs), protected)

    def _editors_agent(self) -> str | None:
        agents = Version.objects.filter(pk__in=filter(None, map(self.version_of, self.plan.steps_of(AgentStep))))
        return agents.filter(saved_by_admin=False).values_list("definition__name", flat=True).first()

    def _others(self, required: Approver) -> dict[str, list[Approver]]:
        """For each approval, those who could give it and may not meet the requirement."""
        usernames = _people_who_count(self.workspace_id, required).values_list("user__username", flat=True)
        allowed = {required, *map(Approver.for_user, usernames)}
        return {step.id: beyond(step.widest, allowed) for step in self.plan.steps_of(ApprovalStep)}

    def _unproven(self, claim: str, users: list[Working], protection: Protection) -> Iterator[Refusal]:
        if not (required := protection.approver):
            return
        others = self._others(required)
        proven = behind_any(self.plan, [approval for approval, wider in others.items() if not wider])
        for step in (step for step in users if step.id not in proven):
            cause = self._why_unproven(step.id, required, others)
            yield _refusal(step, claim, f"takes an approval by `{required}`. {cause}")

    def _why_unproven(self, step_id: str, role: str, others: Mapping[str, list[Approver]]) -> str:
        if self.is_trial:
            return "A trial has no approval, so run the agent in a flow that has one."
        before = [step for step in self.plan.steps_of(ApprovalStep) if step.id in self.plan.ancestors[step_id]]
        if fitting := [approval for approval in before if not others[approval.id]]:
            return f"It could start without one: {way_round(self.plan, step_id, fitting[-1])}."
        if before:
            last = before[-1]
            fields = filter(None, ("approvers", "within" if last.computed else "", "escalate" if last.escalate else ""))
            return f"{quoted(last.id)} can be given by {listed(others[last.id])}. Narrow its {listed(fields)}."
        return f"Let it need an approval of this flow that has `approvers: [{role}]`."


def _refusal(step: Working, claim: str, cause: str) -> Refusal:
    name = step.flow if isinstance(step, FlowStep) else None
    name = step.agent if isinstance(step, AgentStep) and claim.isidentifier() else name
    through = f", through the {step.kind} {quoted(name)}," if name else ""
    return Refusal(step, claim, name, f"Step {quoted(step.id)} uses{through} the {described(claim)}, which {cause}")


def why_withheld(
    workspace_id: int, claims: set[str], protected: Mapping[str, Protection], read_history: Callable[[], History]
) -> str | None:
    """Why a step may not have one of its claims now. One may have been protected since the execution started."""
    reserved = reserved_for_webhooks(workspace_id) if claims else {}
    if name := min(claims & reserved.keys(), default=None):
        return f"The secret {name} {reserved[name]}"
    if claims.isdisjoint(protected):
        return None
    history = read_history()
    admins = _people_who_count(workspace_id, Approver.for_role(Role.ADMIN))
    has_foreign_tree = history.has_worktree and not admins.filter(user=history.started_by).exists()
    for name in sorted(claims & protected.keys()):
        if problem := history.claimant.problem_with_flows(name, protected[name]):
            return f"The {described(name)} {problem}"
        if has_foreign_tree and (problem := problem_with_worktree({name}, protected)):
            return problem
        advice = next(filter(None, (giver.advice_for_editors() for giver in history.givers)), None)
        if advice and protected[name].flows is not None:
            return (
                f"The {described(name)} goes only to an admin's work, and an editor's flow handed this one files. "
                f"{advice}"
            )
        if problem := problem_with_writers({name}, history.drives, protected):
            return problem
        role = protected[name].approver
        if role and not _people_who_count(workspace_id, role).filter(user__in=history.approved_by).exists():
            who = "is in that group" if role.group else "has that role"
            return f"The {described(name)} takes an approval by `{role}`, and no one who {who} now has given one."
    return None


def problem_with_worktree(claims: set[str], protected: Mapping[str, Protection]) -> str | None:
    """Why only an admin may give a flow with these claims a working tree, from which it could load code."""
    if name := first_with_flows(claims, protected):
        return (
            f"The {described(name)} goes only to what an admin saved, "
            "so only an admin may give this flow a working tree."
        )
    return None


def problem_with_writers(claims: set[str], drives: list[UsedDrive], protected: Mapping[str, Protection]) -> str | None:
    """An editor's flow may have written a drive before it was guarded, or may still have it mounted."""
    drive = next((each for each in drives if each.unvouched_writer), None)
    if drive and (secret := first_with_flows(claims, protected)):
        return (
            f"The {described(secret)} goes only to what an admin saved, and a version of "
            f"{quoted(drive.unvouched_writer)} that no admin saved could write the drive {quoted(drive.name)}. "
            "An admin can check its files and vouch for it under Settings, Drives."
        )
    return None


def check_prompt_addition(member: Member, claims: set[str]) -> None:
    """A retry's feedback joins an agent's prompt, where no approver has read it and no admin has saved it."""
    protected = protections(member.workspace_id)
    for name in sorted(claims & protected.keys()):
        admins = Approver.for_role(Role.ADMIN) if protected[name].flows is not None else None
        for required in filter(None, (admins, protected[name].approver)):
            if not _people_who_count(member.workspace_id, required).filter(pk=member.pk).exists():
                what = f"the role {required.role}" if required.role else required.in_words
                raise ForbiddenError(
                    f"This agent is given the protected {described(name)}, so adding to its prompt takes {what}. "
                    "Retry it with no feedback."
                )


def first_for_admins(workspace_id: int, names: Collection[str], since: datetime = _EVER) -> str | None:
    """The first of these secrets with a value, now or since then, whose protection an editor does not meet."""
    rows = _protections_since(workspace_id, names, since)
    return min((name for name, *terms in rows if Protection(*terms).role is Role.ADMIN), default=None)


@prepared
def _protections_since(workspace_id: int, names: Collection[str], since: datetime) -> QuerySet[Secret, Any]:
    return now_and_since(workspace_id, names, since, "name", *Protection._fields)


def closed_drive(workspace_id: int, drives: list[UsedDrive]) -> tuple[str, str] | None:
    """The first of these drives that only admins may read, and the secret that it may hold."""
    held = ((drive.name, first_for_admins(workspace_id, drive.secrets)) for drive in drives)
    return next(((drive, secret) for drive, secret in held if secret), None)


def why_only_admins_read(workspace_id: int, secrets: set[str], drives: list[UsedDrive], since: datetime) -> str | None:
    """Why editors may not read what steps with these secrets and drives wrote. The words complete "A step …".

    It goes by today's protections, so that a new one holds at once.
    """
    if secret := first_for_admins(workspace_id, secrets, since):
        return f"was given the protected secret {secret}"
    if closed := closed_drive(workspace_id, drives):
        return f"mounted the drive '{closed[0]}', which may hold the protected secret {closed[1]}"
    return None


def _people_who_count(workspace_id: int, required: Approver) -> QuerySet[Member]:
    """The members who are in the group that a secret requires, or have its role or a higher one."""
    return Member.objects.filter(named_by([required]), workspace_id=workspace_id, user__is_active=True)


def saved_claimant(
    workspace_id: int, version_id: int, version_of: Callable[[AgentStep | FlowStep], int | None]
) -> Claimant:
    [(by_admin, kind, name)] = _standing_of(version_id)
    return Claimant(
        workspace_id=workspace_id,
        plan=plan_of(version_id),
        version_of=version_of,
        saved_by_admin=by_admin,
        is_trial=kind == TRIAL,
        current_name=name,
    )


@prepared
def _standing_of(version_id: int) -> QuerySet[Version, tuple[bool, str, str]]:
    return Version.objects.filter(pk=version_id).values_list("saved_by_admin", "definition__kind", "definition__name")


def mounted_by(programs: Iterable[Program]) -> set[str]:
    return {mount.drive for program in programs for mount in program.mounts}


def written_by(plan: Plan, programs: Iterable[Program]) -> set[str]:
    """The named drives that these programs of the flow can write, through a mount or as their /flow."""
    mounted = {mount.drive for program in programs for mount in program.mounts if not mount.read_only}
    return mounted | {plan.drive} if plan.drive else mounted


def guarded_drives(workspace_id: int, protected: Mapping[str, Protection]) -> Iterator[tuple[str, str, str]]:
    """Each drive that only an admin's versions may write, with the flow and the secret that are the cause.

    Every version that could get the secret counts, since an editor can replace the current one or start an old one.
    """
    placed = environment_labels(workspace_id) if any("@" in claim for claim in protected) else {}
    for secret, (_, flows) in sorted(protected.items()):
        holders = versions_of_kind(workspace_id, "Flow").filter(definition__name__in=flows or (), saved_by_admin=True)
        for plan in map(plan_of, holders.values_list("pk", flat=True)):
            programs: list[tuple[ProgramStep, Program]] = [
                (step, step.program) for step in plan.program_steps if not isinstance(step, AgentStep)
            ]
            for step in plan.steps_of(AgentStep):
                agents = versions_named(workspace_id, "Agent", step.agent, step.version).filter(saved_by_admin=True)
                programs += ((step, agent_of(pk).program) for pk in agents.values_list("pk", flat=True))
            labels = {label for step in plan.program_steps for label in step.labels({}, placed)}
            is_reached = "@" in secret and named_in_flows(secret) in labels
            if is_reached or any(secret in claims_of(step, program, {}, ()) for step, program in programs):
                drives = mounted_by(program for _, program in programs)
                yield from ((drive, plan.name, secret) for drive in sorted(drives))


def reserved_for_webhooks(workspace_id: int, saving: Claimant | None = None) -> dict[str, str]:
    """The secrets that go to no step. The words for each complete "… uses the secret NAME, which".

    With one, an editor's step could call the webhook, and the editor could then approve as if another had started it.
    A flow's last version by an admin counts beside its current one, so an editor cannot lift the rule for a while.
    """
    saved = [saving.plan.name] if saving else []
    found = _versions_with_webhooks(workspace_id, saved, saved if saving and saving.saved_by_admin else [])
    plans = [plan_of(pk) for (pk,) in found]
    return {
        webhook.secret: (
            f"opens the webhook {quoted(webhook.name)} of {quoted(plan.name)}. That flow has an approval with "
            "`self_approval: false`, so the secret goes to no step. Give the webhook a secret of its own."
        )
        for plan in ([*plans, saving.plan] if saving else plans)
        for webhook in plan.triggers
        if isinstance(webhook, Webhook) and _bars_its_starter(workspace_id, plan)
    }


@prepared
def _versions_with_webhooks(workspace_id: int, saved: list[str], admins_saves: list[str]) -> QuerySet[Version, Any]:
    """The lists name flows that are being saved, whose new version takes the place of the stored one."""
    flows = versions_of_kind(workspace_id, "Flow")
    current = Q(pk__in=Trigger.objects.filter(flow__workspace=workspace_id, kind="webhook").values("version"))
    by_admins = Q(pk__in=_last_by_admins(flows), source__contains="webhook")
    counts = current & ~Q(definition__name__in=saved) | by_admins & ~Q(definition__name__in=admins_saves)
    return flows.filter(counts).values_list("pk")


def _bars_its_starter(workspace_id: int, root: Plan) -> bool:
    """Whether the flow, or a child flow, which has the same starter, has an approval with `self_approval: false`."""
    level = [root]
    for _ in range(MAX_DEPTH):
        if any(not step.self_approval for plan in level for step in plan.steps_of(ApprovalStep)):
            return True
        calls = {(step.flow, step.version) for plan in level for step in plan.steps_of(FlowStep)}
        level = []
        for flow, number in calls:
            named = versions_named(workspace_id, "Flow", flow, number)
            in_force = Q() if number else Q(current_of__isnull=False) | Q(pk__in=_last_by_admins(named))
            level += map(plan_of, named.filter(in_force).values_list("pk", flat=True))
    return False


def versions_of_kind(workspace_id: int, kind: str) -> QuerySet[Version]:
    return Version.objects.filter(definition__workspace_id=workspace_id, definition__kind=kind)


def versions_named(workspace_id: int, kind: str, name: str, number: int | None) -> QuerySet[Version]:
    """The versions of that name, newest first, or only the one with that number."""
    versions = versions_of_kind(workspace_id, kind).filter(definition__name=name).order_by("-number")
    return versions.filter(number=number) if number else versions


def _last_by_admins(versions: QuerySet[Version]) -> QuerySet[Version, Any]:
    """The id of each flow's last version by an admin. A later version always has a higher id."""
    return versions.filter(saved_by_admin=True).order_by().values("definition").annotate(last=Max("pk")).values("last")
