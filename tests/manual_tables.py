"""The manual's tables of fields, functions and commands, made from the code. `make manual` writes them.

A page asks for a table with `<!-- table: NAME -->`. What follows, up to `<!-- end -->`, is replaced.
"""

import json
import re
from collections import Counter
from dataclasses import replace
from functools import cache

import typer

from console.cli.commands import build_app
from flows.language.assistance.forms import summary_of
from flows.language.expressions.functions import FUNCTIONS
from flows.language.toml_format import language as toml
from flows.language.wording import in_words, listed
from flows.language.yaml_format import language as yaml
from flows.language.yaml_format.shapes import Boolean, Choice, ListOf, MapOf, Name, Number, Record, Text, TextOr
from tests.support.manual import PAGES

_PLACE = re.compile(r"(<!-- table: (.+?) -->\n).*?(<!-- end -->)", re.DOTALL)
# These are not unfolded in the table of the field that holds them.
_OWN_TABLES = (yaml.INPUT, yaml.FORM_FIELD, yaml.TRIGGER, yaml.FLOW_SPEC)
# An option that this many commands have is explained once, in a table of its own.
_SHARED_BY = 3


def refreshed(text):
    return _PLACE.sub(lambda place: f"{place[1]}\n{tables()[place[2]]}\n\n{place[3]}", text)


@cache
def tables():
    def fields(rows):
        return _table(("Field", "Value", "Meaning"), rows)

    kinds = yaml.STEP.by_kind
    common = yaml.STEP.common.fields
    # A field that most kinds have is listed once, with those kinds.
    of_kinds = [field for record in kinds.values() for field in record.fields]
    several = [field for field in kinds["run"].fields if of_kinds.count(field) > 2 and field not in common]
    return {
        "document": fields(_yaml_rows(yaml.DOCUMENT.by_kind["Flow"].fields)),
        "flow": fields(_yaml_rows(yaml.FLOW_SPEC.fields)),
        "input": fields(_yaml_rows(yaml.INPUT.fields)),
        "trigger": fields(_yaml_rows(yaml.TRIGGER.fields)),
        "agent": fields(_yaml_rows(yaml.AGENT_SPEC.fields)),
        "every step": fields(_yaml_rows(common)),
        "some steps": _table(
            ("Field", "Value", "Meaning", "Kinds"),
            [
                (*row, ", ".join(kind for kind in kinds if field in kinds[kind].fields))
                for field in several
                for row in _yaml_rows([field])
            ],
        ),
        **{
            f"{kind} step": fields(_yaml_rows(each for each in record.fields if each not in (*common, *several)))
            for kind, record in kinds.items()
        },
        "functions": _table(("Function", "Gives"), [(f"`{each.signature}`", each.help) for each in FUNCTIONS.values()]),
        "TOML flow": fields(_toml_rows(toml.FLOW)),
        "TOML node": fields(_toml_rows(toml.NODE)),
        **_command_tables(),
    }


def _table(headings, rows):
    lines = ("| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |" for row in (headings, *rows))
    return "\n".join([next(lines), "|---" * len(headings) + "|", *lines])


def _yaml_rows(fields, prefix=""):
    for field in fields:
        shape, path = field.shape, prefix + field.name
        # How a name is spelt is told where it is given, not where it is used.
        rule = f" {shape.rule}" if isinstance(shape, Name) and field.name in ("id", "name") else ""
        yield f"`{path}`", _yaml_value(field), field.help + rule
        match shape:
            case (Record() as inner) | TextOr(record=inner) if inner not in _OWN_TABLES:
                yield from _yaml_rows(inner.fields, f"{path}.")
            case ListOf(item=Record() as inner) if inner not in _OWN_TABLES:
                yield from _yaml_rows(inner.fields, f"{path}[].")


def _yaml_value(field):
    shape, default = field.shape, field.default
    match shape:
        case Choice(values):
            value = listed(values)
        case Number(least, most, unit="seconds"):
            value = f"{in_words(least) if least else 0} to {in_words(most)}"
        case Number(unit="bytes"):
            value = "bytes"
        case ListOf(item=item, max_items=most):
            noun = "templates" if isinstance(item, Text) and item.syntax == "template" else "items"
            value = f"list of up to {most} {noun}" if most else "list" + " of templates" * (noun == "templates")
        case MapOf(value=Text(syntax="template")):
            value = "map of templates"
        case Boolean(only=ListOf(max_items=most)):
            value = f"true, false or a list of up to {most}"
        case Text(max_bytes=int(most), syntax="literal"):
            value = f"text of up to {most // 1024} KiB" if most % 1024 == 0 else f"text of up to {most} bytes"
        case _:
            value = summary_of(replace(field, required=False, default=None))
    written = default if isinstance(default, str) else json.dumps(default)
    return value + ("; required" if field.required else "" if default is None else f"; default `{written}`")


def _toml_rows(record, prefix=""):
    for name, field in record.fields.items():
        shape, path = field.shape, prefix + name
        if name != "description":
            yield f"`{path}`", _toml_value(shape) + "; required" * field.required, field.help
        match shape:
            case toml.Record():
                yield from _toml_rows(shape, f"{path}.")
            case toml.MapOf(entry=toml.Record() as inner) if inner is not toml.NODE:
                yield from _toml_rows(inner, f"{path}.KEY.")


def _toml_value(shape):
    match shape:
        case toml.Text(choices=choices) if choices:
            return listed(choices)
        case toml.ListOf(item=item):
            return f"list of {_toml_value(item)}"
        case toml.Count(least=least, most=most):
            return f"{least} to {most:,}"
    return shape.noun.removeprefix("a ").removesuffix(" in quotes")


def _command_tables():
    panels = {}
    for name, top in typer.main.get_command(build_app()).commands.items():
        panels.setdefault(top.rich_help_panel, []).extend(_commands(name, top))
    # Some commands have two names, with one help.
    first_named = {command.help: name for panel in reversed(panels.values()) for name, command in reversed(panel)}
    uses = Counter(
        option
        for panel in panels.values()
        for name, command in panel
        if first_named[command.help] == name
        for option in _options(command)
    )
    shared = [option for option, count in uses.items() if count >= _SHARED_BY]

    def row(name, command):
        usage = " ".join([name, *(_argument(each) for each in command.params if each.param_type_name == "argument")])
        if first_named[command.help] != name:
            return f"`{usage}`", f"The same as `{first_named[command.help]}`."
        options = _options(command)
        lines = [" ".join(command.help.split())]
        lines += [f"`{written}`: {help}" for written, help in options if (written, help) not in shared]
        if names := [f"`{written.split()[0].rstrip(',')}`" for written, help in options if (written, help) in shared]:
            lines.append(f"Shared: {', '.join(names)}")
        return f"`{usage}`", "<br>".join(lines)

    found = {title: _table(("`sayso …`", "Does"), [row(*each) for each in panel]) for title, panel in panels.items()}
    return found | {"shared options": _table(("Option", "Meaning"), [(f"`{each}`", help) for each, help in shared])}


def _commands(name, command):
    if not hasattr(command, "commands"):
        return [(name, command)]
    return [each for word, inner in command.commands.items() for each in _commands(f"{name} {word}", inner)]


def _argument(argument):
    written = argument.metavar or argument.name.upper()
    return written if argument.required or written.startswith("[") else f"[{written}]"


def _options(command):
    return [_option(each) for each in command.params if each.param_type_name == "option"]


def _option(option):
    value = option.metavar or "|".join(getattr(option.type, "choices", ()))
    default = getattr(option.default, "value", option.default)
    note = " Required." if option.required else f" Default: `{default}`." if default and option.show_default else ""
    return f"{', '.join(option.opts)} {value}".strip(), option.help + note


if __name__ == "__main__":
    for page in PAGES:
        page.write_text(refreshed(page.read_text(encoding="utf-8")), encoding="utf-8")
