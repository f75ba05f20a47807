"""Gathering what a model agent's run needs. This much loads none of the agent libraries."""

from dataclasses import dataclass, field, replace

from msgspec import structs

from executions.agents.scrubbing import Scrubber, also_as_json, credentials_in
from executions.worker.programs.command import prompt_of
from executions.worker.programs.filling import FLOW
from executions.worker.programs.job import SHARED, Host, Job
from executions.worker.programs.launch import prepare
from flows.connections.mcp_servers import access_mcp_server, secrets_of
from flows.connections.providers import key_of
from flows.definitions.pins import usable_provider
from flows.language.agents import SHELL, ModelAgent
from flows.language.expressions.tree import Template
from flows.models import McpServer, Provider
from flows.workspaces.models import Workspace


@dataclass(frozen=True, kw_only=True)
class ModelRun:
    agent: ModelAgent
    # Its secrets include the provider's key and those of the servers.
    job: Job
    host: Host
    provider: Provider
    key: str = field(repr=False)
    servers: list[McpServer]
    prompt: str
    # How the agent's shell is confined, if it has one.
    confinement: str

    @property
    def scrub(self) -> Scrubber:
        return Scrubber(self.job.secrets)


def set_up(agent: ModelAgent, job: Job, host: Host, workspace: Workspace) -> ModelRun:
    """Gather what the run needs, as admins have it set now. Raises RefusalError or ActionError."""
    provider = usable_provider(workspace, agent)
    key = key_of(provider)
    servers = [access_mcp_server(workspace, name) for name in agent.mcp_servers]
    credentials = credentials_in([key, *(value for server in servers for value in secrets_of(server).values())])
    job = replace(job, secrets=also_as_json(job.secrets + credentials), withheld=also_as_json(job.withheld))
    host = for_models(host)
    confinement = prepare(shell_job(job, ":"), host).confinement.kind if SHELL in agent.tools else ""
    # The file tools take either name of the folder, but a shell without mounts knows only the real one.
    shared_dir = str(job.shared.folder) if job.shared and confinement in ("landlock", "none") else SHARED
    return ModelRun(
        agent=agent,
        job=job,
        host=host,
        provider=provider,
        key=key,
        servers=servers,
        prompt=Scrubber(job.secrets)(prompt_of(job, FLOW, shared_dir) or ""),
        confinement=confinement,
    )


def shell_job(job: Job, command: str) -> Job:
    return replace(
        job, program=replace(job.program, script=Template.literal(command)), prompt=None, store=None, output_schema=None
    )


def for_models(host: Host) -> Host:
    """What a model chooses to run is never left unconfined merely because no sandbox works."""
    return structs.replace(host, may_run_unconfined=False)


def server_key(job_key: str, place: int) -> str:
    """The key of the job that runs one of an agent's MCP servers."""
    return f"{job_key}-mcp-{place}"
