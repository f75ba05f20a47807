"""The state of a run in a project. It lies in the data folder, out of the steps' reach, until the run has succeeded."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from console import environment
from console.cli.local.publishing import publish_target
from executions.content.folders import remove_tree
from flows.base.errors import CommandError
from flows.language.names import RUNS_FOLDER, new_execution_name
from flows.language.wording import listed, quoted

_OPTIONS = "options.json"
_NAME = re.compile(r"[a-z0-9][a-z0-9._-]*")


@dataclass(frozen=True)
class KeptRun:
    # The name of the run's execution.
    name: str
    project: Path
    publish: Path
    no_sandbox: bool

    @property
    def folder(self) -> Path:
        return _all_runs() / self.name

    @property
    def resume_command(self) -> str:
        return f"sayso run --resume {self.name}"

    @classmethod
    def new(cls, flow: str, project: Path, publish: Path | None, no_sandbox: bool) -> Self:
        if _all_runs().is_relative_to(project):
            raise CommandError(
                f"Steps may write all of {project}, and Sayso keeps the run's state in there, in {_all_runs()}. "
                "Run in a smaller project, or set SAYSO_DATA_DIR to a folder outside it."
            )
        name = new_execution_name(flow)
        while (_all_runs() / name).exists():
            name = new_execution_name(flow)
        return cls(name, project, publish_target(publish or project / RUNS_FOLDER / name), no_sandbox)

    @classmethod
    def find(cls, name: str) -> Self:
        file = _all_runs() / name / _OPTIONS
        if not (_NAME.fullmatch(name) and file.is_file()):
            kept = sorted(each.parent.name for each in _all_runs().glob(f"*/{_OPTIONS}"))
            advice = f"Resume {listed(kept)}." if kept else "A run that has succeeded is not kept."
            raise CommandError(f"There is no run {quoted(name)} in {_all_runs()}. {advice}")
        options = json.loads(file.read_bytes())
        if not Path(options["project"]).is_dir():
            raise CommandError(f"The run's project, {options['project']}, is gone. Put it back to resume.")
        return cls(name, Path(options["project"]), Path(options["publish"]), options["no_sandbox"])

    def discard_unless_saved(self) -> None:
        if not (self.folder / _OPTIONS).exists():
            remove_tree(self.folder)

    def save(self) -> None:
        """Write the run's state, after which it can be resumed."""
        options = {"project": str(self.project), "publish": str(self.publish), "no_sandbox": self.no_sandbox}
        (self.folder / _OPTIONS).write_text(json.dumps(options))


def _all_runs() -> Path:
    return environment.data_dir() / "runs"
