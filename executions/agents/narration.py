"""A model agent's log: its text as it comes, with a line for each thing that Sayso does."""

from executions.worker.programs.job import Job
from executions.worker.programs.log import Log
from executions.worker.programs.masking import Masker
from flows.language.wording import clipped

_LONGEST_LINE = 500


class Narration:
    def __init__(self, log: Log, job: Job) -> None:
        self._log = log
        self._masker = Masker(job.secrets, self.write, job.withheld)
        self._is_mid_line = False

    def write(self, chunk: bytes) -> None:
        """Write text that is already masked."""
        if chunk:
            self._log.write(chunk)
            self._is_mid_line = not chunk.endswith(b"\n")

    def stream(self, text: str) -> None:
        self._masker.write(text.encode(errors="replace"))

    def end_line(self) -> None:
        self._masker.finish()
        self.write(b"\n" if self._is_mid_line else b"")

    def remark(self, text: str) -> None:
        line = clipped(" ".join(text.split()), _LONGEST_LINE)
        self.end_line()
        self.write(f"[sayso: {line}]\n".encode())
