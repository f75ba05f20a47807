"""Filling in an http step's request, so that each value stays within its place."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import quote, urlencode

from executions.worker.programs.job import JobSpec, RefusalError
from executions.worker.programs.masking import masked_text
from flows.language.expressions.evaluation import EvaluationError, Scope, check_together, render, render_inputs
from flows.language.expressions.tree import Template
from flows.language.program import leaves_drive
from flows.language.requests import PAST_THE_HOST, VALUE_IN_HOST, Request
from flows.language.wording import quoted

_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")


@dataclass(frozen=True, slots=True, kw_only=True)
class FilledRequest:
    method: str
    url: str = field(repr=False)
    headers: Mapping[str, str] = field(repr=False)
    content: bytes | None = field(repr=False)
    content_type: str
    # Relative to /flow.
    save_to: str | None


def fill_request(request: Request, scope: Scope) -> FilledRequest:
    """A header, or a field of the query or the form, that is only `null` is left out. Raises RefusalError."""
    try:
        check_together(request.templates(), scope)
        content, content_type = _content(request, scope)
        return FilledRequest(
            method=request.method,
            url=_with_query(_url(request.url, scope), render_inputs(request.query, scope)),
            headers={name: _header(name, text) for name, text in render_inputs(request.headers, scope).items()},
            content=None if content is None else content.encode(),
            content_type=content_type,
            save_to=_path(render(request.save_to, scope)) if request.save_to else None,
        )
    except EvaluationError as error:
        raise RefusalError(str(error)) from None


def hidden_in(text: str, job: JobSpec) -> str:
    """Mask secrets, of which even a short one is percent-encoded in an address."""
    return masked_text(text, {*job.secrets, *(quote(each, safe="") for each in job.secrets)})


def _url(template: Template, scope: Scope) -> str:
    first, *rest = template.parts
    url, value_ends = render(Template("", (first,)), scope), []
    url = url if isinstance(first, str) else url.strip()
    for part in rest:
        if not isinstance(part, str) and not PAST_THE_HOST.match(url):
            raise RefusalError(VALUE_IN_HOST if PAST_THE_HOST.match(url + "/") else _no_address(template))
        url += render(Template("", (part,)), scope)
        value_ends += [] if isinstance(part, str) else [len(url)]
    if not PAST_THE_HOST.match(url + "/"):
        raise RefusalError(_no_address(template))
    path = re.split("[?#]", url)[0]
    for end in (end for end in value_ends if end <= len(path)):
        # `/orders/` and `/orders/..` are not one order, and no encoding keeps a server from reading the dots.
        if path[:end].rpartition("/")[2] + path[end:].partition("/")[0] in ("", ".", ".."):
            raise RefusalError(
                f"A value in the path of {quoted(template.source)} is empty, `.` or `..`, "
                "so the request would go to another path."
            )
    return url.partition("#")[0]


def _no_address(template: Template) -> str:
    return f"Once it is filled in, {quoted(template.source)} does not start with `https://` or `http://` and a host."


def _with_query(url: str, query: Mapping[str, str]) -> str:
    joint = "?" if "?" not in url else "" if url.endswith(("?", "&")) else "&"
    return url + joint + urlencode(query, quote_via=quote) if query else url


def _header(name: str, text: str) -> str:
    if _CONTROL.search(text := text.strip(" \t\r\n")):
        raise RefusalError(f"The header {quoted(name)} would hold a line end or another control character.")
    return text


def _content(request: Request, scope: Scope) -> tuple[str | None, str]:
    if request.json:
        return render(request.json, scope), "application/json"
    if request.form:
        return urlencode(render_inputs(request.form, scope)), "application/x-www-form-urlencoded"
    return render(request.body, scope) if request.body else None, "text/plain; charset=utf-8"


def _path(typed: str) -> str:
    if leaves_drive(typed) or typed.endswith("/"):
        raise RefusalError(f"`save_to` gives {quoted(typed)}, which is not a file under /flow.")
    return typed.removeprefix("/flow/")
