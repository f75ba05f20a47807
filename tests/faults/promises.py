"""What must hold after any faults. Each promise yields what broke it."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

from executions.worker.programs.processes import pids_with_variable
from tests.faults.witness import PAY, Run, Witness
from tests.faults.workload import KINDS, MANY, PAYMENTS, Ticket

# Why a program that succeeded may count as failed: its result never reached the database.
_RESULT_LOST = ("Lost: ", "Sayso was shut down", "No space left")


@dataclass
class Evidence:
    tickets: list[Ticket]
    witness: Witness
    # By name, as the API gives them once they have ended.
    executions: dict[str, dict]
    # Each run that is on record as a success, with its log, where those have travelled.
    logs: list[tuple[Run, str]] = field(default_factory=list)
    cut_short: Sequence[str] = ()

    def __post_init__(self):
        self.by_step = defaultdict(list)
        for run in self.witness.runs:
            self.by_step[run.execution, run.step].append(run)
        self._payments = defaultdict(list)
        for execution in self.executions.values():
            if PAY in execution["steps"]:
                self._payments[execution["spec"]["inputs"]["ticket"]] += _as_run(execution["steps"][PAY]["attempts"])

    def payments(self, ticket):
        """The stored attempts of its approved step, in whichever executions."""
        return self._payments[ticket.id]

    def due_state(self, ticket):
        return "Failed" if any(each["state"] == "Failed" for each in self.payments(ticket)) else KINDS[ticket.kind][1]

    def stored(self, run):
        step = self.executions.get(run.execution, {}).get("steps", {}).get(run.step, {})
        return next((each for each in step.get("attempts", ()) if each["n"] == run.attempt), None)

    def last_steps(self, ticket):
        return self.by_step[ticket.execution, "last"]

    def repeated_after_success(self):
        return [run for runs in self.by_step.values() for run in runs[:-1] if run.succeeded]


def _as_run(attempts):
    """A lost attempt, and the one that took its late result, are one run."""
    late = {each["n"] - 1 for each in attempts if "delivered late" in each["reason"]}
    return [each for each in attempts if each["n"] not in late]


def all_that_was_accepted_is_kept(evidence):
    """And nothing was started twice by a repeated request."""
    roots = [each for each in evidence.executions.values() if not each["spec"]["parent"]]
    starts = Counter(each["spec"]["inputs"]["ticket"] for each in roots)
    for ticket in evidence.tickets:
        if starts[ticket.id] != 1:
            yield f"{ticket} has {starts[ticket.id]} executions"
        if evidence.due_state(ticket) == "Succeeded" and not any(run.succeeded for run in evidence.last_steps(ticket)):
            yield f"{ticket} never ran its last step"
        handed = [run.saw for run in evidence.last_steps(ticket)]
        if ticket.kind in ("event", "keyed") and any(each != [f"event={ticket.id}"] for each in handed):
            yield f"{ticket} was not handed its event"
    minutes = Counter(each["status"]["created_at"][:16] for each in roots if each["spec"]["flow"] == "clock")
    yield from (
        f"the schedule started {count} executions at {minute}" for minute, count in minutes.items() if count > 1
    )


def every_execution_ends_as_it_should(evidence):
    for ticket in evidence.tickets:
        status = evidence.executions.get(ticket.execution, {}).get("status")
        if not status or status["state"] != evidence.due_state(ticket):
            yield f"{ticket} has the status {status}"


def no_attempt_runs_twice(evidence):
    times = Counter(map(str, evidence.witness.runs))
    yield from (f"{run} ran {count} times" for run, count in times.items() if count > 1)
    for run in evidence.witness.runs:
        if not (evidence.stored(run) or {}).get("started_at"):
            yield f"{run} ran with no claim"
        for other in run.beside:
            if (other.execution, other.step) == (run.execution, run.step):
                yield f"{run} began while attempt {other.attempt} still ran"


def no_finished_step_runs_again(evidence):
    for run in evidence.witness.runs:
        for step, _, attempt in (each.partition("=") for each in run.saw):
            earlier = evidence.by_step.get((run.execution, step))
            if earlier and not (earlier[-1].succeeded and str(earlier[-1].attempt) == attempt):
                yield f"{run} went on from attempt {attempt} of {step}, whose last run was {earlier[-1]}"
    for run in evidence.repeated_after_success():
        if not any(cause in (reason := (evidence.stored(run) or {}).get("reason", "")) for cause in _RESULT_LOST):
            yield f"{run} succeeded, and its step ran again: {reason!r}"


def nothing_runs_past_an_approval_or_a_cancel(evidence):
    for ticket in evidence.tickets:
        # A child's last step counts too.
        for run in (each for each in evidence.witness.by_ticket[ticket.id] if each.step == "last"):
            if evidence.due_state(ticket) != "Succeeded" or run.began < (ticket.allowed_at or 0):
                yield f"{run} ran, though it was {ticket.kind}"
        ended = evidence.executions.get(ticket.execution, {}).get("status", {}).get("finished_at")
        for run in (each for each in evidence.witness.by_ticket[ticket.id] if each.execution == ticket.execution):
            claimed = (evidence.stored(run) or {}).get("started_at")
            if ended and claimed and datetime.fromisoformat(claimed) > datetime.fromisoformat(ended):
                yield f"{run} was claimed after {ticket.execution} had ended"
            if claimed and ticket.paused[0] < datetime.fromisoformat(claimed).timestamp() < ticket.paused[1]:
                yield f"{run} was claimed while {ticket.execution} was paused"


def no_approved_step_starts_twice(evidence):
    """Unless it states a `retry`, which a payment does not."""
    for ticket in (each for each in evidence.tickets if each.kind in PAYMENTS):
        runs = [run for run in evidence.witness.by_ticket[ticket.id] if run.step == PAY]
        attempts = evidence.payments(ticket)
        if len(runs) > 1 or len(attempts) != 1:
            yield f"{ticket} started {len(runs)} payments, in {len(attempts)} attempts"
        yield from (f"{run} began before it was approved" for run in runs if run.began < ticket.allowed_at)
        for attempt in attempts:
            if attempt["state"] == "Succeeded" and not any(run.succeeded for run in runs):
                yield f"{ticket} counts as paid, and was not"
            if "Lost" in attempt["reason"] and "unknown" not in attempt["reason"]:
                yield f"{ticket} does not say that its outcome is unknown: {attempt['reason']!r}"


def fan_outs_and_queues_keep_their_counts(evidence):
    kinds = {ticket.id: ticket.kind for ticket in evidence.tickets}
    for ticket in (each for each in evidence.tickets if each.kind == "each"):
        if len(children := {run.execution for run in evidence.witness.by_ticket[ticket.id] if run.step == "item"}) != 3:
            yield f"{ticket} ran its three items as {sorted(children)}"
    for ticket in (each for each in evidence.tickets if each.kind == "items"):
        done = {run.step for run in evidence.witness.by_ticket[ticket.id] if run.succeeded}
        if missing := {f"{MANY}.{n}" for n in (1, 2, 3)} - done:
            yield f"{ticket} never ran {sorted(missing)}"
    in_turn = [run.execution for run in evidence.witness.runs if kinds.get(run.ticket) == "queued"]
    turns = Counter(name for name, _ in itertools.groupby(in_turn))
    yield from (f"{name} did not have its turn to itself" for name, count in turns.items() if count > 1)


def files_and_logs_arrive_whole(evidence):
    """Each program writes to its log and to a file, which the steps after it look for."""
    for run, log in evidence.logs:
        if log != "".join(f"Attempt {run.attempt}, line {n}\n" for n in (1, 2)):
            yield f"{run} has the log {log!r}"
    for run in evidence.witness.runs:
        yield from (f"{run} did not find the file of {each}" for each in run.saw if each.startswith("lacks:"))


def a_step_outlasts_a_brief_partition(evidence):
    yield from (f"the payment of {execution} was lost" for execution in evidence.cut_short)


def no_process_is_left(evidence):
    yield from (f"{run} still runs" for run in evidence.witness.alive())
    yield from (f"process {pid} is left" for pid in pids_with_variable(f"WITNESS={evidence.witness.place}"))


PROMISES = [
    all_that_was_accepted_is_kept,
    every_execution_ends_as_it_should,
    no_attempt_runs_twice,
    no_finished_step_runs_again,
    nothing_runs_past_an_approval_or_a_cancel,
    no_approved_step_starts_twice,
    fan_outs_and_queues_keep_their_counts,
    no_process_is_left,
]
FOR_RUNNERS = [files_and_logs_arrive_whole, a_step_outlasts_a_brief_partition]
