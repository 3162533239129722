"""A digest of everything that goes into a kernel, read from memory as the compiler reads it.

Source files would not do: a frozen program has none, and an upgrade can change them under a
running one, which would then save its old code under the new name.
"""

import enum
import functools
import hashlib
import importlib.util
from collections.abc import Iterable, Iterator
from types import CodeType, ModuleType
from typing import Any, NamedTuple

import numpy as np
from numba.core.dispatcher import Dispatcher

from .structs import StructType

COMPILER_MODULES = (
    "atomics cache compiler decorators fingerprint interrupts intrinsics spans structs variants"
)
_PLAIN = int | float | complex | str | bytes | slice | np.generic | np.dtype | enum.Enum | None


class _Reading(NamedTuple):
    """One function, without those that it calls."""

    digest: bytes
    callees: list[Dispatcher]
    names: tuple[str, ...]  # of globals and attributes, and so of the methods that it may call


def _described(value: Any, callees: list[Dispatcher]) -> Any:
    """A constant in a form whose `repr` is the same in every process."""
    if isinstance(value, _PLAIN):
        return repr(value)
    if isinstance(value, tuple | enum.EnumType):
        return getattr(value, "_fields", ()), [_described(item, callees) for item in value]
    if isinstance(value, frozenset):
        return sorted(map(repr, value))
    if isinstance(value, np.ndarray):
        return value.dtype, value.shape, value.tobytes()
    if isinstance(value, CodeType):
        names = value.co_names, value.co_varnames, value.co_freevars
        return value.co_code, value.co_exceptiontable, names, _described(value.co_consts, callees)
    if isinstance(value, Dispatcher):
        callees.append(value)
    return getattr(value, "__module__", None), getattr(value, "__name__", type(value).__name__)


def _reached(space: dict[str, Any], names: tuple[str, ...], package: str) -> Iterator[Any]:
    """The values of some globals, and of those attributes of the package's modules among them."""
    spaces = [space]
    for space in spaces:
        for name in filter(space.__contains__, names):
            yield name, (value := space[name])
            if isinstance(value, ModuleType) and value.__name__.partition(".")[0] == package:
                if not any(vars(value) is other for other in spaces):
                    spaces.append(vars(value))


@functools.cache
def _read(compiled: Dispatcher) -> _Reading:
    function, callees = compiled.py_func, list[Dispatcher]()
    names, package = function.__code__.co_names, function.__module__.partition(".")[0]
    parts = (
        function.__module__,
        function.__qualname__,
        function.__code__,
        function.__defaults__,
        repr((function.__annotations__, compiled.targetoptions)),
        tuple(cell.cell_contents for cell in function.__closure__ or ()),
        tuple(_reached(function.__globals__, names, package)),
    )
    return _Reading(_digest(_described(parts, callees)), callees, names)


def _digest(value: Any) -> bytes:
    return hashlib.sha256(repr(value).encode()).digest()


def _structs(kinds: Iterable[Any]) -> Iterator[StructType]:
    for kind in kinds:
        if isinstance(kind, StructType):
            yield kind
            yield from _structs(kind.fields.values())


def _module_code(name: str) -> CodeType:
    spec: Any = importlib.util.find_spec(f"{__package__}.{name}")
    return spec.loader.get_code(spec.name)


_COMPILER = _digest(_described(tuple(map(_module_code, COMPILER_MODULES.split())), []))


def fingerprint(compiled: Dispatcher, signature: tuple[Any, ...]) -> bytes:
    """Covers the kernel, all that it calls, their constants, its structs and this folder."""
    structs = list(dict.fromkeys(_structs(signature)))
    layouts = [(kind.name, kind.bases, kind.fields) for kind in structs]
    methods = [(kind.name, *pair) for kind in structs for pair in sorted(kind.methods().items())]
    parts: list[Any] = [_COMPILER, signature, layouts]
    reached, seen = [compiled], {compiled}
    for function in reached:
        reading = _read(function)
        called = [method for method in methods if method[1] in reading.names]
        parts += reading.digest, _described(tuple(called), [])
        for callee in (*reading.callees, *(method[2] for method in called)):
            if callee not in seen:
                seen.add(callee)
                reached.append(callee)
    return _digest(parts)
