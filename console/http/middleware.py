"""The middleware around every request to Django, and the safety headers that built files get too."""

from collections.abc import Callable

from django.conf import settings
from django.core.exceptions import DisallowedHost
from django.http import HttpRequest, HttpResponseBase, HttpResponseNotAllowed, JsonResponse

from console.api.errors import problem
from flows.base.write import release_connection

Handler = Callable[[HttpRequest], HttpResponseBase]

# Load balancers and Prometheus call each node by its own address. Neither answer depends on a cookie or holds a link.
_FOR_ANY_HOST = ("/healthz", "/metrics")

_POLICY = {
    "default-src": "'none'",
    "script-src": "'self'",
    # Mantine and CodeMirror write <style> elements. Those can fetch nothing from another host.
    "style-src": "'self' 'unsafe-inline'",
    "img-src": "'self' data: blob:",
    "font-src": "'self'",
    "connect-src": "'self'",
    "form-action": "'self'",
    "base-uri": "'none'",
    # A framed inbox could be made to take a click that was meant for something else.
    "frame-ancestors": "'none'",
}

SAFETY_HEADERS = {
    "Content-Security-Policy": "; ".join(f"{directive} {sources}" for directive, sources in _POLICY.items()),
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}
if settings.USES_TLS:
    SAFETY_HEADERS["Strict-Transport-Security"] = "max-age=31536000"


def guard(get_response: Handler) -> Handler:
    def handle(request: HttpRequest) -> HttpResponseBase:
        response = _refuse_unknown_host(request) or get_response(request)
        # A slow reader can make sending take long, so the connection is given back first.
        release_connection()
        if isinstance(response, HttpResponseNotAllowed):
            allowed = response["Allow"]
            response = problem(405, f"This address takes only {allowed}.", {"Allow": allowed})
        for name, value in {"Cache-Control": "no-store", **SAFETY_HEADERS}.items():
            response.headers.setdefault(name, value)
        return response

    return handle


def _refuse_unknown_host(request: HttpRequest) -> JsonResponse | None:
    if request.path in _FOR_ANY_HOST:
        return None
    try:
        request.get_host()
    except DisallowedHost:
        detail = "Sayso does not answer to this host name. Set SAYSO_PUBLIC_URL to the address that people use."
        return problem(400, detail)
    return None
