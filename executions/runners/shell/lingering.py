"""A shell that stays behind a step's program, where the end of the first process would end all the others at once."""

import errno
import os
import re

# How long a process that still holds the log, such as the filter of `exec > >(filter)`, may outlive the program.
DRAIN_SECONDS = 2
# The shell's $0, with which its own errors start.
NAME = "sayso-start"

_NAP_SECONDS = 0.02
NAP = f'PATH="$PATH:/usr/bin:/bin" sleep {_NAP_SECONDS}'
# In a process namespace, `kill -1` means every process but the first and the caller.
OTHERS_REMAIN = "kill -0 -1"

# The shell outlives a script's `kill 0`. Its own stream of errors is shut, or it would add "Killed" to the log.
_RUN = 'trap : TERM; exec 3>&2 2>/dev/null; (exec "$@" 2>&3 3>&-); code=$?'
_DRAIN = f"""
log_is_held() {{
  for file in /proc/[0-9]*/fd/*; do
    case $file in /proc/1/*|/proc/$$/*) continue;; esac
    if [ "$file" -ef /proc/$$/fd/1 ] || [ "$file" -ef /proc/$$/fd/3 ]; then return 0; fi
  done
  return 1
}}
naps={round(DRAIN_SECONDS / _NAP_SECONDS)}
while [ $((naps -= 1)) -ge 0 ] && log_is_held; do {NAP}; done
"""
_START_ERROR = re.compile(rf"{NAME}:.*: (.+)\Z")


def lingering(then: str = "") -> str:
    """Shell text that runs its arguments, lets the log drain, does `then`, and exits as the program did."""
    return f"{_RUN}; {OTHERS_REMAIN} || exit $code{_DRAIN}{then}\nexit $code"


def start_error(code: int, last_words: str) -> str | None:
    """The system's wording of why the shell could not start the program, if that is what happened."""
    if code not in (126, 127) or not (error := _START_ERROR.search(last_words)):
        return None
    return os.strerror(errno.ENOENT) if error[1].endswith("not found") else error[1]
