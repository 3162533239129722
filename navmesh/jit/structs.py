"""Bundles of arrays, lists and numbers that reach a kernel as one pointer.

Passing arrays one by one costs time in every call and reference counting in every loop. A struct
costs neither, and Python and kernels read its fields with the same words::

    class Trail(Struct):
        points: Array = array(POINT)   # one dimension, given by Python
        marks: List = growing(np.int32)  # owned by the struct, grown by kernels
        length: float

A field may also be another struct. A subclass adds fields, and passes for its base class. Structs
without lists pickle.
"""

import ctypes
import functools
import inspect
import weakref
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, ClassVar, NoReturn, Self, TypeVar, cast

import numba
import numpy as np
from numba.core import types
from numba.core.typeconv import Conversion
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import (
    NativeValue,
    lower_cast,
    lower_getattr_generic,
    lower_setattr_generic,
    register_model,
    unbox,
)
from numpy.typing import DTypeLike, NDArray

from .spans import ADDRESS, CAPACITY, LENGTH, WORD, ListType, SlotModel, SpanType, word
from .variants import Globe

Array = NDArray[Any]
F = TypeVar("F", bound=Callable[..., Any])

_SLOT = 3
_METHODS: dict[str, dict[str, Any]] = {}
_SCALARS = {int: types.int64, float: types.float64}
_word_at = ctypes.c_int64.from_address
_free = ctypes.PYFUNCTYPE(None, ctypes.c_void_p)(("PyMem_RawFree", ctypes.pythonapi))


def record(**fields: DTypeLike) -> np.dtype[Any]:
    """The dtype of an array whose items have named fields: `points[i].x` in a kernel."""
    return np.dtype(list(fields.items()), align=True)


def array(dtype: DTypeLike) -> Any:
    """Declare a fixed array. It starts empty."""
    return SpanType, np.dtype(dtype)


def growing(dtype: DTypeLike) -> Any:
    """Declare a list."""
    return ListType, np.dtype(dtype)


class List:
    """A struct's list. Kernels index it and call the methods below; Python calls `copy`.

    Growth moves the items, so a record taken from a list is good only until the list next grows.
    """

    def __init__(self, slot: memoryview, empty: Array) -> None:
        self._slot, self._dtype = slot, empty.dtype
        self._address, self._view = 0, empty
        self._rows_address, self._rows = -1, self._view

    def __len__(self) -> int:
        return self._slot[LENGTH]

    @property
    def capacity(self) -> int:
        """The bytes that it holds on to."""
        return self._slot[CAPACITY] * self._dtype.itemsize

    def view(self) -> Array:
        """The items themselves, good until the next kernel runs or the struct goes."""
        address, length, capacity = self._slot
        if address != self._address or capacity != len(self._view):
            memory = (ctypes.c_char * (capacity * self._dtype.itemsize)).from_address(address)
            self._address, self._view = address, np.frombuffer(memoryview(memory), self._dtype)
        return self._view[:length]

    def copy(self) -> Array:
        """The items, as a new array."""
        return self.view().copy()

    def copy_rows(self) -> Array:
        """A list of points as a new array of rows. Each path pays this, so it is lean."""
        slot = self._slot
        if slot[ADDRESS] != self._rows_address or slot[LENGTH] > len(self._rows):
            self.view()
            self._rows_address, self._rows = (
                self._address,
                self._view.view(np.float64).reshape(-1, self._dtype.itemsize // 8),
            )
        return self._rows[: slot[LENGTH]].copy()

    def clear(self) -> None:
        """Empty the list from Python; kernels call `resize(0)`."""
        self._slot[LENGTH] = 0

    # Kernels only.
    __getitem__: ClassVar[Callable[["List", Any], Any]]
    __setitem__: ClassVar[Callable[["List", Any, Any], None]]
    append: Callable[[Any], None]
    push: Callable[[], Any]  # adds a record and returns it, for the caller to fill in
    pop: Callable[[], Any]
    resize: Callable[[int], None]  # items never written are zero; others keep their old values


class StructType(types.Type):
    """A struct class as Numba sees it."""

    mutable = True

    def __init__(
        self, name: str, fields: dict[str, Any], bases: tuple[str, ...], globe: Globe | None = None
    ) -> None:
        self.owner, self.fields, self.bases, self.globe = name, fields, bases, globe
        super().__init__(f"{name} on {globe}" if globe else name)

    @functools.cache  # noqa: B019 (types live for good)
    def on(self, globe: Globe) -> "StructType":
        """The type that the same struct has on a globe."""
        fields = {
            name: kind.on(globe) if isinstance(kind, StructType) else kind
            for name, kind in self.fields.items()
        }
        return StructType(self.owner, fields, self.bases, globe)

    def can_convert_to(self, _context: Any, other: Any) -> Any:
        is_base = isinstance(other, StructType) and other.owner in self.bases
        return Conversion.safe if is_base and other.globe == self.globe else None

    def methods(self) -> dict[str, Any]:
        """The compiled functions by name, with those of the base classes."""
        owners = reversed((self.owner, *self.bases))
        pairs = (pair for owner in owners for pair in _METHODS.get(owner, {}).items())
        return {name: own.on(self.globe) if self.globe else own for name, own in pairs}

    def slot(self, field: str) -> int:
        return _SLOT * list(self.fields).index(field)


class _Scalar:
    """A number that lives in the struct's words, where kernels can change it."""

    def __init__(self, view: str, slot: int) -> None:
        self.view, self.slot = view, slot

    def __get__(self, struct: Any, _owner: Any = None) -> Any:
        return self if struct is None else struct.__dict__[self.view][self.slot]

    def __set__(self, struct: Any, value: float) -> None:
        struct.__dict__[self.view][self.slot] = value


class _Reference:
    """An array or a struct that Python keeps alive and kernels reach by its address."""

    def __init__(self, name: str, slot: int, dtype: np.dtype[Any] | None, hint: Any) -> None:
        self.name, self.slot, self.dtype, self.hint = name, slot, dtype, hint
        self.number = dtype[0] if dtype is not None and dtype.names else None

    def __set__(self, struct: "Struct", value: Any) -> None:
        if self.dtype is None:
            if not isinstance(value, self.hint):
                raise TypeError(f"{self.name} must be a {self.hint.__name__}, not {type(value)}")
            struct._ints[self.slot] = value._address
            if value.globe:
                struct.put_on(value.globe)
        else:
            value = self._as_items(value)
            # An array's object starts with the address of its items. `.ctypes` takes far longer.
            struct._ints[self.slot + ADDRESS] = _word_at(id(value) + object.__basicsize__).value
            struct._ints[self.slot + LENGTH] = len(value)
        struct.__dict__[self.name] = value

    def _as_items(self, value: Any) -> Array:
        """A flat array of the field's own, which its giver cannot reshape."""
        items, dtype = np.asarray(value).ravel(), cast(Any, self.dtype)
        if items.dtype is dtype:
            return items
        if self.number is not None and not items.dtype.names:  # plain rows, such as (x, y)
            return items.astype(self.number, copy=False).view(dtype)
        return items.astype(dtype, copy=False)


def _release(words: memoryview, slots: Iterable[int]) -> None:
    for slot in slots:
        _free(words[slot + ADDRESS])


class Struct:
    """Base class; the fields are the subclass's annotations, and default to empty or zero."""

    __slots__ = "_address", "__dict__", "__weakref__"  # `_unbox` reads the first
    _numba_type_: ClassVar[StructType]
    _dtypes: ClassVar[dict[str, np.dtype[Any]]]
    _settable: ClassVar[dict[str, Any]]  # each field's descriptor
    _empty: ClassVar[dict[str, Array]]
    _lists: ClassVar[dict[str, int]]  # their slots
    _Words: ClassVar[Any]
    globe: ClassVar[Globe | None] = None  # see `put_on`

    _address: int
    _ints: memoryview

    def __init_subclass__(cls) -> None:
        base = getattr(cls, "_numba_type_", None)
        fields: dict[str, Any] = dict(base.fields) if base else {}
        cls._dtypes = dict(cls._dtypes) if base else {}
        for name, hint in inspect.get_annotations(cls).items():
            slot = _SLOT * len(fields)
            if hint in _SCALARS:
                fields[name] = _SCALARS[hint]
                setattr(cls, name, _Scalar("_ints" if hint is int else "_floats", slot))
            elif name in vars(cls):
                kind, cls._dtypes[name] = vars(cls)[name]
                fields[name] = kind(numba.from_dtype(cls._dtypes[name]))
                if kind is SpanType:
                    setattr(cls, name, _Reference(name, slot, cls._dtypes[name], hint))
            else:
                fields[name] = hint._numba_type_
                setattr(cls, name, _Reference(name, slot, None, hint))
        bases = (base.name, *base.bases) if base else ()
        cls._numba_type_ = StructType(f"{cls.__module__}.{cls.__name__}", fields, bases)
        lists = [name for name, kind in fields.items() if isinstance(kind, ListType)]
        cls._lists = {name: cls._numba_type_.slot(name) for name in lists}
        cls._settable = {name: getattr(cls, name) for name in fields if name not in lists}
        cls._empty = {name: np.empty(0, dtype) for name, dtype in cls._dtypes.items()}
        cls._Words = ctypes.c_int64 * (_SLOT * len(fields))

    def __init__(self, **values: Any) -> None:
        words, own = self._Words(), self.__dict__
        object.__setattr__(self, "_address", ctypes.addressof(words))
        memory = memoryview(words).cast("B")
        own.update(self._empty, _ints=memory.cast("q"), _floats=memory.cast("d"))
        if self._lists:
            for name, slot in self._lists.items():
                own[name] = List(self._ints[slot : slot + _SLOT], self._empty[name])
            weakref.finalize(self, _release, self._ints, self._lists.values()).atexit = False
        for name, value in values.items():
            (self._settable.get(name) or self._no_field(name)).__set__(self, value)

    def _no_field(self, name: str) -> NoReturn:
        raise AttributeError(f"{type(self).__name__} has no field {name!r} to set")

    if not TYPE_CHECKING:  # mypy would take this as leave to set any name

        def __setattr__(self, name, value):
            (self._settable.get(name) or self._no_field(name)).__set__(self, value)

    def put_on(self, globe: Globe | None) -> Self:
        """Have kernels use a globe's geometry for this struct, and any that it then goes into."""
        if globe:
            self.__dict__.update(globe=globe, _numba_type_=self._numba_type_.on(globe))
        return self

    def fields(self) -> dict[str, Any]:
        """The fields by name."""
        return {name: getattr(self, name) for name in self._numba_type_.fields}

    @property
    def nbytes(self) -> int:
        """The memory of the struct's own fixed arrays."""
        return sum(v.nbytes for v in vars(self).values() if isinstance(v, np.ndarray))

    def __getstate__(self) -> dict[str, Any]:
        return self.fields()

    def __setstate__(self, state: dict[str, Any]) -> None:
        Struct.__init__(self, **state)


def method(owner: type[Struct], name: str) -> Callable[[F], F]:
    """Let kernels reach an `inner` or `shared` function as `struct.name`, a plain function.

    One kernel can then serve several kinds of struct, and compiles only the kind that it meets.
    """

    def register(function: F) -> F:
        _METHODS.setdefault(owner._numba_type_.name, {})[name] = function
        return function

    return register


register_model(StructType)(SlotModel)


@lower_cast(StructType, StructType)
def _as_base(_context: Any, _builder: Any, _kind: Any, _base: Any, struct: Any) -> Any:
    return struct  # a subclass's words begin with those of its base


@infer_getattr
class _Fields(AttributeTemplate):
    key = StructType

    def generic_resolve(self, kind: StructType, name: str) -> Any:
        if name in kind.fields:
            return kind.fields[name]
        function = kind.methods().get(name)
        return function and types.Dispatcher(function)


def _field_pointer(context: Any, builder: Any, kind: StructType, struct: Any, name: str) -> Any:
    stored = context.get_value_type(kind.fields[name])
    return builder.bitcast(word(builder, struct, kind.slot(name)), stored.as_pointer())


@lower_getattr_generic(StructType)
def _get_field(context: Any, builder: Any, kind: StructType, struct: Any, name: str) -> Any:
    if name not in kind.fields:
        return context.get_dummy_value()  # a method: its type says it all
    if isinstance(kind.fields[name], ListType):
        return word(builder, struct, kind.slot(name))
    value = builder.load(_field_pointer(context, builder, kind, struct, name))
    if kind.fields[name] not in _SCALARS.values():  # only Python sets it, so loops need not reload
        value.set_metadata("invariant.load", builder.module.add_metadata([]))
    return value


@lower_setattr_generic(StructType)
def _set_field(context: Any, builder: Any, sig: Any, args: Any, name: str) -> None:
    kind, given = sig.args
    if kind.fields[name] not in _SCALARS.values():
        raise TypeError(f"only Python can set {name}")
    value = context.cast(builder, args[1], given, kind.fields[name])
    builder.store(value, _field_pointer(context, builder, kind, args[0], name))


@unbox(StructType)
def _unbox(_kind: StructType, struct: Any, c: Any) -> Any:
    # The slot follows the object's header. Looking it up by name would cost 0.1 µs a struct.
    slots = c.builder.bitcast(struct, c.pyapi.pyobj.as_pointer())
    address = c.builder.load(word(c.builder, slots, object.__basicsize__ // 8))
    return NativeValue(c.builder.inttoptr(c.pyapi.long_as_longlong(address), WORD.as_pointer()))
