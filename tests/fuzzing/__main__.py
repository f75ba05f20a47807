"""`python -m tests.fuzzing TARGET [libFuzzer's options]` runs one target under atheris. `make fuzz` runs them all."""

import sys
import tempfile
from pathlib import Path

import atheris

from tests.fuzzing.mutations import mutator

with atheris.instrument_imports(include=["flows", "executions"]):
    from tests.fuzzing.targets import TARGETS

name, *options = sys.argv[1:]
check, seeds = TARGETS[name]
corpus = Path(tempfile.gettempdir(), f"sayso-fuzzing-{name}")
corpus.mkdir(exist_ok=True)
for number, seed in enumerate(seeds):
    (corpus / f"seed-{number}").write_bytes(seed)
settings = [f"-artifact_prefix={corpus}-", "-timeout=20", "-seed=1", "-len_control=0"]
by_lines = {"custom_mutator": mutator(seeds, atheris.Mutate)} if name in ("expressions", "yaml", "toml") else {}
atheris.Setup([name, *settings, *options, str(corpus)], check, **by_lines)
atheris.Fuzz()
