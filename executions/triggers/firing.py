"""What schedules and webhooks share: starting the flow, and the log. Call these while holding the trigger's lock."""

from django.db.models import QuerySet

from executions.actions.start import begin
from executions.models import Execution, Firing, FiringOutcome
from executions.notifications.outbox import announce_failure_to_start
from flows.models import Trigger, Version
from flows.pins import pin_versions
from flows.spec.expressions.evaluation import EvaluationError, Scope, render_inputs
from flows.triggers import written
from flows.workspaces.errors import ActionError
from flows.workspaces.write import write

KEPT_ENTRIES = 200
KEPT_REFUSALS = 50


def start(entry: Firing, scope: Scope, idempotency_key: str | None = None) -> Firing:
    """Start the entry's flow, and log what came of that."""
    trigger = entry.trigger
    try:
        # A block of its own, so that a refusal undoes the start and keeps the entry.
        with write():
            execution = _begin(trigger, scope, idempotency_key)
    except (ActionError, EvaluationError) as error:
        return log(entry, FiringOutcome.FAILED, str(error))
    Trigger.objects.filter(pk=trigger.pk).update(last_execution=execution.name)
    return log(entry, FiringOutcome.STARTED, entry.reason, execution.name)


def log(entry: Firing, outcome: FiringOutcome, reason: str, execution: str = "") -> Firing:
    if outcome is FiringOutcome.FAILED and not _was_failing(entry.trigger):
        announce_failure_to_start(entry.trigger, reason, entry.at)
    entry.outcome, entry.reason, entry.execution = outcome, reason, execution
    entry.save()
    # Anyone can cause a refusal, so those push no other entry out.
    is_refusal = outcome is FiringOutcome.REFUSED
    alike, kept = entries(entry.trigger, refused=is_refusal), KEPT_REFUSALS if is_refusal else KEPT_ENTRIES
    alike.filter(pk__in=list(alike.values_list("pk", flat=True)[kept:])).delete()
    return entry


def entries(trigger: Trigger, *, refused: bool) -> QuerySet[Firing]:
    """Newest first."""
    choose = trigger.firings.filter if refused else trigger.firings.exclude
    return choose(outcome=FiringOutcome.REFUSED).order_by("-pk")


def _was_failing(trigger: Trigger) -> bool:
    tries = entries(trigger, refused=False).exclude(outcome=FiringOutcome.SKIPPED)
    return tries.values_list("outcome", flat=True).first() == FiringOutcome.FAILED


def _begin(trigger: Trigger, scope: Scope, idempotency_key: str | None) -> Execution:
    root = Version.objects.select_related("definition__workspace").defer("source").get(pk=trigger.version_id)
    execution = Execution(
        workspace=root.definition.workspace,
        flow=root.definition,
        version=root,
        # So `self_approval: false` cannot be got round by adding a trigger.
        started_by_id=root.saved_by_id,
        trigger_kind=trigger.kind,
        trigger_name=trigger.name,
        idempotency_key=idempotency_key,
        pins=pin_versions(root.definition.workspace, root),
    )
    return begin(execution, render_inputs(written(trigger).inputs, scope), by=None)
