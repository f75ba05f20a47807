"""A request as a Slack message. It has buttons only if it shows all that the console would."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import asdict

from executions.approvals import headlines
from executions.approvals.evidence import answer_digest, evidence_of
from executions.approvals.masking import ShownRequest, shown
from executions.approvals.requests import terms_of
from executions.approvals.upcoming_steps import Consequence, consequences
from executions.engine.states import ApprovalState
from executions.models import Approval, ApprovalKind, Execution, SlackPost
from executions.notifications import slack
from executions.notifications.outbox import update_slack_posts
from executions.notifications.services import inert, revealed
from executions.notifications.slack import Block, SlackRefusalError, code_block, link, paragraph, rich, text
from flows.base.fault_points import fault_point
from flows.base.write import write
from flows.language.preview import consequence_lines, consequence_title, labelled, text_of
from flows.language.wording import clipped

# A preview shortens a longer value, so a part of this length has lost nothing.
_LONGEST_PART = 2000
# Slack states no limit for a whole message. It has been seen to refuse about 13,000 characters of blocks.
_LONGEST_MESSAGE = 12_000
_TOO_LONG = "It is too long to show whole here."
_UNFIT = ("invalid_blocks", "msg_blocks_too_long", "msg_too_long")
_GONE = ("message_not_found", "channel_not_found", "cant_update_message", "edit_window_closed", "is_inactive")


def post_request(conversation: str, approval: Approval, topic: str) -> None:
    title = headlines.title(approval, topic)
    if approval.state != ApprovalState.PENDING:
        slack.post(conversation, title, _in_brief(approval, topic, headlines.comment(approval)))
        return
    try:
        conversation, ts = slack.post(conversation, title, _blocks(approval, topic))
    except SlackRefusalError as refusal:
        if refusal.code not in _UNFIT:
            raise
        conversation, ts = slack.post(conversation, title, _in_brief(approval, topic, _TOO_LONG))
    fault_point("slack: posted")
    with write(alone=False):
        # Under the lock of its execution, so that a request which closes meanwhile cannot miss this message.
        if Execution.objects.filter(pk=approval.attempt.execution_id).select_for_update().values_list("pk"):
            post = SlackPost.objects.create(approval=approval, conversation=conversation, ts=ts)
            approval.refresh_from_db(fields=["state"])
            if approval.state != ApprovalState.PENDING:
                update_slack_posts([post])


def show_closed(post: SlackPost) -> None:
    approval = post.approval
    blocks = _in_brief(approval, "", headlines.comment(approval))
    title = inert(headlines.title(approval, ""))
    try:
        slack.call("chat.update", channel=post.conversation, ts=post.ts, text=title, blocks=blocks)
    except SlackRefusalError as refusal:
        if refusal.code not in _GONE:
            raise


def _blocks(approval: Approval, topic: str) -> list[Block]:
    view = shown(approval)
    if reason := _why_console(approval, view):
        return _in_brief(approval, topic, reason)
    ahead, has_more = consequences(approval)
    parts = list(_parts(approval))
    # A tool call's question already holds all that runs.
    parts += [] if approval.tool_call else map(_step_part, ahead)
    texts = [approval.target, approval.note, *(content for _, content in parts)]
    if has_more or any(len(revealed(each)) > _LONGEST_PART for each in texts):
        return _in_brief(approval, topic, _TOO_LONG)
    if _holds_secret(approval, view, texts, ahead):
        return _in_brief(approval, topic, "It holds a secret, which the console shows masked.")
    shown_parts = [
        each for label, content in parts for each in (paragraph(text(label, bold=True)), code_block(content))
    ]
    blocks = [
        _top(approval, topic, "\n\n".join(filter(None, (headlines.question(approval), view.note)))),
        *([rich(*shown_parts)] if shown_parts else []),
        _footer(approval, "", "Open it in Sayso"),
        _buttons(approval, view.digest),
    ]
    return blocks if len(json.dumps(blocks)) <= _LONGEST_MESSAGE else _in_brief(approval, topic, _TOO_LONG)


def _why_console(approval: Approval, view: ShownRequest) -> str | None:
    if terms_of(approval).fields:
        return "It has a form to fill in."
    if view.files:
        return "It has files to read."
    if not approval.tool_call and any(map(answer_digest, evidence_of(approval))):
        return "It has an agent's answer to read."
    return None


def _values(approval: Approval) -> Iterator[tuple[str, Mapping[str, str]]]:
    if approval.is_ask:
        yield from (("Details", approval.details or {}), ("Labels", approval.labels))
    elif not approval.tool_call:
        yield "Inputs", approval.attempt.execution.inputs
        yield from ((f"Outputs of {attempt.step}", attempt.outputs) for attempt in evidence_of(approval))


def _parts(approval: Approval) -> Iterator[tuple[str, str]]:
    for label, values in _values(approval):
        if values:
            yield label, "\n".join(line for name, value in values.items() for line in labelled(name, value, ""))


def _step_part(step: Consequence) -> tuple[str, str]:
    counts = {"attempts": step.most_attempts, "rounds": step.most_rounds}
    how_often = [f"up to {count} {noun}" for noun, count in counts.items() if count > 1] + [
        "for each item"
    ] * step.per_item
    data = asdict(step)
    return ", ".join([consequence_title(data), *how_often]), "\n".join(consequence_lines(data, "")) or step.kind


def _holds_secret(approval: Approval, view: ShownRequest, texts: list[str], ahead: list[Consequence]) -> bool:
    """Values are also looked at as they are stored, since indenting one would hide a secret of several lines."""
    stored = (value for _, values in _values(approval) for value in values.values())
    filled_in = (text_of(detail) for step in ahead for detail in step.details)
    return any(view.mask.text(each) != each for each in (*texts, *stored, *filled_in))


def _in_brief(approval: Approval, topic: str, remark: str) -> list[Block]:
    label = "Read it and decide in Sayso" if approval.state == ApprovalState.PENDING else "Open it in Sayso"
    return [_top(approval, topic, clipped(headlines.question(approval), 500)), _footer(approval, remark, label)]


def _top(approval: Approval, topic: str, question: str) -> Block:
    # As a quotation, so that no line of the question can pass for one of Sayso's own.
    quoted = {"type": "rich_text_quote", "elements": [text(question)]}
    return rich(paragraph(text(headlines.heading(approval, topic), bold=True)), quoted)


def _footer(approval: Approval, remark: str, label: str) -> Block:
    words = "".join(f"{each}\n" for each in (remark, headlines.facts(approval)) if each)
    return rich(paragraph(text(words), link(label, headlines.url_of(approval))))


def _buttons(approval: Approval, digest: str) -> Block:
    """Slack hands a button's value back with each click, so the click is about the request as it was shown."""
    value = json.dumps([approval.workspace.name, approval.name, digest])
    labels = ("Retry the step", "Cancel the execution") if approval.kind == ApprovalKind.BLOCK else ("Approve", "Deny")
    buttons = [
        {
            "type": "button",
            "action_id": verdict,
            "value": value,
            "style": style,
            "text": {"type": "plain_text", "text": label},
        }
        for verdict, style, label in zip(("approve", "deny"), ("primary", "danger"), labels, strict=True)
    ]
    return {"type": "actions", "elements": buttons}
