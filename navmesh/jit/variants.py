"""Compiling a kernel a second time, with the geometry of a globe.

A struct that is on a globe has a type of its own, and so has any struct that holds it. A kernel
that is given one compiles a copy of its whole call tree, in which each function that has a stand-in
gives way to it. Flat maps never meet the copy, and so pay nothing for it.
"""

from collections.abc import Callable
from types import FunctionType
from typing import Any, NamedTuple, TypeVar

from numba.core.dispatcher import Dispatcher

F = TypeVar("F", bound=Callable[..., Any])

STAND_INS: dict[Any, Any] = {}


class Globe(NamedTuple):
    """An ellipsoid."""

    radius: float  # at the equator
    flattening: float


class _Parameter(NamedTuple):
    field: str


def parameter(field: str) -> Any:
    """A constant for stand-ins, which is a field of the globe that they are compiled for."""
    return _Parameter(field)


def on_globe(original: Any) -> Callable[[F], F]:
    """Make an `inner` or `inline` function stand in for another on a globe."""

    def register(function: F) -> F:
        STAND_INS[original] = function
        return function

    return register


def rebound(function: Any, globe: Globe) -> Any:
    """A copy of a Python function that calls and reads what there is on a globe."""
    space = dict(function.__globals__)
    for name in space.keys() & function.__code__.co_names:
        if isinstance(space[name], Dispatcher):
            space[name] = space[name].on(globe)
        elif isinstance(space[name], _Parameter):
            space[name] = getattr(globe, space[name].field)
    copy = FunctionType(function.__code__, space, None, function.__defaults__, function.__closure__)
    copy.__annotations__ = function.__annotations__
    return copy
