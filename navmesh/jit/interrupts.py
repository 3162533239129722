"""Ctrl-C, held back until the compiler can take it.

Raised just anywhere, it can leave Numba's registries half read for good, or be swallowed in a
callback from LLVM, after which a kernel has no machine code.
"""

import contextlib
import signal
import threading
from collections.abc import Iterator
from typing import Any


class _Holder:
    """A handler of SIGINT that stands in for another."""

    def __init__(self, handler: Any) -> None:
        self.handler, self.held = handler, False

    def __call__(self, _number: int, _frame: Any) -> None:
        self.held = True

    def deliver(self) -> None:
        if self.held:
            self.held = False
            self.handler(signal.SIGINT, None)


@contextlib.contextmanager
def interrupts_held() -> Iterator[None]:
    """Hold Ctrl-C until the block ends, or until a block inside it begins."""
    handler = signal.getsignal(signal.SIGINT)
    if threading.current_thread() is not threading.main_thread() or not callable(handler):
        yield
    elif isinstance(handler, _Holder):
        handler.deliver()
        yield
    else:
        holder = _Holder(handler)
        try:
            signal.signal(signal.SIGINT, holder)
            yield
        finally:
            signal.signal(signal.SIGINT, handler)
            holder.deliver()
