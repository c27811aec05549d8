"""Checking a public function's arguments against its annotations, so that a mistake is named at the call."""

import inspect
import io
import os
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cache, wraps
from numbers import Integral, Real
from types import NoneType, UnionType
from typing import ParamSpec, TextIO, TypeVar, Union, get_args, get_origin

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

    @wraps(function)
    def checked(*positional: _Parameters.args, **named: _Parameters.kwargs) -> _Result:
        for name, value in (*zip(parameters, positional, strict=False), *named.items()):
            if name in parameters:
                _check(name, value, _alternatives(parameters[name].annotation))
        return function(*positional, **named)

    return checked


@cache
def _alternatives(annotation: object) -> dict[object, tuple[object, ...]]:
    """Each member of a union, and its type arguments."""
    members = get_args(annotation) if get_origin(annotation) in (Union, UnionType) else [annotation]
    return {get_origin(member) or member: get_args(member) for member in members}


def _check(name: str, value: object, kinds: Mapping[object, tuple[object, ...]], held: bool = False) -> None:
    for kind, arguments in kinds.items():
        if _is(value, kind):
            if kind in _LISTS and isinstance(value, Collection):
                for item in value:
                    _check(name, item, _alternatives(arguments[0]), held=True)
            return
    wanted = [_KINDS.get(kind) or getattr(kind, "__name__", "") for kind in kinds if kind is not NoneType]
    problem = (
        Message("argument.wrong_item", "Each item of `{name}` must be {wanted}, not {found}.")
        if held
        else Message("argument.wrong_type", "`{name}` must be {wanted}, not {found}.")
    )
    raise MboeError(problem.filled(name=name, wanted=listed(wanted, "or"), found=type_name(value)))


def _is(value: object, kind: object) -> bool:
    if kind in (Iterable, bool, inspect.Parameter.empty) or not isinstance(kind, type):
        return True
    if kind is TextIO:  # notebooks and wrappers have streams of their own classes
        binary = isinstance(value, io.RawIOBase | io.BufferedIOBase)
        return hasattr(value, "writelines") and not binary
    if kind in _LISTS:
        return is_series(value) and not isinstance(value, io.IOBase)
    # numpy's numbers are not ints or floats.
    return isinstance(value, Integral if kind is int else Real if kind is float else kind)
