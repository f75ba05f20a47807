"""Importing libraries without the parts that Sayso never uses, which cost a command time and a server memory."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def leaving_out(*modules: str, instead: object = None) -> Iterator[None]:
    """Within the block these modules seem not to be installed, or to be another, unless they are loaded already."""
    hidden = [name for name in modules if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden, instead))  # type: ignore[arg-type]
    try:
        yield
    finally:
        for name in hidden:
            del sys.modules[name]
