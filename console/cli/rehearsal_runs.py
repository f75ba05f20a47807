"""Running one rehearsal from options, or the saved cases, and reporting to a person or to CI."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from console.cli.case_files import Subject, read_subject
from console.cli.following import output_lines, state_line
from console.cli.terminal import harmless, harmless_lines, show, show_json
from executions.engine.states import ENDED, State
from executions.simulation.rehearsal.cases import Case
from executions.simulation.rehearsal.expectations import mismatches
from executions.simulation.rehearsal.playing import rehearse
from executions.simulation.rehearsal.reading import case_from
from executions.simulation.rehearsal.record import Moment, Rehearsal
from flows.base.errors import CommandError
from flows.language.plan import ApprovalStep, Plan
from flows.language.preview import detail_lines
from flows.language.suggestions import nearest
from flows.language.wording import did_you_mean, listed, quoted

_GIVE_OUTPUTS = ("succeed", "restart", "arrive", "approve")

_MARGIN = " " * 13


def rehearse_once(
    plan: Plan,
    inputs: Mapping[str, str],
    variables: Mapping[str, str],
    results: Mapping[str, str],
    outputs: Mapping[str, str],
    *,
    as_json: bool,
) -> bool:
    """Rehearse once, as the options say. Returns whether the execution succeeded."""
    case = {"inputs": inputs, "vars": variables, "steps": _scripted_attempts(plan, results, outputs)}
    rehearsal = rehearse(plan, case_from(case, plan))
    if as_json:
        show_json(asdict(rehearsal))
    else:
        show(rehearsal_text(plan.name, rehearsal))
    return rehearsal.state is State.SUCCEEDED


def _scripted_attempts(
    plan: Plan, results: Mapping[str, str], outputs: Mapping[str, str]
) -> dict[str, list[dict[str, Any]]]:
    steps: dict[str, list[dict[str, Any]]] = {
        step: [{"result": result.strip().lower()} for result in listed.split(",")] for step, listed in results.items()
    }
    for name, value in outputs.items():
        step, _, key = name.rpartition(".")
        if not step:
            raise CommandError(f"--output takes STEP.KEY=VALUE, and {name[:64]!r} names no step.")
        attempts = steps.setdefault(step, [{}])
        field = "fields" if isinstance(plan.by_id.get(step), ApprovalStep) else "outputs"
        # If no attempt can take it, the last one does, and the reader says what is wrong with that.
        for attempt in [each for each in attempts if each.get("result", "succeed") in _GIVE_OUTPUTS] or attempts[-1:]:
            if key == "json" and step in plan.json_reads:
                attempt["json"] = value
            else:
                attempt.setdefault(field, {})[key] = value
    return steps


@dataclass(frozen=True)
class _CaseResult:
    file: str
    flow: str
    name: str
    passed: bool
    mismatches: list[str]
    rehearsal: Rehearsal


def check_suites(subjects: list[Subject], only: str | None, junit: Path | None, *, as_json: bool) -> bool:
    """Run the saved cases. Returns whether every case passed."""
    results = [_check_case(*each) for each in _chosen(_read_all(subjects, as_json), only)]
    failed = sum(not result.passed for result in results)
    if junit:
        _write_junit(results, junit)
    if as_json:
        show_json({"passed": not failed, "diagnostics": [], "cases": list(map(asdict, results))})
    else:
        _show(results, with_path=only is not None)
        show(f"{len(results) - failed} passed, {failed} failed")
    return not failed


def _read_all(subjects: list[Subject], as_json: bool) -> list[tuple[str, Plan, Case]]:
    read = [(subject.plan, *read_subject(subject)) for subject in subjects]
    for _, _, file in read:
        file.print_diagnostics()
    if broken := [file.name for _, _, file in read if not file.reading.valid]:
        if as_json:
            diagnostics = [found for _, _, file in read for found in file.diagnostics()]
            show_json({"passed": False, "diagnostics": diagnostics, "cases": []})
        raise CommandError(f"Not valid: {', '.join(broken)}. Nothing was rehearsed.")
    return [(file.name, plan, case) for plan, cases, file in read for case in cases]


def _chosen(cases: list[tuple[str, Plan, Case]], only: str | None) -> list[tuple[str, Plan, Case]]:
    names = [case.name for _, _, case in cases]
    if only is not None and only not in names:
        advice = did_you_mean(nearest(only, names), f"Choose {listed(names)}.")
        raise CommandError(f"There is no case {quoted(only)}. {advice}")
    return [each for each in cases if only in (None, each[2].name)]


def _check_case(file: str, plan: Plan, case: Case) -> _CaseResult:
    assert case.expect
    rehearsal = rehearse(plan, case)
    problems = list(mismatches(case.expect, rehearsal))
    return _CaseResult(file, plan.name, case.name, not problems, problems, rehearsal)


def _show(results: list[_CaseResult], with_path: bool) -> None:
    for file, group in groupby(results, attrgetter("file")):
        show(file)
        for result in group:
            if with_path:
                show(rehearsal_text(result.flow, result.rehearsal))
            show(f"  {'✓' if result.passed else '✗'} {result.name}")
            for problem in result.mismatches:
                show(f"      {problem}")


def _write_junit(results: list[_CaseResult], target: Path) -> None:
    root = ElementTree.Element("testsuites", _counts(results))
    for file, group in groupby(results, attrgetter("file")):
        cases = list(group)
        suite = ElementTree.SubElement(root, "testsuite", _counts(cases), name=harmless(file))
        for result in cases:
            names = {"classname": result.flow, "name": harmless(result.name), "file": harmless(file)}
            element = ElementTree.SubElement(suite, "testcase", names)
            if not result.passed:
                failure = ElementTree.SubElement(element, "failure", message=harmless(result.mismatches[0]))
                text = "\n".join([*result.mismatches, "", rehearsal_text(result.flow, result.rehearsal)])
                # XML cannot hold control characters, even escaped.
                failure.text = harmless_lines(text)
    ElementTree.indent(root)
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        ElementTree.ElementTree(root).write(target, encoding="utf-8", xml_declaration=True)
    except OSError as error:
        raise CommandError(f"Cannot write {target}: {error.strerror}.") from error


def _counts(results: list[_CaseResult]) -> dict[str, str]:
    return {
        "tests": str(len(results)),
        "failures": str(sum(not each.passed for each in results)),
        "errors": "0",
    }


def rehearsal_text(flow: str, rehearsal: Rehearsal) -> str:
    lines = [line for moment in rehearsal.path for line in _moment_text(moment, rehearsal)]
    lines.append(
        f"{_clock(rehearsal.seconds)}  {state_line(flow, rehearsal.state, rehearsal.halt or rehearsal.reason)}"
    )
    lines += output_lines(rehearsal.outputs)
    if unset := [f"{id}.{key}" for id, step in rehearsal.steps.items() for key in step.unset]:
        lines.append(f"Not set, and so read as null: {', '.join(unset)}")
    return "\n".join(lines)


def _moment_text(moment: Moment, rehearsal: Rehearsal) -> Iterator[str]:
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
