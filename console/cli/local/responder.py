"""Answering the waits of a local run: from its options, or by asking at the terminal while the run goes on."""

import select
import sys
import termios
from collections.abc import Mapping
from contextlib import suppress

from console.cli.briefing import briefing_lines
from console.cli.local.answers import Answers
from console.cli.terminal import Json, say
from console.presenters import approvals as present
from executions.actions.access import approvals_of
from executions.actions.control import send_event
from executions.actions.decisions import Decision, decide_approval
from executions.approvals.eligibility import Verdict, who_still_can
from executions.approvals.masking import mask_of
from executions.approvals.requests import terms_of
from executions.engine.states import ApprovalState, State
from executions.files.paths import answer_file
from executions.models import Approval, ApprovalKind, Attempt
from flows.base.errors import ConflictError, ForbiddenError, InvalidError
from flows.compiled import plan_of
from flows.language.names import Approver
from flows.language.plan import WaitEventStep
from flows.workspaces.accounts import add_user
from flows.workspaces.models import GroupMember, Member
from flows.workspaces.roles import Role

_REPLIES: dict[str, Verdict] = {"y": "approve", "yes": "approve", "n": "deny", "no": "deny", "c": "request_changes"}


class Responder:
    def __init__(self, member: Member, answers: Answers) -> None:
        self._member = member
        self._answers = answers
        self._can_ask = sys.stdin.isatty()
        self._prompt: Prompt | None = None

    def respond(self) -> str | None:
        """Answer what can be answered. Returns the reason if a wait never can be."""
        # A wait may run out, or be cancelled, between being found and being answered.
        with suppress(ConflictError):
            pending = approvals_of(self._member).filter(state=ApprovalState.PENDING).order_by("pk")
            requests = list(pending.select_related("attempt__execution"))
            obstacles = [self._answer_from_options(each) for each in requests if self._is_answered(each)]
            obstacles += [self._ask([each for each in requests if not self._is_answered(each)]), self._send_events()]
            return next(filter(None, obstacles), None)
        return None

    def _is_answered(self, approval: Approval) -> bool:
        # An option would release a step that blocks again and again, without end.
        return approval.kind != ApprovalKind.BLOCK and approval.attempt.step in self._answers.verdicts

    def _answer_from_options(self, approval: Approval) -> str | None:
        step, given = approval.attempt.step, self._answers.fields
        fields = {field.name: given[field.name] for field in terms_of(approval).fields if field.name in given}
        try:
            self._decide(approval, Decision(self._answers.verdicts[step], fields=fields))
        except InvalidError as error:
            return f"Step '{step}' cannot be approved. {error} See --field."
        except ForbiddenError as error:
            return f"Nobody can decide step '{step}'. {error}"
        return None

    def _ask(self, requests: list[Approval]) -> str | None:
        if self._prompt and self._prompt.approval not in requests:
            say("That request is no longer open.")
            self._prompt = None
        if not requests:
            return None
        if not self._can_ask:
            step = requests[0].attempt.step
            if requests[0].kind == ApprovalKind.BLOCK:
                return f"Step '{step}' is blocked, and nobody can release it. Run at a terminal."
            return f"Nobody can decide step '{step}'. Run at a terminal, or pass --approve {step} or --deny {step}."
        prompt = self._prompt = self._prompt or Prompt(self._member, requests[0], self._answers.fields)
        try:
            if decision := prompt.reply():
                self._prompt = None
                self._decide(prompt.approval, decision)
        except EOFError:
            self._can_ask = False
        except (InvalidError, ConflictError, ForbiddenError) as error:
            say(str(error), "red")
        return None

    def _decide(self, approval: Approval, decision: Decision) -> None:
        """Record a decision. The person at the terminal stands in for every approver that the request needs."""
        while approval.state == ApprovalState.PENDING:
            decide_approval(who_still_can(approval).first() or self._stand_in(approval), approval.name, decision)
            approval.refresh_from_db(fields=["state"])

    def _stand_in(self, approval: Approval) -> Member:
        workspace = self._member.workspace
        present = set(workspace.members.values_list("user__username", flat=True))
        wanted = [Approver(each) for each in approval.approvers if each not in approval.excluded]
        named = {each.username for each in wanted if each.username} - present
        role = max((Role(each.role) for each in wanted if each.role), key=list(Role).index, default=Role.VIEWER)
        member = add_user(min(named, default=f"local-{len(present) + 1}"), workspace.name, role)
        for name in {each.group for each in wanted if each.group}:
            GroupMember.objects.create(group=workspace.groups.get_or_create(name=name)[0], member=member)
        return member

    def _send_events(self) -> str | None:
        stuck = None
        for attempt in Attempt.objects.filter(state=State.WAITING).select_related("execution"):
            step = plan_of(attempt.execution.version_id).by_id[attempt.step]
            if isinstance(step, WaitEventStep) and not self._send_next(attempt, step.name) and not _goes_on(step):
                stuck = f"Nobody can send the event that step '{step.id}' waits for. Pass --event {step.name}=JSON."
        return stuck

    def _send_next(self, attempt: Attempt, name: str) -> bool:
        unsent = self._answers.events.get(name, [])[attempt.execution.events.filter(name=name).count() :]
        if unsent:
            send_event(self._member, attempt.execution.name, name, unsent[0])
        # An event sent for one step serves every step that waits for its name.
        return bool(unsent) or not Attempt.objects.filter(pk=attempt.pk, state=State.WAITING).exists()


def _goes_on(wait: WaitEventStep) -> bool:
    """Whether the step goes on without its event once its time is up."""
    return wait.on_timeout == "continue" and wait.timeout_seconds is not None


class Prompt:
    """One request on the screen. A typed reply goes to this request and to no other."""

    def __init__(self, member: Member, approval: Approval, given_fields: Mapping[str, str]) -> None:
        self.approval = approval
        self._execution = approval.attempt.execution
        self._terms = terms_of(approval)
        self._given_fields = given_fields
        request, briefing = present.request(member, approval).model_dump(), present.briefing(member, approval)
        for line, colour in briefing_lines(request, briefing.model_dump(), self._read_answer, self._read_file):
            say(line, colour)
        # Whatever was typed before the question appeared is no answer to it.
        termios.tcflush(sys.stdin, termios.TCIFLUSH)
        say("\n".join(filter(None, [" ", request["target"], request["note"]])))
        say(self._question(), "yellow")

    def reply(self) -> Decision | None:
        """Return the decision, or None until a whole answer has been typed. Raises EOFError when none can come."""
        if not select.select([sys.stdin], [], [], 0)[0]:
            return None
        word, _, comment = _read_line().strip().partition(" ")
        verdict = _REPLIES.get(word.lower())
        if verdict is None or (verdict == "request_changes" and not self._terms.restart_from):
            say("Answer y or n.", "yellow")
            return None
        return Decision(verdict, comment.strip(), self._form() if verdict == "approve" else {})

    def _question(self) -> str:
        step = self.approval.attempt.step
        if self.approval.kind == ApprovalKind.BLOCK:
            return f"Retry step '{step}'? [y/n, then optional feedback]"
        changes = ", or c to ask for changes" if self._terms.restart_from else ""
        subject = "this call of step" if self.approval.kind == ApprovalKind.TOOL_CALL else "step"
        return f"Approve {subject} '{step}'? [y/n{changes}, then an optional comment]"

    def _form(self) -> dict[str, str]:
        values = {}
        for field in self._terms.fields:
            if field.name in self._given_fields:
                values[field.name] = self._given_fields[field.name]
                continue
            allowed = " / ".join(field.choices) or (field.type if field.type != "text" else "")
            hints = [field.description, allowed, field.default and f"default {field.default}"]
            say(" - ".join(filter(None, [field.name, *hints])) + ":", "yellow")
            if typed := _read_line():
                values[field.name] = typed
        return values

    def _read_answer(self, earlier: Json) -> tuple[bytes, str]:
        path = answer_file(self._execution.attempts.get(item=0, step=earlier["step"], n=earlier["attempt"]))
        return path.read_bytes(), str(path)

    def _read_file(self, shown: Json) -> tuple[bytes, str]:
        file = self.approval.attachments.get(path=shown["path"])
        with mask_of(self._execution).open(file) as content:
            return content.read(), str(self._execution.store.path(file.digest))


def _read_line() -> str:
    if line := sys.stdin.readline():
        return line.removesuffix("\n")
    raise EOFError
