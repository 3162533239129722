"""Kernels compute what Python would, and compiling them disturbs nothing else."""

import gc
import itertools
import math
import signal
from concurrent.futures import ThreadPoolExecutor

import numba
import numpy as np
import pytest
from numba.core import event
from numba.core.errors import TypingError

from navmesh.jit.decorators import inner, kernel
from navmesh.jit.intrinsics import choose, fma, lowest_bit
from navmesh.jit.structs import Array, Struct, array


class Numbers(Struct):
    small: Array = array(np.uint8)
    signed: Array = array(np.int32)


@kernel
def extremes(a: float, b: float, c: float) -> tuple[float, ...]:
    return min(a, b), max(a, b), min(a, b, c), max((a, b, c))


@kernel
def mixed(numbers: Numbers) -> tuple[float, ...]:
    small, signed = numbers.small, numbers.signed
    wide = min(signed[0], small[0]), max(signed[0], 2**40), max(signed[0], -0.5)
    return *wide, min(small[0], small[1]), max(small[0] > 0, small[0] < 0)


@kernel
def instructions(a: float, word: int) -> tuple[float, int, int]:
    return fma(a, a, -a * a), lowest_bit(word), choose(word > 0, 1, 2)


@pytest.fixture
def cold(tmp_path, monkeypatch):
    """A kernel that has to compile, with two helpers."""
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))

    @inner
    def double(x: float) -> float:
        return 2 * x

    @inner
    def whole(x: float) -> int:
        return round(x)

    @kernel
    def function(x: float) -> int:
        return whole(double(x))

    return function


def test_min_and_max_are_pythons_even_for_nan_and_zeros():
    for a, b, c in itertools.product([-1.5, -0.0, 0.0, math.inf, math.nan], repeat=3):
        assert repr(extremes(a, b, c)) == repr(extremes.py_func(a, b, c))


def test_min_and_max_of_mixed_types():
    assert mixed(Numbers(small=[200, 100], signed=[-3])) == (-3, 2**40, -0.5, 100, True)


def test_instructions():
    assert instructions(1 + 2**-30, 40) == (2**-60, 3, 1)
    assert instructions(0, -(2**63)) == (0, 63, 2)


def test_threads_may_ask_for_a_kernel_at_once(cold):
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(cold, range(8))) == list(range(0, 16, 2))


def test_the_users_own_code_compiles_as_usual_afterwards(cold):
    assert cold(1) == 2

    @numba.njit
    def own(values, divisor):
        squares = [value * value for value in values]
        return min(squares) / divisor, (values * 2 + 1).max(), round(values[0])

    assert own(np.array([3.0, 2.0]), 2) == (2, 7, 3)
    with pytest.raises(ZeroDivisionError):
        own(np.ones(1), 0)


def test_the_users_fastmath_does_not_reach_a_later_kernel(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))

    def cancel(_x):
        raise NotImplementedError

    @numba.extending.overload(cancel)
    def _cancel(_x):
        return lambda _x: (_x + 1e20) - 1e20

    @kernel
    def before(x: float) -> float:
        return cancel(x)

    @kernel
    def after(x: float) -> float:
        return 2 * cancel(x)

    assert before(1) == 0
    numba.njit(lambda x: cancel(x), fastmath=True)(1.0)
    assert after(1) == 0


def test_a_failed_compile_leaves_nothing_behind(cold, tmp_path):
    @kernel
    def wrong(x: float) -> float:
        return x.nothing

    handler = signal.getsignal(signal.SIGINT)
    with pytest.raises(TypingError):
        wrong(1)
    assert gc.isenabled() and signal.getsignal(signal.SIGINT) is handler
    assert "resolve_function_type" not in vars(wrong.typingctx)
    assert not list(tmp_path.iterdir()) and cold(2) == 4


class Interrupter(event.Listener):
    """Presses Ctrl-C within a call to LLVM, and swallows exceptions as its callbacks do."""

    def __init__(self, calls):
        self.calls = calls

    def on_start(self, _event):
        self.calls -= 1
        if self.calls == 0:
            try:
                signal.raise_signal(signal.SIGINT)
            except KeyboardInterrupt:
                pass

    def on_end(self, _event):
        pass


@pytest.mark.parametrize("calls", [1, 20, 100])
def test_ctrl_c_is_never_lost_and_the_kernel_compiles_afterwards(cold, ctrl_c, calls):
    with event.install_listener("numba:llvm_lock", Interrupter(calls)):
        with pytest.raises(KeyboardInterrupt):
            cold(1)
    assert gc.isenabled() and signal.getsignal(signal.SIGINT) is signal.default_int_handler
    assert cold(3) == 6
