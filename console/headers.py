"""What every answer tells the browser, be it Django's or a built file."""

from django.conf import settings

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
