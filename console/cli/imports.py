"""Importing libraries without the parts that Sayso does not need, which cost a command time and a server memory."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from importlib import import_module
from types import ModuleType
from typing import Any


def leaving_out(*modules: str, instead: object = None) -> AbstractContextManager[None]:
    """Within the block these modules seem not to be installed, or to be another, unless they are loaded already."""
    return _standing_in(dict.fromkeys(modules, instead))


def deferring(*modules: str) -> AbstractContextManager[None]:
    """Whatever imports one of these modules within the block loads it only when it first uses something of it.

    `from module import name` is a use, unless the module is given as "module:name,other". Those can only be called.
    """
    parts = (each.partition(":") for each in modules)
    return _standing_in({module: _Deferred(module, names) for module, _, names in parts})


class _Deferred(ModuleType):
    """Python's own `LazyLoader` will not do: in 3.11, an `import` statement is enough to make it load."""

    def __init__(self, module: str, names: str) -> None:
        super().__init__(module)
        if names:
            # `from` looks this up first, which would load the module.
            self.__path__ = []
            vars(self).update({name: self._forwarder(name) for name in names.split(",")})

    def __getattr__(self, name: str) -> Any:
        if sys.modules.get(self.__name__) is self:
            del sys.modules[self.__name__]
        return getattr(import_module(self.__name__), name)

    def _forwarder(self, name: str) -> type:
        """A class, since it may stand for one. Calling it calls the real thing."""
        return type(name, (), {"__new__": lambda _, *args, **kwargs: self.__getattr__(name)(*args, **kwargs)})


@contextmanager
def _standing_in(stand_ins: Mapping[str, Any]) -> Iterator[None]:
    added = {name: stand_in for name, stand_in in stand_ins.items() if name not in sys.modules}
    sys.modules.update(added)
    try:
        yield
    finally:
        for name, stand_in in added.items():
            if name in sys.modules and sys.modules[name] is stand_in:
                del sys.modules[name]
