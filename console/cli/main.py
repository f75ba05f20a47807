"""Where the `sayso` command starts. It sets the garbage collector up before anything else is imported."""

import atexit
import gc


def main() -> None:
    # Modules stay until the end, so searching them for garbage is wasted time.
    gc.disable()
    from console.cli.commands import run

    gc.freeze()
    # Reading a flow makes thousands of objects that live on. At the default of 700, they are searched again and again.
    gc.set_threshold(10_000)
    gc.enable()
    # Python would search them all once more on its way out, which takes a third of a short command's time.
    atexit.register(gc.freeze)
    run()
