"""What is stored in order to try an agent: a flow of one step, and the agent's draft if it is not saved.

Both are versions like any other, under kinds of their own, so no listing shows them and no flow can name them.
"""

from flows.drafts import documents_of
from flows.models import DRAFT, TRIAL, Definition, Version
from flows.spec.yaml_format.writer import write_document
from flows.versions import add_version
from flows.workspaces.models import Member

PROMPT_INPUT = "prompt"


def keep_draft(member: Member, source: str) -> Version:
    agent = documents_of(source, "Agent")[0]
    return _keep(member, DRAFT, agent.metadata["name"], agent.source)


def trial_flow(member: Member, agent: str) -> Version:
    name = f"try-{agent}"[:63]
    prompt = f"${{{{ inputs.{PROMPT_INPUT} }}}}"
    step = {"id": "agent", "kind": "agent", "agent": agent, "input": prompt, "retry": {"max": 0}}
    spec = {"inputs": [{"name": PROMPT_INPUT, "required": True}], "steps": [step]}
    return _keep(member, TRIAL, name, write_document("Flow", {"name": name}, spec))


def _keep(member: Member, kind: str, name: str, source: str) -> Version:
    definitions = Definition.objects.select_for_update()
    definition, _ = definitions.get_or_create(workspace=member.workspace, kind=kind, name=name)
    current = definition.current
    return current if current and current.source == source else add_version(member, definition, source)
