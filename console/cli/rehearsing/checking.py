"""Running saved cases, and reporting on them to a person or to CI."""

from dataclasses import asdict, dataclass
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from xml.etree import ElementTree

from console.cli.errors import CommandError
from console.cli.rehearsing.finding import Subject, read_subject
from console.cli.rehearsing.telling import story
from console.cli.terminal import harmless, harmless_lines, show, show_json
from executions.rehearsal.cases import Case
from executions.rehearsal.judging import mismatches
from executions.rehearsal.playing import rehearse
from executions.rehearsal.record import Rehearsal
from flows.spec.plan import Plan
from flows.spec.suggestions import nearest
from flows.spec.wording import did_you_mean, listed, quoted


@dataclass(frozen=True)
class _Verdict:
    file: str
    flow: str
    name: str
    passed: bool
    mismatches: list[str]
    rehearsal: Rehearsal


def check_suites(subjects: list[Subject], only: str | None, junit: Path | None, *, as_json: bool) -> bool:
    """Returns whether every case passed."""
    verdicts = [_judge(*each) for each in _chosen(_read_all(subjects, as_json), only)]
    failed = sum(not verdict.passed for verdict in verdicts)
    if junit:
        _write_junit(verdicts, junit)
    if as_json:
        show_json({"passed": not failed, "diagnostics": [], "cases": list(map(asdict, verdicts))})
    else:
        _show(verdicts, with_path=only is not None)
        show(f"{len(verdicts) - failed} passed, {failed} failed")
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


def _judge(file: str, plan: Plan, case: Case) -> _Verdict:
    assert case.expect
    rehearsal = rehearse(plan, case)
    problems = list(mismatches(case.expect, rehearsal))
    return _Verdict(file, plan.name, case.name, not problems, problems, rehearsal)


def _show(verdicts: list[_Verdict], with_path: bool) -> None:
    for file, group in groupby(verdicts, attrgetter("file")):
        show(file)
        for verdict in group:
            if with_path:
                show(story(verdict.flow, verdict.rehearsal))
            show(f"  {'✓' if verdict.passed else '✗'} {verdict.name}")
            for problem in verdict.mismatches:
                show(f"      {problem}")


def _write_junit(verdicts: list[_Verdict], target: Path) -> None:
    root = ElementTree.Element("testsuites", _counts(verdicts))
    for file, group in groupby(verdicts, attrgetter("file")):
        cases = list(group)
        suite = ElementTree.SubElement(root, "testsuite", _counts(cases), name=harmless(file))
        for verdict in cases:
            names = {"classname": verdict.flow, "name": harmless(verdict.name), "file": harmless(file)}
            element = ElementTree.SubElement(suite, "testcase", names)
            if not verdict.passed:
                failure = ElementTree.SubElement(element, "failure", message=harmless(verdict.mismatches[0]))
                text = "\n".join([*verdict.mismatches, "", story(verdict.flow, verdict.rehearsal)])
                # XML cannot hold control characters, even escaped.
                failure.text = harmless_lines(text)
    ElementTree.indent(root)
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        ElementTree.ElementTree(root).write(target, encoding="utf-8", xml_declaration=True)
    except OSError as error:
        raise CommandError(f"Cannot write {target}: {error.strerror}.") from error


def _counts(verdicts: list[_Verdict]) -> dict[str, str]:
    return {"tests": str(len(verdicts)), "failures": str(sum(not each.passed for each in verdicts)), "errors": "0"}
