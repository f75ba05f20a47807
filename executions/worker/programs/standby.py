"""Making the next step's scratch folder and sandbox while the step before it runs."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from msgspec import Struct

from executions.content.folders import remove_tree
from executions.worker.programs.scratch import fresh_scratch, spare_scratch
from executions.worker.programs.waiting_shell import Recipe, WaitingShell

# A sandbox keeps the folders that it mounted, even if others have since taken their names.
FRESH_SECONDS = 0.25

# Given a scratch folder, says how a step's shell is to be started.
RecipeFor = Callable[[Path], Recipe]


class _Spare(Struct, frozen=True):
    scratch: Path
    recipe: Recipe
    shell: WaitingShell
    made_at: float


class Standby:
    """Belongs to one thread's run of steps. A spare has run nothing, and is offered to the very next step only."""

    def __init__(self) -> None:
        self._next: _Spare | None = None
        self._offered: _Spare | None = None

    def close(self) -> None:
        spare, self._next = self._next, None
        _discard(spare)

    def prepare(self, recipe_for: RecipeFor) -> None:
        """If this fails, the next step makes its own, and reports why it cannot."""
        with suppress(OSError):
            scratch = spare_scratch()
            try:
                recipe = recipe_for(scratch)
                self._next = _Spare(scratch, recipe, recipe.start(), time.monotonic())
            finally:
                if not self._next:
                    remove_tree(scratch)

    @contextmanager
    def scratch(self, key: str) -> Iterator[Path]:
        """Give a step its scratch folder, which is the spare one if there is one."""
        if self._next and time.monotonic() - self._next.made_at > FRESH_SECONDS:
            self.close()
        self._offered, self._next = self._next, None
        try:
            with fresh_scratch(key, self._ready_folder()) as scratch:
                yield scratch
        finally:
            self._withdraw()

    def shell(self, recipe_for: RecipeFor, scratch: Path) -> WaitingShell:
        """Return the spare shell if it is just what this step would start, or else a new one."""
        spare = self._offered
        if spare and spare.recipe == recipe_for(spare.scratch) and spare.shell.process.poll() is None:
            self._offered = None
            return spare.shell
        self._withdraw()
        return recipe_for(scratch).start()

    def _ready_folder(self) -> Path | None:
        """A sandbox mounts its folder by name, so that may be renamed only once the sandbox is built."""
        try:
            if self._offered:
                self._offered.shell.wait_until_ready()
                return self._offered.scratch
        except OSError:
            self._withdraw()
        return None

    def _withdraw(self) -> None:
        spare, self._offered = self._offered, None
        _discard(spare)


def _discard(spare: _Spare | None) -> None:
    if spare:
        spare.shell.close()
        with suppress(OSError):
            remove_tree(spare.scratch)
