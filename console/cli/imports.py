"""Importing libraries without the parts that Sayso never uses, which cost a command time and a server memory."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import LazyLoader, find_spec, module_from_spec
from types import ModuleType


@contextmanager
def leaving_out(*modules: str, instead: ModuleType | None = None) -> Iterator[None]:
    """Within the block these modules seem not to be installed, or to be another, unless they are loaded already."""
    hidden = [name for name in modules if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden, instead))  # type: ignore[arg-type]
    try:
        yield
    finally:
        for name in hidden:
            del sys.modules[name]


def put_off(name: str) -> None:
    """Let a package's module be imported from now on without being run, until something in it is used."""
    spec = find_spec(name)
    if spec and spec.loader and name not in sys.modules:
        spec.loader = LazyLoader(spec.loader)
        module = sys.modules[name] = module_from_spec(spec)
        package, _, attribute = name.rpartition(".")
        setattr(sys.modules[package], attribute, module)
        spec.loader.exec_module(module)
