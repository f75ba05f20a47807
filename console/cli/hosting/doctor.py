"""`sayso doctor`: what is wrong with a set-up, and how to mend it."""

from dataclasses import asdict

import typer

from console.cli.options import JsonFlag
from console.cli.terminal import harmless, show_json, styled

_COLOURS = {"ok": "green", "warning": "yellow", "problem": "red"}


def doctor(as_json: JsonFlag = False) -> None:
    """Check this machine and its data, changing nothing.

    Run it as the server's account, with the server's settings.
    """
    from console.operations.doctor.examination import examine

    findings = []
    for check, finding in examine():
        findings.append({"check": check} | asdict(finding))
        if not as_json:
            level = styled(f"{finding.level:<9}", _COLOURS[finding.level])
            typer.echo(f"{level}{check:<15}{harmless(finding.text)}")
            if finding.fix:
                typer.echo(f"{'':<24}{harmless(finding.fix)}")
    if as_json:
        show_json({"findings": findings})
    if any(finding["level"] == "problem" for finding in findings):
        raise typer.Exit(1)
