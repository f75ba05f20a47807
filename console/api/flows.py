"""Flows and their versions."""

from collections import defaultdict
from datetime import timedelta
from itertools import chain
from typing import Annotated, Any, Literal

from django.db.models import Exists, OuterRef, Q, Subquery
from django.utils import timezone
from ninja import Query, Router

from console.api import definitions
from console.api.auth import ADMINS, EDITORS, VIEWERS, MemberRequest
from console.presenters.analyses import graph_of
from console.presenters.examples import example_documents
from console.schemas.base import FlowUsage, Page
from console.schemas.definitions import (
    Callers,
    Example,
    Flow,
    ListedFlow,
    RecentResult,
    RenameBody,
    ResumeBody,
    SaveFlowBody,
    VersionSummary,
)
from console.schemas.paging import Paging
from executions.engine.states import State
from executions.models import Execution
from executions.models.executions import Hold
from executions.models.usage import usage_since
from executions.triggers import pausing
from flows.compiled import bundle_of, document_of, plan_of
from flows.definitions.archiving import archive, unarchive
from flows.definitions.references import Inventory
from flows.definitions.renaming import rename
from flows.definitions.versions import access_version, vouch_for_version
from flows.models import Definition, Trigger, Version
from flows.workspaces.models import Member

router = Router(tags=["Flows"])

_RUN_THE_HELD = ResumeBody()
Shown = Literal["scheduled", "paused", "failing", "archived"]
_SHOWN: dict[Shown, Q] = {
    "scheduled": Q(scheduled=True),
    "paused": Q(paused_by__isnull=False),
    "failing": Q(last_result=State.FAILED),
    "archived": Q(),
}


@router.get("/flows", response=Page[ListedFlow], auth=VIEWERS)
def list_flows(
    request: MemberRequest, paging: Query[Paging], q: str = "", show: Shown | None = None
) -> Page[ListedFlow]:
    """`q` holds words to find in names, descriptions and labels. Archived flows are left out unless `show` asks."""
    flows = definitions.search(request.auth, "Flow", q, archived=show == "archived").annotate(**_standing())
    page = paging.newest_first(flows.filter(_SHOWN[show]) if show else flows, lambda flow: flow)
    recent, inventory = _recent_results(page.items), Inventory(request.auth.workspace)
    items = [
        ListedFlow(
            **_fields(inventory, definitions.current_of(flow)),
            recent=recent[flow.pk],
            scheduled=vars(flow)["scheduled"],
            failing=vars(flow)["last_result"] == State.FAILED,
        )
        for flow in page.items
    ]
    return Page(items=items, next=page.next)


@router.post("/flows", response=Flow, auth=EDITORS)
def save_flow(request: MemberRequest, body: SaveFlowBody) -> Flow:
    """Save a new version, unless the source is that of the current one."""
    member, asked_at = request.auth, timezone.now()
    saved = definitions.save(member, "Flow", body, definitions.bundle_in(body, body.source, body.metadata, body.spec))
    return _whole(member, saved).model_copy(update={"weakenings": definitions.weakenings_of(member, saved, asked_at)})


@router.get("/flows/{name}", response=Flow, auth=VIEWERS)
def get_flow(request: MemberRequest, name: str) -> Flow:
    return _whole(request.auth, access_version(request.auth.workspace, "Flow", name))


@router.get("/flows/{name}/versions", response=Page[VersionSummary], auth=VIEWERS)
def list_flow_versions(request: MemberRequest, name: str, paging: Query[Paging]) -> Page[VersionSummary]:
    return definitions.list_versions(request.auth, "Flow", name, paging)


@router.get("/flows/{name}/versions/{int:n}", response=Flow, auth=VIEWERS)
def get_flow_version(request: MemberRequest, name: str, n: int) -> Flow:
    return _whole(request.auth, access_version(request.auth.workspace, "Flow", name, n))


@router.post("/flows/{name}/versions/{int:n}/vouch", response={204: None}, auth=ADMINS)
def vouch_for_flow(request: MemberRequest, name: str, n: int) -> None:
    """Let a version that an editor saved count as an admin's, for protected secrets and the drives used with them."""
    vouch_for_version(request.auth, access_version(request.auth.workspace, "Flow", name, n))


@router.post("/flows/{name}/pause", response=Flow, auth=EDITORS)
def pause_flow(request: MemberRequest, name: str) -> Flow:
    """Hold each new execution as `Pending`, whoever starts it. Those that are under way go on."""
    pausing.pause_flow(request.auth, name)
    return get_flow(request, name)


@router.post("/flows/{name}/resume", response=Flow, auth=EDITORS)
def resume_flow(request: MemberRequest, name: str, body: ResumeBody = _RUN_THE_HELD) -> Flow:
    """Run what is held, oldest first, or cancel it."""
    pausing.resume_flow(request.auth, name, body.held)
    return get_flow(request, name)


@router.get("/flows/{name}/callers", response=Callers, auth=VIEWERS)
def get_flow_callers(request: MemberRequest, name: str) -> Callers:
    return definitions.callers_of(request.auth, "Flow", name)


@router.post("/flows/{name}/archive", response=Callers, auth=EDITORS)
def archive_flow(request: MemberRequest, name: str) -> Callers:
    """Stop its triggers and new starts, and keep its history. The flows in the answer can no longer start."""
    archive(request.auth, "Flow", name)
    return get_flow_callers(request, name)


@router.post("/flows/{name}/unarchive", response={204: None}, auth=EDITORS)
def unarchive_flow(request: MemberRequest, name: str) -> None:
    unarchive(request.auth, "Flow", name)


@router.post("/flows/{name}/rename", response=Flow, auth=EDITORS)
def rename_flow(request: MemberRequest, name: str, body: RenameBody) -> Flow:
    """Save a version with the new name, and one of each flow that calls it. Its webhooks get new addresses."""
    rename(request.auth, "Flow", name, body.to)
    return get_flow(request, body.to)


@router.get("/flows/{name}/usage", response=FlowUsage, auth=VIEWERS)
def get_flow_usage(request: MemberRequest, name: str, days: Annotated[int, Query(ge=1, le=3660)] = 30) -> FlowUsage:
    """What model agents used in the executions that were started in the last `days`, and are not deleted."""
    since = timezone.now() - timedelta(days=days)
    count, usage = usage_since(access_version(request.auth.workspace, "Flow", name).definition.executions.all(), since)
    return FlowUsage(since=since, executions=count, usage=usage)


@router.get("/examples", response=Page[Example], auth=VIEWERS)
def list_examples(request: MemberRequest) -> Page[Example]:
    """Flows to start a new one from."""
    examples = [
        Example(name=document.metadata["name"], description=document.spec["description"], source=document.source)
        for document in example_documents()
        if document.kind == "Flow"
    ]
    return Page(items=examples, next=None)


def _whole(member: Member, version: Version) -> Flow:
    return whole_flow(Inventory(member.workspace), version)


def whole_flow(inventory: Inventory, version: Version) -> Flow:
    bundle, flow = bundle_of(version.pk), version.definition
    held = pausing.held_in(flow.pk, Hold.FLOW).count() if flow.paused_by_id else 0
    return Flow(**_fields(inventory, version), bundle=bundle and bundle.as_data(), held=held)


def _standing() -> dict[str, Exists | Subquery]:
    results = Execution.objects.filter(flow=OuterRef("pk")).exclude(finished_at=None).exclude(state=State.CANCELLED)
    return {
        "scheduled": Exists(Trigger.objects.filter(flow=OuterRef("pk"), due_at__isnull=False)),
        "last_result": Subquery(results.order_by("-created_at").values("state")[:1]),
    }


def _fields(inventory: Inventory, version: Version) -> dict[str, Any]:
    plan, paused_by = plan_of(version.pk), version.definition.paused_by
    return definitions.fields_of(inventory, version) | {
        "paused_by": paused_by.username if paused_by else None,
        "inputs": plan.inputs,
        "assets": plan.assets,
        "takes_worktree": bool(plan.contracts),
        "graph": graph_of(document_of(version.pk)),
    }


def _recent_results(flows: list[Definition]) -> dict[int, list[RecentResult]]:
    """Find each flow's last ten executions. Ten subqueries read ten index entries, where a window would read all."""
    newest = Execution.objects.filter(flow=OuterRef("pk")).order_by("-created_at").values("pk")
    places = (Subquery(newest[place : place + 1]) for place in range(10))
    ids = Definition.objects.filter(pk__in=[flow.pk for flow in flows]).values_list(*places)
    found = Execution.objects.filter(pk__in=[pk for pk in chain(*ids) if pk]).order_by("-created_at")
    recent = defaultdict(list)
    for flow_id, name, state, created_at in found.values_list("flow", "name", "state", "created_at"):
        recent[flow_id].append(RecentResult(name=name, state=State(state), created_at=created_at))
    return recent
