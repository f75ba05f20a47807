"""The API: its routers, and what they share."""

from datetime import datetime
from importlib.metadata import version
from types import MappingProxyType
from typing import Any

from django.core.serializers.json import DjangoJSONEncoder
from django.http import HttpRequest
from ninja import NinjaAPI
from ninja.openapi.docs import Swagger
from ninja.openapi.schema import OpenAPISchema
from ninja.operation import Operation
from ninja.parser import Parser
from ninja.renderers import JSONRenderer
from ninja.responses import NinjaJSONEncoder

from console.api import (
    account,
    agents,
    applying,
    approvals,
    artifacts,
    audit,
    bulk,
    drives,
    editor,
    environments,
    executions,
    files,
    flows,
    groups,
    insights,
    invitations,
    keyed_events,
    logs,
    mcp_servers,
    members,
    notifications,
    providers,
    receipts,
    rehearsals,
    runners,
    secrets,
    session,
    step_json,
    tokens,
    triggers,
)
from console.api.auth import ADMINS
from console.api.errors import handle_errors
from console.api.json_text import parse_request
from console.api.query_strings import with_strict_queries
from console.schemas.definitions import Problem

_WORKSPACE = {"in": "path", "name": "workspace", "required": True, "schema": {"type": "string"}}
_PROBLEM = {
    "description": "An error",
    "content": {"application/json": {"schema": {"$ref": "#/components/schemas/Problem"}}},
}


class _JsonParser(Parser):
    def parse_body(self, request: HttpRequest) -> Any:
        return parse_request(request.body)


class _Encoder(NinjaJSONEncoder):
    def default(self, value: Any) -> Any:
        """An execution has hundreds of times, and ninja would first try each as four other types."""
        return DjangoJSONEncoder.default(self, value) if isinstance(value, datetime) else super().default(value)


class _JsonRenderer(JSONRenderer):
    encoder_class = _Encoder
    # Answers are trees.
    json_dumps_params = MappingProxyType({"check_circular": False})


class _Api(NinjaAPI):
    def get_openapi_operation_id(self, operation: Operation) -> str:
        return operation.view_func.__name__

    def get_openapi_schema(self, **options: Any) -> OpenAPISchema:
        """Add what no route declares by itself: the workspace, which the auth reads, and the errors."""
        schema = super().get_openapi_schema(**options)
        problem = Problem.model_json_schema(ref_template="#/components/schemas/{model}")
        schema["components"]["schemas"] |= problem.pop("$defs") | {"Problem": problem}
        for path, operations in schema["paths"].items():
            for operation in operations.values():
                operation["responses"]["default"] = _PROBLEM
                if "{workspace}" in path:
                    operation["parameters"].insert(0, _WORKSPACE)
        return schema


api = _Api(
    title="Sayso",
    version=version("sayso"),
    urls_namespace="api",
    # A route that forgets to name a role is closed to all but admins.
    auth=ADMINS,
    parser=_JsonParser(),
    renderer=_JsonRenderer(),
    # Swagger would otherwise send the document's address to an outside validator.
    docs=Swagger(settings={"validatorUrl": None}),
)
handle_errors(api)

# Django tries each address in turn, so the busiest come first.
for resource in (
    *(executions, approvals, keyed_events, logs, step_json, files, drives, artifacts, receipts),
    *(flows, agents, editor, rehearsals, triggers, applying, bulk),
    *(members, groups, invitations, tokens, secrets, environments, runners),
    *(providers, mcp_servers, notifications, insights, audit),
):
    api.add_router("/workspaces/{workspace}", with_strict_queries(resource.router))
api.add_router("/session", with_strict_queries(session.router))
for router in (editor.public_router, account.router, tokens.own_router, invitations.guest_router):
    api.add_router("", with_strict_queries(router))
