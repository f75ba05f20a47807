"""A workspace's runners, as people manage them. The runners' own calls are in `console.http.runners`."""

from collections import defaultdict
from collections.abc import Mapping
from functools import partial

from ninja import Query, Router

from console.api.auth import ADMINS, EDITORS, MemberRequest
from console.schemas.base import Page
from console.schemas.connections import Dependents
from console.schemas.paging import Paging
from console.schemas.runners import NewRunner, Runner, RunnerBody, RunnerChange, RunningStep
from console.schemas.secrets import ProtectionBody
from executions.actions.dependents import broken_by_protecting_runner
from executions.coordinator.lost import give_up_revoked
from executions.models import Attempt
from executions.runtime.broadcast import call_runner, runner_topic
from executions.worker.remote.calls import own_version
from flows.protection.claims import Protection
from flows.workspaces import models, runners

router = Router(tags=["Runners"])


@router.get("/runners", response=Page[Runner], auth=EDITORS)
def list_runners(request: MemberRequest, paging: Query[Paging]) -> Page[Runner]:
    rows = request.auth.workspace.runners.select_related("created_by")
    return paging.newest_first(rows, partial(_runner, _running(request.auth)))


@router.post("/runners", response={201: NewRunner}, auth=ADMINS)
def create_runner(request: MemberRequest, body: RunnerBody) -> NewRunner:
    runner, token = runners.create_runner(request.auth, **body.model_dump(exclude_none=True))
    return NewRunner(**vars(_runner({}, runner)), token=token)


@router.get("/runners/{name}", response=Runner, auth=EDITORS)
def get_runner(request: MemberRequest, name: str) -> Runner:
    return _runner(_running(request.auth), runners.access_runner(request.auth, name))


@router.patch("/runners/{name}", response=Runner, auth=ADMINS)
def change_runner(request: MemberRequest, name: str, body: RunnerChange) -> Runner:
    """Change its labels or its protection. Its token stays."""
    runner = runners.change_runner(request.auth, name, **body.model_dump(exclude_unset=True))
    call_runner(runner_topic(runner.pk))
    return _runner(_running(request.auth), runner)


@router.post("/runners/{name}/preview", response=Dependents, auth=ADMINS)
def preview_runner_protection(request: MemberRequest, name: str, body: ProtectionBody) -> Dependents:
    """What would break if the runner had just this protection. Changes nothing."""
    runner, protection = runners.access_runner(request.auth, name), Protection(body.requires_approval_by, body.flows)
    return Dependents.model_validate(broken_by_protecting_runner(runner, protection))


@router.delete("/runners/{name}", response={204: None}, auth=ADMINS)
def revoke_runner(request: MemberRequest, name: str) -> None:
    """Its token stops working, and it stops its steps."""
    call_runner(runner_topic(runners.revoke_runner(request.auth, name)))
    give_up_revoked(request.auth.workspace_id, name)


def _running(member: models.Member) -> dict[str, list[RunningStep]]:
    # Given the workspace, SQLite would go through its whole history. Those that run are few, and have an index.
    leased = Attempt.objects.filter(lease_until__isnull=False).exclude(runner="")
    columns = ("started_at", "execution__workspace", "runner", "execution__name", "step", "item")
    found = defaultdict(list)
    for started_at, workspace_id, runner, execution, step, item in sorted(leased.values_list(*columns)):
        if workspace_id == member.workspace_id:
            found[runner].append(RunningStep(execution=execution, step=step, item=item or None, started_at=started_at))
    return found


def _runner(running: Mapping[str, list[RunningStep]], row: models.Runner) -> Runner:
    state = "online" if row.is_online else "offline" if row.version in ("", own_version()) else "wrong_version"
    derived = {"state": state, "running": running.get(row.name, []), "created_by": row.created_by.username}
    return Runner.model_validate({name: getattr(row, name) for name in Runner.model_fields.keys() - derived} | derived)
