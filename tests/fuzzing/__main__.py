"""`python -m tests.fuzzing TARGET [libFuzzer's options]` runs one target under atheris. `make fuzz` runs them all."""

import os
import sys
import tempfile
from pathlib import Path

import atheris
import django

from tests.fuzzing.mutations import mutator

with atheris.instrument_imports(include=["console", "flows", "executions"]):
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.support.settings"
    django.setup()
    from tests.fuzzing.targets import TARGETS

name, *options = sys.argv[1:]
check, seeds = TARGETS[name]
corpus = Path(tempfile.gettempdir(), f"sayso-fuzzing-{name}")
corpus.mkdir(exist_ok=True)
for number, seed in enumerate(seeds):
    (corpus / f"seed-{number}").write_bytes(seed)
settings = [f"-artifact_prefix={corpus}-", "-timeout=20", "-seed=1", "-len_control=0"]
# `Fuzz` puts the real `Mutate` in place, so it is looked up on each call.
mutate = mutator(seeds, lambda data, most_bytes: atheris.Mutate(data, most_bytes))
by_lines = {"custom_mutator": mutate} if name in ("expressions", "yaml", "cases", "toml", "headers") else {}
atheris.Setup([name, *settings, *options, str(corpus)], check, **by_lines)
atheris.Fuzz()
