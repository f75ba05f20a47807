"""The body of every peer's step."""

import subprocess
import time


def spawn():
    """Returns the time at which it ended."""
    subprocess.run(["/bin/true"], check=True)
    return time.time()
