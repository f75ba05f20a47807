"""The rules between the fields of an agent."""

from collections.abc import Iterator

from flows.language.agents import SET_OUTPUT, SHELL, one_by_one
from flows.language.documents import Reference
from flows.language.names import MODEL_NAME, RESOURCE_NAME
from flows.language.output_schemas import schema_problem
from flows.language.patterns import excess_of, pattern_problem
from flows.language.report import Report
from flows.language.suggestions import nearest
from flows.language.wording import did_you_mean, listed, quoted
from flows.language.yaml_format.checked import Checked
from flows.language.yaml_format.doubts import doubt_env
from flows.language.yaml_format.json_fields import json_text
from flows.language.yaml_format.program_rules import check_command

_ONLY_WITH_MODEL = ("instructions", "tools", "mcp_servers", "approve_tools", "approvers", "budget")


def check_agent(report: Report, spec: Checked) -> None:
    if spec.value is None:
        return
    if "model" in spec and "command" in spec:
        report.error("conflicting-fields", "An agent has a `model` or a `command`, not both.", spec["command"].heading)
    elif "model" in spec:
        _check_model_agent(report, spec)
    elif "command" in spec:
        _check_command_agent(report, spec)
    else:
        report.error("missing-field", "There is nothing to ask. Add a `model` or a `command`.", spec.heading)
    doubt_env(report, spec["env"])
    if (schema := spec["output_schema"]).value is not None and (flaw := schema_problem(json_text(schema.value))):
        report.error("bad-schema", f"This JSON Schema cannot be used. {flaw}", schema.heading)
    for pattern in _patterns_in(spec):
        if problem := pattern_problem(pattern.value):
            report.error("bad-pattern", f"This pattern cannot be used: {problem}.", pattern.node)


def count_patterns(report: Report, spec: Checked, in_file: list[str]) -> None:
    """Add this document's patterns to those of its file, and stop before too many are compiled."""
    asked = (*spec["inputs"].items, *(field for step in spec["steps"].items for field in step["fields"].items))
    if own := [*_patterns_in(spec), *(each["pattern"] for each in asked if each["pattern"].value)]:
        in_file += (pattern.value for pattern in own)
        if excess := excess_of(in_file):
            place = spec["guardrails"] if "guardrails" in spec else own[-1]
            report.stop("too-large", f"The file has {excess}. Use fewer.", place.heading)


def agent_references(report: Report, spec: Checked) -> Iterator[Reference]:
    model = spec["model"]
    if model.value and MODEL_NAME.fullmatch(model.value):
        yield Reference(kind="Provider", name=model.value.partition("/")[0], version=None, span=report.span(model.node))
    for server in spec["mcp_servers"].items:
        if server.value and RESOURCE_NAME.fullmatch(server.value):
            yield Reference(kind="MCP-server", name=server.value, version=None, span=report.span(server.node))


def _patterns_in(spec: Checked) -> list[Checked]:
    return [each for field in spec["guardrails"].fields.values() for each in field.items if each.value is not None]


def _check_command_agent(report: Report, spec: Checked) -> None:
    check_command(report, spec["command"])
    for field in (*(spec[name] for name in _ONLY_WITH_MODEL), spec["guardrails"]["deny_tool_args"]):
        if field.key:
            message = (
                f"{quoted(field.key.text)} cannot hold for an agent that is a `command`. "
                "Remove it, and set up the program itself."
            )
            report.error("conflicting-fields", message, field.key)


def _check_model_agent(report: Report, spec: Checked) -> None:
    if "env" in spec:
        message = "An agent with a `model` has no `env`, since the model could read it. Give secrets to an MCP server."
        report.error("conflicting-fields", message, spec["env"].heading)
    tools, servers = spec.value["tools"], spec.value["mcp_servers"]
    if tools is None or servers is None or None in (*tools, *servers):
        return
    for name in ("image", "network"):
        if name in spec and SHELL not in tools:
            message = f"`{name}` applies only to the `shell` tool, which this agent does not have. Remove it."
            report.error("conflicting-fields", message, spec[name].heading)
    known = list(dict.fromkeys((*tools, *one_by_one(tools), SET_OUTPUT, *servers)))
    for item in spec["approve_tools"].items:
        if item.value is not None and not _is_known(item.value, known, servers):
            advice = did_you_mean(nearest(item.value, known), f"Use {listed(known)}.")
            report.error("unknown-tool", f"This agent has no tool {quoted(item.value)}. {advice}", item.node)


def _is_known(name: str, known: list[str], servers: tuple[str, ...]) -> bool:
    """Which tools a server has is learnt, and checked, when the agent runs."""
    server, _, tool = name.partition("/")
    return name in known or (server in servers and bool(tool))
