"""Asking a person from outside, with no flow.

An ask is a hidden execution of one approval step, so every rule that holds for a flow's request holds for it.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.utils import timezone

from executions.actions.access import access_approval
from executions.actions.trials import keep_hidden
from executions.content.members import ContentError, check_members, member_holding, write_out
from executions.content.store import digest_of
from executions.engine.events import Cancel
from executions.engine.states import ApprovalState
from executions.files.paths import flow_folder
from executions.models import Approval, Execution
from executions.store.creation import create_execution
from executions.store.transition import begin_transition
from flows.base.errors import ConflictError, ForbiddenError, InvalidError, TooLargeError, TooOftenError
from flows.base.write import check_disk_is_not_full, write
from flows.compiled import read_source
from flows.definitions.pins import pin_versions
from flows.language.json_values import MAX_ASKED_FILE_BYTES, compact
from flows.language.plan import MAX_INPUT_BYTES
from flows.language.text import is_storable
from flows.models import ASK, Version
from flows.workspaces import audit
from flows.workspaces.models import Member
from flows.workspaces.people import check_approvers
from flows.workspaces.roles import Role

# Each is for one account in one workspace.
MOST_OPEN, MOST_A_MINUTE = 1000, 1000


@dataclass(frozen=True)
class Ask:
    target: str
    details: Mapping[str, str]
    labels: Mapping[str, str]
    files: Mapping[str, bytes]
    # Fields of an approval step, as a flow would write them.
    terms: Mapping[str, Any]


def ask(member: Member, asked: Ask, idempotency_key: str = "") -> Approval:
    """Open a request, or return the one that this key has already opened."""
    source = _source(_within_token(member, asked.terms), len(asked.files))
    inputs = _inputs(asked) | {"digest": _digest(asked, source)}
    token_id = member.token and member.token.pk
    # No header holds a line end, so the key of a flow's start cannot be one of these.
    key = idempotency_key and "ask\n" + digest_of(json.dumps([member.user_id, token_id, idempotency_key]))
    with write(member.workspace_id):
        if key and (earlier := member.workspace.executions.filter(idempotency_key=key).first()):
            if earlier.inputs != inputs:
                raise ConflictError(f"This Idempotency-Key has already asked {earlier.name}, which is another request.")
            return access_approval(member, earlier.name)
        _check_room(member)
        version = keep_hidden(member, ASK, digest_of(source)[-40:], source)
        execution = _create(member, version, inputs, key)
        write_out((member_holding(content, path) for path, content in asked.files.items()), flow_folder(execution))
        with begin_transition(execution.pk, member.user) as transition:
            transition.apply()
        if not Approval.objects.filter(attempt__execution=execution).update(token=member.token):
            raise InvalidError(transition.execution.reason.removeprefix("Step 'ask' failed. "))
        detail = {"question": asked.target, "details": asked.details, "token": member.token and member.token.name}
        audit.record(member.workspace, member.user, "approval.ask", execution.name, detail)
    return access_approval(member, execution.name)


def cancel_ask(member: Member, name: str) -> None:
    """Withdraw a request. Doing so twice is harmless."""
    approval = access_approval(member, name)
    execution = approval.attempt.execution
    if not approval.is_ask:
        raise ConflictError(f"This request belongs to {execution.name}. Cancel that execution, or deny the request.")
    if not may_cancel(member, approval):
        raise ForbiddenError("Only the account that asked, or an editor, can withdraw a request.")
    with begin_transition(execution.pk, member.user) as transition:
        approval.refresh_from_db(fields=["state"])
        if approval.state == ApprovalState.PENDING:
            transition.apply(Cancel(f"Withdrawn by {member.user.username}."))
            audit.record(member.workspace, member.user, "approval.cancel", name)
    if approval.state not in (ApprovalState.PENDING, ApprovalState.CANCELLED):
        raise ConflictError(f"This request is already {approval.state.lower()}.")


def may_cancel(member: Member, approval: Approval) -> bool:
    return member.has_role(Role.EDITOR) or approval.attempt.execution.started_by_id == member.user_id


def _within_token(member: Member, terms: Mapping[str, Any]) -> Mapping[str, Any]:
    named = {*terms.get("approvers", ()), *(each for level in terms.get("escalate", ()) for each in level["to"])}
    check_approvers([*sorted(named), *terms.get("exclude", ())])
    if not (member.token and (fixed := member.token.approvers)):
        # A lookup that found no manager must not open the request to every editor.
        if terms.get("approvers") == []:
            raise InvalidError("`approvers` is empty. Name someone, or leave it out to ask editors and admins.")
        return terms
    if others := named.difference(fixed):
        raise ForbiddenError(f"This token asks only {', '.join(fixed)}, so it cannot name {min(others)[:160]}.")
    return {**terms, "approvers": terms.get("approvers") or fixed}


def _source(terms: Mapping[str, Any], file_count: int) -> str:
    """The flow of all asks with these terms. What differs from one to the next is an input, and so is never code."""
    files = [f"file_{n}" for n in range(file_count)]
    step = {"id": "ask", "kind": "approval", "target": "${{ inputs.target }}", **terms}
    step["files"] = [f"${{{{ inputs.{name} }}}}" for name in files]
    if (seconds := terms.get("wait_seconds", 60)) < 60:
        # A caller that holds a tool call may have less time than the least that a flow can give.
        step |= {"wait_seconds": 60, "timeout_seconds": seconds}
    spec = {"inputs": [{"name": name} for name in ("target", "details", "labels", "digest", *files)], "steps": [step]}
    source = compact({"metadata": {"name": "ask"}, "spec": spec})
    if len(source.encode(errors="replace")) > MAX_INPUT_BYTES:
        raise TooLargeError("A request's approvers and form may take 64 KiB together.")
    if errors := [each for each in read_source(source, "Flow").diagnostics if each.severity == "error"]:
        raise InvalidError(errors[0].message)
    return source


def _inputs(asked: Ask) -> dict[str, str]:
    if not asked.target.strip():
        raise InvalidError("`target` is the question, and cannot be blank.")
    inputs = {"target": asked.target, "details": compact(dict(asked.details)), "labels": compact(dict(asked.labels))}
    for name, text in inputs.items():
        if not is_storable(text):
            raise InvalidError(f"`{name}` holds a NUL or invalid Unicode.")
        if len(text.encode()) > MAX_INPUT_BYTES:
            raise TooLargeError(f"`{name}` is over the limit of 64 KiB. Send long text as a file.")
    if sum(map(len, asked.files.values())) > MAX_ASKED_FILE_BYTES:
        raise TooLargeError(f"A request's files may take {MAX_ASKED_FILE_BYTES >> 20} MiB together.")
    try:
        check_members([member_holding(content, path) for path, content in asked.files.items()])
    except ContentError as error:
        raise InvalidError(f"The files cannot be taken. {error}") from None
    return inputs | {f"file_{n}": path for n, path in enumerate(asked.files)}


def _digest(asked: Ask, source: str) -> str:
    """Covers what the other inputs do not, so that equal inputs mean the same request."""
    return digest_of(json.dumps([source, *map(digest_of, asked.files.values())]))


def _check_room(member: Member) -> None:
    check_disk_is_not_full()
    own = member.workspace.executions.filter(started_by=member.user, is_ask=True)
    if own.filter(created_at__gt=timezone.now() - timedelta(minutes=1)).count() >= MOST_A_MINUTE:
        raise TooOftenError(f"An account may ask {MOST_A_MINUTE:,} times a minute. Try again in a minute.", 60)
    if own.filter(finished_at=None).count() >= MOST_OPEN:
        raise TooOftenError(f"This account has {MOST_OPEN:,} open requests, which is the limit. Withdraw some.", 60)


def _create(member: Member, version: Version, inputs: Mapping[str, str], key: str) -> Execution:
    execution = Execution(
        workspace=member.workspace,
        flow=version.definition,
        version=version,
        started_by=member.user,
        idempotency_key=key or None,
        pins=pin_versions(member.workspace, version),
        is_ask=True,
    )
    create_execution(execution, inputs)
    return execution
