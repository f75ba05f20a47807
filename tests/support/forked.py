"""`sayso` commands that only set a test up. They are forked from a process that has done the slow imports once."""

import multiprocessing
import os
from concurrent.futures import ProcessPoolExecutor

from typer.testing import CliRunner

from console.cli.main import build_app

_FORKS = multiprocessing.get_context("forkserver")
# None of these reads Django's settings, which differ from one command to the next.
_FORKS.set_forkserver_preload(
    [
        __name__,
        *("django.contrib.auth.hashers", "django.db.migrations.executor", "django.test", "pydantic.main"),
        *("flows.language.documents", "executions.engine.decide", "executions.worker.programs.launch"),
    ]
)


def output_of(arguments, env, stdin=""):
    with ProcessPoolExecutor(1, _FORKS) as process:
        return process.submit(_run, arguments, env, stdin).result(120)


def _run(arguments, env, stdin):
    os.environ.clear()
    os.environ.update(env)
    done = CliRunner().invoke(build_app(), arguments, stdin, catch_exceptions=False)
    assert done.exit_code == 0, done.stderr
    return done.stdout.strip()
