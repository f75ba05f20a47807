"""Every HTTP address."""

from django.urls import path, re_path

from console import hooks, pages
from console.api.root import api
from console.sign_in import sso

urlpatterns = [
    path("healthz", pages.health),
    path("metrics", pages.metrics),
    path("sso/callback", sso.callback),
    re_path(r"^hooks/(?P<workspace>[\w.-]+)/(?P<flow>[\w.-]+)/(?P<name>[\w.-]+)/?$", hooks.call_webhook),
    path("api/v1/", api.urls),
    re_path(r"^(?!api/|hooks/|ws/|assets/|static/)", pages.console_page),
]

handler404 = pages.not_found
handler500 = pages.server_error
