"""A flow's schedules and webhooks. They are written in its source, and only watched and paused here."""

from itertools import islice

from django.db.models import OuterRef, Subquery
from django.utils import timezone
from ninja import Query, Router

from console.api.auth import EDITORS, SIGNED_IN_ADMINS, VIEWERS, MemberRequest
from console.schemas.base import Page
from console.schemas.editor import SourceBody
from console.schemas.paging import Paging
from console.schemas.triggers import (
    Firing,
    PauseBody,
    PausedTriggers,
    Schedule,
    ScheduleBody,
    Trigger,
    Webhook,
    WebhookToken,
)
from console.sign_in.addresses import base_url
from executions.actions.access import executions_of
from executions.triggers.pausing import held_count, pause, resume
from executions.triggers.webhooks import reveal_token
from flows import models
from flows.base.errors import InvalidError
from flows.definitions.drafts import plan_of_draft
from flows.definitions.triggers import access_trigger, paused_in_draft, triggers_of, written
from flows.definitions.versions import access_version
from flows.language import cron
from flows.language import triggers as spec
from flows.workspaces.secrets import secret_names

router = Router(tags=["Triggers"])


@router.get("/flows/{name}/triggers", response=Page[Trigger], auth=VIEWERS)
def list_triggers(request: MemberRequest, name: str) -> Page[Trigger]:
    """Those of the current version, in the order written, and then any removed webhook that still holds deliveries."""
    access_version(request.auth.workspace, "Flow", name)
    rows = triggers_of(request.auth, name).select_related("paused_by", "starter")
    triggers = (_present(request, name, row) for row in rows)
    return Page(items=[each for each in triggers if each.held or not each.removed], next=None)


@router.patch("/flows/{name}/triggers/{int:trigger}", response=Trigger, auth=EDITORS)
def pause_trigger(request: MemberRequest, name: str, trigger: int, body: PauseBody) -> Trigger:
    """Pause or resume. A paused schedule skips its times, and a paused webhook holds its deliveries."""
    row = pause(request.auth, name, trigger) if body.paused else resume(request.auth, name, trigger, body.held)
    return _present(request, name, row)


@router.get("/flows/{name}/triggers/{int:trigger}/log", response=Page[Firing], auth=VIEWERS)
def list_firings(request: MemberRequest, name: str, trigger: int, paging: Query[Paging]) -> Page[Firing]:
    """Each time or delivery, and why it did or did not start an execution."""
    state = Subquery(executions_of(request.auth).filter(name=OuterRef("execution")).values("state"))
    firings = access_trigger(request.auth, name, trigger).firings.annotate(state=state)
    return paging.newest_first(firings, Firing.model_validate)


@router.post("/flows/{name}/triggers/{int:trigger}/token", response=WebhookToken, auth=SIGNED_IN_ADMINS)
def reveal_webhook_token(request: MemberRequest, name: str, trigger: int) -> WebhookToken:
    """A bearer token for this webhook alone. It is the same until the secret changes."""
    return WebhookToken(token=reveal_token(request.auth, name, trigger))


@router.post("/editor/schedule", response=Schedule, auth=VIEWERS)
def preview_schedule(request: MemberRequest, body: ScheduleBody) -> Schedule:
    """When a cron line would be due. Nothing is stored."""
    if problem := cron.line_problem(body.cron) or cron.zone_problem(body.timezone):
        raise InvalidError(problem)
    return _schedule(spec.Schedule(cron=body.cron, timezone=body.timezone))


@router.post("/editor/paused-triggers", response=PausedTriggers, auth=VIEWERS)
def preview_pauses(request: MemberRequest, body: SourceBody) -> PausedTriggers:
    """Which triggers of a draft would be paused once it is saved. None, if the draft has errors."""
    try:
        return PausedTriggers(positions=paused_in_draft(request.auth, plan_of_draft(body.source)))
    except InvalidError:
        return PausedTriggers(positions=[])


def _present(request: MemberRequest, flow: str, row: models.Trigger) -> Trigger:
    trigger = written(row)
    return Trigger(
        id=row.pk,
        kind=trigger.kind,
        schedule=_schedule(trigger) if isinstance(trigger, spec.Schedule) else None,
        webhook=_webhook(request, flow, trigger) if isinstance(trigger, spec.Webhook) else None,
        inputs={name: value.source for name, value in trigger.inputs.items()},
        paused_by=row.paused_by.username if row.paused_by else None,
        starter=row.starter.username,
        orphaned=row.orphaned,
        held=held_count(row) if row.paused_by else 0,
        removed=row.removed,
    )


def _schedule(schedule: spec.Schedule) -> Schedule:
    times = list(islice(cron.times_after(schedule, timezone.now()), 5))
    return Schedule(cron=schedule.cron, timezone=schedule.timezone, summary=cron.in_words(schedule.cron), next=times)


def _webhook(request: MemberRequest, flow: str, webhook: spec.Webhook) -> Webhook:
    return Webhook(
        name=webhook.name,
        url=f"{base_url(request)}/hooks/{request.auth.workspace.name}/{flow}/{webhook.name}",
        secret=webhook.secret,
        secret_is_set=webhook.secret in secret_names(request.auth.workspace_id),
        verify=webhook.verify,
        event=webhook.event,
        key=webhook.key.source if webhook.key else None,
        when=webhook.when.source if webhook.when else None,
    )
