"""Answering the waits of a local run: from its options, or by asking at the terminal."""

import select
import sys
import termios
from contextlib import suppress

from console.cli.local.answers import Answers
from console.cli.terminal import say
from executions.actions.approvals import Verdict, approvals_of, decide_approval, obstacle
from executions.actions.events import send_event
from executions.engine.states import ApprovalState, State
from executions.models import Approval, Attempt
from flows.compiled import plan_of
from flows.spec.plan import WaitEventStep
from flows.workspaces.accounts import add_user
from flows.workspaces.errors import ConflictError
from flows.workspaces.models import Member
from flows.workspaces.roles import Role

_REPLIES: dict[str, Verdict] = {"y": "approve", "yes": "approve", "n": "deny", "no": "deny"}


class Responder:
    def __init__(self, member: Member, answers: Answers) -> None:
        self._member = member
        self._answers = answers
        self._can_ask = sys.stdin.isatty()
        # The request on the screen. It may be withdrawn before the reply comes, which must then go to no other.
        self._asked: Approval | None = None

    def respond(self) -> str | None:
        """Answer what can be answered. Returns the reason if a wait never can be."""
        # A wait may run out, or be cancelled, between being found and being answered.
        with suppress(ConflictError):
            return self._answer_approvals() or self._send_events()
        return None

    def _answer_approvals(self) -> str | None:
        pending = approvals_of(self._member).filter(state=ApprovalState.PENDING).select_related("attempt")
        unanswered = []
        for approval in pending.order_by("pk"):
            if verdict := self._answers.verdicts.get(approval.attempt.step):
                self._decide(approval, verdict)
            else:
                unanswered.append(approval)
        if self._asked and self._asked not in unanswered:
            say("That request is no longer open.")
            self._asked = None
        if unanswered and not self._can_ask:
            step = unanswered[0].attempt.step
            return f"Nobody can decide step '{step}'. Run at a terminal, or pass --approve {step} or --deny {step}."
        if unanswered:
            self._ask(self._asked or unanswered[0])
        return None

    def _ask(self, approval: Approval) -> None:
        if self._asked is None:
            # Whatever was typed before the question appeared is no answer to it.
            termios.tcflush(sys.stdin, termios.TCIFLUSH)
            self._asked = approval
            say("\n".join(filter(None, ["", approval.target, approval.note])))
            say(f"Approve step '{approval.attempt.step}'? [y/n, then an optional comment]", "yellow")
        elif select.select([sys.stdin], [], [], 0)[0]:
            self._take_reply(approval, sys.stdin.readline())

    def _take_reply(self, approval: Approval, line: str) -> None:
        word, _, comment = line.strip().partition(" ")
        if not line:
            self._can_ask = False
        elif verdict := _REPLIES.get(word.lower()):
            self._asked = None
            self._decide(approval, verdict, comment.strip())
        else:
            say("Answer y or n.", "yellow")

    def _decide(self, approval: Approval, verdict: Verdict, comment: str = "") -> None:
        member = self._member
        if obstacle(member, approval):
            # It names people. Here there is only the person at the terminal, who stands in for the first.
            member = add_user(approval.approvers.split()[0].removeprefix("user:"), member.workspace.name, Role.ADMIN)
        decide_approval(member, approval.name, verdict, comment)

    def _send_events(self) -> str | None:
        stuck = None
        for attempt in Attempt.objects.filter(state=State.WAITING).select_related("execution"):
            step = plan_of(attempt.execution.version_id).by_id[attempt.step]
            if isinstance(step, WaitEventStep) and not self._send_next(attempt, step.name):
                stuck = f"Nobody can send the event that step '{step.id}' waits for. Pass --event {step.name}=JSON."
        return stuck

    def _send_next(self, attempt: Attempt, name: str) -> bool:
        unsent = self._answers.events.get(name, [])[attempt.execution.events.filter(name=name).count() :]
        if unsent:
            send_event(self._member, attempt.execution.name, name, unsent[0])
        # An event sent for one step serves every step that waits for its name.
        return bool(unsent) or not Attempt.objects.filter(pk=attempt.pk, state=State.WAITING).exists()
