"""Asking with no client to keep: one call, or a decorator."""

import functools
import inspect
from collections.abc import Callable, Collection
from typing import Any, TypeVar, Unpack, cast, overload

from sayso_client.clients import AsyncClient, Client, OnOpen
from sayso_client.errors import NotApprovedError
from sayso_client.operations import Answer, Terms

Function = TypeVar("Function", bound=Callable[..., Any])


def ask(question: str, *, on_open: OnOpen = None, **terms: Unpack[Terms]) -> Answer:
    """Ask, and wait for the answer, which is true only if it is a yes."""
    with Client() as client:
        return client.ask(question, on_open=on_open, **terms)


async def ask_async(question: str, *, on_open: OnOpen = None, **terms: Unpack[Terms]) -> Answer:
    async with AsyncClient() as client:
        return await client.ask(question, on_open=on_open, **terms)


@overload
def requires_approval(question: Function, /) -> Function: ...
@overload
def requires_approval(
    question: str = "", /, *, hide: Collection[str] = (), **terms: Unpack[Terms]
) -> Callable[[Function], Function]: ...
def requires_approval(question: Any = "", /, *, hide: Collection[str] = (), **terms: Unpack[Terms]) -> Any:
    """Ask before each call of a function, and raise NotApprovedError unless the answer is yes.

    The request shows the call's arguments, except those that `hide` names.
    """
    if callable(question):
        return _guarded(question, "", (), {})
    if "key" in terms:
        raise TypeError("With one `key` for all calls, the first yes would allow them all.")
    return lambda function: _guarded(function, question, hide, terms)


def _guarded(function: Function, question: str, hide: Collection[str], terms: Terms) -> Function:
    signature, question = inspect.signature(function), question or f"Call {function.__name__}?"
    if unknown := set(hide) - signature.parameters.keys():
        raise TypeError(f"`hide` names {min(unknown)!r}, which is no parameter of {function.__name__}.")

    def terms_of(*args: Any, **kwargs: Any) -> Terms:
        call = signature.bind(*args, **kwargs)
        call.apply_defaults()
        shown = {name: value for name, value in call.arguments.items() if name not in hide}
        return {**terms, "details": {**terms.get("details", {}), **shown}}

    @functools.wraps(function)
    def guarded(*args: Any, **kwargs: Any) -> Any:
        if not (answer := ask(question, **terms_of(*args, **kwargs))):
            raise NotApprovedError(answer)
        return function(*args, **kwargs)

    @functools.wraps(function)
    async def guarded_async(*args: Any, **kwargs: Any) -> Any:
        if not (answer := await ask_async(question, **terms_of(*args, **kwargs))):
            raise NotApprovedError(answer)
        return await function(*args, **kwargs)

    return cast(Function, guarded_async if inspect.iscoroutinefunction(function) else guarded)
