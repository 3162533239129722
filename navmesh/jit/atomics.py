"""Reading and writing the 64-bit items of an array that threads share."""

from typing import Any

from numba.core import types
from numba.extending import intrinsic

from .spans import ADDRESS, WORD


def _pointer(builder: Any, words: Any, index: Any) -> Any:
    first = builder.inttoptr(builder.extract_value(words, ADDRESS), WORD.as_pointer())
    return builder.gep(first, [index])


def _define_claim(_typing: Any, words: Any, _index: Any, _count: Any) -> Any:
    def generate(_context: Any, builder: Any, _sig: Any, args: Any) -> Any:
        return builder.atomic_rmw("add", _pointer(builder, *args[:2]), args[2], "monotonic")

    return types.int64(words, types.int64, types.int64), generate


def _define_publish(_typing: Any, words: Any, _index: Any, _value: Any) -> Any:
    def generate(context: Any, builder: Any, _sig: Any, args: Any) -> Any:
        builder.store_atomic(args[2], _pointer(builder, *args[:2]), "release", 8)
        return context.get_dummy_value()

    return types.none(words, types.int64, types.int64), generate


def _define_published(_typing: Any, words: Any, _index: Any) -> Any:
    def generate(_context: Any, builder: Any, _sig: Any, args: Any) -> Any:
        return builder.load_atomic(_pointer(builder, *args), "acquire", 8)

    return types.int64(words, types.int64), generate


claim = intrinsic(_define_claim)  # adds to `words[index]`, and returns what it was
publish = intrinsic(_define_publish)  # writes it, after all that the thread wrote before
published = intrinsic(_define_published)  # reads it, before all that the thread reads next
