"""Asking for a decision at the terminal, without holding up the run's progress."""

import select
import sys
import termios
from collections.abc import Mapping

from console.cli.excerpts import file_lines
from console.cli.terminal import say
from executions.actions.decisions import Decision
from executions.approvals.checkpoints import DIFF_NAME
from executions.approvals.eligibility import Verdict
from executions.approvals.requests import terms_of
from executions.approvals.shown import Mask, shown
from executions.models import Approval, Attachment
from executions.paths import attachment_file

_REPLIES: dict[str, Verdict] = {"y": "approve", "yes": "approve", "n": "deny", "no": "deny", "c": "request_changes"}


class Prompt:
    """One request on the screen. A reply goes to it and to no other."""

    def __init__(self, approval: Approval, given_fields: Mapping[str, str]) -> None:
        self.approval = approval
        self._terms = terms_of(approval)
        self._given_fields = given_fields
        # Whatever was typed before the question appeared is no answer to it.
        termios.tcflush(sys.stdin, termios.TCIFLUSH)
        view = shown(approval)
        # A diff of the working tree comes last, beside the question.
        for file in sorted(approval.attachments.all(), key=lambda file: file.path == DIFF_NAME):
            self._show(file, view.mask)
        say("\n".join(filter(None, [" ", view.target, view.note])))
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

    def _show(self, file: Attachment, mask: Mask) -> None:
        say(f"\n{file.path} ({file.size:,} bytes)", "cyan")
        if file.kind not in ("image", "binary"):
            copy = attachment_file(self.approval.attempt.execution, file.digest)
            with mask.open(file) as content:
                for line, colour in file_lines(content.read(), file.kind, str(copy)):
                    say(line, colour)


def _read_line() -> str:
    if line := sys.stdin.readline():
        return line.removesuffix("\n")
    raise EOFError
