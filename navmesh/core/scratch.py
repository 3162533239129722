"""Working memory for kernels, of which each thread has its own."""

import inspect
import threading
from typing import Self

from ..jit.structs import List, Struct

KEPT_BYTES = 64 * 2**20


class Scratch(Struct):
    """Lists that a kernel reuses from call to call. A field that is a struct is scratch too."""

    _threads = threading.local()

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        cls._threads = threading.local()

    def __init__(self) -> None:
        hints = (inspect.get_annotations(kind).items() for kind in type(self).__mro__)
        parts = (pair for pairs in hints for pair in pairs if isinstance(pair[1], type))
        super().__init__(**{name: kind() for name, kind in parts if issubclass(kind, Scratch)})

    @property
    def capacity(self) -> int:
        """The bytes that its lists hold on to."""
        parts = self.fields().values()
        return sum(part.capacity for part in parts if isinstance(part, List | Scratch))

    def shrink(self) -> None:
        """If this has grown large, the calling thread gets a new one next time."""
        if self.capacity > KEPT_BYTES:
            self._threads.__dict__.clear()

    @classmethod
    def of_thread(cls) -> Self:
        """The calling thread's own."""
        try:
            return cls._threads.own
        except AttributeError:
            cls._threads.own = cls()
            return cls._threads.own
