"""The SAYSO_ variables, read and checked. An empty one counts as unset."""

import os
from pathlib import Path
from typing import TypeVar
from urllib.parse import urlsplit

import platformdirs

Word = TypeVar("Word", bound=str)


class SettingError(Exception):
    pass


def data_dir() -> Path:
    return Path(os.environ.get("SAYSO_DATA_DIR") or platformdirs.user_data_dir("sayso")).expanduser().resolve()


def count(name: str, default: int, most: int) -> int:
    text = os.environ.get(name, "").strip() or str(default)
    if not (text.isdecimal() and 1 <= int(text) <= most):
        raise SettingError(f"{name} is {text!r}, and must be a whole number from 1 to {most}.")
    return int(text)


def choice(name: str, choices: tuple[Word, ...]) -> Word:
    """The first choice is the default."""
    text = os.environ.get(name, "").strip().lower() or choices[0]
    if text not in choices:
        raise SettingError(f"{name} is {text!r}, and must be one of: {', '.join(choices)}.")
    return text


def folders(name: str) -> tuple[Path, ...]:
    paths = tuple(Path(text).expanduser() for text in os.environ.get(name, "").split(os.pathsep) if text)
    for path in paths:
        if not (path.is_absolute() and path.exists()):
            raise SettingError(f"{name} names {path}. Give absolute paths that exist, separated by '{os.pathsep}'.")
    return paths


def origin(name: str) -> str:
    text = os.environ.get(name, "").strip().rstrip("/").lower()
    parts = urlsplit(text)
    if text and not (parts.scheme in ("http", "https") and parts.hostname and text.endswith(parts.netloc)):
        raise SettingError(f"{name} is {text!r}, and must be an address with no path, like https://sayso.example.com.")
    # Browsers leave the usual port out of an origin.
    return text.removesuffix(":443" if parts.scheme == "https" else ":80")
