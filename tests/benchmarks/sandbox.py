"""What the sandbox adds to a step, beside what bubblewrap alone adds to a program."""

import subprocess

from executions.worker.programs.bubblewrap import bare_command, find_bubblewrap
from tests.benchmarks.engine import chaining
from tests.benchmarks.timing import CHAIN, fresh_server, report, seconds_in_turn


def spawning(*prefix):
    return lambda: [subprocess.run([*prefix, "/bin/true"], check=True) for _ in range(CHAIN)]


def run():
    # With no bubblewrap on its PATH, a server falls back to Landlock.
    with fresh_server(SAYSO_SANDBOX="off") as off, fresh_server() as on, fresh_server(PATH="/nowhere") as landlock:
        ways = [spawning(), spawning(*bare_command(find_bubblewrap())), *map(chaining, (off, on, landlock))]
        spawn, bare, plain, confined, fallback = (each * 1000 / CHAIN for each in seconds_in_turn(*ways, runs=9))
    report("bubblewrap alone adds", f"{bare - spawn:.1f} ms")
    report("the sandbox adds to a step", f"{confined - plain:.1f} ms ({(confined - plain) / (bare - spawn):.2f}x)")
    report("Landlock adds to a step", f"{fallback - plain:.1f} ms")
    _networks()


def _networks():
    with fresh_server() as alone, fresh_server() as team:
        team.add_user("editor")
        ways = chaining(alone), chaining(team), chaining(team, network=["example.com"])
        hosts, private, listed = (each * 1000 / CHAIN for each in seconds_in_turn(*ways, runs=9))
    report("a private network adds to a step", f"{private - hosts:.1f} ms")
    report("a list of hosts adds to a step", f"{listed - hosts:.1f} ms")
