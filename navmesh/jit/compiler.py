"""Numba's compiler, less the work that kernels do not need, which halves the wait.

Above all, a kernel is optimised and emitted once, with all that it calls. Numba would do both
again for every helper, each time with the helper's whole call tree. A call to another kernel or to
a `shared` function stays a call to that one's machine code.
"""

import contextlib
import functools
import gc
import sys
from collections.abc import Iterator
from typing import Any, NamedTuple

import numba
from llvmlite import binding
from numba.core import (
    codegen,
    compiler,
    compiler_machinery,
    event,
    ir,
    typed_passes,
    untyped_passes,
)

from .intrinsics import greatest, least

# Kernels have no closures, `with` blocks, literal types or whole-array expressions.
_NEEDLESS = (
    untyped_passes.WithLifting,
    untyped_passes.InlineClosureLikes,
    untyped_passes.MakeFunctionToJitFunction,
    untyped_passes.InlineInlinables,
    untyped_passes.FindLiterallyCalls,
    untyped_passes.LiteralUnroll,
    untyped_passes.LiteralPropagationSubPipelinePass,
    typed_passes.InlineOverloads,
    typed_passes.NopythonRewrites,
)


class _CallTypes(event.Listener):
    """Inference asks for the type of each `a * b` many times, and tries dozens of templates."""

    def __init__(self) -> None:
        self.known: dict[Any, Any] = {}
        self.in_use = False

    def resolve(self, typing: Any, function: Any, args: Any, keywords: Any) -> Any:
        key = function, tuple(args), tuple(dict(keywords).items())
        if key not in self.known:
            self.known[key] = type(typing).resolve_function_type(typing, function, args, keywords)
        return self.known[key]

    def on_start(self, _event: Any) -> None:
        # Typing a call also picks its code. The user's functions pick anew, perhaps with fastmath.
        if not self.in_use:
            self.known.clear()

    def on_end(self, _event: Any) -> None:
        pass


_CALL_TYPES = _CallTypes()
event.register("numba:run_pass", _CALL_TYPES)


@contextlib.contextmanager
def compiling(typing: Any) -> Iterator[None]:
    """The settings under which kernels compile. Hold Numba's compiler lock."""
    if _CALL_TYPES.in_use:
        yield
        return
    disabled, collecting = numba.config.DISABLE_JIT, gc.isenabled()
    typing.resolve_function_type = functools.partial(_CALL_TYPES.resolve, typing)
    # Kernels cannot run as Python, so NUMBA_DISABLE_JIT applies only to the user's own code.
    numba.config.DISABLE_JIT, _CALL_TYPES.in_use = False, True
    gc.disable()  # it would only search the compiler's live objects, over and over
    try:
        yield
    finally:
        numba.config.DISABLE_JIT, _CALL_TYPES.in_use = disabled, False
        del typing.resolve_function_type
        if collecting:
            gc.enable()


class Callee(NamedTuple):
    """A function with machine code of its own, and the symbol by which a kernel calls it."""

    module: str
    name: str
    signature: tuple[Any, ...]
    symbol: str  # Numba numbers its symbols differently in each process

    def bind(self) -> None:
        """Load or compile the function, and point the symbol at it."""
        compiled = getattr(sys.modules[self.module], self.name).for_types(self.signature)
        compiled.compile(self.signature)
        result = compiled.overloads[self.signature]
        address = result.library.get_pointer_to_function(result.fndesc.llvm_func_name)
        binding.add_symbol(self.symbol, address)


@compiler_machinery.register_pass(mutates_CFG=False, analysis_only=False)
class _PlainMinMax(compiler_machinery.FunctionPass):
    """Numba compiles a whole function for each mix of types that `min` and `max` meet."""

    _name = "navmesh_min_max"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        for block in state.func_ir.blocks.values():
            for step in block.find_insts(ir.Assign):
                for builtin, plain in (min, least), (max, greatest):
                    if isinstance(step.value, ir.Global) and step.value.value is builtin:
                        step.value = ir.Global(plain.__name__, plain, step.loc)
        return False


class _HelperLibrary(codegen.JITCodeLibrary):
    """The code of an `inner` function, which becomes machine code only as part of a kernel."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def finalize(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, _name: str) -> int:
        return 0

    @property
    def codegen(self) -> "_HelperLibrary":
        return self  # Numba asks for it only to call `set_env`

    def set_env(self, _name: str, _env: Any) -> None:
        """Helpers use no Python objects, so they need no environment."""


class _KernelLibrary(codegen.JITCodeLibrary):
    callees: list[Callee]
    _linking_libraries: list[Any]
    _optimize_functions = _HelperLibrary._optimize_functions

    def finalize(self) -> None:
        module, waiting, seen = self._final_module, self._linking_libraries, set()
        exported = {function.name for function in module.functions if not function.is_declaration}
        compiled, self.callees = [], []
        while waiting:
            if (library := waiting.pop()) in seen:
                continue
            seen.add(library)
            if isinstance(library, _HelperLibrary):
                module.link_in(library._final_module, preserve=True)
                waiting += library._linking_libraries
            elif hasattr(library, "as_callee"):
                self.callees.append(library.as_callee)
            else:
                compiled.append(library)
        for function in module.functions:
            if not function.is_declaration and function.name not in exported:
                function.linkage = binding.Linkage.internal
        self._linking_libraries = compiled
        super().finalize()

    def _optimize_final_module(self) -> None:
        # Numba runs a second pipeline first, to prune reference counts. Kernels have none.
        passes, builder = self._codegen._module_pass_manager()
        passes.run(self._final_module, builder)


class HelperCompiler(compiler.Compiler):
    """The pipeline of `inner` and `inline` functions."""

    library_class: type = _HelperLibrary

    def define_pipelines(self) -> list[Any]:
        (pipeline,) = super().define_pipelines()
        pipeline.passes[:] = [step for step in pipeline.passes if step[0] not in _NEEDLESS]
        pipeline.add_pass_after(_PlainMinMax, untyped_passes.IRProcessing)
        pipeline.finalize()
        return [pipeline]

    def compile_extra(self, function: Any) -> Any:
        state = self.state
        state.library = self.library_class(state.targetctx.codegen(), function.__qualname__)
        state.library.enable_object_caching()
        return super().compile_extra(function)


class KernelCompiler(HelperCompiler):
    """The pipeline of kernels."""

    library_class = _KernelLibrary
