"""Asking for a decision at the terminal, without holding up the run's progress."""

import select
import sys
import termios
from collections.abc import Mapping

from console.cli.briefing import briefing_lines
from console.cli.terminal import Json, say
from console.presenters import approvals as present
from executions.actions.decisions import Decision
from executions.approvals.eligibility import Verdict
from executions.approvals.requests import terms_of
from executions.approvals.shown import mask_of
from executions.models import Approval
from executions.paths import answer_file, attachment_file
from flows.workspaces.models import Member

_REPLIES: dict[str, Verdict] = {"y": "approve", "yes": "approve", "n": "deny", "no": "deny", "c": "request_changes"}


class Prompt:
    """One request on the screen. A reply goes to it and to no other."""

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
        """None until a whole answer has been typed. Raises EOFError when none can come."""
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
        if self.approval.is_for_block:
            return f"Retry step '{step}'? [y/n, then optional feedback]"
        changes = ", or c to ask for changes" if self._terms.restart_from else ""
        subject = "this call of step" if self.approval.tool_call_id else "step"
        return f"Approve {subject} '{step}'? [y/n{changes}, then an optional comment]"

    def _form(self) -> dict[str, str]:
        values = {}
        for field in self._terms.fields:
            if field.name in self._given_fields:
                values[field.name] = self._given_fields[field.name]
                continue
            hints = [field.description, " / ".join(field.choices), field.default and f"default {field.default}"]
            say(" - ".join(filter(None, [field.name, *hints])) + ":", "yellow")
            if typed := _read_line():
                values[field.name] = typed
        return values

    def _read_answer(self, earlier: Json) -> tuple[bytes, str]:
        path = answer_file(self._execution.attempts.get(step=earlier["step"], n=earlier["attempt"]))
        return path.read_bytes(), str(path)

    def _read_file(self, shown: Json) -> tuple[bytes, str]:
        file = self.approval.attachments.get(path=shown["path"])
        with mask_of(self._execution).open(file) as content:
            return content.read(), str(attachment_file(self._execution, file.digest))


def _read_line() -> str:
    if line := sys.stdin.readline():
        return line.removesuffix("\n")
    raise EOFError
