"""The folder in which an attempt is handed copies of artifacts, and hands back its own."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from executions.content.folders import remove_tree
from executions.content.members import write_out
from executions.content.store import Content, Store
from executions.worker.programs.job import READABLE, WRITABLE
from flows.language.contract import INPUT_PATH, OUTPUT_PATH, Contract, variable_suffix

INPUTS = f"{READABLE}/inputs"
FEEDBACK_FILE = f"{READABLE}/feedback.md"
FEEDBACK = f"{READABLE}/feedback"
SUPPLEMENTAL = f"{READABLE}/supplemental"
OUTPUTS = f"{WRITABLE}/outputs"
EXTRAS = f"{WRITABLE}/artifacts"
RESULT = f"{WRITABLE}/result.json"


@dataclass(frozen=True, kw_only=True)
class Handover:
    folder: Path
    store: Store
    contract: Contract
    restart_from: str | None = None
    # The inputs, by key.
    inputs: Mapping[str, Content] = field(default_factory=dict)
    # What earlier steps left beside their outputs, and what came with the feedback. Both are by path.
    supplemental: Mapping[str, Content] = field(default_factory=dict)
    sent_back: Mapping[str, Content] = field(default_factory=dict)
    feedback: str = ""

    def names(self) -> dict[str, str]:
        """The paths in the folder that templates can name."""
        inputs = {INPUT_PATH + each.key: f"{INPUTS}/{each.key}" for each in self.contract.inputs}
        return inputs | {OUTPUT_PATH + each.key: f"{OUTPUTS}/{each.key}" for each in self.contract.outputs}

    def variables(self) -> dict[str, str]:
        """The paths in the folder that a program finds in its environment."""
        return {
            **{f"SAYSO_INPUT_{variable_suffix(each.key)}": f"{INPUTS}/{each.key}" for each in self.contract.inputs},
            **{f"SAYSO_OUTPUT_{variable_suffix(each.key)}": f"{OUTPUTS}/{each.key}" for each in self.contract.outputs},
            "SAYSO_RESULT": RESULT,
            "SAYSO_ARTIFACTS_DIR": EXTRAS,
            "SAYSO_SUPPLEMENTAL_DIR": SUPPLEMENTAL,
            "SAYSO_FEEDBACK_DIR": FEEDBACK,
            "SAYSO_FEEDBACK_FILE": FEEDBACK_FILE,
        }

    def lay_out(self) -> None:
        """Make the folder. Inputs are copies, so that not even a step with no sandbox can alter an artifact."""
        directories = (f"{OUTPUTS}/{each.key}" for each in self.contract.outputs if each.kind == "directory")
        for path in (INPUTS, FEEDBACK, SUPPLEMENTAL, OUTPUTS, EXTRAS, *directories):
            (self.folder / path).mkdir(parents=True)
        (self.folder / FEEDBACK_FILE).write_bytes(self.feedback.encode())
        for place, given in ((INPUTS, self.inputs), (FEEDBACK, self.sent_back), (SUPPLEMENTAL, self.supplemental)):
            for path, content in given.items():
                self._copy_out(content, self.folder / place / path)

    def forget_result(self) -> None:
        remove_tree(self.folder / RESULT)

    def clear(self) -> None:
        # What cannot be deleted goes with the execution, and is no reason to fail a step.
        with suppress(OSError):
            remove_tree(self.folder)

    def _copy_out(self, content: Content, target: Path) -> None:
        self.store.verify(content)
        with self.store.opened(content) as members:
            write_out(members, target, read_only=True)
