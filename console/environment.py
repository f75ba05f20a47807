"""The SAYSO_ variables, read and checked. An empty one counts as unset."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar
from urllib.parse import SplitResult, parse_qsl, unquote, urlsplit

import platformdirs

from flows.base.errors import SettingError
from sayso_client.login import setting

Word = TypeVar("Word", bound=str)

# Each port takes a socket in every private network.
_MOST_PORTS = 1000


@dataclass(frozen=True)
class Oidc:
    issuer: str
    client_id: str
    client_secret: str = field(repr=False)
    name: str
    # Someone with a verified email at one of these needs no invitation to become a viewer of that workspace.
    join_domains: tuple[str, ...]
    join_workspace: str
    groups_claim: str = ""
    # Beside `openid` and `email`.
    scopes: tuple[str, ...] = ()

    @property
    def is_google(self) -> bool:
        return self.issuer == GOOGLE_ISSUER


@dataclass(frozen=True)
class Cluster:
    database_url: str = field(repr=False)
    redis_url: str = field(repr=False)


@dataclass(frozen=True)
class MailServer:
    host: str
    port: int
    username: str
    password: str = field(repr=False)
    # At most one is true: TLS from the start, or after STARTTLS.
    use_ssl: bool
    use_tls: bool
    sender: str


@dataclass(frozen=True)
class SlackApp:
    bot_token: str = field(repr=False)
    app_token: str = field(repr=False)
    api_url: str


GOOGLE_ISSUER = "https://accounts.google.com"
CLUSTER_VARIABLES = ("SAYSO_DATABASE_URL", "SAYSO_REDIS_URL", "SAYSO_DATABASE_URL_FILE", "SAYSO_REDIS_URL_FILE")


def trace_exporter() -> str:
    """How OpenTelemetry's variables ask for traces to be sent, such as `http/protobuf`. Empty if they do not."""

    def otlp(name: str) -> str:
        return setting(f"OTEL_EXPORTER_OTLP_TRACES_{name}") or setting(f"OTEL_EXPORTER_OTLP_{name}")

    exporters = setting("OTEL_TRACES_EXPORTER").lower().replace(" ", "") or ("otlp" if otlp("ENDPOINT") else "none")
    if exporters == "none" or setting("OTEL_SDK_DISABLED").lower() == "true":
        return ""
    return (otlp("PROTOCOL").lower() or "http/protobuf") if "otlp" in exporters.split(",") else exporters


def cluster() -> Cluster | None:
    """Read the cluster's two addresses. No error repeats either, since each holds a password."""
    database_url, redis_url = secret("SAYSO_DATABASE_URL"), secret("SAYSO_REDIS_URL")
    if not (database_url or redis_url):
        return None
    if not (database_url and redis_url):
        raise SettingError("A cluster needs both SAYSO_DATABASE_URL and SAYSO_REDIS_URL. Set both, or neither.")
    if not database_url.startswith(("postgresql://", "postgres://")):
        raise SettingError("SAYSO_DATABASE_URL must be like postgresql://sayso:PASSWORD@HOST:5432/sayso.")
    if not redis_url.startswith(("redis://", "rediss://")):
        raise SettingError("SAYSO_REDIS_URL must be like redis://:PASSWORD@HOST:6379/0, or rediss:// for TLS.")
    for name, url in (("SAYSO_DATABASE_URL", database_url), ("SAYSO_REDIS_URL", redis_url)):
        # Read as it stands, part of the password would be taken for a host, looked up and shown in an error.
        if url.count("@") > 1 or re.search("[/?#].*@", url.partition("://")[2]):
            raise SettingError(f"{name} cannot be read. Percent-encode any symbols in its password.")
    return Cluster(database_url, redis_url)


def secret(name: str) -> str:
    """Read a secret from the variable, or from the file that NAME_FILE names, as Docker and systemd provide it."""
    text, file = setting(name), setting(f"{name}_FILE")
    if not file:
        return text
    if text:
        raise SettingError(f"Both {name} and {name}_FILE are set. Keep one.")
    try:
        text = Path(file).read_text("utf-8-sig").strip()
    except OSError as error:
        raise SettingError(f"{name}_FILE names {file}, which cannot be read: {error.strerror}.") from None
    except UnicodeError:
        raise SettingError(f"{name}_FILE names {file}, which is not text in UTF-8.") from None
    if not text:
        raise SettingError(f"{name}_FILE names {file}, which is empty.")
    return text


def token(name: str) -> str:
    text = secret(name)
    if text and not (len(text) >= 24 and all("!" <= character <= "~" for character in text)):
        raise SettingError(f"{name} must be 24 or more ASCII characters, with no blank. Try `openssl rand -hex 24`.")
    return text


def data_dir() -> Path:
    return Path(setting("SAYSO_DATA_DIR") or platformdirs.user_data_dir("sayso")).expanduser().resolve()


def count(name: str, default: int, most: int, least: int = 1) -> int:
    text = setting(name) or str(default)
    if not (text.isdecimal() and least <= int(text) <= most):
        raise SettingError(f"{name} is {text!r}, and must be a whole number from {least} to {most}.")
    return int(text)


def days(name: str) -> int | None:
    return count(name, 1, most=36500) if setting(name) else None


def choice(name: str, choices: tuple[Word, ...]) -> Word:
    """Read a variable that must be one of the choices. The first is the default."""
    text = setting(name).lower() or choices[0]
    if text not in choices:
        raise SettingError(f"{name} is {text!r}, and must be one of: {', '.join(choices)}.")
    return text


def folders(name: str) -> tuple[Path, ...]:
    paths = tuple(Path(text).expanduser() for text in setting(name).split(os.pathsep) if text)
    for path in paths:
        if not (path.is_absolute() and path.exists()):
            raise SettingError(f"{name} names {path}. Give absolute paths that exist, separated by '{os.pathsep}'.")
    return paths


def ports(name: str) -> tuple[range, ...]:
    """Read a list of ports as ranges that do not overlap, as pasta requires."""
    numbers: set[int] = set()
    for text in filter(None, map(str.strip, setting(name).split(","))):
        ends = re.fullmatch(r"([0-9]{1,5})(?: *- *([0-9]{1,5}))?", text)
        first, last = (int(ends[1]), int(ends[2] or ends[1])) if ends else (0, 0)
        if not 1 <= first <= last <= 65535:
            raise SettingError(f"{name} holds {text!r}. Give ports from 1 to 65535, like 5432,18400-18409.")
        numbers.update(range(first, last + 1))
    if len(numbers) > _MOST_PORTS:
        raise SettingError(f"{name} opens {len(numbers):,} ports. List {_MOST_PORTS:,} or fewer.")
    firsts = sorted(number for number in numbers if number - 1 not in numbers)
    ends_after = sorted(number + 1 for number in numbers if number + 1 not in numbers)
    return tuple(map(range, firsts, ends_after))


def origin(name: str) -> str:
    text = setting(name).rstrip("/").lower()
    parts = _parts_of(text)
    if text and not (parts.scheme in ("http", "https") and parts.hostname and text.endswith(parts.netloc)):
        raise SettingError(f"{name} is {text!r}, and must be an address with no path, like https://sayso.example.com.")
    # Browsers leave the usual port out of an origin.
    return text.removesuffix(":443" if parts.scheme == "https" else ":80")


def oidc(public_url: str) -> Oidc | None:
    issuer, client_id = setting("SAYSO_OIDC_ISSUER"), setting("SAYSO_OIDC_CLIENT_ID")
    client_secret = secret("SAYSO_OIDC_CLIENT_SECRET")
    if not (issuer or client_id or client_secret):
        return None
    if not (issuer and client_id and client_secret and public_url):
        raise SettingError(
            "Single sign-on needs all of SAYSO_OIDC_ISSUER, SAYSO_OIDC_CLIENT_ID, SAYSO_OIDC_CLIENT_SECRET "
            "and SAYSO_PUBLIC_URL."
        )
    _check_https("SAYSO_OIDC_ISSUER", issuer)
    return Oidc(
        issuer=issuer.rstrip("/"),
        client_id=client_id,
        client_secret=client_secret,
        name=setting("SAYSO_OIDC_NAME") or "single sign-on",
        join_domains=tuple(setting("SAYSO_OIDC_JOIN_DOMAINS").lower().replace(",", " ").split()),
        join_workspace=setting("SAYSO_OIDC_JOIN_WORKSPACE") or "default",
        groups_claim=setting("SAYSO_OIDC_GROUPS_CLAIM"),
        scopes=tuple(setting("SAYSO_OIDC_SCOPES").replace(",", " ").split()),
    )


def mail_server(public_url: str) -> MailServer | None:
    """Read SAYSO_EMAIL_URL. No error repeats it, since it holds a password."""
    if not (url := secret("SAYSO_EMAIL_URL")):
        return None
    parts = _parts_of(url)
    options = dict(parse_qsl(parts.query.replace("+", "%2B"), keep_blank_values=True))
    try:
        port = parts.port
    except ValueError:
        port = 0
    if parts.scheme not in ("smtp", "smtps") or not parts.hostname or port == 0 or parts.path[1:] or parts.fragment:
        raise SettingError(
            "SAYSO_EMAIL_URL must be like smtp://USER:PASSWORD@HOST:587?from=sayso@example.com, or smtps:// for TLS "
            "from the start. Percent-encode any symbols in its password."
        )
    use_ssl, username = parts.scheme == "smtps", unquote(parts.username or "")
    tls = options.pop("tls", "off" if is_loopback(url) else "on")
    fallback = username if "@" in username else f"sayso@{urlsplit(public_url).hostname or 'localhost'}"
    sender = options.pop("from", fallback)
    if options or tls not in ("on", "off") or not re.fullmatch(r"[\w.+'-]+@[\w.-]+", sender, re.ASCII):
        raise SettingError("SAYSO_EMAIL_URL takes only `from=ADDRESS`, and `tls=on` or `tls=off`, after its `?`.")
    if parts.password and not (use_ssl or tls == "on" or is_loopback(url)):
        raise SettingError("SAYSO_EMAIL_URL would send its password unencrypted. Remove `tls=off`, or the password.")
    return MailServer(
        host=parts.hostname,
        port=port or (465 if use_ssl else 587 if tls == "on" else 25),
        username=username,
        password=unquote(parts.password or ""),
        use_ssl=use_ssl,
        use_tls=tls == "on" and not use_ssl,
        sender=sender,
    )


def slack_app() -> SlackApp | None:
    bot_token, app_token = secret("SAYSO_SLACK_BOT_TOKEN"), secret("SAYSO_SLACK_APP_TOKEN")
    if not (bot_token or app_token):
        return None
    if not (re.fullmatch("xoxb-[!-~]+", bot_token) and re.fullmatch("xapp-[!-~]+", app_token)):
        raise SettingError(
            "Slack needs both SAYSO_SLACK_BOT_TOKEN, which starts with xoxb-, and SAYSO_SLACK_APP_TOKEN, which starts "
            "with xapp-."
        )
    _check_https("SAYSO_SLACK_API_URL", api_url := setting("SAYSO_SLACK_API_URL") or "https://slack.com/api/")
    return SlackApp(bot_token, app_token, api_url.rstrip("/") + "/")


def _check_https(name: str, url: str) -> None:
    parts = _parts_of(url)
    if not ((parts.scheme == "https" and parts.hostname) or (parts.scheme == "http" and is_loopback(url))):
        raise SettingError(f"{name} is {url!r}, and must be an https:// address.")


def is_loopback(url: str) -> bool:
    return urlsplit(url).hostname in ("localhost", "127.0.0.1", "::1")


def _parts_of(url: str) -> SplitResult:
    """Split a URL. All parts are empty if it cannot be read."""
    try:
        return urlsplit(url)
    except ValueError:
        return urlsplit("")
