"""Running a TOML flow in this process, and reading what it left."""

from executions.actions.start import start_execution
from executions.files.paths import log_file
from flows.definitions.versions import save_version
from flows.language.bundle import Bundle
from tests.executions.by_hand import fresh, work_until_idle
from tests.support.contract_builders import agent_source
from tests.support.toml_builders import flow


def save(member, nodes, agents=None, **fields):
    """`agents` maps names to scripts."""
    for name, script in (agents or {}).items():
        save_version(member, "Agent", agent_source(name, script))
    files = {"flow.toml": flow(nodes, **fields), "work.md": "Do the work."}
    return save_version(member, "Flow", Bundle.from_data("flow.toml", files)).definition.name


def run(member, nodes, agents=None, given=None, worktree=None, **fields):
    execution = start_execution(member, save(member, nodes, agents, **fields), given or {}, worktree=worktree)
    work_until_idle()
    return fresh(execution)


def attempts(execution, step):
    return list(execution.attempts.filter(step=step).order_by("n"))


def log(execution, step):
    return log_file(attempts(execution, step)[-1]).read_text()


def texts(execution, step):
    """Of the file artifacts of each attempt."""
    store = execution.store
    return [
        {each.key: store.path(each.digest).read_text() for each in attempt.artifacts.filter(kind="file")}
        for attempt in attempts(execution, step)
    ]


def shown(approval):
    execution = approval.attempt.execution
    return {each.path: execution.store.path(each.digest).read_text() for each in approval.attachments.all()}
