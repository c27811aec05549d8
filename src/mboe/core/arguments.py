"""Checking a public function's arguments against its annotations, so that a mistake is named at the call."""

import inspect
import io
import os
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence, Sized
from functools import wraps
from numbers import Integral, Real
from types import NoneType, UnionType
from typing import Any, ParamSpec, TextIO, TypeVar, Union, get_args, get_origin

from mboe.core.errors import MboeError
from mboe.core.messages import Message
from mboe.core.text import listed

_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")

_LISTS = (Sequence, Collection)
_A_LIST = Message("argument.list", "a list")
_KINDS: dict[object, str] = {
    str: Message("argument.string", "a string"),
    os.PathLike: Message("argument.path", "a path"),
    bool: Message("argument.true_or_false", "True or False"),
    int: Message("argument.whole_number", "a whole number"),
    float: Message("argument.number", "a number"),
    TextIO: Message("argument.text_stream", "a file opened for text"),
    io.BufferedIOBase: Message("argument.binary_stream", "a file opened for bytes"),
    Mapping: Message("argument.dictionary", "a dictionary"),
    Callable: Message("argument.function", "a function"),
    **dict.fromkeys(_LISTS, _A_LIST),
}


def type_name(value: object) -> str:
    return "None" if value is None else type(value).__name__


def is_series(value: object) -> bool:
    """Whether its items are what it holds: a list, array or generator, but no string, mapping or table."""
    return isinstance(value, Iterable) and not (
        isinstance(value, str | bytes | bytearray | Mapping)
        or is_table(value)
        or getattr(value, "ndim", 1) < 1
    )


def is_table(value: object) -> bool:
    """A DataFrame or the like, whichever library it is from. Iterating over one gives its headings."""
    return hasattr(type(value), "columns") or hasattr(type(value), "column_names")


def refuse_if_used_up(value: object) -> None:
    """A notebook's second use of a generator would find nothing, and say nothing."""
    generator = getattr(value, "__wrapped__", value)
    if inspect.isgenerator(generator) and inspect.getgeneratorstate(generator) == inspect.GEN_CLOSED:
        raise MboeError(
            Message(
                "argument.used_up",
                "These texts come from an iterator that has been read to its end. To use them twice, keep "
                "them in a list: list(…).",
            )
        )


def checks_arguments(function: Callable[_Parameters, _Result]) -> Callable[_Parameters, _Result]:
    """Raise MboeError for an argument of the wrong type. What may be any Iterable is left to `function`."""
    parameters = inspect.signature(function).parameters
    kinds = {name: _alternatives(parameter.annotation) for name, parameter in parameters.items()}

    @wraps(function)
    def checked(*positional: Any, **named: Any) -> _Result:  # noqa: ANN401
        first = [_checked(name, value, kinds[name]) for name, value in zip(kinds, positional, strict=False)]
        rest = {name: _checked(name, value, kinds[name]) for name, value in named.items() if name in kinds}
        return function(*first, *positional[len(first) :], **named | rest)

    return checked


def _alternatives(annotation: object) -> dict[object, tuple[object, ...]]:
    """Each member of a union, and its type arguments."""
    members = get_args(annotation) if get_origin(annotation) in (Union, UnionType) else [annotation]
    return {get_origin(member) or member: get_args(member) for member in members}


def _checked(name: str, value: Any, kinds: Mapping[object, tuple[object, ...]], held: bool = False) -> Any:  # noqa: ANN401
    """An array or a generator is made a list where one is wanted."""
    for kind, arguments in kinds.items():
        if _is(value, kind):
            if kind not in _LISTS:
                return value
            of_items = _alternatives(arguments[0])
            return [_checked(name, item, of_items, held=True) for item in value]
    wanted = [_KINDS.get(kind) or getattr(kind, "__name__", "") for kind in kinds if kind is not NoneType]
    problem = (
        Message("argument.wrong_item", "Each item of `{name}` must be {wanted}, not {found}.")
        if held
        else Message("argument.wrong_type", "`{name}` must be {wanted}, not {found}.")
    )
    raise MboeError(problem.filled(name=name, wanted=listed(wanted, "or"), found=type_name(value)))


def _is(value: object, kind: object) -> bool:
    if kind in (Iterable, inspect.Parameter.empty) or not isinstance(kind, type):
        return True
    if kind is bool:
        return not isinstance(value, Sized)
    if kind is TextIO:  # notebooks and wrappers have streams of their own classes
        binary = isinstance(value, io.RawIOBase | io.BufferedIOBase)
        return hasattr(value, "writelines") and not binary
    if kind in _LISTS:
        return is_series(value) and not isinstance(value, io.IOBase)
    # numpy's numbers are not ints or floats.
    return isinstance(value, Integral if kind is int else Real if kind is float else kind)
