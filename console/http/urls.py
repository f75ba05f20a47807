"""Every HTTP address, and the few views that are not part of the API."""

import os

from django.conf import settings
from django.db import connection
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.urls import path, re_path
from django.utils.crypto import constant_time_compare
from django.views.decorators.http import require_safe

from console.api.errors import problem, unauthorized
from console.api.root import api
from console.http import runners, webhooks
from console.sign_in import sso
from executions.coordinator.disk_care import full_place
from executions.worker.leases import leases
from flows.base.write import UNAVAILABLE
from flows.workspaces.credentials import bearer_token


@require_safe
def health(request: HttpRequest) -> HttpResponse:
    try:
        connection.ensure_connection()
    except UNAVAILABLE:
        return _unhealthy("failing", "The database does not answer.")
    if not os.access(settings.DATA_DIR, os.W_OK):
        return _unhealthy("failing", "The data folder cannot be written.")
    if place := full_place():
        return _unhealthy("failing", f"There is no room {place}.")
    if leases.closing:
        return _unhealthy("draining", "The server is stopping. It serves until its running steps have ended.")
    return JsonResponse({"status": "ok"})


@require_safe
def metrics(request: HttpRequest) -> HttpResponse:
    if not settings.METRICS_TOKEN:
        return problem(404, "Metrics are off. Set SAYSO_METRICS_TOKEN.")
    if not constant_time_compare(bearer_token(request.headers.get("Authorization", "")) or "", settings.METRICS_TOKEN):
        return unauthorized("Send SAYSO_METRICS_TOKEN as a bearer token.")
    from console.operations.metrics import exposition

    return exposition()


@require_safe
def console_page(request: HttpRequest) -> HttpResponse:
    """The front end routes by itself, so each of its addresses gets the same page."""
    try:
        return HttpResponse((settings.CONSOLE_DIR / "index.html").read_bytes())
    except FileNotFoundError:
        return HttpResponse("The console is not built. Run `make install`.", status=503, content_type="text/plain")


urlpatterns = [
    path("api/v1/", api.urls),
    path("healthz", health),
    path("metrics", metrics),
    path("sso/callback", sso.callback),
    re_path(r"^hooks/(?P<workspace>[\w.-]+)/(?P<flow>[\w.-]+)/(?P<name>[\w.-]+)/?$", webhooks.call_webhook),
    path("api/runner/<call>", runners.answer_runner),
    re_path(r"^(?!api/|hooks/|ws/|assets/|static/)", console_page),
]


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return problem(404, "There is no such route. /api/v1/docs lists them.")


handler404 = not_found


def server_error(request: HttpRequest) -> HttpResponse:
    return problem(500, "Sayso failed to handle this request. The server's log has the cause.")


handler500 = server_error


def _unhealthy(status: str, detail: str) -> HttpResponse:
    return JsonResponse({"status": status, "detail": detail}, status=503)
