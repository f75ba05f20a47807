"""Between the database and a contract: what an attempt is handed, and the record of what was accepted from it."""

from collections.abc import Iterator, Mapping

from executions.content.store import Content
from executions.engine.states import State
from executions.files.artifacts import artifact_from, artifacts_of, new_artifact, standing_attempts
from executions.files.paths import handover_folder
from executions.models import ArtifactRole, Attempt
from executions.worker.contracts.acceptance import Accepted
from executions.worker.contracts.handover import Handover
from flows.compiled import plan_of
from flows.language.plan import Plan

# No key starts with a dot, so this is never the name of a declared output.
_SUPPLEMENTAL = ".supplemental"


def handover_for(attempt: Attempt) -> Handover | None:
    """What the attempt is handed, or None for a step with no contract. No file is touched yet."""
    execution = attempt.execution
    plan = plan_of(execution.version_id)
    if (contract := plan.contracts.get(attempt.step)) is None:
        return None
    standing = standing_attempts(execution)
    return Handover(
        folder=handover_folder(attempt),
        store=execution.store,
        contract=contract,
        restart_from=plan.by_id[attempt.step].restart_from,
        inputs={each.key: artifact_from(execution, each.source, standing).content for each in contract.inputs},
        supplemental=_left_by_dependencies(attempt, plan, standing),
        sent_back=_sent_back(attempt),
        feedback=attempt.feedback,
    )


def keep(attempt: Attempt, lease_token: str, accepted: Accepted) -> None:
    """Record what was accepted from an attempt, in the transaction that ends it. The content is stored already."""
    report, store = accepted.report, attempt.execution.store
    said = {"status": report.status, "outcome": report.outcome, "summary": report.summary, "feedback": report.feedback}
    if not Attempt.objects.filter(pk=attempt.pk, lease_token=lease_token, state=State.RUNNING).update(report=said):
        return
    for role, made in ((ArtifactRole.OUTPUT, accepted.outputs), (ArtifactRole.SUPPLEMENTAL, accepted.supplemental)):
        for key, content in made.items():
            artifact = new_artifact(store, content, role, key)
            artifact.execution, artifact.attempt = attempt.execution, attempt
            artifact.save()


def _left_by_dependencies(attempt: Attempt, plan: Plan, standing: Mapping[str, int]) -> dict[str, Content]:
    return {
        f"{step}/{artifact.key}": artifact.content
        for step in _dependencies(plan, attempt.step)
        if step in standing
        for artifact in artifacts_of(attempt.execution, step, standing[step]).filter(role=ArtifactRole.SUPPLEMENTAL)
    }


def _dependencies(plan: Plan, step_id: str) -> Iterator[str]:
    """A gate or an approval makes nothing, and stands for the steps that it judged."""
    waiting, seen = list(plan.by_id[step_id].needs), set()
    while waiting:
        if (need := waiting.pop(0)) not in seen:
            seen.add(need)
            if need in plan.contracts:
                yield need
            else:
                waiting += plan.by_id[need].needs


def _sent_back(attempt: Attempt) -> dict[str, Content]:
    return {
        f"{step}/{each.key}" if each.role == ArtifactRole.OUTPUT else f"{step}/{_SUPPLEMENTAL}/{each.key}": each.content
        for step, number in (attempt.feedback_from or {}).items()
        for each in artifacts_of(attempt.execution, step, number)
    }
