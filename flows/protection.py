"""The rule for protected secrets: which steps get one, and who may touch what such a step reads or leaves behind.

- With `requires_approval_by`, a step gets the secret only behind an approval by that role.
- With `flows`, only those flows get it, and only where all that they load is an admin's work: the version, its agents,
  the drives that it mounts and its working tree.
- Where an editor does not meet the protection, only admins may read the files that the secret may have reached.
- A secret that opens the webhook of a flow with `self_approval: false` goes to no step.

The rule is applied on saving, on starting and before each step. `executions.approvals.protection` supplies what has
happened, such as the votes, and refuses a change to a drive that would race with a running step.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from itertools import islice
from typing import Any, NamedTuple

from django.db.models import Max, Q, QuerySet

from flows.base.errors import ForbiddenError
from flows.compiled import agent_of, document_of, plan_of
from flows.language.diagnostics import Diagnostic, Span
from flows.language.documents import Document
from flows.language.names import Approver
from flows.language.plan import MAX_DEPTH, AgentStep, ApprovalStep, FlowStep, Plan, ProgramStep
from flows.language.program import Program
from flows.language.proof.guards import behind_any, beyond, way_round
from flows.language.triggers import Webhook
from flows.language.wording import listed, quoted
from flows.models import TRIAL, Trigger, Version
from flows.workspaces.models import Member, PastSecret, Secret
from flows.workspaces.roles import Role

_MOST_REFUSALS = 20


class Protection(NamedTuple):
    requires_approval_by: str | None
    flows: list[str] | None

    @property
    def approver(self) -> Approver | None:
        return Approver(self.requires_approval_by) if self.requires_approval_by else None

    @property
    def role(self) -> Role:
        """The lowest role that meets the protection."""
        if self.flows is not None:
            return Role.ADMIN
        return Role(self.approver.role or Role.ADMIN) if self.approver else Role.VIEWER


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


class Refusal(NamedTuple):
    step: ProgramStep
    secret: str
    message: str


@dataclass(frozen=True, kw_only=True)
class Claimant:
    """A flow that wants secrets, saved or not."""

    workspace_id: int
    plan: Plan
    # The id of the version that a step would run, if there is one.
    agent_of_step: Callable[[AgentStep], int | None]
    saved_by_admin: bool
    is_trial: bool = False

    def programs(self) -> Iterator[tuple[ProgramStep, Program]]:
        for step in self.plan.program_steps:
            if not isinstance(step, AgentStep):
                yield step, step.program
            elif version_id := self.agent_of_step(step):
                yield step, agent_of(version_id).program

    def refusals(self, protected: Mapping[str, Protection], reserved: Mapping[str, str]) -> Iterator[Refusal]:
        """Why steps may not have their secrets. `reserved` is what `reserved_for_webhooks` gives."""
        if not (protected or reserved):
            return
        users: dict[str, list[ProgramStep]] = defaultdict(list)
        for step, program in self.programs():
            for secret in sorted(name for name in program.secrets() if name in protected or name in reserved):
                users[secret].append(step)
        for secret, steps in users.items():
            problem = reserved.get(secret) or self.problem_with_flows(protected[secret])
            for step, cause in [(steps[0], problem)] if problem else self._unproven(steps, protected[secret]):
                through = f", through the agent {quoted(step.agent)}," if isinstance(step, AgentStep) else ""
                yield Refusal(step, secret, f"Step {quoted(step.id)} uses{through} the secret {secret}, which {cause}")

    def problem_with_flows(self, protection: Protection) -> str | None:
        """Why the secret's `flows` rule this one out. The words complete "… uses the secret NAME, which"."""
        if protection.flows is None:
            return None
        if self.is_trial or self.plan.name not in protection.flows:
            kept = f"is only for {listed(protection.flows, 'and')}" if protection.flows else "is for no flow"
            return f"{kept}. An admin can change that under Settings, Secrets."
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
                    f"The drive {quoted(drive)} is mounted by {quoted(flow)}, which has the protected secret {secret}, "
                    f"so only versions that an admin saved can write it. {advice} Or mount it with `read_only: true`."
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
        agents = Version.objects.filter(pk__in=filter(None, map(self.agent_of_step, self.plan.steps_of(AgentStep))))
        return agents.filter(saved_by_admin=False).values_list("definition__name", flat=True).first()

    def _unproven(self, users: list[ProgramStep], protection: Protection) -> Iterator[tuple[ProgramStep, str]]:
        if not (role := protection.approver):
            return
        usernames = _people_who_count(self.workspace_id, role).values_list("user__username", flat=True)
        allowed = {role, *map(Approver.for_user, usernames)}
        others = {step.id: beyond(step.approvers, allowed) for step in self.plan.steps_of(ApprovalStep)}
        proven = behind_any(self.plan, [approval for approval, wider in others.items() if not wider])
        for step in (step for step in users if step.id not in proven):
            yield step, f"takes an approval by `{role}`. {self._why_unproven(step.id, role, others)}"

    def _why_unproven(self, step_id: str, role: str, others: Mapping[str, list[Approver]]) -> str:
        if self.is_trial:
            return "A trial has no approval, so run the agent in a flow that has one."
        before = [step for step in self.plan.steps_of(ApprovalStep) if step.id in self.plan.ancestors[step_id]]
        if fitting := [approval for approval in before if not others[approval.id]]:
            return f"It could start without one: {way_round(self.plan, step_id, fitting[-1])}."
        if before:
            return f"{quoted(before[-1].id)} can be given by {listed(others[before[-1].id])}. Narrow its `approvers`."
        return f"Let it need an approval of this flow that has `approvers: [{role}]`."


def protections(workspace_id: int) -> dict[str, Protection]:
    """The workspace's protected secrets, by name."""
    secrets = Secret.objects.filter(workspace_id=workspace_id)
    protected = secrets.filter(Q(requires_approval_by__isnull=False) | Q(flows__isnull=False))
    return {name: Protection(*terms) for name, *terms in protected.values_list("name", *Protection._fields)}


def why_withheld(
    workspace_id: int, secrets: set[str], protected: Mapping[str, Protection], read_history: Callable[[], History]
) -> str | None:
    """Why a step may not have one of its secrets now. One may have been protected since the execution started."""
    reserved = reserved_for_webhooks(workspace_id) if secrets else {}
    if name := min(secrets & reserved.keys(), default=None):
        return f"The secret {name} {reserved[name]}"
    if secrets.isdisjoint(protected):
        return None
    history = read_history()
    admins = _people_who_count(workspace_id, Approver.for_role(Role.ADMIN))
    has_foreign_tree = history.has_worktree and not admins.filter(user=history.started_by).exists()
    for name in sorted(secrets & protected.keys()):
        if problem := history.claimant.problem_with_flows(protected[name]):
            return f"The secret {name} {problem}"
        if has_foreign_tree and (problem := problem_with_worktree({name}, protected)):
            return problem
        if problem := problem_with_writers({name}, history.drives, protected):
            return problem
        role = protected[name].approver
        if role and not _people_who_count(workspace_id, role).filter(user__in=history.approved_by).exists():
            return f"The secret {name} takes an approval by `{role}`, and no one who has that role now has given one."
    return None


def problem_with_worktree(secrets: set[str], protected: Mapping[str, Protection]) -> str | None:
    """Why only an admin may give a flow with these secrets a working tree, from which it could load code."""
    if name := _first_with_flows(secrets, protected):
        return (
            f"The secret {name} goes only to what an admin saved, so only an admin may give this flow a working tree."
        )
    return None


def problem_with_writers(secrets: set[str], drives: list[UsedDrive], protected: Mapping[str, Protection]) -> str | None:
    """An editor's flow may have written a drive before it was guarded, or may still have it mounted."""
    drive = next((each for each in drives if each.unvouched_writer), None)
    if drive and (secret := _first_with_flows(secrets, protected)):
        return (
            f"The secret {secret} goes only to what an admin saved, and a version of "
            f"{quoted(drive.unvouched_writer)} that no admin saved could write the drive {quoted(drive.name)}. "
            "An admin can check its files and vouch for it under Settings, Drives."
        )
    return None


def check_prompt_addition(member: Member, agent: Program) -> None:
    """A retry's feedback joins an agent's prompt, where no approver has read it and no admin has saved it."""
    protected = protections(member.workspace_id)
    for name in sorted(agent.secrets() & protected.keys()):
        if not member.has_role(role := protected[name].role):
            raise ForbiddenError(
                f"This agent is given the protected secret {name}, so adding to its prompt takes the role {role}. "
                "Retry it with no feedback."
            )


def first_for_admins(workspace_id: int, names: Collection[str], since: datetime | None = None) -> str | None:
    """The first of these secrets with a value, now or since then, whose protection an editor does not meet."""
    if not names:
        return None
    own, columns = Q(workspace_id=workspace_id, name__in=names), ("name", *Protection._fields)
    past = PastSecret.objects.filter(own, Q(retired_at__gte=since) if since else Q())
    rows = Secret.objects.filter(own).values_list(*columns).union(past.values_list(*columns), all=True)
    return min((name for name, *terms in rows if Protection(*terms).role is Role.ADMIN), default=None)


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


def _first_with_flows(secrets: set[str], protected: Mapping[str, Protection]) -> str | None:
    """The first of these secrets that lists its `flows`, and so goes only to an admin's work."""
    return min((name for name in secrets & protected.keys() if protected[name].flows is not None), default=None)


def _people_who_count(workspace_id: int, required: Approver) -> QuerySet[Member]:
    """The members who have the role that a secret requires, or a higher one."""
    roles = [role for role in Role if required.includes(Approver.for_role(role))]
    return Member.objects.filter(workspace_id=workspace_id, role__in=roles, user__is_active=True)


def saved_claimant(workspace_id: int, version_id: int, agent_of_step: Callable[[AgentStep], int]) -> Claimant:
    by_admin, kind = Version.objects.values_list("saved_by_admin", "definition__kind").get(pk=version_id)
    return Claimant(
        workspace_id=workspace_id,
        plan=plan_of(version_id),
        agent_of_step=agent_of_step,
        saved_by_admin=by_admin,
        is_trial=kind == TRIAL,
    )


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
    for secret, (_, flows) in sorted(protected.items()):
        holders = _versions(workspace_id, "Flow").filter(definition__name__in=flows or (), saved_by_admin=True)
        for plan in map(plan_of, holders.values_list("pk", flat=True)):
            programs = [step.program for step in plan.program_steps if not isinstance(step, AgentStep)]
            for step in plan.steps_of(AgentStep):
                agents = _named(workspace_id, "Agent", step.agent, step.version).filter(saved_by_admin=True)
                programs += (agent_of(pk).program for pk in agents.values_list("pk", flat=True))
            if any(secret in program.secrets() for program in programs):
                yield from ((drive, plan.name, secret) for drive in sorted(mounted_by(programs)))


def reserved_for_webhooks(workspace_id: int, saving: Claimant | None = None) -> dict[str, str]:
    """The secrets that go to no step. The words for each complete "… uses the secret NAME, which".

    With one, an editor's step could call the webhook, and the editor could then approve as if another had started it.
    A flow's last version by an admin counts beside its current one, so an editor cannot lift the rule for a while.
    """
    flows = _versions(workspace_id, "Flow")
    current = Q(pk__in=Trigger.objects.filter(flow__workspace_id=workspace_id, kind="webhook").values("version"))
    by_admins = Q(pk__in=_last_by_admins(flows), source__contains="webhook")
    if saving:
        others = ~Q(definition__name=saving.plan.name)
        current, by_admins = current & others, by_admins & others if saving.saved_by_admin else by_admins
    plans = [plan_of(pk) for pk in flows.filter(current | by_admins).values_list("pk", flat=True)]
    return {
        webhook.secret: (
            f"opens the webhook {quoted(webhook.name)} of {quoted(plan.name)}. That flow has an approval with "
            "`self_approval: false`, so the secret goes to no step. Give the webhook a secret of its own."
        )
        for plan in ([*plans, saving.plan] if saving else plans)
        for webhook in plan.triggers
        if isinstance(webhook, Webhook) and _bars_its_starter(workspace_id, plan)
    }


def _bars_its_starter(workspace_id: int, root: Plan) -> bool:
    """Whether the flow, or a child flow, which has the same starter, has an approval with `self_approval: false`."""
    level = [root]
    for _ in range(MAX_DEPTH):
        if any(not step.self_approval for plan in level for step in plan.steps_of(ApprovalStep)):
            return True
        calls = {(step.flow, step.version) for plan in level for step in plan.steps_of(FlowStep)}
        level = []
        for flow, number in calls:
            named = _named(workspace_id, "Flow", flow, number)
            in_force = Q() if number else Q(current_of__isnull=False) | Q(pk__in=_last_by_admins(named))
            level += map(plan_of, named.filter(in_force).values_list("pk", flat=True))
    return False


def _versions(workspace_id: int, kind: str) -> QuerySet[Version]:
    return Version.objects.filter(definition__workspace_id=workspace_id, definition__kind=kind)


def _named(workspace_id: int, kind: str, name: str, number: int | None) -> QuerySet[Version]:
    """The versions of that name, newest first, or only the one with that number."""
    versions = _versions(workspace_id, kind).filter(definition__name=name).order_by("-number")
    return versions.filter(number=number) if number else versions


def _last_by_admins(versions: QuerySet[Version]) -> QuerySet[Version, Any]:
    """The id of each flow's last version by an admin. A later version always has a higher id."""
    return versions.filter(saved_by_admin=True).order_by().values("definition").annotate(last=Max("pk")).values("last")


def diagnose_protection(member: Member, document: Document, *, is_changed: bool = False) -> list[Diagnostic]:
    """What would keep this member from saving the document, or keep it from starting once they have."""
    if not document.compiled:
        return []
    workspace_id, protected = member.workspace_id, protections(member.workspace_id)
    current = _versions(workspace_id, document.kind).filter(current_of__name=document.compiled.name)
    by_admin = member.has_role(Role.ADMIN) or (
        not is_changed and current.filter(source=document.source, saved_by_admin=True).exists()
    )
    if not isinstance(document.compiled, Plan):
        return list(_agent_warnings(document, {} if by_admin else protected, reserved_for_webhooks(workspace_id)))

    @cache
    def version_of(agent: str, number: int | None) -> int | None:
        return _named(workspace_id, "Agent", agent, number).values_list("pk", flat=True).first()

    claimant = Claimant(
        workspace_id=workspace_id,
        plan=document.compiled,
        agent_of_step=lambda step: version_of(step.agent, step.version),
        saved_by_admin=by_admin,
    )
    found = list(_drive_warnings(document, claimant, protected)) if protected else []
    if any(each.kind in ("Secret", "Agent", "Webhook-secret") for each in document.references):
        reserved = reserved_for_webhooks(workspace_id, claimant)
        for refusal in islice(claimant.refusals(protected, reserved), _MOST_REFUSALS):
            found.append(Diagnostic("error", "protected-secret", refusal.message, _place_of(document, refusal)))
        found += _webhook_warnings(document, workspace_id, reserved)
    return found


def _agent_warnings(
    document: Document, protected: Mapping[str, Protection], reserved: Mapping[str, str]
) -> Iterator[Diagnostic]:
    for use in (use for use in document.references if use.kind == "Secret"):
        if use.name in reserved:
            yield Diagnostic("warning", "protected-secret", f"{use.name} {reserved[use.name]}", use.span)
        elif _first_with_flows({use.name}, protected):
            message = f"{use.name} goes only to agents that an admin saved. No flow can start this version until then."
            yield Diagnostic("warning", "protected-secret", message, use.span)


def _drive_warnings(
    document: Document, claimant: Claimant, protected: Mapping[str, Protection]
) -> Iterator[Diagnostic]:
    """Warn at the first step that writes a drive which only an admin's versions may write."""
    steps = {frozenset(written_by(claimant.plan, [program])): step for step, program in list(claimant.programs())[::-1]}
    for drives, step in steps.items():
        if problem := claimant.problem_with_writing(set(drives), protected):
            span = next(node.span for node in document.graph if node.id == step.id)
            yield Diagnostic("warning", "protected-drive", f"This version cannot start. {problem}", span)


def _webhook_warnings(document: Document, workspace_id: int, reserved: Mapping[str, str]) -> Iterator[Diagnostic]:
    """Saving the webhook takes its secret away from others, who may have read it already."""
    current = Version.objects.filter(definition__workspace_id=workspace_id, current_of__kind__in=("Flow", "Agent"))
    others = current.exclude(definition__kind=document.kind, definition__name=document.metadata["name"])
    for hook in (each for each in document.references if each.kind == "Webhook-secret" and each.name in reserved):
        for other in map(document_of, others.filter(source__contains=hook.name).values_list("pk", flat=True)):
            if any((each.kind, each.name) == ("Secret", hook.name) for each in other.references):
                message = f"{quoted(other.metadata['name'])} uses {hook.name}, which {reserved[hook.name]}"
                yield Diagnostic("warning", "protected-secret", message, hook.span)
                break


def _place_of(document: Document, refusal: Refusal) -> Span:
    """Where the step names the secret or its agent. Through an alias it names neither, and stands for them."""
    step = next(node.span for node in document.graph if node.id == refusal.step.id)
    name = refusal.step.agent if isinstance(refusal.step, AgentStep) else refusal.secret
    places = (each.span for each in document.references if each.name == name and each.span.file == step.file)
    return next((place for place in places if step.line <= place.line <= step.end_line), step)
