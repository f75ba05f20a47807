"""What relies on a person, a secret, a provider or an MCP server. An admin is shown it before taking that away."""

import json
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass

from django.db.models import Count, Q, QuerySet

from executions.approvals.protection import drive_problem
from executions.approvals.voters import COLUMNS, Voter, free_seat, voter_of, voters_among
from executions.engine.states import ENDED, ApprovalState
from executions.models import Approval
from flows.base.errors import InvalidError
from flows.compiled import document_of
from flows.definitions.joining import naming
from flows.definitions.pins import Pins, claimants, pin_versions
from flows.definitions.triggers import written
from flows.language.documents import ReferenceKind
from flows.language.environments import qualified
from flows.language.names import Approver
from flows.language.plan import MAX_DEPTH
from flows.language.triggers import Webhook
from flows.models import Trigger, Version
from flows.protection.claims import Protection, claims_on, named_in_flows, protections
from flows.workspaces.credentials import unexpired
from flows.workspaces.environments import environment_labels, variable_values
from flows.workspaces.models import AuditEntry, Member, Runner, Token, Workspace
from flows.workspaces.people import people_in
from flows.workspaces.secrets import secret_names

_MOST_REQUESTS = 50


@dataclass(frozen=True)
class OpenRequest:
    name: str
    # Too few others may approve it.
    stranded: bool


@dataclass(frozen=True)
class RevealedWebhook:
    flow: str
    name: str
    secret: str


@dataclass(frozen=True)
class MemberDependents:
    flows: list[str]
    agents: list[str]
    requests: list[OpenRequest]
    request_count: int
    tokens: list[Token]
    webhooks: list[RevealedWebhook]


@dataclass(frozen=True)
class BrokenFlow:
    name: str
    reason: str | None = None


@dataclass(frozen=True)
class Dependents:
    agents: list[str]
    flows: list[BrokenFlow]
    executions: int


def dependents_of_member(member: Member, voter: Voter | None = None) -> MemberDependents:
    """For someone who has just been removed, give the `voter` that they were."""
    workspace, user = member.workspace, member.user
    requests = sorted(_open_requests(member, voter or voter_of(member)), key=lambda request: not request.stranded)
    made = Token.objects.filter(created_by=user, user__is_service=True, user__memberships__workspace=workspace)
    return MemberDependents(
        flows=naming(workspace, "Flow", Approver.for_user(user.username)),
        agents=naming(workspace, "Agent", Approver.for_user(user.username)),
        requests=requests[:_MOST_REQUESTS],
        request_count=len(requests),
        tokens=list(unexpired(made).select_related("user").order_by("pk")),
        webhooks=list(_revealed_webhooks(member)),
    )


def _open_requests(member: Member, voter: Voter) -> Iterator[OpenRequest]:
    """The open requests that name the person, that have their vote, or that cannot be approved without them."""
    others = voters_among(people_in(member.workspace_id, ~Q(user=member.user)))
    pending = member.workspace.approvals.filter(state=ApprovalState.PENDING)
    voted = set(pending.filter(votes__user=member.user, votes__lapsed=False).values_list("name", flat=True))
    seats_left: dict[str, int] = {}

    def is_stranded(approval: Approval) -> bool:
        terms = repr([getattr(approval, column) for column in COLUMNS])
        if terms not in seats_left:
            seats_left[terms] = len({free_seat(other, approval) for other in others} - {None})
        return seats_left[terms] < approval.quorum

    for approval in pending.order_by("pk").only("name", "workspace", "quorum", *COLUMNS).iterator():
        stranded = free_seat(voter, approval) is not None and is_stranded(approval)
        if stranded or approval.name in voted or Approver.for_user(member.user.username) in approval.approvers:
            yield OpenRequest(approval.name, stranded)


def _revealed_webhooks(member: Member) -> Iterator[RevealedWebhook]:
    """The webhooks whose token the person was shown, unless its secret has been replaced since."""
    workspace = member.workspace
    entries = AuditEntry.objects.filter(workspace=workspace.name, actor=member.user.username)
    revealed = entries.filter(action="trigger.reveal_token").order_by("number")
    seen_at = {(entry.subject, json.loads(entry.detail)["webhook"]): entry.at for entry in revealed}
    for (flow, name), at in sorted(seen_at.items()):
        trigger = Trigger.objects.filter(flow__workspace=workspace, flow__name=flow, kind="webhook", name=name).first()
        webhook = written(trigger) if trigger else None
        if isinstance(webhook, Webhook) and not workspace.past_secrets.filter(name=webhook.secret, retired_at__gt=at):
            yield RevealedWebhook(flow, name, webhook.secret)


def broken_by_deleting(workspace: Workspace, kind: ReferenceKind, name: str) -> Dependents:
    existing = variable_values(workspace.pk) if kind == "Variable" else secret_names(workspace.pk)
    own = set(existing) - {name}

    def names_it(version_id: int, *kinds: ReferenceKind) -> bool:
        uses = (each for each in document_of(version_id).references if each.name == name and each.kind in kinds)
        # A step does not miss the workspace's value if each environment that it can have has its own.
        return any(qualified(each, name) not in own for use in uses for each in use.environments or [""])

    def breakage(pins: Pins) -> str | None:
        if any(names_it(version_id, kind) for version_id in pins.values()):
            return ""
        if kind == "Secret" and names_it(pins["root"], "Webhook-secret"):
            return "Its webhook will refuse every delivery."
        return None

    agents = _versions(workspace).filter(current_of__kind="Agent", source__contains=name).order_by("definition__name")
    return Dependents(
        agents=[agent for pk, agent in agents.values_list("pk", "definition__name") if names_it(pk, kind)],
        flows=_broken_flows(workspace, [name], breakage),
        # An execution keeps the variables that it started with.
        executions=0 if kind == "Variable" else _count_under_way(workspace, lambda pins: breakage(pins) == ""),
    )


def broken_by_protecting(workspace: Workspace, claim: str, protection: Protection) -> Dependents:
    return _broken_by_protecting(workspace, [claim], protection, [named_in_flows(claim)])


def broken_by_protecting_runner(runner: Runner, protection: Protection) -> Dependents:
    placed = [name for name, label in environment_labels(runner.workspace_id).items() if label in runner.labels]
    claims = claims_on(runner.name, runner.labels)
    return _broken_by_protecting(runner.workspace, claims, protection, [*runner.labels, *placed])


def _broken_by_protecting(
    workspace: Workspace, claims: list[str], protection: Protection, names: list[str]
) -> Dependents:
    """`names` are the words by which a flow can come to these claims."""
    before = protections(workspace.pk)
    after = {
        each: terms for each, terms in (before | dict.fromkeys(claims, protection)).items() if terms != (None, None)
    }

    def refusal(pins: Pins, protected: dict[str, Protection]) -> str | None:
        for claimant in claimants(workspace.pk, pins):
            if found := next(claimant.refusals(protected, {}), None):
                return found.message
        return drive_problem(workspace.pk, pins, protected)

    def breakage(pins: Pins) -> str | None:
        return None if refusal(pins, before) else refusal(pins, after)

    # Naming the flows that get a secret also closes the drives that those mount.
    words = [*names, "drive", "datavolume_refs"] if protection.flows else names
    return Dependents(
        agents=[],
        flows=_broken_flows(workspace, words, breakage),
        executions=_count_under_way(workspace, lambda pins: bool(breakage(pins))),
    )


def _broken_flows(
    workspace: Workspace, words: Collection[str], breakage: Callable[[Pins], str | None]
) -> list[BrokenFlow]:
    """The current flows that can start today and would break. `breakage` gives the reason, which may be empty."""
    broken = []
    suspects = _versions(workspace).filter(current_of__kind="Flow", definition__name__in=_mentioning(workspace, words))
    for version in suspects.select_related("definition").defer("source", "bundle").order_by("definition__name"):
        try:
            reason = breakage(pin_versions(workspace, version))
        except InvalidError:
            continue
        if reason is not None:
            broken.append(BrokenFlow(version.definition.name, reason or None))
    return broken


def _mentioning(workspace: Workspace, words: Collection[str]) -> set[str]:
    """The flows and agents whose text has one of the words, or the name of one that does. No other need be read."""
    found: set[str] = set()
    for _ in range(MAX_DEPTH + 1):
        mentions = (_versions(workspace).filter(Q(source__contains=word) | Q(bundle__isnull=False)) for word in words)
        words = {name for versions in mentions for name in versions.values_list("definition__name", flat=True)} - found
        found |= words
    return found


def _count_under_way(workspace: Workspace, is_affected: Callable[[Pins], bool]) -> int:
    roots = workspace.executions.filter(depth=0).exclude(state__in=ENDED)
    return sum(count for pins, count in roots.values_list("pins").annotate(Count("pk")) if is_affected(pins))


def _versions(workspace: Workspace) -> QuerySet[Version]:
    return Version.objects.filter(definition__workspace=workspace)
