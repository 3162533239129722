"""The decorators that compile every kernel."""

import functools
import inspect
import sys
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import types
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher

from .cache import KernelCache
from .compiler import Callee, HelperCompiler, KernelCompiler, compiling
from .interrupts import interrupts_held

F = TypeVar("F", bound=Callable[..., Any])

_SCALARS = {int: types.int64, float: types.float64, bool: types.boolean}


@functools.cache
def _announce() -> None:
    if sys.stderr is not None and sys.stderr.isatty():
        print("navmesh: compiling for this machine (first use only)...", file=sys.stderr)


class _Compiled(CPUDispatcher):
    """Compiles scalars as annotated, so an int32 or a constant makes no second copy."""

    def _as_annotated(self, hint: Any, given: Any) -> Any:
        return _SCALARS.get(hint) or types.unliteral(given)

    @functools.cached_property
    def _hints(self) -> list[Any]:
        return [p.annotation for p in inspect.signature(self.py_func).parameters.values()]

    def compile(self, signature: tuple[Any, ...]) -> Any:
        pairs = zip(self._hints, signature, strict=True)
        kinds = tuple(self._as_annotated(*pair) for pair in pairs)
        if kinds not in self.overloads:
            with global_compiler_lock, interrupts_held(), compiling(self.typingctx):
                super().compile(kinds)
            if self._cache_misses:
                _announce()
        return self.overloads[kinds].entry_point

    def add_overload(self, result: Any) -> None:
        if isinstance(self._cache, KernelCache):
            result.library.as_callee = Callee(
                self.__module__, self.__name__, result.signature.args, result.fndesc.llvm_func_name
            )
        super().add_overload(result)


class _Helper(_Compiled):
    """Also compiles a struct as the base class that it is annotated with."""

    def _as_annotated(self, hint: Any, given: Any) -> Any:
        return getattr(hint, "_numba_type_", None) or super()._as_annotated(hint, given)

    def __call__(self, *_arguments: Any, **_named: Any) -> None:
        raise TypeError(f"only kernels can call {self.__name__}")  # Numba would crash


_OPTIONS: dict[str, Any] = {
    "nopython": True,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    "_nrt": False,
}


def kernel(function: F) -> F:
    """Compile a function that Python calls. It runs without the GIL."""
    options = _OPTIONS | {"nogil": True}
    compiled = _Compiled(function, {}, targetoptions=options, pipeline_class=KernelCompiler)
    compiled._cache = KernelCache(compiled)
    return cast(F, compiled)


def shared(function: F) -> F:
    """As `inner`, for a large function that several kernels call, such as a whole search.

    It becomes machine code once, with its own file in the cache, and is never inlined.
    """
    options = _OPTIONS | {"no_cpython_wrapper": True}
    compiled = _Helper(function, {}, targetoptions=options, pipeline_class=KernelCompiler)
    compiled._cache = KernelCache(compiled)
    return cast(F, compiled)


def inner(function: F, **options: bool) -> F:
    """Compile a function that only other kernels call, which is quicker to compile."""
    options |= _OPTIONS | {"no_cpython_wrapper": True}
    return cast(F, _Helper(function, {}, targetoptions=options, pipeline_class=HelperCompiler))


def inline(function: F) -> F:
    """As `inner`, for a step of a hot loop: the machine code goes into each caller."""
    return inner(function, forceinline=True)


def entry_point(function: F, *arguments: Any) -> F:
    """A kernel's machine code for arguments of these types.

    Calling it skips Numba's check of the types, which takes longer than a short query.
    """
    return cast(F, _machine_code(function, tuple(map(numba.typeof, arguments))))


@functools.cache
def _machine_code(dispatcher: Any, kinds: tuple[Any, ...]) -> Any:
    return dispatcher.compile(kinds)
