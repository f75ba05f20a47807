"""What can be protected, and which of it a step asks for.

A claim is a text that names one such thing: `KEY` for a secret, `production/` for an environment, `production/KEY`
for that environment's secret, and `linux@prod-1` for a runner that a step can reach by that label. The rule knows only
claims and their protections.
"""

from collections.abc import Collection, Container, Iterable, Mapping
from typing import Any, NamedTuple

from django.db.models import Q, QuerySet, Value
from django.db.models.functions import Concat

from flows.base.rows import prepared
from flows.language.environments import environments_of, qualified, resolved, unqualified
from flows.language.names import Approver
from flows.language.plan import ProgramStep
from flows.language.program import Program
from flows.language.wording import quoted
from flows.workspaces.models import Environment, Runner, Secret
from flows.workspaces.roles import Role

_IS_PROTECTED = Q(requires_approval_by__isnull=False) | Q(flows__isnull=False)


class Protection(NamedTuple):
    requires_approval_by: str | None
    flows: list[str] | None

    @property
    def approver(self) -> Approver | None:
        return Approver(self.requires_approval_by) if self.requires_approval_by else None

    @property
    def role(self) -> Role:
        """The lowest role that may read what the protection covers. For a group, which is no role, it is admin."""
        if self.flows is not None:
            return Role.ADMIN
        return Role(self.approver.role or Role.ADMIN) if self.approver else Role.VIEWER


def protections(workspace_id: int) -> dict[str, Protection]:
    """All that the workspace protects, by claim."""
    rows, runners = _secrets_and_environments(workspace_id), _runners(workspace_id)
    by_label = {claim: Protection(*terms) for name, labels, *terms in runners for claim in claims_on(name, labels)}
    return {claim: Protection(*terms) for claim, *terms in rows} | by_label


@prepared
def _secrets_and_environments(workspace_id: int) -> QuerySet[Secret, Any]:
    secrets = Secret.objects.filter(_IS_PROTECTED, workspace=workspace_id).values_list("name", *Protection._fields)
    environments = Environment.objects.filter(_IS_PROTECTED, workspace=workspace_id)
    return secrets.union(environments.values_list(Concat("name", Value("/")), *Protection._fields), all=True)


@prepared
def _runners(workspace_id: int) -> QuerySet[Runner, Any]:
    protected = Runner.objects.filter(_IS_PROTECTED, workspace=workspace_id)
    return protected.values_list("name", "labels", *Protection._fields)


def claims_on(runner: str, labels: Iterable[str]) -> list[str]:
    return [f"{label}@{runner}" for label in labels]


def runner_claims(labels: Collection[str], protected: Mapping[str, Protection]) -> set[str]:
    """Any runner with one of these labels could take the step. Of those protected alike, one stands for all."""
    reached = (claim for claim in (protected if labels else ()) if "@" in claim and named_in_flows(claim) in labels)
    return set({repr(protected[claim]): claim for claim in sorted(reached, reverse=True)}.values())


def named_in_flows(claim: str) -> str:
    """The word by which a flow makes the claim."""
    return claim.partition("@")[0].removesuffix("/")


def environment_claim(name: str) -> str:
    return qualified(name, "")


def secrets_of(step: ProgramStep, program: Program, inputs: Mapping[str, str], existing: Container[str]) -> set[str]:
    """The qualified names of the secrets that a step can be given. An environment's own must be among `existing`."""
    environments = environments_of(step.environment, inputs)
    return {resolved(qualified(each, name), existing) for each in environments for name in program.secrets()}


def claims_of(step: ProgramStep, program: Program, inputs: Mapping[str, str], existing: Container[str]) -> set[str]:
    """What the step asks for. While its environment's input is not known, that is all that it could ask for."""
    environments = filter(None, environments_of(step.environment, inputs))
    return secrets_of(step, program, inputs, existing).union(map(environment_claim, environments))


def is_covered_by_environment(claim: str) -> bool:
    """An environment's secret has the environment's protection, and is never claimed without it."""
    return "/" in claim and bool(unqualified(claim))


def described(claim: str) -> str:
    """The words that follow "the" in a message."""
    if "@" in claim:
        return f"runner {quoted(claim.partition('@')[2])}"
    return f"secret {claim}" if unqualified(claim) else f"environment {quoted(claim.removesuffix('/'))}"


def settings_page(claim: str) -> str:
    return "Runners" if "@" in claim else "Environments" if "/" in claim else "Secrets"


def first_with_flows(claims: set[str], protected: Mapping[str, Protection]) -> str | None:
    """The first of these claims that lists its `flows`, and so goes only to an admin's work."""
    return min((name for name in claims & protected.keys() if protected[name].flows is not None), default=None)
