"""Which server to talk to, and with which token: from arguments, the environment, or what `sayso login` stored."""

import json
import os
import tempfile
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from urllib.parse import quote, urlsplit

from sayso_client.errors import SaysoError

DEFAULT_URL = "http://127.0.0.1:8000"


@dataclass(frozen=True)
class Login:
    url: str = DEFAULT_URL
    token: str = field(default="", repr=False)
    workspace: str = "default"

    def check(self) -> None:
        if not (self.token and self.token.isascii() and self.token.isprintable()):
            raise SaysoError(
                "Set SAYSO_TOKEN to an API token, or run `sayso login`. "
                "Make one in the console's Settings, or with `sayso admin token NAME`."
            )
        with suppress(ValueError):
            parts = urlsplit(self.url)
            if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
                return
        raise SaysoError(f"SAYSO_URL is {self.url!r}, and must be an address like {DEFAULT_URL}.")

    def api_url(self, path: str) -> str:
        """The address of a route of the workspace, or of one under `/account/`, which belongs to none."""
        within = "" if path.startswith("/account/") else f"/workspaces{route(self.workspace)}"
        return f"{self.url}/api/v1{within}{path}"

    def page_url(self, page: str, name: str) -> str:
        return f"{self.url}/w{route(self.workspace, page, name)}"


def route(*parts: object) -> str:
    """A path in which each name stays one segment, whatever it holds."""
    return "".join(f"/{quote(str(part), safe='', errors='replace')}".replace("/.", "/%2E") for part in parts)


def find_login(url: str | None = None, token: str | None = None, workspace: str | None = None) -> Login:
    url, token = (url or setting("SAYSO_URL")).rstrip("/"), token or setting("SAYSO_TOKEN")
    stored = Login() if url and token else _stored()
    # A stored token goes to no other server than the one that it was stored for.
    stored = stored if url in ("", stored.url) else Login(url)
    return Login(url or stored.url, token or stored.token, workspace or setting("SAYSO_WORKSPACE") or stored.workspace)


def setting(name: str) -> str:
    """A variable, without what a file that was saved on Windows leaves around its value."""
    return os.environ.get(name, "").removeprefix("\ufeff").strip()


def login_file() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"), "sayso", "login.json")  # noqa: PTH111


def store_login(login: Login) -> None:
    folder = login_file().parent
    folder.mkdir(parents=True, exist_ok=True)
    # A temporary file can be read only by its owner.
    with tempfile.NamedTemporaryFile("w", dir=folder, delete=False) as file:
        json.dump(asdict(login), file)
    Path(file.name).replace(login_file())


def _stored() -> Login:
    try:
        return Login(**{name: str(value) for name, value in json.loads(login_file().read_bytes()).items()})
    except (FileNotFoundError, NotADirectoryError, PermissionError):
        return Login()
    except (OSError, ValueError, TypeError, AttributeError):
        raise SaysoError(f"{login_file()} cannot be read. Run `sayso login` again.") from None
