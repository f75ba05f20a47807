"""`sayso` with its clock moved by the seconds in the first argument, so that old data never grows too old to test."""

import sys
import time

import time_machine

from console.cli.main import main

if __name__ == "__main__":
    time_machine.travel(time.time() + float(sys.argv.pop(1))).start()
    main()
