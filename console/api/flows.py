"""Flows and their versions."""

from collections import defaultdict
from datetime import timedelta
from itertools import chain
from typing import Annotated, Any

from django.db.models import OuterRef, Subquery
from django.utils import timezone
from ninja import Query, Router

from console.api import definitions
from console.api.auth import ADMINS, EDITORS, VIEWERS, MemberRequest
from console.presenters.analyses import graph_of
from console.presenters.examples import example_documents
from console.schemas.base import FlowUsage, Page
from console.schemas.definitions import Example, Flow, ListedFlow, RecentResult, SaveFlowBody, VersionSummary
from console.schemas.paging import Paging
from executions.engine.states import State
from executions.models import Execution
from executions.models.usage import usage_since
from flows.compiled import bundle_of, document_of, plan_of
from flows.definitions.references import Inventory
from flows.definitions.versions import access_version, vouch_for_version
from flows.models import Definition, Version
from flows.workspaces.models import Member

router = Router(tags=["Flows"])


@router.get("/flows", response=Page[ListedFlow], auth=VIEWERS)
def list_flows(request: MemberRequest, paging: Query[Paging], q: str = "") -> Page[ListedFlow]:
    """`q` holds words to find in names, descriptions and labels."""
    page = paging.newest_first(definitions.search(request.auth, "Flow", q), lambda flow: flow)
    recent, inventory = _recent_results(page.items), Inventory(request.auth.workspace)
    versions = map(definitions.current_of, page.items)
    items = [ListedFlow(**_fields(inventory, each), recent=recent[each.definition_id]) for each in versions]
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
    bundle = bundle_of(version.pk)
    return Flow(**_fields(Inventory(member.workspace), version), bundle=bundle and bundle.as_data())


def _fields(inventory: Inventory, version: Version) -> dict[str, Any]:
    plan = plan_of(version.pk)
    return definitions.fields_of(inventory, version) | {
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
