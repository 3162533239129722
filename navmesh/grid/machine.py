"""Two machine instructions that Python has no words for."""

from typing import Any

from llvmlite import ir
from numba.core import types
from numba.extending import intrinsic


def _define_lowest_bit(_typing: Any, _word: Any) -> Any:
    def generate(_context: Any, builder: Any, _sig: Any, args: Any) -> Any:
        return builder.cttz(args[0], ir.IntType(1)(0))

    return types.int64(types.int64), generate


def _define_choose(_typing: Any, _condition: Any, _yes: Any, _no: Any) -> Any:
    def generate(_context: Any, builder: Any, _sig: Any, args: Any) -> Any:
        chosen = builder.select(*args)
        chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
        return chosen

    return types.int64(types.boolean, types.int64, types.int64), generate


lowest_bit = intrinsic(_define_lowest_bit)  # the index of the lowest bit that is set
choose = intrinsic(_define_choose)  # `yes if condition else no` with no branch to mispredict
