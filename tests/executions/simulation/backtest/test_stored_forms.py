"""What is stored of the engine's classes. Each literal here is as 0.1.0 wrote it, so none may be changed."""

import json
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import get_args

import pytest

from executions.engine.changes import RunProgram
from executions.engine.events import Admitted, AttemptEnded, AttemptUnderWay, Cancel, EngineEvent, RetryAsked
from executions.engine.result import Blocked, Failure, Restart, Result, Success
from executions.engine.snapshot import StepState
from executions.engine.states import State
from executions.engine.stored_form import Key, StoredForm, fields_of
from executions.models.snapshots import STEP_FORM
from executions.simulation.backtest import fingerprints, notes
from flows.language.contract import BoundInput, Contract, DeclaredOutput, Source
from flows.language.expressions.tree import Comparison, Constant, Contains, Logic, Name, Not, Template
from flows.language.plan import RunStep
from flows.language.program import DriveMount, Program

NOTED = [
    (
        Success({"a": "1"}, "r", "s", "f"),
        "Success",
        {"outputs": {"a": "1"}, "reason": "r", "summary": "s", "feedback": "f"},
    ),
    (Failure("r", False, {"a": "1"}), "Failure", {"reason": "r", "retryable": False, "outputs": {"a": "1"}}),
    (
        Restart("f", "r", {"a": "1"}, True),
        "Restart",
        {"feedback": "f", "reason": "r", "outputs": {"a": "1"}, "grants_attempts": True},
    ),
    (Blocked("r"), "Blocked", {"reason": "r"}),
    (Admitted(), "Admitted", {}),
    (Cancel("r"), "Cancel", {"reason": "r"}),
    (
        RetryAsked("s", "f", frozenset("ba"), True),
        "RetryAsked",
        {"step": "s", "feedback": "f", "outdated": ["a", "b"], "even_if_cancelled": True},
    ),
]
# What a key means when it is absent.
DEFAULTS = {
    "Success": {"outputs": {}, "reason": "", "summary": "", "feedback": ""},
    "Failure": {"retryable": True, "outputs": {}},
    "Restart": {"outputs": {}, "grants_attempts": False},
    "RetryAsked": {"feedback": "", "outdated": [], "even_if_cancelled": False},
}


@pytest.mark.parametrize("form", [*notes.FORMS, *fingerprints.FORMS, STEP_FORM], ids=lambda form: form.name)
def test_each_field_is_stored_or_declared_unstored(form):
    assert sorted(each.name for each in fields_of(form.kind)) == sorted([*form.keys, *form.unstored])


def test_all_that_a_note_may_hold_has_a_form():
    noted = {*get_args(EngineEvent), *get_args(Result)} - {AttemptEnded, AttemptUnderWay}
    assert {form.kind for form in notes.FORMS} == noted


@pytest.mark.parametrize(("item", "name", "data"), NOTED, ids=[name for _, name, _ in NOTED])
def test_engine_events_and_results_keep_their_form(item, name, data):
    [form] = [form for form in notes.FORMS if form.name == name]
    assert form.encode(item) == data
    assert notes.decoded([name, data]) == item
    defaults = DEFAULTS.get(name, {})
    assert form.encode(form.decode(data | defaults)) == {key: data[key] for key in data if key not in defaults}


def test_the_state_of_a_step_keeps_its_form():
    times = {"due_at": datetime(2026, 1, 2, tzinfo=UTC), "ended_at": datetime(2026, 1, 3, tzinfo=UTC)}
    counts = {"attempt": 1, "spent": 2, "rounds": 3, "events_taken": 4, "first_pass": 5, "failure_rank": 6}
    texts = {"reason": "r", "feedback": "f", "remarks": "m", "unapproved": "u"}
    others = {"outputs": {"a": "1"}, "feedback_from": {"a": 1}, "open": True, "final": True}
    step = StepState(state=State.FAILED, **times, **counts, **texts, **others)
    data = {"state": "Failed", "due_at": "2026-01-02T00:00:00+00:00", "ended_at": "2026-01-03T00:00:00+00:00"}
    data |= counts | texts | others
    assert json.loads(json.dumps(STEP_FORM.encode(step))) == data
    assert STEP_FORM.decode(data) == step

    defaults = {"state": "Pending", "outputs": {}, "feedback_from": {}, "open": False, "final": False}
    assert STEP_FORM.encode(STEP_FORM.decode(defaults | dict.fromkeys(counts, 0) | dict.fromkeys(texts, ""))) == {}


def test_a_rename_or_a_new_field_changes_nothing_stored():
    @dataclass
    class Renamed:
        why: str
        added: dict = field(default_factory=dict)

    form = StoredForm(Renamed, "Cancel", Key("reason", attribute="why"), Key("added"))
    assert form.encode(Renamed("r")) == {"reason": "r"}
    assert form.decode({"reason": "r"}) == Renamed("r")
    assert form.decode(form.encode(Renamed("r", {"a": 1}))) == Renamed("r", {"a": 1})


def test_a_digest_keeps_its_value():
    secret = Name("secrets.A", 0, 0)
    later = Logic("||", (Not(secret), Contains(secret, Constant("é")), Comparison("==", secret, Constant(None))))
    program = Program(script=Template("", ("echo ", later)), mounts=(DriveMount(drive="d", path="/d"),))
    contract = Contract(
        inputs=(BoundInput(key="a", description="é", source=Source(None, "b")),),
        outputs=(DeclaredOutput(key="c", kind="file"), DeclaredOutput(key="d", kind="directory")),
    )
    step = RunStep(id="s", program=program, contract=contract)
    digests = [
        fingerprints.Fingerprinter(each).of(RunProgram({}, "", {})) for each in (step, replace(step, contract=None))
    ]
    assert digests == ["84a1ae29ab7fbdb51dec8605", "c0e09804c67406c15d9d7af1"]
