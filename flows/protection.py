"""Whether a flow's steps may be given the secrets that they use, and may write the drives that they mount.

This is the part that the saved sources decide. `executions.approvals.protection` adds what has happened since.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from itertools import islice
from typing import Any, NamedTuple

from django.db.models import Max, Q, QuerySet

from flows.compiled import agent_of, document_of, plan_of
from flows.language.diagnostics import Diagnostic, Span
from flows.language.documents import Document
from flows.language.plan import MAX_DEPTH, AgentStep, ApprovalStep, FlowStep, Plan, ProgramStep
from flows.language.program import Program
from flows.language.proof.guards import behind_any, beyond, way_round
from flows.language.triggers import Webhook
from flows.language.wording import listed, quoted
from flows.models import TRIAL, Trigger, Version
from flows.workspaces.models import Member
from flows.workspaces.roles import Role
from flows.workspaces.secrets import Protection, people_who_count, protections

_MOST_REFUSALS = 20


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
        """`reserved` is what `reserved_for_webhooks` gives."""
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
        """How the flow can become an admin's work. None if it is already, agents and all."""
        if name := self._editors_agent() if self.saved_by_admin else self.plan.name:
            return f"An admin can vouch for {quoted(name)} on its page."
        return None

    def problem_with_writing(self, drives: set[str], protected: Mapping[str, Protection]) -> str | None:
        """Why it may not write one of these: what a protected secret is used with must be an admin's work too."""
        if not (drives and (advice := self.advice_for_editors())):
            return None
        for drive, flow, secret in guarded_drives(self.workspace_id, protected):
            if drive in drives:
                return (
                    f"The drive {quoted(drive)} is mounted by {quoted(flow)}, which has the protected secret {secret}, "
                    f"so only versions that an admin saved can write it. {advice} Or mount it with `read_only: true`."
                )
        return None

    def _editors_agent(self) -> str | None:
        agents = Version.objects.filter(pk__in=filter(None, map(self.agent_of_step, self.plan.steps_of(AgentStep))))
        return agents.filter(saved_by_admin=False).values_list("definition__name", flat=True).first()

    def _unproven(self, users: list[ProgramStep], protection: Protection) -> Iterator[tuple[ProgramStep, str]]:
        if not (role := protection.requires_approval_by):
            return
        usernames = people_who_count(self.workspace_id, role).values_list("user__username", flat=True)
        allowed = {role, *(f"user:{name}" for name in usernames)}
        others = {step.id: beyond(step.approvers, allowed) for step in self.plan.steps_of(ApprovalStep)}
        proven = behind_any(self.plan, [approval for approval, wider in others.items() if not wider])
        for step in (step for step in users if step.id not in proven):
            yield step, f"takes an approval by `{role}`. {self._why_unproven(step.id, role, others)}"

    def _why_unproven(self, step_id: str, role: str, others: Mapping[str, list[str]]) -> str:
        if self.is_trial:
            return "A trial has no approval, so run the agent in a flow that has one."
        before = [step for step in self.plan.steps_of(ApprovalStep) if step.id in self.plan.ancestors[step_id]]
        if fitting := [approval for approval in before if not others[approval.id]]:
            return f"It could start without one: {way_round(self.plan, step_id, fitting[-1])}."
        if before:
            return f"{quoted(before[-1].id)} can be given by {listed(others[before[-1].id])}. Narrow its `approvers`."
        return f"Let it need an approval of this flow that has `approvers: [{role}]`."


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
    """Itself or in a child flow, which has the same starter."""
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
    """Newest first."""
    versions = _versions(workspace_id, kind).filter(definition__name=name).order_by("-number")
    return versions.filter(number=number) if number else versions


def _last_by_admins(versions: QuerySet[Version]) -> QuerySet[Version, Any]:
    """The ids, one for each flow. A later version always has a higher id."""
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
        elif use.name in protected and protected[use.name].flows is not None:
            message = f"{use.name} goes only to agents that an admin saved. No flow can start this version until then."
            yield Diagnostic("warning", "protected-secret", message, use.span)


def _drive_warnings(
    document: Document, claimant: Claimant, protected: Mapping[str, Protection]
) -> Iterator[Diagnostic]:
    """At the first step that writes such a drive."""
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
