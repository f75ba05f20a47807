"""The outside world of the examples: their pretend shop, and the package that their scripts install."""

import subprocess
import sys
from contextlib import contextmanager

from tests.support.manual import ROOT
from tests.support.packages import add_wheel
from tests.support.server import clean_environment


@contextmanager
def pretend_shop(**env):
    """Gives its address."""
    command = [sys.executable, ROOT / "examples/shop.py", "0"]
    with subprocess.Popen(command, env=clean_environment(**env), stdout=subprocess.PIPE, text=True) as shop:
        try:
            yield shop.stdout.readline().split()[-1]
        finally:
            shop.kill()


def offer_tabulate(folder):
    """Returns the settings with which a server installs it from that folder."""
    add_wheel(folder, "tabulate", "0.9", code="def tabulate(rows, headings): return f'{len(rows)} rows'")
    return {"UV_FIND_LINKS": str(folder), "UV_OFFLINE": "1"}
