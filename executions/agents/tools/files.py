"""The file tools. They reach the execution's drive folder, the outputs and any shared folder, and follow no link."""

import posixpath
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import BinaryIO

from pydantic import Field

from executions.agents.tools.outputs import Outputs
from executions.agents.tools.tool import KEPT_BYTES, Arguments, Tool, ToolError, own_tool
from executions.content import folders
from executions.worker.programs.filling import FLOW
from executions.worker.programs.job import SHARED, Job, Mount
from executions.worker.programs.masking import MASK, Masker, masked

OUTPUTS_PATHS = ("$ASTRAEUS_OUTPUTS", "$SAYSO_OUTPUTS")
_MOST_LISTED = 500
_FARTHEST_OFFSET = 16 * 1024 * 1024


class ReadFile(Arguments):
    """Read a text file under /flow, the folder that the steps of this flow share, or at a path that the task lists.
    A long file comes in pages."""

    path: str
    offset: int = Field(0, ge=0, le=_FARTHEST_OFFSET, description="The byte to start at.")


class WriteFile(Arguments):
    """Write a file under /flow or at a path that the task lists, replacing it if it exists, and making its folders.
    Writing key=value lines to the path $ASTRAEUS_OUTPUTS sets this step's outputs."""

    path: str
    content: str


class ListFiles(Arguments):
    """List a folder under /flow, or one that the task lists."""

    path: str = FLOW


@dataclass(frozen=True)
class Files:
    job: Job
    outputs: Outputs

    def tools(self) -> list[Tool]:
        return [
            own_tool("read_file", ReadFile, self._read),
            own_tool("write_file", WriteFile, self._write),
            own_tool("list_files", ListFiles, self._list),
        ]

    def _read(self, given: ReadFile) -> str:
        if given.path in OUTPUTS_PATHS:
            return self.outputs.as_lines()
        end = given.offset + KEPT_BYTES
        with _explained(given.path), folders.open_file(*self._locate(given.path)) as file:
            content = self._masked_start(file, end + 1)
        page = content[given.offset : end].decode(errors="replace")
        return f"{page}\n[There is more. Read on with offset={end}.]" if len(content) > end else page

    def _masked_start(self, file: BinaryIO, size: int) -> bytearray:
        """Pages are cut from the masked text, so that no page's edge splits a secret."""
        content = bytearray()
        masker = Masker(self.job.secrets, content.extend)
        while len(content) < size and (chunk := file.read(KEPT_BYTES)):
            masker.write(chunk)
        if len(content) < size:
            masker.finish()
        return content

    def _write(self, given: WriteFile) -> str:
        if given.path in OUTPUTS_PATHS:
            return self.outputs.add_lines(given.content)
        content = given.content.encode()
        if MASK in content and self._holds_a_secret(given.path):
            raise ToolError(f"{given.path} holds a secret, which you read as ***. Writing that back would destroy it.")
        with _explained(given.path):
            folders.write_file(*self._locate(given.path, to_write=True), content)
        return f"Wrote {len(content):,} bytes."

    def _holds_a_secret(self, path: str) -> bool:
        with suppress(OSError), folders.open_file(*self._locate(path)) as file:
            content = file.read(_FARTHEST_OFFSET + KEPT_BYTES)
            return masked(content, self.job.secrets) != content
        return False

    def _list(self, given: ListFiles) -> str:
        with _explained(given.path):
            entries = folders.list_folder(*self._locate(given.path), _MOST_LISTED + 1)
        lines = [_line_of(entry) for entry in entries[:_MOST_LISTED]]
        return "\n".join([*lines, "[There are more.]"] if entries[_MOST_LISTED:] else lines) or "The folder is empty."

    def _locate(self, path: str, *, to_write: bool = False) -> tuple[Path, str]:
        """The real folder that a path lies in, and the rest of it. A shell without mounts shows real paths."""
        whole = PurePosixPath(posixpath.normpath(posixpath.join(FLOW, self._expanded(path))))
        shared = self.job.shared.mounts if self.job.shared else ()
        for place in (Mount(source=self.job.folder, path=FLOW, read_only=False), *shared):
            for shown in (each for each in (place.path, place.source) if whole.is_relative_to(each)):
                if to_write and place.read_only:
                    raise ToolError(f"{path} is read-only.")
                return place.source, str(whole.relative_to(shown))
        raise ToolError(f"Only paths under /flow{' and those that the task lists' if shared else ''} can be reached.")

    def _expanded(self, path: str) -> str:
        """An action may be written for a shell, and start a path with one of its step's variables."""
        first, slash, rest = path.partition("/")
        inside = self.job.shared.variables.get(first[1:]) if self.job.shared and first.startswith("$") else None
        return f"{SHARED}/{inside}{slash}{rest}" if inside else path


def _line_of(entry: folders.Entry) -> str:
    return {"folder": f"{entry.name}/", "file": f"{entry.name} ({entry.size:,} bytes)"}.get(
        entry.kind, f"{entry.name} (a link or a special file, which cannot be read)"
    )


@contextmanager
def _explained(path: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ToolError(f"{path}: {error.strerror}.") from None
