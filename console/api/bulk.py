"""Bulk actions. One is proposed, which fixes and counts its targets, and then confirmed."""

from ninja import Query, Router

from console.api.auth import EDITORS, VIEWERS, MemberRequest
from console.api.executions import filter_of
from console.schemas.base import Page
from console.schemas.bulk import BackfillBody, BulkAction, BulkBody, BulkTarget, TargetFilter
from console.schemas.paging import Paging
from executions import models
from executions.actions.bulk import proposals
from executions.actions.bulk.proposals import access_bulk_action

router = Router(tags=["Bulk actions"])


@router.post("/bulk-actions", response=BulkAction, auth=EDITORS)
def propose_bulk_action(request: MemberRequest, body: BulkBody) -> BulkAction:
    """Fix and count the matches to which the action applies. Nothing is done until it is confirmed, within an hour.

    Deleting takes an admin.
    """
    terms = body.filter.model_dump(mode="json", exclude_defaults=True)
    return _present(proposals.propose(request.auth, models.BulkKind(body.kind), filter_of(body.filter), terms))


@router.post("/flows/{name}/backfills", response=BulkAction, auth=EDITORS)
def propose_backfill(request: MemberRequest, name: str, body: BackfillBody) -> BulkAction:
    """Fix and count a schedule's past times. They start once this bulk action is confirmed."""
    period = body.since, body.until
    return _present(
        proposals.propose_backfill(request.auth, name, body.trigger, *period, body.at_once, again=body.again)
    )


@router.get("/bulk-actions", response=Page[BulkAction], auth=VIEWERS)
def list_bulk_actions(request: MemberRequest, paging: Query[Paging]) -> Page[BulkAction]:
    """Those that were confirmed. Each is kept for 30 days after its end."""
    confirmed = request.auth.workspace.bulk_actions.exclude(state=models.BulkState.PROPOSED)
    return paging.newest_first(confirmed.select_related("user"), _present)


@router.get("/bulk-actions/{int:bulk}", response=BulkAction, auth=VIEWERS)
def get_bulk_action(request: MemberRequest, bulk: int) -> BulkAction:
    return _present(access_bulk_action(request.auth, bulk))


@router.get("/bulk-actions/{int:bulk}/targets", response=Page[BulkTarget], auth=VIEWERS)
def list_bulk_targets(request: MemberRequest, bulk: int, query: Query[TargetFilter]) -> Page[BulkTarget]:
    """What became of each execution or time, newest first."""
    targets = access_bulk_action(request.auth, bulk).targets.all()
    return query.newest_first(
        targets.filter(outcome=query.outcome) if query.outcome else targets, BulkTarget.model_validate
    )


@router.post("/bulk-actions/{int:bulk}/confirm", response=BulkAction, auth=EDITORS)
def confirm_bulk_action(request: MemberRequest, bulk: int) -> BulkAction:
    """Begin the work, in the background. Only the account that proposed it can."""
    return _present(proposals.confirm(request.auth, bulk))


@router.post("/bulk-actions/{int:bulk}/stop", response=BulkAction, auth=EDITORS)
def stop_bulk_action(request: MemberRequest, bulk: int) -> BulkAction:
    """What has been done stays done, and the rest stays `pending`."""
    return _present(proposals.stop(request.auth, bulk))


def _present(action: models.BulkAction) -> BulkAction:
    return BulkAction.model_validate({**vars(action), "by": action.user.username})
