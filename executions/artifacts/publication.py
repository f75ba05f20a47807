"""What an execution publishes. Artifacts never change, so the transition that ends it publishes all of them at once."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from executions.artifacts.records import artifact_from, standing_attempts
from executions.content.members import Member, moved_to
from executions.engine.states import State
from executions.models import Artifact, Execution
from executions.paths import store_of
from flows.compiled import plan_of
from flows.spec.contract import PublicOutput


def published(execution: Execution) -> list[tuple[PublicOutput, Artifact]]:
    """Nothing unless it has succeeded, and nothing of a step that was skipped."""
    outputs = plan_of(execution.version_id).public_outputs
    standing = standing_attempts(execution) if outputs and execution.state == State.SUCCEEDED else {}
    made = (output for output in outputs if output.source.step in standing)
    return [(output, artifact_from(execution, output.source, standing)) for output in made]


@contextmanager
def published_tree(execution: Execution) -> Iterator[list[Member]]:
    store = store_of(execution)
    with ExitStack() as stack:
        yield [
            member
            for output, artifact in published(execution)
            for member in moved_to(output.path, stack.enter_context(store.opened(artifact.content)))
        ]
