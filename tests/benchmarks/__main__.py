"""`python -m tests.benchmarks [NAME…]` runs these benchmarks, or the named ones. Times are medians."""

import importlib
import sys

BENCHMARKS = [
    "engine",
    "cluster",
    "runners",
    "sandbox",
    "scripts",
    "crowd",
    "fan_out",
    "data",
    "fairness",
    "keys",
    "compiler",
    "large_flow",
    "agents",
    "editor",
    "browser",
    "footprint",
    "listings",
    "inbox",
    "operations",
    "insights",
    "sockets",
    "artifacts",
    "backtest",
    "asking",
]

for name in sys.argv[1:] or BENCHMARKS:
    print(name, flush=True)
    importlib.import_module(f"tests.benchmarks.{name}").run()
