"""An HTTP client that signs in as the console does: a cookie, and the CSRF token beside it."""

import httpx

from tests.support.client import LOCAL
from tests.support.server import PASSWORD


class BrowserSession(httpx.Client):
    def __init__(self, url):
        hooks = {"request": [self._add_csrf_token]}
        super().__init__(base_url=f"{url}/api/v1", timeout=90, event_hooks=hooks, **LOCAL)

    def __enter__(self):
        super().__enter__()
        self.get("/session")
        return self

    def sign_in(self, username, password=PASSWORD):
        return self.post("/session", json={"username": username, "password": password})

    def _add_csrf_token(self, request):
        request.headers.setdefault("X-CSRFToken", self.cookies.get("sayso_csrf", ""))
