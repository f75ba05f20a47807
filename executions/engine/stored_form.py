"""How a record is stored, said apart from the class, so that a rename or a new field changes nothing stored."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import MISSING, dataclass, fields
from itertools import compress, repeat
from operator import ne
from typing import Any, Generic, TypeVar

from msgspec import Struct, structs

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
        defaults = _defaults_of(kind)
        self._defaults = [MISSING if key.always else defaults[attribute] for attribute, key in self.keys.items()]
        self._readers = {key.name: (attribute, key.decode) for attribute, key in self.keys.items()}

    def encode(self, item: T) -> dict[str, Any]:
        differs = map(ne, map(getattr, repeat(item), self.keys), self._defaults)
        return {key.name: key.encode(getattr(item, name)) for name, key in compress(self.keys.items(), differs)}

    def decode(self, data: Mapping[str, Any]) -> T:
        values = {}
        for name in data.keys() & self._readers.keys():
            attribute, decode = self._readers[name]
            values[attribute] = decode(data[name])
        return self.kind(**values)


def fields_of(kind: Any) -> Iterable[Any]:
    return structs.fields(kind) if issubclass(kind, Struct) else fields(kind)


def _defaults_of(kind: Any) -> dict[str, Any]:
    return {
        field.name: field.default_factory() if callable(field.default_factory) else field.default
        for field in fields_of(kind)
    }
