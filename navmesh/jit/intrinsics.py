"""Machine instructions that Python has no words for."""

from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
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


def _define_fma(_typing: Any, _a: Any, _b: Any, _c: Any) -> Any:
    def generate(_context: Any, builder: Any, _sig: Any, args: Any) -> Any:
        return builder.fma(*args)

    return types.float64(types.float64, types.float64, types.float64), generate


def _define_stack_floats(_typing: Any) -> Any:
    def generate(_context: Any, builder: Any, _sig: Any, _args: Any) -> Any:
        return cgutils.alloca_once(builder, ir.DoubleType(), size=12)

    return types.CPointer(types.float64)(), generate


def _extreme(beats: str) -> Any:
    """`min` or `max` of some numbers or of one tuple, with Python's rule for NaN."""

    def define(typing: Any, *numbers: Any) -> Any:
        given = types.StarArgTuple.from_types(numbers)
        kinds = tuple(numbers[0]) if len(numbers) == 1 else numbers
        common = typing.unify_types(*map(types.unliteral, kinds))

        def generate(context: Any, builder: Any, _sig: Any, args: Any) -> Any:
            values = cgutils.unpack_tuple(builder, args[0])
            if len(values) == 1:
                values = cgutils.unpack_tuple(builder, values[0])
            pairs = zip(values, kinds, strict=True)
            best, *others = (context.cast(builder, value, kind, common) for value, kind in pairs)
            compare = (
                builder.icmp_signed if common in types.signed_domain else builder.icmp_unsigned
            )
            if isinstance(common, types.Float):
                compare = builder.fcmp_ordered
            for value in others:
                best = builder.select(compare(beats, value, best), value, best)
            return best

        return common(given), generate

    return intrinsic(define)


least, greatest = _extreme("<"), _extreme(">")
fma = intrinsic(_define_fma)  # a * b + c, rounded once
stack_floats = intrinsic(_define_stack_floats)  # twelve floats on the stack
lowest_bit = intrinsic(_define_lowest_bit)  # the index of the lowest bit that is set
choose = intrinsic(_define_choose)  # `yes if condition else no` with no branch to mispredict
