"""One stretch of a model agent's run, from a worker's claim to an answer, a failure or a pause.

Importing this module loads the agent libraries, which takes seconds.
"""

from contextlib import ExitStack

from executions.agents.asking import Asker
from executions.agents.background import background
from executions.agents.calling import Caller
from executions.agents.chat import Chat
from executions.agents.clients import connect
from executions.agents.clock import Clock
from executions.agents.conversation import Conversation
from executions.agents.endings import Pause, RunFailedError, fail_if
from executions.agents.judging import Judge
from executions.agents.ledger import Ledger
from executions.agents.narration import Narration
from executions.agents.setup import ModelRun
from executions.agents.tools.outputs import Outputs
from executions.agents.tools.toolbox import open_toolbox
from executions.contracts.handover import Handover
from executions.engine.result import Failure, Success
from executions.models import Bookmark
from executions.runners.attempt import Outcome, answered, refused_prompt, system_failure
from executions.runners.job import RefusalError
from executions.runners.log import Log
from executions.runners.outputs_file import keys_with_mask
from executions.runners.stop import Stop
from flows.workspaces.encryption import decrypt, encrypt
from flows.workspaces.errors import ActionError


def run_model(run: ModelRun, ledger: Ledger, stop: Stop, handover: Handover | None = None) -> Outcome | Pause:
    seconds_run = ledger.bookmark.seconds_run if ledger.bookmark else 0
    with Clock(run.job.timeout_seconds, seconds_run, stop) as clock:
        try:
            fail_if(refused_prompt(run.job, run.prompt))
            return _converse(run, ledger, stop, clock, handover)
        except RunFailedError as error:
            return Outcome(clock.failure or error.failure)
        except (RefusalError, ActionError) as refusal:
            return Outcome(Failure(str(refusal), retryable=False))
        except OSError as error:
            return Outcome(system_failure(error, ()))


def _converse(run: ModelRun, ledger: Ledger, stop: Stop, clock: Clock, handover: Handover | None) -> Outcome | Pause:
    outputs = Outputs(ledger.bookmark.outputs if ledger.bookmark else {})
    judge = handover and Judge(run.job, handover, ledger.bookmark.repairs if ledger.bookmark else 0)
    with ExitStack() as stack:
        conversation = _open(stack, run, ledger, stop, outputs)
        if ledger.bookmark:
            conversation.chat.load(decrypt(ledger.bookmark.messages))
        else:
            conversation.begin()
        reached = conversation.carry_on(ledger.latest_calls())
        while judge and isinstance(reached, str):
            verdict = judge.judge(reached, outputs.values)
            if isinstance(verdict, Outcome):
                return verdict
            conversation.tell(verdict)
            reached = conversation.carry_on([])
    if isinstance(reached, str):
        return answered(run.job, Success(outputs.values, masked=keys_with_mask(outputs.values)), reached.encode())
    bookmark = Bookmark(
        receipt_id=ledger.receipt_id,
        seconds_run=clock.seconds_run,
        outputs=outputs.values,
        repairs=judge.repairs if judge else 0,
        messages=encrypt(conversation.chat.dump()),
    )
    return Pause(run.agent, reached, bookmark)


def _open(stack: ExitStack, run: ModelRun, ledger: Ledger, stop: Stop, outputs: Outputs) -> Conversation:
    narration = Narration(stack.enter_context(Log(run.job.log)), run.job)
    network = stack.enter_context(background(stop))
    toolbox = stack.enter_context(open_toolbox(run, outputs, narration, network, stop))
    connection = stack.enter_context(network.entered(connect(run.provider, run.key)))
    chat = Chat(connection.model(run.agent.model), toolbox.definitions(), run.scrub)
    asker = Asker(run, chat, ledger, network, narration)
    return Conversation(run, chat, ledger, asker, Caller(run.agent, toolbox, ledger, narration), narration)
