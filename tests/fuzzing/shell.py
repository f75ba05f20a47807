"""A value stays text in any script that Sayso accepts, as real shells show.

Scripts are put together from scraps that name no program and no path, and run with an empty PATH in an empty folder.
"""

import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from executions.worker.programs.filling import Piece
from executions.worker.programs.job import RefusalError
from executions.worker.programs.shell_text import shell_text

SCRAPS = [
    *"§§§§  \n\n\t''\"\"\\`$#;(){}[]=x:",
    *("$(", "${x", ":-", "$((", "))", "$'", "\\\n", " || ", "x=", " [[ ", " ]] ", " -eq ", " == "),
    *("<<E", "<<'E'", "<<-E", "\nE\n", "<<<", "case x in ", "x) ", ";; esac", "\nprintf '<%s>' ", '"$(printf %s '),
]
SHELLS = [program for program in map(shutil.which, ("bash", "dash")) if program]
PLAIN, SPACED = "Z_Z", "Z  *Z"
# Leaves a file if it is ever read as code.
CODE = "a[$(>ran)] `>ran` ';>ran;' \";>ran;\" \n>ran\nE\n>ran\n \\"
_FUNCTION = re.compile(r"\([\s\\]*\)")


def check(data):
    script = "printf '<%s>' " + "".join(SCRAPS[byte % len(SCRAPS)] for byte in data[:24])
    # A function could call itself without end, and `$$` differs from run to run.
    if "§" not in script or _FUNCTION.search(script) or "$$" in script.replace("\\\n", ""):
        return
    try:
        plain, spaced, code = (_filled(script, value) for value in (PLAIN, SPACED, CODE))
    except RefusalError:
        return
    for shell in SHELLS:
        _output(shell, *code)
        # What a script does with a substitution or a variable of its own is its own affair.
        if not re.search(r"\$[({\\]?[({x]|`", script):
            expected = _output(shell, *plain).replace(PLAIN, SPACED)
            assert _output(shell, *spaced) == expected, (shell, script)


def _filled(script, value):
    pieces = [Piece(value if part == "§" else part, is_value=part == "§") for part in re.split("(§)", script)]
    return shell_text(pieces)


def _output(shell, text, variables):
    with tempfile.TemporaryDirectory() as folder:
        env = {"PATH": folder} | variables
        done = subprocess.run([shell, "-c", text], env=env, cwd=folder, input=b"", capture_output=True, timeout=10)
        assert not Path(folder, "ran").exists(), (shell, text)
    return done.stdout.decode(errors="replace")
