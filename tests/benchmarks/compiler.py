"""Compiling TOML flows of 100 and of 1,000 nodes, and one decision of the engine on the larger."""

from functools import partial
from pathlib import Path

from flows.language.project import ProjectFolder
from flows.language.toml_format.reader import read_project
from tests.benchmarks.timing import disk_folder, median_of, report, seconds_in_turn, seconds_of
from tests.executions.engine.driver import Run
from tests.support.toml_builders import action, call, flow, gate, write_project

MOST_SECONDS, MOST_GROWTH = 1, 15


def loop(n, *needs):
    """Four nodes: work, two reviews and their gate."""
    reviews = {f"{name}{n}": action(takes={"text": f"make{n}.text"}) for name in ("facts", "style")}
    return {f"make{n}": action(*needs, makes=["text"]), **reviews, f"s{n}": gate(*reviews, restart_from=f"make{n}")}


def after_the_last(n):
    return [f"s{n - 1}"] if n else []


def in_one_file(nodes):
    loops = (loop(n, *after_the_last(n)) for n in range(nodes // 4))
    return {"flow.toml": flow({id: node for each in loops for id, node in each.items()})}


def in_nested_files(nodes):
    calls = {f"s{n}": call(f"./loop{n}.toml", *after_the_last(n)) for n in range(nodes // 4)}
    return {"flow.toml": flow(calls)} | {f"loop{n}.toml": flow(loop(n)) for n in range(nodes // 4)}


def compile_in(folder):
    return read_project(ProjectFolder(folder), ".").reading.documents[0].compiled


def compiling(folder, files):
    return partial(compile_in, write_project(Path(folder), files | {"work.md": "Do the work."}))


def run():
    for label, project in {"in one file": in_one_file, "inlined from 250 files": in_nested_files}.items():
        with disk_folder() as one, disk_folder() as other:
            few, many = compiling(one, project(100)), compiling(other, project(1000))
            plan, (small, large) = many(), seconds_in_turn(few, many, runs=15)
        assert len(plan.steps) == 1000
        report(f"compile 1,000 nodes {label}", f"{large * 1000:.0f} ms (at most {MOST_SECONDS * 1000})")
        report("  against 100 nodes", f"{large / small:.1f} times (at most {MOST_GROWTH})")
    execution = Run(plan)
    report("one decision, 1,000 steps", f"{median_of(lambda: seconds_of(execution.apply), runs=51) * 1000:.1f} ms")
