"""No text makes the reader raise, and every place that it finds is the right one."""

import random
import tomllib
from pathlib import Path

import tomli_w
from hypothesis import given
from hypothesis import strategies as st

from flows.language.bundle import Bundle
from flows.language.toml_format.reader import read_bundle
from flows.language.toml_format.syntax import places_of, tokens_of

PROJECT = Path(__file__).parent / "bad_projects"
SOURCES = {str(file.relative_to(PROJECT)): file.read_text(encoding="utf-8") for file in sorted(PROJECT.rglob("*.toml"))}

TEXT = st.text("ab.=#,[]{}'\"\\ \né🚀", max_size=8)
SCALARS = TEXT | st.integers() | st.floats(allow_nan=False) | st.booleans() | st.datetimes()
LISTS = st.lists(SCALARS | st.lists(SCALARS, max_size=2), max_size=3)
TABLES = st.recursive(SCALARS | LISTS, lambda inner: st.dictionaries(TEXT, inner, max_size=3), max_leaves=6)


def leaves(data, path=()):
    if not isinstance(data, dict):
        yield path, data
    if isinstance(data, dict | list):
        for key, value in data.items() if isinstance(data, dict) else enumerate(data):
            yield from leaves(value, (*path, key))


@given(st.dictionaries(TEXT, TABLES, max_size=3), st.booleans())
def test_the_text_at_a_values_place_is_that_value(data, multiline):
    source = tomli_w.dumps(data, multiline_strings=multiline)
    places = places_of(list(tokens_of(source)))
    for path, value in leaves(data):
        start, end = places[path].value
        assert tomllib.loads(f"it = {source[start:end]}") == {"it": value}


def mangled(dice, source):
    """One token dropped, or swapped for another of the file."""
    tokens = list(tokens_of(source))
    target = dice.choice(tokens)
    alike = [token[0] for token in tokens if token[0].startswith('"') == target[0].startswith('"')]
    return source[: target.start()] + dice.choice(["", '""', "{}", *alike]) + source[target.end() :]


def test_a_mangled_project_gives_a_plan_or_an_error():
    dice = random.Random(0)
    parts = [name for name in SOURCES if name.startswith("parts/")]
    for entry in dice.choices(list(SOURCES), k=800):
        changed = {name: mangled(dice, SOURCES[name]) for name in (entry, dice.choice(parts))}
        reading = read_bundle(Bundle.from_data(entry, SOURCES | changed | {"parts/work.md": ""})).reading
        assert reading.valid == any(document.compiled for document in reading.documents)
