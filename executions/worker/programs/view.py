"""The part of the host that a sandboxed step may read."""

import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from os.path import realpath
from pathlib import Path

from executions.worker.programs.confinement import server_path
from executions.worker.programs.job import Host
from executions.worker.programs.scratch import scratch_root

_SYSTEM_FOLDERS = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/nix/store")
# Patterns under /etc. The rest of it can hold credentials, as /etc/ssl/private does.
_SYSTEM_SETTINGS = (
    *("alternatives", "ld.so.cache", "ld-musl-*.path", "passwd", "group", "localtime", "timezone", "os-release"),
    *("hosts", "resolv.conf", "nsswitch.conf", "gai.conf", "services", "protocols"),
    *("ssl/certs", "ssl/cert.pem", "ssl/openssl.cnf", "ca-certificates", "crypto-policies"),
    *("pki/ca-trust", "pki/tls/certs", "pki/tls/cert.pem", "pki/tls/openssl.cnf"),
    *("fonts", "mime.types", "java-*"),
)

HINT = "; if it is installed outside the system's folders, add its folder to SAYSO_SANDBOX_PATHS"


@dataclass(frozen=True, slots=True)
class View:
    # Real paths, each readable with all that is under it.
    trees: tuple[str, ...]
    # Links that lie outside the trees, such as /bin, with their targets.
    links: Mapping[str, str] = field(hash=False)

    def split_at(self, folder: str) -> tuple["View", "View"]:
        """The part that lies in this folder, and the rest."""
        inside, outside = (
            View(
                tuple(tree for tree in self.trees if _within(tree, [folder]) == is_inside),
                {link: target for link, target in self.links.items() if _within(link, [folder]) == is_inside},
            )
            for is_inside in (True, False)
        )
        return inside, outside

    def search_path(self) -> str:
        """The server's PATH without the folders that the step cannot read."""
        return ":".join(folder for folder in server_path().split(":") if _within(realpath(folder), self.trees))

    def find_program(self, name: str) -> str | None:
        found = (shutil.which(name, path=folder) for folder in self.search_path().split(":"))
        return next((path for path in found if path and _within(realpath(path), self.trees)), None)


def view_of(host: Host) -> View:
    return build_view(host.readable_paths, hidden=(host.data_dir, scratch_root()))


@lru_cache(maxsize=8)
def build_view(extra: tuple[Path, ...], hidden: tuple[Path, ...]) -> View:
    secret = [realpath(path) for path in hidden]
    wanted = {str(path.absolute()): realpath(path) for path in (*_system_paths(), *extra)}
    parts = {part for real in wanted.values() for part in _parts_without(Path(real), secret)}
    trees = _outermost({str(part) for part in parts if not part.is_symlink()}, ())
    links = {str(part): realpath(part) for part in parts if part.is_symlink()}
    links |= {path: real for path, real in wanted.items() if path != real}
    return View(trees, {path: links[path] for path in _outermost(set(links), trees)})


def _system_paths() -> Iterator[Path]:
    yield from (path for path in map(Path, _SYSTEM_FOLDERS) if path.exists())
    for pattern in _SYSTEM_SETTINGS:
        yield from Path("/etc").glob(pattern)


def _parts_without(path: Path, secret: Sequence[str]) -> Iterator[Path]:
    """Landlock can only allow, never deny, so a folder that holds a secret one is replaced by its other entries."""
    if _within(str(path), secret):
        return
    if not any(Path(folder).is_relative_to(path) for folder in secret):
        yield path
        return
    with suppress(OSError):
        for entry in path.iterdir():
            yield from _parts_without(entry, secret)


def _outermost(paths: set[str], covered: Sequence[str]) -> tuple[str, ...]:
    kept: list[str] = []
    for path in sorted(paths):
        if not _within(path, (*covered, *kept)):
            kept.append(path)
    return tuple(kept)


def _within(path: str, folders: Sequence[str]) -> bool:
    return any(f"{path}/".startswith(f"{folder}/") for folder in folders)
