"""Making and finding an execution's artifacts, and those that it publishes."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import asdict

from django.db.models import QuerySet

from executions.content.display import display_of
from executions.content.members import TreeMember, moved_to
from executions.content.store import Content, Store
from executions.engine.states import State
from executions.models import Artifact, ArtifactRole, Execution
from executions.models.snapshots import steps_of
from flows.compiled import plan_of
from flows.language.contract import PublicOutput, Source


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


def published(execution: Execution) -> list[tuple[PublicOutput, Artifact]]:
    """The artifacts that a succeeded execution publishes. They never change, so its end publishes all at once."""
    outputs = plan_of(execution.version_id).public_outputs
    standing = standing_attempts(execution) if outputs and execution.state == State.SUCCEEDED else {}
    made = (output for output in outputs if output.source.step in standing)
    return [(output, artifact_from(execution, output.source, standing)) for output in made]


@contextmanager
def published_tree(execution: Execution) -> Iterator[list[TreeMember]]:
    store = execution.store
    with ExitStack() as stack:
        yield [
            member
            for output, artifact in published(execution)
            for member in moved_to(output.path, stack.enter_context(store.opened(artifact.content)))
        ]
