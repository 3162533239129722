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
from .structs import StructType
from .variants import STAND_INS, Globe, rebound

F = TypeVar("F", bound=Callable[..., Any])

_SCALARS = {int: types.int64, float: types.float64, bool: types.boolean}


@functools.cache
def _announce() -> None:
    if sys.stderr is not None and sys.stderr.isatty():
        print("navmesh: compiling for this machine (first use only)...", file=sys.stderr)


class _Compiled(CPUDispatcher):
    """Compiles scalars as annotated, so an int32 or a constant makes no second copy."""

    globe: Globe | None = None  # if this is the copy for one

    @functools.cache  # noqa: B019 (kernels live for good)
    def on(self, globe: Globe) -> "_Compiled":
        """The function that does this one's work on a globe."""
        if self in STAND_INS:
            return STAND_INS[self].on(globe)
        options, pipeline = dict(self.targetoptions), self._compiler.pipeline_class
        copy = type(self)(
            rebound(self.py_func, globe), {}, targetoptions=options, pipeline_class=pipeline
        )
        copy.globe = globe
        if isinstance(self._cache, KernelCache):
            copy._cache = KernelCache(copy)
        return copy

    def for_types(self, kinds: tuple[Any, ...]) -> "_Compiled":
        """This function, or its copy for the globe that some argument is on."""
        globes = (kind.globe for kind in kinds if isinstance(kind, StructType))
        globe = next(filter(None, globes), None)
        return self if globe == self.globe or globe is None else self.on(globe)

    def _as_annotated(self, hint: Any, given: Any) -> Any:
        return _SCALARS.get(hint) or types.unliteral(given)

    @functools.cached_property
    def _hints(self) -> list[Any]:
        return [p.annotation for p in inspect.signature(self.py_func).parameters.values()]

    @functools.cached_property
    def _forwarded(self) -> set[tuple[Any, ...]]:
        return set()

    def _forward(self, kinds: tuple[Any, ...], code: Any) -> None:
        """Send later calls straight to a globe's copy."""
        with global_compiler_lock:
            if kinds not in self._forwarded:
                self._forwarded.add(kinds)
                self._insert([kind._code for kind in kinds], code, False)

    def compile(self, signature: tuple[Any, ...]) -> Any:
        pairs = zip(self._hints, signature, strict=True)
        kinds = tuple(self._as_annotated(*pair) for pair in pairs)
        if self.globe:
            kinds = tuple(k.on(self.globe) if isinstance(k, StructType) else k for k in kinds)
        elif (copy := self.for_types(kinds)) is not self:
            code = copy.compile(kinds)
            if kinds not in self._forwarded:  # an int given for a float comes here every time
                self._forward(kinds, code)
            return code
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
    kinds = tuple(getattr(one, "_numba_type_", None) or _type_of(one) for one in arguments)
    return cast(F, _machine_code(function, kinds))


def _type_of(value: Any) -> Any:
    return _SCALARS.get(type(value)) or numba.typeof(value)


@functools.cache
def _machine_code(dispatcher: Any, kinds: tuple[Any, ...]) -> Any:
    return dispatcher.compile(kinds)
