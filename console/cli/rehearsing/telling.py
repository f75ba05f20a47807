"""A rehearsal as text: its path, with what each attempt was given."""

from collections.abc import Iterator

from console.cli.excerpts import detail_lines
from console.cli.progress.states import output_lines, state_line
from executions.engine.states import ENDED
from executions.rehearsal.record import Moment, Rehearsal

_MARGIN = " " * 13


def story(flow: str, rehearsal: Rehearsal) -> str:
    lines = [line for moment in rehearsal.path for line in _told(moment, rehearsal)]
    lines.append(
        f"{_clock(rehearsal.seconds)}  {state_line(flow, rehearsal.state, rehearsal.halt or rehearsal.reason)}"
    )
    lines += output_lines(rehearsal.outputs)
    if unset := [f"{id}.{key}" for id, step in rehearsal.steps.items() for key in step.unset]:
        lines.append(f"Not set, and so read as null: {', '.join(unset)}")
    return "\n".join(lines)


def _told(moment: Moment, rehearsal: Rehearsal) -> Iterator[str]:
    attempts = rehearsal.steps[moment.step].attempts
    label = f"{moment.step} #{moment.attempt}" if moment.attempt and len(attempts) > 1 else moment.step
    yield f"{_clock(moment.at)}  {state_line(label, moment.state, moment.reason)}"
    if moment.attempt is None:
        return
    attempt = attempts[moment.attempt - 1]
    if moment.state in ENDED:
        yield from (f"{_MARGIN}{key}={value}" for key, value in attempt.outputs.items() if value)
    elif moment.attempt == 1 or attempt.details != attempts[moment.attempt - 2].details:
        yield from detail_lines(attempt.details, _MARGIN)


def _clock(seconds: int) -> str:
    minutes, second = divmod(seconds, 60)
    return f"{minutes // 60:>3}:{minutes % 60:02}:{second:02}"
