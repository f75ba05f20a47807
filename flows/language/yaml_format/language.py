"""Every field of the format: its shape, limits, default and help. The reader checks documents against this."""

import re
from dataclasses import replace
from typing import get_args

from flows.language.agents import TOOL_SETS
from flows.language.expressions.parser import MAX_FIELD_BYTES
from flows.language.json_values import MAX_ITEMS
from flows.language.names import (
    EVENT_NAME,
    EVENT_RULE,
    IMAGE_NAME,
    MODEL_NAME,
    RESOURCE_NAME,
    RESOURCE_RULE,
    SECRET_NAME,
    USERNAME,
    VARIABLE,
    VARIABLE_RULE,
)
from flows.language.plan import MAX_INPUT_BYTES, InputType
from flows.language.program import HOST, HOST_RULE
from flows.language.python import MAX_REQUIREMENTS
from flows.language.requests import METHODS
from flows.language.triggers import Scheme
from flows.language.yaml_format import other_tools
from flows.language.yaml_format.shapes import (
    AnyJson,
    Boolean,
    Choice,
    Field,
    Hint,
    ListOf,
    MapOf,
    Name,
    Number,
    Record,
    Text,
    TextOr,
    Variants,
)

MAX_STEPS = 64
MAX_TRIGGERS = 20
DAY = 24 * 60 * 60


def _resource_name(noun: str, hint: Hint | None = None) -> Name:
    return Name(RESOURCE_NAME, noun, RESOURCE_RULE, hint)


def _value_name(noun: str, hint: Hint | None = None) -> Name:
    return Name(re.compile(r"[a-z0-9_]{1,64}"), noun, "Use up to 64 lowercase letters, digits and `_`.", hint)


def _template(hint: Hint | None = None) -> Text:
    return Text(MAX_FIELD_BYTES, "template", hint)


def _seconds(minimum: int, maximum: int) -> Number:
    return Number(minimum, maximum, unit="seconds")


TEMPLATE = _template()
PATHS = ListOf(Text(1024), max_items=100, lone_item="listed")
CONDITION = Text(MAX_FIELD_BYTES, "condition")
STEP_ID = Name(
    re.compile(r"[a-z][a-z0-9_-]{0,39}"),
    "A step id",
    "Use up to 40 lowercase letters, digits, `_` and `-`, starting with a letter.",
)
EVENT = Name(EVENT_NAME, "An event name", EVENT_RULE)
INPUT_NAME = _value_name("An input name")
DRIVE_NAME = _resource_name("A drive name", "drive")
VARIABLE_NAME = Name(VARIABLE, "A variable name", VARIABLE_RULE)
APPROVER = Name(
    re.compile(rf"role:(?:admin|editor|viewer)|group:{RESOURCE_NAME.pattern}|user:{USERNAME.pattern}"),
    "An approver",
    "Use `role:admin`, `role:editor`, `role:viewer`, or `group:` or `user:` and a name in lowercase.",
    "approver",
)
_NAMED = replace(
    _template("approver"),
    name=replace(APPROVER, pattern=re.compile(APPROVER.pattern.pattern + r"|user:[^$]*\$\{\{[\s\S]*")),
)
ESCALATION = Record(
    "an escalation",
    (
        Field(
            "after_seconds",
            _seconds(1, 7 * DAY),
            "How long after the request opens.",
            required=True,
            mistaken_for=("after", "seconds"),
        ),
        Field(
            "to", ListOf(_NAMED, 1, 50), "Who may also decide from then on.", required=True, mistaken_for=("approvers",)
        ),
    ),
)

DESCRIPTION = Field("description", Text(4096), "What this is for, for people to read.")
VERSION = Field("version", Number(1, 2**31 - 1), "The version to use; the current one if left out.")
IMAGE = Field(
    "image",
    Name(
        IMAGE_NAME, "An image name", "Write it like `debian:12`, with no spaces and starting with a letter or a digit."
    ),
    "A container image to run in, in place of the sandbox.",
    mistaken_for=("container", "containerImage"),
)
ENV = Field(
    "env",
    MapOf(VARIABLE_NAME, _template("variable")),
    "The variables that the program starts with.",
    mistaken_for=("environment", "env_vars"),
    label="Variables",
)
NETWORK = Field(
    "network",
    Boolean(only=ListOf(Name(HOST, "A host", HOST_RULE), min_items=1, max_items=100)),
    "Whether the program can reach the network, or a list of the only hosts that it can reach.",
    default=True,
)

ENVIRONMENT = Field(
    "environment",
    _template("environment"),
    "The environment whose variables and secrets it reads first: a name, or an input that has `choices`.",
)
RUNNER = Field(
    "runner",
    _resource_name("A runner's label", "runner"),
    "The label of the runners on which it runs, in place of the server.",
)

RESOURCES = Record(
    "`requested_resources`",
    (
        Field(
            "cpu_cores",
            Number(0.01, 4096, whole=False),
            "How many cores it may use.",
            mistaken_for=("cpu", "cpus"),
            label="Cores",
        ),
        Field("memory_bytes", Number(1, 2**53, unit="bytes"), "How much memory it may use.", mistaken_for=("memory",)),
    ),
    is_open=True,
)
MOUNT = Record(
    "a drive mount",
    (
        Field("name", DRIVE_NAME, "A drive of the workspace.", required=True),
        Field("mount_path", Text(4096), "The absolute path where it appears.", required=True, mistaken_for=("path",)),
        Field("read_only", Boolean(), "Whether the step can only read it.", default=False),
    ),
    is_open=True,
)
PROGRAM = Record(
    "`template`",
    (
        Field(
            "command",
            ListOf(TEMPLATE, lone_item="kept"),
            "The program, or a list of the program and its arguments. No shell reads it. "
            "It sets an output by adding a line `name=value` to the file that `$SAYSO_OUTPUTS` names.",
            mistaken_for=("cmd", "entrypoint"),
        ),
        Field(
            "args",
            ListOf(TEMPLATE),
            "More arguments. Each item is one.",
            mistaken_for=("arguments",),
            label="Arguments",
        ),
        Field(
            "script",
            _template("shell"),
            "Shell text to run, in place of `command`. A `#!` line names another interpreter. "
            'Set an output with `echo name=value >> "$SAYSO_OUTPUTS"`.',
            mistaken_for=("run", "source", "bash_command"),
        ),
        Field(
            "python",
            Text(64 * 1024, hint="python"),
            "A Python program, in place of `command`: a path among the flow's files, or the code itself. "
            "It reads values from `env` and `args`.",
            is_new=True,
        ),
        Field(
            "requirements",
            ListOf(Text(1024), max_items=MAX_REQUIREMENTS, lone_item="listed"),
            "Packages for `python`, such as `httpx>=0.28`, or a `.txt` among the flow's files that lists them.",
            is_new=True,
        ),
        Field(
            "working_dir",
            _template("file"),
            "The folder in which it starts: under `/flow`, or an absolute path.",
            mistaken_for=("working-directory", "workdir", "cwd", "dir"),
            label="Working folder",
            is_new=True,
        ),
        IMAGE,
        ENV,
        NETWORK,
        Field(
            "grace_seconds", _seconds(0, DAY), "The time between SIGTERM and SIGKILL when it is stopped.", default=10
        ),
        Field("requested_resources", RESOURCES, "Limits on processor and memory.", mistaken_for=("resources",)),
        Field(
            "datavolume_refs",
            ListOf(MOUNT),
            "Other drives to mount.",
            mistaken_for=("volumes", "mounts", "volumeMounts"),
            label="Drives",
        ),
    ),
    is_open=True,
    advice=other_tools.IN_A_PROGRAM,
)

RETRY = Record(
    "`retry`",
    (
        Field(
            "max",
            Number(0, 10),
            "How many attempts may follow the first.",
            default=2,
            mistaken_for=("attempts", "limit", "retries"),
        ),
        Field(
            "backoff_seconds",
            _seconds(0, DAY),
            "The pause before each further attempt.",
            default=0,
            mistaken_for=("backoff", "delay", "interval"),
        ),
    ),
)
REPEAT = Record(
    "`repeat`",
    (
        Field("until", CONDITION, "The condition that ends the rounds, which may read this step.", required=True),
        Field("max", Number(1, 20), "How many rounds there may be in all.", required=True),
    ),
)


def _asked_value(noun: str, name_help: str, required_help: str) -> Record:
    return Record(
        noun,
        (
            Field(
                "name",
                _value_name(f"{noun.capitalize()} name", "value_name"),
                name_help,
                required=True,
                mistaken_for=("id",),
            ),
            DESCRIPTION,
            Field("type", Choice(get_args(InputType)), "What sort of value it is.", default="text"),
            Field("required", Boolean(), required_help, default=False),
            Field(
                "default", Text(MAX_INPUT_BYTES), "Its value when none is given.", mistaken_for=("defaults", "value")
            ),
            Field(
                "choices",
                ListOf(Text(MAX_INPUT_BYTES)),
                "The only values allowed.",
                mistaken_for=("options", "enum", "values"),
            ),
            Field(
                "min", Text(256), "The lowest number, the first date or the shortest length.", mistaken_for=("minimum",)
            ),
            Field(
                "max", Text(256), "The highest number, the last date or the longest length.", mistaken_for=("maximum",)
            ),
            Field(
                "pattern",
                Text(1024),
                "A regular expression that the whole text must match.",
                mistaken_for=("regex", "validator"),
            ),
        ),
    )


INPUT = _asked_value(
    "an input", "The name that expressions read as `inputs.<name>`.", "Whether an execution is refused without it."
)
FORM_FIELD = _asked_value("a field", "Its key among the step's outputs.", "Whether it must be filled in to approve.")

FOR_EACH = TextOr(
    TEMPLATE,
    Record(
        "`for_each`", (Field("file", _template("file"), "A file under `/flow` that holds the list.", required=True),)
    ),
    ("List", "From a file"),
)
CONCURRENCY = Record(
    "`concurrency`",
    (
        Field("key", TEMPLATE, "Only executions with the same key count. It may read inputs.", mistaken_for=("group",)),
        Field("limit", Number(1, 1000), "How many may be under way at once.", default=1, mistaken_for=("max",)),
    ),
    advice=other_tools.IN_A_CONCURRENCY,
)

_SENT = _template("variable")
_HEADER_NAME = Name(re.compile(r"[A-Za-z0-9!#$%&'*+.^_`|~-]{1,128}"), "A header's name", "Use letters, digits and `-`.")
_REQUEST = (
    Field("method", Choice(METHODS), "The HTTP method.", default="GET", mistaken_for=("verb",)),
    Field(
        "url",
        _SENT,
        "The address. Each value is percent-encoded, except one at the very start.",
        required=True,
        mistaken_for=("uri", "endpoint"),
        label="Address",
    ),
    Field("query", MapOf(Text(1024), _SENT), "Parameters to add to the address.", mistaken_for=("params",)),
    Field("headers", MapOf(_HEADER_NAME, _SENT), "Its headers, which may read secrets."),
    Field(
        "json",
        AnyJson(_SENT),
        "A JSON body. A string that is exactly one `${{ }}` keeps that value's type.",
        mistaken_for=("payload",),
        label="JSON",
    ),
    Field("form", MapOf(Text(1024), _SENT), "A body of form fields.", mistaken_for=("formData",)),
    Field("body", _SENT, "A body of any other text.", mistaken_for=("data", "content")),
    Field(
        "expect",
        ListOf(Number(200, 599), max_items=50, lone_item="listed"),
        "Statuses that succeed, beside 200 to 299.",
        mistaken_for=("status_code", "expected_status"),
        label="Also accept",
    ),
    Field("save_to", _template("file"), "A file under `/flow` for the response's body.", mistaken_for=("dest",)),
    replace(NETWORK, help="A list of the only hosts that the request and its redirects can reach."),
    ENVIRONMENT,
    RUNNER,
)
# The seconds that one request may take, unless its step says otherwise.
HTTP_TIMEOUT = 30

_STEP_KINDS = {
    "agent": Record(
        "an agent step",
        (
            Field("agent", _resource_name("An agent name", "agent"), "The agent to ask.", required=True),
            VERSION,
            Field("input", TEMPLATE, "The prompt.", required=True, mistaken_for=("prompt",)),
            ENVIRONMENT,
            RUNNER,
        ),
        help="Gives an agent a prompt, and keeps its answer.",
    ),
    "run": Record(
        "a run step",
        (Field("template", PROGRAM, "What to run, and how.", required=True), ENVIRONMENT, RUNNER),
        help="Runs a program or a script.",
    ),
    "http": Record("an http step", _REQUEST, help="Sends an HTTP request, and keeps the response as JSON."),
    "approval": Record(
        "an approval step",
        (
            Field("target", TEMPLATE, "The question that approvers read.", mistaken_for=("message", "prompt")),
            Field("approvers", ListOf(_NAMED), "Who may decide.", default=("role:editor",)),
            Field("within", ListOf(APPROVER, 1, 50), "A computed approver must be one of these."),
            Field(
                "exclude",
                ListOf(_NAMED, max_items=50),
                "Who may not decide, such as the author of a change.",
                mistaken_for=("except", "excluded"),
            ),
            Field(
                "escalate",
                ListOf(ESCALATION, max_items=10),
                "Adds approvers to a request that is still open after a time.",
                mistaken_for=("escalation", "escalations"),
            ),
            Field("wait_seconds", _seconds(60, 7 * DAY), "How long approvers have to decide.", default=DAY),
            Field("optional", Boolean(), "Whether later steps run when `when` skips this one.", default=False),
            Field("quorum", Number(1, 20), "How many different people must approve.", default=1),
            Field("self_approval", Boolean(), "Whether whoever started the execution may approve.", default=True),
            Field(
                "fields",
                ListOf(FORM_FIELD),
                "A form for the approver, whose values become outputs.",
                mistaken_for=("form", "inputs"),
            ),
            Field(
                "files",
                ListOf(_template("file"), max_items=20, lone_item="listed"),
                "Files under `/flow` to show. The approval holds only while they stay unchanged.",
                mistaken_for=("attachments",),
            ),
            Field(
                "restart_from",
                Text(hint="earlier_step"),
                "An earlier step, which runs again if an approver requests changes.",
            ),
        ),
        help="Waits until a person approves.",
    ),
    "wait_event": Record(
        "a wait_event step",
        (
            Field("name", EVENT, "The event to wait for.", required=True, mistaken_for=("event",)),
            Field(
                "key",
                TEMPLATE,
                "Such as an order's number. The step then also takes an event that is sent with this key.",
                mistaken_for=("correlation_id", "correlation_key", "match"),
            ),
            Field(
                "on_timeout",
                Choice(("fail", "continue")),
                "With `continue`, a wait that times out succeeds, with the output `timed_out`.",
                default="fail",
            ),
        ),
        help="Waits for an event that is sent to the execution, or by key.",
    ),
    "sleep": Record(
        "a sleep step",
        (Field("seconds", _seconds(1, 7 * DAY), "How long to pause.", required=True, mistaken_for=("duration",)),),
        help="Pauses for a fixed time.",
    ),
    "flow": Record(
        "a flow step",
        (
            Field(
                "flow",
                _resource_name("A flow name", "flow"),
                "The flow to run as a child.",
                required=True,
                mistaken_for=("flowId", "uses", "workflow"),
            ),
            VERSION,
            Field(
                "inputs",
                MapOf(INPUT_NAME, TEMPLATE, "child_inputs"),
                "The child's inputs, by name.",
                mistaken_for=("with", "arguments", "params"),
            ),
            Field(
                "files",
                PATHS,
                "Files and folders, under `/flow` or among the flow's own, that the child reads at `$SAYSO_FILES`.",
            ),
        ),
        help="Runs another flow, and takes its outputs.",
    ),
}
_EVERY_STEP = Record(
    "a step",
    (
        Field("id", STEP_ID, "The name by which other steps know it.", required=True, mistaken_for=("name",)),
        Field("kind", Choice(tuple(_STEP_KINDS)), "What sort of step it is.", required=True, mistaken_for=("type",)),
        DESCRIPTION,
        Field(
            "needs",
            ListOf(Text(hint="step"), lone_item="listed"),
            "The steps that must be done before it starts.",
            mistaken_for=("depends_on", "depends", "dependencies", "after", "requires", "upstream"),
        ),
        Field(
            "run_on",
            Choice(("success", "failure", "always")),
            "Whether it runs when the steps before it went well, when one failed, or either way.",
            default="success",
            mistaken_for=("trigger_rule",),
        ),
        Field("when", CONDITION, "The step is skipped if this is false.", mistaken_for=("if", "condition", "run_if")),
        Field(
            "retry",
            RETRY,
            "How to retry a failed attempt. By default there are two retries, or none behind an approval.",
            mistaken_for=("retries", "retryStrategy"),
        ),
        Field("repeat", REPEAT, "Runs the step again until a condition holds.", mistaken_for=("loop",)),
        Field(
            "timeout_seconds",
            _seconds(1, 30 * DAY),
            "How long one attempt may take.",
            mistaken_for=("timeout", "activeDeadlineSeconds"),
        ),
    ),
    advice=other_tools.IN_A_STEP,
)
# The others wait for a person, an event or the clock, and only a person tries them again.
RETRIED_KINDS = ("agent", "run", "http", "flow")
_FAN_OUT = (
    Field(
        "for_each",
        FOR_EACH,
        "A JSON list. The step runs once for each item, which it reads as `item`.",
        mistaken_for=("foreach", "each", "items", "with_items", "withItems", "matrix", "withParam"),
    ),
    Field(
        "max_parallel",
        Number(1, 1000),
        "How many items may be under way at once.",
        default=8,
        mistaken_for=("parallel", "parallelism", "concurrency", "concurrencyLimit"),
        label="At a time",
    ),
    Field(
        "max_failed",
        Number(0, MAX_ITEMS),
        "The step still succeeds if this many items fail. Once more have failed, no other item starts.",
        mistaken_for=("max_failures", "tolerated_failures"),
        label="Items that may fail",
    ),
)
_ALLOW_FAILURE = Field(
    "allow_failure",
    Boolean(),
    "Whether the execution goes on, and can still succeed, when this step fails.",
    default=False,
    mistaken_for=("continue-on-error", "continue_on_error", "continueOn", "ignore_errors"),
)
# The fields that are filled in for each item of a `for_each`.
FILLED_FOR_EACH_ITEM = ("inputs", "input", "template", "url", "query", "headers", "json", "form", "body", "save_to")


def _step(kind: str) -> Record:
    own, without_effect = _STEP_KINDS[kind], () if kind in RETRIED_KINDS else ("retry",)
    fan_out = _FAN_OUT if kind in RETRIED_KINDS else ()
    leniency = () if kind == "approval" else (_ALLOW_FAILURE,)
    defaults = {"timeout_seconds": HTTP_TIMEOUT} if kind == "http" else {}
    common = tuple(replace(each, default=defaults.get(each.name, each.default)) for each in _EVERY_STEP.fields)
    return Record(
        own.noun,
        common + own.fields + fan_out + leniency,
        help=own.help,
        advice=_EVERY_STEP.advice,
        without_effect=without_effect,
    )


STEP = Variants(_EVERY_STEP, {kind: _step(kind) for kind in _STEP_KINDS})

TRIGGER = Record(
    "a trigger",
    (
        Field(
            "cron",
            Text(256, hint="cron"),
            "When to start: minute, hour, day of month, month and day of week.",
            mistaken_for=("schedule", "schedule_interval"),
        ),
        Field(
            "timezone",
            Text(64, hint="timezone"),
            "The zone whose clock `cron` follows.",
            default="UTC",
            mistaken_for=("tz", "zone"),
            label="Time zone",
        ),
        Field(
            "webhook",
            _resource_name("A webhook name"),
            "The webhook's name, which ends its address.",
            mistaken_for=("hook",),
        ),
        Field(
            "secret",
            Name(SECRET_NAME, "A secret's name", "Write the name alone: up to 64 letters, digits and `_`.", "secret"),
            "The secret with which callers prove themselves.",
        ),
        Field(
            "verify",
            Choice(get_args(Scheme)),
            "How the caller signs its deliveries.",
            default="github",
            mistaken_for=("signature", "provider"),
        ),
        Field("event", EVENT, "A delivery sends this event, in place of starting the flow."),
        Field("key", TEMPLATE, "The event's key, such as `${{ body.order_id }}`."),
        Field(
            "when",
            CONDITION,
            "A delivery starts nothing if this is false.",
            mistaken_for=("if", "filter", "conditions"),
        ),
        Field(
            "inputs", MapOf(INPUT_NAME, TEMPLATE, "own_inputs"), "The flow's inputs, by name.", mistaken_for=("with",)
        ),
    ),
    advice=other_tools.IN_A_TRIGGER,
)
BUDGET = Record(
    "`budget`",
    (
        Field("requests", Number(1, 10_000), "How many requests may be sent to the model.", default=50),
        Field("tokens", Number(1, 10**10), "How many tokens may be used, input and output together."),
        Field(
            "usd",
            Number(0.0001, 100_000, whole=False),
            "How many dollars may be spent.",
            mistaken_for=("cost", "dollars"),
            label="Dollars",
        ),
    ),
)
FLOW_BUDGET = Record(
    "a flow's `budget`",
    (Field("requests", Number(1, 10**7), "How many requests may be sent to models."), *BUDGET.fields[1:]),
)
FLOW_SPEC = Record(
    "a flow's `spec`",
    (
        DESCRIPTION,
        Field(
            "inputs",
            ListOf(INPUT),
            "The values that an execution starts with.",
            mistaken_for=("params", "parameters", "arguments"),
        ),
        Field(
            "triggers",
            ListOf(TRIGGER, max_items=MAX_TRIGGERS),
            "The schedules and webhooks that start it.",
            mistaken_for=("on", "schedule", "cron", "schedules", "schedule_interval"),
        ),
        Field(
            "steps", ListOf(STEP, 1, MAX_STEPS), "What the flow does.", required=True, mistaken_for=("jobs", "tasks")
        ),
        Field("outputs", MapOf(_value_name("An output name"), TEMPLATE), "The flow's results, by name."),
        Field(
            "timeout_seconds",
            _seconds(60, 30 * DAY),
            "How long an execution may take.",
            mistaken_for=("timeout", "activeDeadlineSeconds"),
        ),
        Field("on_failure", Choice(("stop", "continue")), "Whether other steps go on after one fails.", default="stop"),
        Field("files", PATHS, "Files and folders beside the flow, saved with it. Steps read them at `$SAYSO_SOURCE`."),
        Field("drive", DRIVE_NAME, "The drive that holds each execution's `/flow` folder."),
        Field(
            "unique_key",
            TEMPLATE,
            "A second start with the same key gives the first execution. It may read inputs.",
            mistaken_for=("idempotency_key", "business_key", "dedupe_key"),
        ),
        Field(
            "guarded_by_caller",
            Boolean(),
            "Whether it runs only as a child. Its caller's approval then counts for protected secrets.",
            default=False,
        ),
        Field("concurrency", CONCURRENCY, "Limits how many executions run at once. The rest queue in order."),
        Field("budget", FLOW_BUDGET, "What the model agents of one execution and its children may use together."),
    ),
    advice=other_tools.IN_A_FLOW,
)
_PATTERNS = ListOf(Text(1024), max_items=50, lone_item="listed")
GUARDRAILS = Record(
    "`guardrails`",
    (
        Field("deny_input", _PATTERNS, "Regular expressions that the prompt and tools' results must not match."),
        Field("deny_output", _PATTERNS, "Regular expressions that replies and outputs must not match."),
        Field(
            "deny_tool_args",
            _PATTERNS,
            "Regular expressions that a tool call's arguments must not match.",
            label="Deny tool arguments",
        ),
    ),
)
AGENT_SPEC = Record(
    "an agent's `spec`",
    (
        DESCRIPTION,
        Field(
            "model",
            Name(
                MODEL_NAME, "A model", "Write a provider's name, `/` and the model's, as in `ollama/qwen3:8b`.", "model"
            ),
            "The model to ask, as `provider/model`. An agent has this or a `command`.",
        ),
        Field(
            "instructions",
            Text(64 * 1024),
            "What the model is told before each prompt.",
            mistaken_for=("system", "system_prompt", "prompt"),
        ),
        Field(
            "tools",
            ListOf(Choice(tuple(TOOL_SETS)), lone_item="listed"),
            "What the model can use, beside `set_output`.",
            default=("files",),
        ),
        Field(
            "mcp_servers",
            ListOf(_resource_name("A server name", "mcp_server"), max_items=16, lone_item="listed"),
            "MCP servers of the workspace, whose tools it can use too.",
            mistaken_for=("mcp",),
            label="MCP servers",
        ),
        Field(
            "approve_tools",
            ListOf(Text(256, hint="tool"), lone_item="listed"),
            "Tools whose every call waits for a person: one of its own, an MCP server, or `server/tool`.",
            label="Tools to approve",
        ),
        Field("approvers", ListOf(APPROVER), "Who may decide on its tool calls.", default=("role:editor",)),
        Field("budget", BUDGET, "What all the attempts of a step may use together."),
        Field("guardrails", GUARDRAILS, "Patterns that fail the step when they match."),
        Field(
            "output_schema",
            AnyJson(Text(64 * 1024)),
            "A JSON Schema. The agent then answers with JSON that fits it, which later steps read by path.",
            mistaken_for=("schema", "response_format", "json_schema", "output_type"),
        ),
        Field(
            "command",
            ListOf(Text(MAX_FIELD_BYTES), min_items=1, lone_item="kept"),
            "The program, with its arguments, that reads the prompt on standard input and prints the answer.",
            mistaken_for=("cmd",),
        ),
        IMAGE,
        ENV,
        NETWORK,
    ),
)

JSON_FIELDS = frozenset(each.name for each in (*_REQUEST, *AGENT_SPEC.fields) if isinstance(each.shape, AnyJson))

METADATA = Record(
    "`metadata`",
    (
        Field(
            "name",
            _resource_name("The name"),
            "Its name in the workspace.",
            required=True,
            mistaken_for=("id", "dag_id", "generateName"),
        ),
        Field("labels", MapOf(Text(), Text()), "Keys and values of your own, to find it by."),
    ),
)
_SPECS = {"Flow": FLOW_SPEC, "Agent": AGENT_SPEC}
_EVERY_DOCUMENT = (
    Field("apiVersion", Choice(("anemoi.astralyx/v1",)), "The version of the format.", label="API version"),
    Field("kind", Choice(tuple(_SPECS)), "What the document defines."),
    Field("metadata", METADATA, "Its name and labels.", required=True),
)


def _document(*fields: Field) -> Record:
    # `$schema` is how a JSON file tells an editor of its schema.
    return Record("a document", _EVERY_DOCUMENT + fields, ignored_prefixes=("x-", "$schema"))


DOCUMENT = Variants(
    _document(),
    {kind: _document(Field("spec", spec, "The definition itself.", required=True)) for kind, spec in _SPECS.items()},
    default_kind="Flow",
)
