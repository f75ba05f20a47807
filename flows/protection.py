"""Protected secrets: whether a flow's steps may be given those that they use. The votes are checked when they start."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from itertools import islice
from typing import NamedTuple

from flows.compiled import agent_of, plan_of
from flows.models import TRIAL, Version
from flows.spec.diagnostics import Diagnostic, Span
from flows.spec.documents import Document
from flows.spec.plan import AgentStep, ApprovalStep, Plan, RunStep
from flows.spec.proof.causes import beyond, way_round
from flows.spec.proof.guards import behind_any
from flows.spec.wording import listed, quoted
from flows.workspaces.models import Member
from flows.workspaces.roles import Role
from flows.workspaces.secrets import Protection, people_who_count, protections

_MOST_REFUSALS = 20


class Refusal(NamedTuple):
    step: RunStep | AgentStep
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

    def refusals(self, protected: Mapping[str, Protection]) -> Iterator[Refusal]:
        users: dict[str, list[RunStep | AgentStep]] = defaultdict(list)
        for step in (step for step in self.plan.steps if isinstance(step, RunStep | AgentStep)):
            for secret in sorted(self._secrets_of(step) & protected.keys()):
                users[secret].append(step)
        for secret, steps in users.items():
            problem = self.problem_with_flows(protected[secret])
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
            return "goes only to versions that an admin saved. Have an admin save this one."
        agents = Version.objects.filter(pk__in=filter(None, map(self.agent_of_step, self.plan.steps_of(AgentStep))))
        if name := agents.filter(saved_by_admin=False).values_list("definition__name", flat=True).first():
            return f"goes only to flows whose agents an admin saved. Have an admin save {quoted(name)}."
        return None

    def _unproven(
        self, users: list[RunStep | AgentStep], protection: Protection
    ) -> Iterator[tuple[RunStep | AgentStep, str]]:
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

    def _secrets_of(self, step: RunStep | AgentStep) -> set[str]:
        if isinstance(step, RunStep):
            return step.program.secrets()
        version_id = self.agent_of_step(step)
        return agent_of(version_id).program.secrets() if version_id else set()


def saved_claimant(workspace_id: int, version_id: int, agent_of_step: Callable[[AgentStep], int]) -> Claimant:
    by_admin, kind = Version.objects.values_list("saved_by_admin", "definition__kind").get(pk=version_id)
    return Claimant(
        workspace_id=workspace_id,
        plan=plan_of(version_id),
        agent_of_step=agent_of_step,
        saved_by_admin=by_admin,
        is_trial=kind == TRIAL,
    )


def diagnose_protection(member: Member, document: Document, *, is_changed: bool = False) -> list[Diagnostic]:
    """What would keep this member from saving the document, or make an agent useless once they have."""
    if not (document.compiled and any(each.kind in ("Secret", "Agent") for each in document.references)):
        return []
    if not (protected := protections(member.workspace_id)):
        return []
    versions = Version.objects.filter(definition__workspace_id=member.workspace_id)
    current = versions.filter(current_of__kind=document.kind, current_of__name=document.compiled.name)
    is_admins_own = not is_changed and current.filter(source=document.source, saved_by_admin=True).exists()
    by_admin = is_admins_own or member.has_role(Role.ADMIN)
    if not isinstance(document.compiled, Plan):
        return [] if by_admin else list(_agent_warnings(document, protected))

    @cache
    def version_of(agent: str, number: int | None) -> int | None:
        own = versions.filter(definition__kind="Agent", definition__name=agent).order_by("-number")
        return (own.filter(number=number) if number else own).values_list("pk", flat=True).first()

    claimant = Claimant(
        workspace_id=member.workspace_id,
        plan=document.compiled,
        agent_of_step=lambda step: version_of(step.agent, step.version),
        saved_by_admin=by_admin,
    )
    refusals = islice(claimant.refusals(protected), _MOST_REFUSALS)
    return [Diagnostic("error", "protected-secret", each.message, _place_of(document, each)) for each in refusals]


def _agent_warnings(document: Document, protected: Mapping[str, Protection]) -> Iterator[Diagnostic]:
    for use in (use for use in document.references if use.kind == "Secret" and use.name in protected):
        if protected[use.name].flows is not None:
            message = f"{use.name} goes only to agents that an admin saved. No flow can start this version until then."
            yield Diagnostic("warning", "protected-secret", message, use.span)


def _place_of(document: Document, refusal: Refusal) -> Span:
    """Where the step names the secret or its agent. Through an alias it names neither, and stands for them."""
    step = next(node.span for node in document.graph if node.id == refusal.step.id)
    name = refusal.step.agent if isinstance(refusal.step, AgentStep) else refusal.secret
    places = (each.span for each in document.references if each.name == name and each.span.file == step.file)
    return next((place for place in places if step.line <= place.line <= step.end_line), step)
