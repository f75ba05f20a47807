"""How a dataclass is stored, said apart from the class, so that a rename or a new field changes nothing stored."""

from collections.abc import Callable, Mapping
from dataclasses import MISSING, dataclass, fields
from typing import Any, Generic, TypeVar

T = TypeVar("T")


def _unchanged(value: Any) -> Any:
    return value


@dataclass(frozen=True, slots=True)
class Key:
    """One stored field. Its name never changes once it is released, and nor does the field's default."""

    name: str
    # The field's name in the class, if that differs.
    attribute: str = ""
    encode: Callable[[Any], Any] = _unchanged
    decode: Callable[[Any], Any] = _unchanged
    # Any other is left out while it has its default, as every key added after a release must be.
    always: bool = False


def set_key(name: str) -> Key:
    return Key(name, encode=sorted, decode=frozenset)


class StoredForm(Generic[T]):
    """To store a new field, add its `Key`. To leave it out, name it in `unstored`. A test asks for one or the other."""

    def __init__(self, kind: type[T], name: str, *keys: Key, unstored: tuple[str, ...] = ()) -> None:
        self.kind, self.name, self.unstored = kind, name, unstored
        self.keys = {key.attribute or key.name: key for key in keys}
        self._defaults = _defaults_of(kind)

    def encode(self, item: T) -> dict[str, Any]:
        data = {}
        for attribute, key in self.keys.items():
            value = getattr(item, attribute)
            if key.always or value != self._defaults[attribute]:
                data[key.name] = key.encode(value)
        return data

    def decode(self, data: Mapping[str, Any]) -> T:
        return self.kind(**{name: key.decode(data[key.name]) for name, key in self.keys.items() if key.name in data})


def _defaults_of(kind: Any) -> dict[str, Any]:
    return {
        field.name: field.default if field.default_factory is MISSING else field.default_factory()
        for field in fields(kind)
    }
