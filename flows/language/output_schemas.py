"""An agent's `output_schema`. jsonschema is imported where it is used, so that checking a flow does not wait for it."""

import json
import time
from collections.abc import Callable, Iterator
from typing import Any

from flows.language.patterns import MATCH_SECONDS, first_match, pattern_problem
from flows.language.wording import clipped, quoted

_SHOWN_CHARACTERS = 300
_CHECKING_SECONDS = 5 * MATCH_SECONDS
# Their values are data, in which a key is no keyword.
_DATA = ("const", "default", "enum", "examples")
# Their keys are names, and their values schemas.
_NAMED = ("properties", "$defs", "definitions", "dependentSchemas")


def schema_problem(schema: str) -> str | None:
    """Why this JSON cannot be used as a schema."""
    from jsonschema import Draft202012Validator, FormatChecker, SchemaError

    try:
        Draft202012Validator.check_schema(data := json.loads(schema), format_checker=FormatChecker(()))
        return next(filter(None, (_keyword_problem(*each) for each in _keywords_in(data))), None)
    except SchemaError as error:
        return _in_words(error)
    except (RecursionError, ValueError):
        return "It is nested too deeply, or has too long a number."


def _keywords_in(schema: Any) -> Iterator[tuple[str, Any]]:
    for keyword, value in schema.items() if isinstance(schema, dict) else ():
        yield keyword, value
        inner = value.values() if keyword in _NAMED else value if isinstance(value, list) else [value]
        for each in () if keyword in _DATA else inner:
            yield from _keywords_in(each)


def _keyword_problem(keyword: str, value: Any) -> str | None:
    if keyword in ("$ref", "$dynamicRef") and not str(value).startswith("#"):
        return f"{quoted(str(value))} is not fetched. Put that schema under `$defs`, and write `#/$defs/NAME`."
    if keyword == "patternProperties":
        return "`patternProperties` is not supported. Use `propertyNames` with `additionalProperties`."
    if keyword == "pattern" and (problem := pattern_problem(str(value), may_match_nothing=True)):
        return f"The pattern {quoted(str(value))} cannot be used: {problem}."
    return None


def check_fit(schema: str, document: bytes) -> None:
    """Raises ValueError, with a sentence that says where the JSON does not fit."""
    from jsonschema import Draft202012Validator, ValidationError, validators
    from jsonschema.exceptions import best_match
    from referencing import Registry
    from referencing.exceptions import Unresolvable

    deadline = time.monotonic() + _CHECKING_SECONDS

    def pattern(_validator: Any, wanted: str, value: Any, _schema: Any) -> Iterator[ValidationError]:
        if isinstance(value, str) and first_match([wanted], [value]) is None:
            yield ValidationError(f"{value!r} does not match {wanted!r}")

    def timed(check: Callable[..., Any]) -> Callable[..., Any]:
        """References can make a short schema take for ever."""

        def check_in_time(*arguments: Any) -> Any:
            if time.monotonic() > deadline:
                raise TimeoutError
            return check(*arguments)

        return check_in_time

    checks = {name: timed(check) for name, check in {**Draft202012Validator.VALIDATORS, "pattern": pattern}.items()}
    # Under a `$schema`, jsonschema would go back to its own checks. An empty registry fetches nothing.
    rules = json.loads(schema, object_hook=_without_dialect)
    validator = validators.extend(Draft202012Validator, checks)(rules, registry=Registry())  # type: ignore[no-untyped-call]
    try:
        error = best_match(validator.iter_errors(json.loads(document)))
    except Unresolvable as missing:
        raise ValueError(f"`output_schema` refers to {quoted(missing.ref)}, which it does not hold.") from None
    except (TimeoutError, RecursionError):
        raise ValueError("It took too long to check against `output_schema`. Simplify the schema.") from None
    if error:
        raise ValueError(f"It does not fit `output_schema`. {_in_words(error)}")


def _without_dialect(members: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in members.items() if not (key == "$schema" and isinstance(value, str))}


def _in_words(error: Any) -> str:
    place = f"At `{'.'.join(map(str, error.absolute_path))}`: " if error.absolute_path else ""
    return f"{clipped(place + error.message, _SHOWN_CHARACTERS)}."


def request_for(schema: str) -> str:
    """What follows the prompt."""
    return f"Your final answer must be one JSON document and nothing else. It must fit this JSON Schema:\n\n{schema}"
