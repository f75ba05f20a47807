"""The rules between the fields of an http step, and the request that they make."""

import re
from collections.abc import Mapping
from typing import Any

from flows.language.expressions.functions import IN_URL
from flows.language.expressions.tree import Call, Template
from flows.language.program import leaves_drive
from flows.language.report import Report
from flows.language.requests import PAST_THE_HOST, VALUE_IN_HOST, Request
from flows.language.wording import quoted
from flows.language.yaml_format.checked import Checked
from flows.language.yaml_format.json_fields import json_template

_BODIES = ("json", "form", "body")
# The fields that may read a secret.
SENT_FIELDS = ("url", "query", "headers", *_BODIES)
_OWN_HEADERS = ("host", "content-length", "transfer-encoding", "connection", "upgrade", "accept-encoding")
_SCHEME = re.compile(r"https?://", re.IGNORECASE)


def check_request(report: Report, step: Checked) -> None:
    if step["url"].value and (problem := _url_problem(_trimmed(step["url"].value))):
        report.error("bad-url", problem, step["url"].node)
    bodies = [name for name in _BODIES if name in step]
    if bodies[1:]:
        message = f"A request has one body, so `{bodies[0]}` or `{bodies[1]}`, not both. Remove one."
        report.error("conflicting-fields", message, step[bodies[1]].heading)
    elif bodies and "method" not in step:
        message = f"With `{bodies[0]}`, say how it is sent, such as `method: POST`."
        report.missing("method", message, step[bodies[0]].heading)
    _check_headers(report, step["headers"])
    if step["save_to"].value and leaves_drive(step["save_to"].data):
        message = "The response is saved in the execution's own folder. Give a path under `/flow`, with no `..`."
        report.error("bad-path", message, step["save_to"].node)
    if step["network"].value is False:
        message = "A request needs the network. List the hosts that it may reach, or remove this."
        report.error("conflicting-fields", message, step["network"].heading)


def _url_problem(url: Template) -> str | None:
    first = url.parts[0] if url.parts else ""
    if not isinstance(first, str):
        return None
    if not _SCHEME.match(first):
        return "An address starts with `https://` or `http://`, or with a value that does."
    if url.parts[1:] and not PAST_THE_HOST.match(first):
        return VALUE_IN_HOST
    return None if PAST_THE_HOST.match(first + "/") else "The address has no host. Write it after the `//`."


def _check_headers(report: Report, headers: Checked) -> None:
    seen = set()
    for name, value in headers.fields.items():
        if name.lower() in _OWN_HEADERS:
            report.error("unsupported", f"Sayso sets the header {quoted(name)} itself. Remove it.", value.heading)
        elif name.lower() in seen:
            message = f"{quoted(name)} is already set, as headers are the same in any case. Keep one of the two."
            report.error("duplicate-key", message, value.heading)
        seen.add(name.lower())


def _trimmed(url: Template) -> Template:
    parts = list(url.parts)
    for end, strip in ((0, str.lstrip), (-1, str.rstrip)):
        if parts and isinstance(text := parts[end], str):
            parts[end] = strip(text)
    return Template(url.source.strip(), tuple(filter(None, parts)))


def compile_request(step: Mapping[str, Any]) -> Request:
    first, *rest = (url := _trimmed(step["url"])).parts
    return Request(
        method=step["method"],
        url=Template(url.source, (first, *(each if isinstance(each, str) else Call(IN_URL, (each,)) for each in rest))),
        query=step["query"],
        headers=step["headers"],
        json=None if step["json"] is None else json_template(step["json"]),
        form=step["form"],
        body=step["body"],
        expect=step["expect"],
        save_to=step["save_to"],
    )
