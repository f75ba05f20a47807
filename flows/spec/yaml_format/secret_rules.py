"""Where a secret may be read: only in a value of `env`, from which it reaches no stored command or prompt."""

from collections.abc import Iterator

from flows.spec.documents import Reference
from flows.spec.names import SECRET_NAME, SECRET_RULE
from flows.spec.program import SECRETS
from flows.spec.report import Place, Report
from flows.spec.yaml_format.checked import Checked
from flows.spec.yaml_format.inside_text import locate
from flows.spec.yaml_format.name_rules import names_read


def check_secrets(report: Report, spec: Checked) -> Iterator[Reference]:
    """Reports each misplaced secret, and gives the others."""
    programs = (spec, *(step["template"] for step in spec["steps"].items))
    allowed = {id(value) for program in programs for value in program["env"].fields.values()}
    for field in (each for each in spec.walk() if isinstance(each.data, str) and SECRETS in each.data):
        for name in names_read(field.value):
            if name.path.startswith(SECRETS):
                place = locate(report.source, field.scalar, name.start, name.end)
                yield from _check_use(report, name.path.removeprefix(SECRETS), place, id(field) in allowed)


def _check_use(report: Report, name: str, place: Place, is_in_env: bool) -> Iterator[Reference]:
    if not SECRET_NAME.fullmatch(name):
        report.error("bad-name", SECRET_RULE, place)
    elif not is_in_env:
        message = (
            f"A secret can be read only in `env`. Set `{name}: ${{{{ secrets.{name} }}}}` there, and use `${name}`."
        )
        report.error("misplaced-secret", message, place)
    else:
        yield Reference(kind="Secret", name=name, version=None, span=report.span(place))
