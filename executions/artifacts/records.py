"""Making and finding an execution's artifacts."""

from collections.abc import Mapping
from dataclasses import asdict

from django.db.models import QuerySet

from executions.content.display import display_of
from executions.content.store import Content, Store
from executions.engine.states import State
from executions.models import Artifact, ArtifactRole, Execution
from executions.store.snapshots import steps_of
from flows.spec.contract import Source


def new_artifact(store: Store, content: Content, role: ArtifactRole, key: str, name: str = "") -> Artifact:
    """A row that is not saved yet, for content that the store holds."""
    artifact = Artifact(role=role, key=key, name=name, **asdict(content))
    if content.kind == "file":
        with store.opened(content) as [file]:
            artifact.display = display_of(name or key, file)
    return artifact


def artifacts_of(execution: Execution, step: str, attempt: int) -> QuerySet[Artifact]:
    return execution.artifacts.filter(attempt__execution=execution, attempt__step=step, attempt__n=attempt)


def standing_attempts(execution: Execution) -> dict[str, int]:
    """The attempt that counts, of each step that has succeeded and has not been sent back since."""
    return {step_id: step.attempt for step_id, step in steps_of(execution).items() if step.state is State.SUCCEEDED}


def artifact_from(execution: Execution, source: Source, standing: Mapping[str, int]) -> Artifact:
    if source.step is None:
        return execution.artifacts.get(role=ArtifactRole.INPUT, key=source.key)
    return artifacts_of(execution, source.step, standing[source.step]).get(role=ArtifactRole.OUTPUT, key=source.key)
