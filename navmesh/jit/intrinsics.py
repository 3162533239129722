"""Machine instructions that Python has no words for."""

from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic


def _define_lowest_bit(_typing: Any, _word: Any) -> Any:
    def generate(_context: Any, builder: Any, _sig: Any, args: Any) -> Any:
        return builder.cttz(args[0], ir.IntType(1)(0))

    return types.int64(types.int64), generate


def _select(builder: Any, condition: Any, yes: Any, no: Any) -> Any:
    chosen = builder.select(condition, yes, no)
    chosen.set_metadata("unpredictable", builder.module.add_metadata([]))  # or LLVM makes a branch
    return chosen


def _define_choose(_typing: Any, _condition: Any, yes: Any, _no: Any) -> Any:
    def generate(_context: Any, builder: Any, _sig: Any, args: Any) -> Any:
        return _select(builder, *args)

    kind = types.float64 if isinstance(yes, types.Float) else types.int64
    return kind(types.boolean, kind, kind), generate


def _define_fma(_typing: Any, _a: Any, _b: Any, _c: Any) -> Any:
    def generate(_context: Any, builder: Any, _sig: Any, args: Any) -> Any:
        return builder.fma(*args)

    return types.float64(types.float64, types.float64, types.float64), generate


def _define_bits(_typing: Any, _number: Any) -> Any:
    def generate(_context: Any, builder: Any, _sig: Any, args: Any) -> Any:
        return builder.bitcast(args[0], ir.IntType(64))

    return types.int64(types.float64), generate


def _define_stack_floats(_typing: Any) -> Any:
    def generate(_context: Any, builder: Any, _sig: Any, _args: Any) -> Any:
        return cgutils.alloca_once(builder, ir.DoubleType(), size=24)

    return types.CPointer(types.float64)(), generate


def _define_prefetch(_typing: Any, item: Any) -> Any:
    def generate(context: Any, builder: Any, _sig: Any, args: Any) -> Any:
        pointer, number = ir.IntType(8).as_pointer(), ir.IntType(32)
        if isinstance(item, types.Record):
            address = builder.bitcast(args[0], pointer)
        else:
            address = builder.inttoptr(builder.extract_value(args[0], 0), pointer)
        kind = ir.FunctionType(ir.VoidType(), [pointer, number, number, number])
        hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(hint, [address, number(0), number(3), number(1)])  # data, to read and keep
        return context.get_dummy_value()

    return types.none(item), generate


_EIGHT = ir.VectorType(ir.FloatType(), 8)


def _eight_at(builder: Any, items: Any, first: Any) -> Any:
    floats = builder.inttoptr(builder.extract_value(items, 0), ir.FloatType().as_pointer())
    return builder.bitcast(builder.gep(floats, [first]), _EIGHT.as_pointer())


def _shuffled(builder: Any, vector: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(ir.IntType(32), 8)(order))


def _larger(builder: Any, one: Any, other: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", one, other), one, other)


def _define_narrow(_typing: Any, ranges: Any, values: Any, _first: Any, _gap: Any) -> Any:
    def generate(context: Any, builder: Any, _sig: Any, args: Any) -> Any:
        found = builder.load(_eight_at(builder, args[1], args[2]), align=4)
        gap = builder.insert_element(_EIGHT(None), args[3], ir.IntType(32)(0))
        gap = _shuffled(builder, gap, [0] * 8)
        low, high = (_eight_at(builder, args[0], ir.IntType(64)(first)) for first in (0, 8))
        lower, upper = builder.fsub(found, gap), builder.fadd(found, gap)
        builder.store(_larger(builder, lower, builder.load(low, align=4)), low, align=4)
        old = builder.load(high, align=4)
        builder.store(builder.select(builder.fcmp_ordered("<", upper, old), upper, old), high, 4)
        return context.get_dummy_value()

    return types.none(ranges, values, types.int64, types.float32), generate


def _define_outside(_typing: Any, ranges: Any, values: Any, _first: Any) -> Any:
    def generate(_context: Any, builder: Any, _sig: Any, args: Any) -> Any:
        found = builder.load(_eight_at(builder, args[1], args[2]), align=4)
        low, high = (
            builder.load(_eight_at(builder, args[0], ir.IntType(64)(first)), align=4)
            for first in (0, 8)
        )
        gaps = _larger(builder, builder.fsub(low, found), builder.fsub(found, high))
        for step in 4, 2, 1:
            gaps = _larger(builder, gaps, _shuffled(builder, gaps, [k ^ step for k in range(8)]))
        return builder.extract_element(gaps, ir.IntType(32)(0))

    return types.float32(ranges, values, types.int64), generate


# These take eight ranges of float32, as the low ends and then the high ends, and the eight values
# from `first` on in another array. LLVM does not vectorise such short loops.
narrow_eight = intrinsic(_define_narrow)  # to within `gap` of the values
outside_eight = intrinsic(_define_outside)  # the farthest that a value lies outside its range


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
                best = _select(builder, compare(beats, value, best), value, best)
            return best

        return common(given), generate

    return intrinsic(define)


least, greatest = _extreme("<"), _extreme(">")
fma = intrinsic(_define_fma)  # a * b + c, rounded once
prefetch = intrinsic(_define_prefetch)  # brings a record, or an array's start, into the cache
stack_floats = intrinsic(_define_stack_floats)  # 24 floats on the stack
bits_of = intrinsic(_define_bits)  # a float as an integer, which keeps positive ones in order
lowest_bit = intrinsic(_define_lowest_bit)  # the index of the lowest bit that is set
choose = intrinsic(_define_choose)  # `yes if condition else no` with no branch to mispredict
