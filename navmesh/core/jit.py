"""The two decorators that compile every kernel, and their cache on disk."""

import functools
import hashlib
import inspect
import os
import pathlib
import sys
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import platformdirs
from numba.core import caching, types
from numba.core.registry import CPUDispatcher

F = TypeVar("F", bound=Callable[..., Any])

_PACKAGE = pathlib.Path(__file__).parents[1]
# The folders with kernels, and the other folders whose kernels they call.
_BELOW = {
    "core": (),
    "mesh": ("core",),
    "search": ("core", "mesh"),
    "index": ("core", "mesh", "search"),
    "grid": ("core",),
}
_SCALARS = {int: types.int64, float: types.float64, bool: types.boolean}


@functools.cache
def _cache_folder(layer: str) -> str | None:
    """A writable folder named after every source that the layer's kernels can use.

    Numba watches only a function's own file, and would run stale code after a change elsewhere.
    """
    digest = hashlib.sha256(f"{numba.__version__} {numba.config.BOUNDSCHECK}".encode())
    for folder in (*_BELOW[layer], layer):
        for source in sorted((_PACKAGE / folder).glob("*.py")):
            digest.update(source.read_bytes())
    root = numba.config.CACHE_DIR or platformdirs.user_cache_dir("navmesh")
    path = os.path.join(root, f"{layer}-{digest.hexdigest()[:16]}")
    try:
        os.makedirs(path, exist_ok=True)
    except OSError:
        return None
    return path if os.access(path, os.W_OK) else None


def _layer(function: Callable[..., Any]) -> str:
    return function.__module__.split(".")[1]


class _Locator(caching._CacheLocator):
    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self._py_file = function.__code__.co_filename

    def get_cache_path(self) -> str | None:
        return _cache_folder(_layer(self._function))

    def get_source_stamp(self) -> int:
        return 0  # the folder's name is the stamp

    def get_disambiguator(self) -> str:
        return str(self._function.__code__.co_firstlineno)

    @classmethod
    def from_function(cls, function: Callable[..., Any], _file: str) -> "_Locator":
        return cls(function)


class _CacheImpl(caching.CompileResultCacheImpl):
    _locator_classes = [_Locator]


class _Cache(caching.FunctionCache):
    _impl_class = _CacheImpl


@functools.cache
def _announce() -> None:
    if sys.stderr is not None and sys.stderr.isatty():
        print("navmesh: compiling for this machine (first use only)...", file=sys.stderr)


class _Kernel(CPUDispatcher):
    """Compiles scalars as annotated, so an int32 or a constant makes no second copy."""

    def compile(self, signature: tuple[Any, ...]) -> Any:
        hints = [p.annotation for p in inspect.signature(self.py_func).parameters.values()]
        pairs = zip(hints, signature, strict=True)
        entry = super().compile(tuple(_SCALARS.get(h) or types.unliteral(t) for h, t in pairs))
        if self._cache_misses:
            _announce()
        return entry


def _compiled(function: F, **options: bool) -> F:
    shared = {"nopython": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    dispatcher = _Kernel(function, locals={}, targetoptions=shared | options)
    if _cache_folder(_layer(function)):
        dispatcher._cache = _Cache(function)
    return cast(F, dispatcher)


def kernel(function: F) -> F:
    """Compile a function that Python calls. It runs without the GIL."""
    return _compiled(function, nogil=True)


def inner(function: F) -> F:
    """Compile a function that only other kernels call, which is quicker to compile."""
    return _compiled(function, no_cpython_wrapper=True)


def inline(function: F) -> F:
    """As `inner`, for a step of a hot loop: the machine code goes into each caller."""
    return _compiled(function, no_cpython_wrapper=True, forceinline=True)


def entry_point(function: F, *arguments: Any) -> F:
    """A kernel's machine code for arguments of these types.

    Calling it skips Numba's check of the types, which takes longer than a short query.
    """
    return cast(F, _machine_code(function, tuple(map(numba.typeof, arguments))))


@functools.cache
def _machine_code(dispatcher: Any, kinds: tuple[Any, ...]) -> Any:
    return dispatcher.compile(kinds)
