"""Django's settings, from the SAYSO_ variables. Importing this file writes nothing."""

from pathlib import Path
from typing import Literal
from urllib.parse import urlsplit

from console import environment
from executions.worker.programs.cgroups import machine_memory

DATA_DIR = environment.data_dir()
CLUSTER = environment.cluster()
PUBLIC_URL = environment.origin("SAYSO_PUBLIC_URL")
USES_TLS = PUBLIC_URL.startswith("https:")
# Sayso speaks no TLS, so an https address means that a proxy stands in front.
PROXIES = environment.count("SAYSO_PROXIES", int(USES_TLS), least=0, most=10)
OIDC = environment.oidc(PUBLIC_URL)
MAIL_SERVER = environment.mail_server(PUBLIC_URL)
SLACK_APP = environment.slack_app()
# Where the links in notifications lead. Without a public URL, `sayso serve` puts its own address here.
BASE_URL = PUBLIC_URL
SANDBOX: Literal["auto", "off", "inherit"] = environment.choice("SAYSO_SANDBOX", ("auto", "off"))
SANDBOX_PATHS = environment.folders("SAYSO_SANDBOX_PATHS")
# The lower limit catches a number that was meant as megabytes.
STEP_MEMORY_BYTES = environment.count("SAYSO_STEP_MEMORY_BYTES", machine_memory() * 3 // 4, least=2**24, most=2**53)
STEP_PROCESSES = environment.count("SAYSO_STEP_PROCESSES", 4096, least=16, most=2**22)
NETWORK = environment.choice("SAYSO_NETWORK", ("private", "host"))
LOCAL_PORTS = environment.ports("SAYSO_LOCAL_PORTS")
SLOTS = environment.count("SAYSO_SLOTS", 16, most=1024)
LEASE_SECONDS = environment.count("SAYSO_LEASE_SECONDS", 30, most=86400)
DRAIN_SECONDS = environment.count("SAYSO_DRAIN_SECONDS", 30, least=0, most=86400)
RETENTION_DAYS = environment.days("SAYSO_RETENTION_DAYS")
METRICS_TOKEN = environment.token("SAYSO_METRICS_TOKEN")
TRACE_EXPORTER = environment.trace_exporter()
LOG_FORMAT = environment.choice("SAYSO_LOG_FORMAT", ("text", "json"))
# For work on the front end: the built files are looked up afresh on each request.
RELOAD_CONSOLE = environment.choice("SAYSO_DEBUG", ("0", "1")) == "1"
# Who can reach this process. `sayso serve` and `sayso run` each give their own value.
REACHED_FROM: Literal["network", "loopback", "terminal"] = "network"
# The project, where `sayso run` works in one. No request and no variable can set this.
WORKING_TREE: Path | None = None

SECRET_KEY_FILE = DATA_DIR / "secret-key"
SECRET_KEY = SECRET_KEY_FILE.read_text() if SECRET_KEY_FILE.exists() else ""

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "ninja",
    "flows.workspaces",
    "flows",
    "executions",
]
MIDDLEWARE = [
    "console.http.middleware.guard",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
]
ROOT_URLCONF = "console.http.urls"
TEMPLATES = [{"BACKEND": "django.template.backends.django.DjangoTemplates", "APP_DIRS": True}]
STATIC_URL = "/static/"
CONSOLE_DIR = Path(__file__).parent / "static"

DATABASES = {
    "default": {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": DATA_DIR / "sayso.sqlite3",
        "CONN_MAX_AGE": None,
        "OPTIONS": {
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
            "transaction_mode": "IMMEDIATE",
            # Only another process, such as `sayso admin`, is ever waited for here.
            "timeout": 20,
        },
    }
}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
if CLUSTER:
    from console import cluster_settings

    DATABASES["default"] = cluster_settings.database(CLUSTER)
    CHANNEL_LAYERS = {"default": cluster_settings.channel_layer(CLUSTER)}

TIME_ZONE = "UTC"
USE_I18N = False

AUTH_USER_MODEL = "workspaces.User"
PASSWORD_HASHERS = ["django.contrib.auth.hashers.Argon2PasswordHasher"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]

ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *filter(None, [urlsplit(PUBLIC_URL).hostname])]
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL] if PUBLIC_URL else []
# Cookies are shared between the ports of a host, so Django's usual names would clash with other projects.
SESSION_COOKIE_NAME = "sayso_session"
CSRF_COOKIE_NAME = "sayso_csrf"
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = USES_TLS
# A source may be 4 MiB, and JSON's escapes can triple that.
DATA_UPLOAD_MAX_MEMORY_SIZE = 13 * 1024 * 1024

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "text": {"format": "%(asctime)s %(levelname)s %(message)s"},
        "json": {"()": "console.operations.json_logs.JsonFormatter"},
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": LOG_FORMAT}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    # A refused request has been told why, and is not the operator's concern.
    # What an MCP server does wrong is reported to the run, with its secrets masked.
    # A cluster's libraries would log a traceback a second while a service is away. Sayso logs a line instead.
    "loggers": {
        "console": {"level": "INFO"},
        "executions": {"level": "INFO"},
        "django": {"level": "ERROR"},
        "mcp": {"level": "CRITICAL"},
        "channels_redis": {"level": "CRITICAL"},
        "celery.worker.consumer": {"level": "ERROR"},
        "psycopg.pool": {"level": "ERROR"},
    },
}
