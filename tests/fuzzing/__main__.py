"""`python -m tests.fuzzing TARGET [libFuzzer's options]` runs one target under atheris. `make fuzz` runs them all."""

import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["flows", "executions"]):
    from tests.fuzzing.targets import TARGETS

name, *options = sys.argv[1:]
check, seeds = TARGETS[name]
corpus = Path(tempfile.gettempdir(), f"sayso-fuzzing-{name}")
corpus.mkdir(exist_ok=True)
for number, seed in enumerate(seeds):
    (corpus / f"seed-{number}").write_bytes(seed)
settings = [f"-artifact_prefix={corpus}-", "-timeout=20", "-seed=1", "-len_control=0"]
atheris.Setup([name, *settings, *options, str(corpus)], check)
atheris.Fuzz()
