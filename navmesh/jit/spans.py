"""How kernels index a struct's arrays and lists: bare pointers, with no reference counts.

An index is never negative and is checked only under NUMBA_BOUNDSCHECK=1. Each array or list
occupies a slot of three words in its struct: address, length and capacity.
"""

import operator
from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils, types
from numba.core.typing.templates import (
    AbstractTemplate,
    AttributeTemplate,
    bound_function,
    infer_getattr,
    infer_global,
    signature,
)
from numba.extending import intrinsic, lower_builtin, models, register_model
from numba.np.numpy_support import as_dtype

WORD = ir.IntType(64)
BYTES = ir.IntType(8).as_pointer()
ADDRESS, LENGTH, CAPACITY = range(3)


class Items(types.Type):
    """A run of numbers or records."""

    mutable = True

    def __init__(self, item: Any) -> None:
        self.item = item
        super().__init__(f"{type(self).__name__}({item})")

    @property
    def mangling_args(self) -> tuple[str, tuple[Any, ...]]:
        return type(self).__name__, (self.item,)


class SpanType(Items):
    """A fixed array, held as (address, length) so that it can stay in registers."""


class ListType(Items):
    """A list that grows, held as its slot so that growth is seen everywhere."""


@register_model(SpanType)
class _SpanModel(models.StructModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, [("address", types.int64), ("length", types.int64)])


@register_model(ListType)
class SlotModel(models.PrimitiveModel):
    """A pointer to 64-bit words."""

    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, WORD.as_pointer())


def word(builder: Any, words: Any, index: int) -> Any:
    """A pointer to one of the words."""
    return builder.gep(words, [WORD(index)])


def _part(builder: Any, kind: Any, value: Any, index: int) -> Any:
    if isinstance(kind, SpanType):
        return builder.extract_value(value, index)
    return builder.load(word(builder, value, index))


def _item_size(kind: Any) -> Any:
    return WORD(as_dtype(kind.item).itemsize)


def _check_at_most(context: Any, builder: Any, index: Any, limit: Any, beyond: str = ">") -> None:
    with cgutils.if_unlikely(builder, builder.icmp_unsigned(beyond, index, limit)):
        message = f"out of bounds in {builder.function.name}"
        context.call_conv.return_user_exc(builder, IndexError, (message,))


def _item_pointer(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    kind = sig.args[0]
    index = context.cast(builder, args[1], sig.args[1], types.int64)
    if numba.config.BOUNDSCHECK:
        length = _part(builder, kind, args[0], LENGTH)
        _check_at_most(context, builder, index, length, beyond=">=")
    pointer = context.get_data_type(kind.item).as_pointer()
    first = builder.inttoptr(_part(builder, kind, args[0], ADDRESS), pointer)
    return builder.gep(first, [index], inbounds=True)


@infer_global(operator.getitem)
class _GetItem(AbstractTemplate):
    def generic(self, args: Any, _keywords: Any) -> Any:
        if isinstance(args[0], Items) and isinstance(args[1], types.Integer):
            return signature(args[0].item, *args)


@infer_global(operator.setitem)
class _SetItem(AbstractTemplate):
    def generic(self, args: Any, _keywords: Any) -> Any:
        if isinstance(args[0], Items) and isinstance(args[1], types.Integer):
            return signature(types.none, args[0], args[1], args[0].item)


@infer_global(len)
class _Length(AbstractTemplate):
    def generic(self, args: Any, _keywords: Any) -> Any:
        if isinstance(args[0], Items):
            return signature(types.int64, *args)


@lower_builtin(operator.getitem, Items, types.Integer)
def _get_item(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    pointer = _item_pointer(context, builder, sig, args)
    return context.unpack_value(builder, sig.return_type, pointer)


@lower_builtin(operator.setitem, Items, types.Integer, types.Any)
def _set_item(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    context.pack_value(builder, sig.args[2], args[2], _item_pointer(context, builder, sig, args))
    return context.get_dummy_value()


@lower_builtin(len, Items)
def _length(_context: Any, builder: Any, sig: Any, args: Any) -> Any:
    return _part(builder, sig.args[0], args[0], LENGTH)


def _define_part_of(_typing: Any, items: Any, _first: Any, _end: Any) -> Any:
    span = SpanType(items.item)

    def generate(context: Any, builder: Any, _sig: Any, args: Any) -> Any:
        run, first, end = args
        if numba.config.BOUNDSCHECK:
            _check_at_most(context, builder, end, _part(builder, items, run, LENGTH))
            _check_at_most(context, builder, first, end)
        size = _item_size(items)
        address = builder.add(_part(builder, items, run, ADDRESS), builder.mul(first, size))
        return cgutils.make_anonymous_struct(builder, [address, builder.sub(end, first)])

    return span(items, types.int64, types.int64), generate


# `part_of(items, first, end)` is those items of an array or a list, as an array, with no copy.
part_of = intrinsic(_define_part_of)


def _set_length(context: Any, builder: Any, kind: Any, slot: Any, length: Any) -> None:
    """Make room for `length` items. Memory is zero until it is first written."""
    capacity = builder.load(word(builder, slot, CAPACITY))
    with cgutils.if_unlikely(builder, builder.icmp_signed(">", length, capacity)):
        size = _item_size(kind)
        larger = builder.add(builder.add(length, builder.lshr(length, WORD(1))), WORD(16))
        realloc = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(BYTES, [BYTES, WORD]), "PyMem_RawRealloc"
        )
        old = builder.inttoptr(builder.load(word(builder, slot, ADDRESS)), BYTES)
        new = builder.call(realloc, [old, builder.mul(larger, size)])
        with cgutils.if_unlikely(builder, cgutils.is_null(builder, new)):
            context.call_conv.return_user_exc(builder, MemoryError, ("navmesh ran out of memory",))
        added = builder.mul(builder.sub(larger, capacity), size)
        cgutils.memset(builder, builder.gep(new, [builder.mul(capacity, size)]), added, 0)
        builder.store(builder.ptrtoint(new, WORD), word(builder, slot, ADDRESS))
        builder.store(larger, word(builder, slot, CAPACITY))
    builder.store(length, word(builder, slot, LENGTH))


@infer_getattr
class _ListMethods(AttributeTemplate):
    key = ListType

    @bound_function("navmesh.resize")
    def resolve_resize(self, _items: Any, _args: Any, _keywords: Any) -> Any:
        return signature(types.none, types.int64)

    @bound_function("navmesh.append")
    def resolve_append(self, items: Any, _args: Any, _keywords: Any) -> Any:
        return signature(types.none, items.item)

    @bound_function("navmesh.push")
    def resolve_push(self, items: Any, _args: Any, _keywords: Any) -> Any:
        return signature(items.item)

    @bound_function("navmesh.pop")
    def resolve_pop(self, items: Any, _args: Any, _keywords: Any) -> Any:
        return signature(items.item)


@lower_builtin("navmesh.resize", ListType, types.Integer)
def _resize(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    _set_length(context, builder, sig.args[0], args[0], args[1])
    return context.get_dummy_value()


def _extend(context: Any, builder: Any, kind: Any, slot: Any) -> Any:
    """Add one item and return a pointer to it."""
    last = _part(builder, kind, slot, LENGTH)
    _set_length(context, builder, kind, slot, builder.add(last, WORD(1)))
    return _item_pointer(context, builder, signature(kind.item, kind, types.int64), (slot, last))


@lower_builtin("navmesh.append", ListType, types.Any)
def _append(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    pointer = _extend(context, builder, sig.args[0], args[0])
    context.pack_value(builder, sig.args[1], args[1], pointer)
    return context.get_dummy_value()


@lower_builtin("navmesh.push", ListType)
def _push(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    pointer = _extend(context, builder, sig.args[0], args[0])
    return context.unpack_value(builder, sig.return_type, pointer)


@lower_builtin("navmesh.pop", ListType)
def _pop(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    kind = sig.args[0]
    last = builder.sub(_part(builder, kind, args[0], LENGTH), WORD(1))
    item = _get_item(context, builder, signature(kind.item, kind, types.int64), (args[0], last))
    builder.store(last, word(builder, args[0], LENGTH))
    return item
