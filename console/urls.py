"""Every HTTP address."""

from django.urls import path, re_path

from console import pages
from console.api.root import api
from console.sign_in import sso

urlpatterns = [
    path("healthz", pages.health),
    path("sso/callback", sso.callback),
    path("api/v1/", api.urls),
    re_path(r"^(?!api/|ws/|assets/|static/)", pages.console_page),
]

handler404 = pages.not_found
handler500 = pages.server_error
