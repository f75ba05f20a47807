"""Named places at which a test can pause, fail or act, to make a race or a crash happen at will."""

from collections.abc import Callable

# What to do at each fault point, by its name. Only tests add any.
hooks: dict[str, Callable[[], object]] = {}


def fault_point(name: str) -> None:
    if hook := hooks.get(name):
        hook()
