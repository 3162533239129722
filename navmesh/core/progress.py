"""Progress bars for long work."""

import functools
from typing import Any


@functools.cache
def _bar_class() -> Any:
    from tqdm.std import TqdmDefaultWriteLock, tqdm

    class Bar(tqdm):
        """Without tqdm's lock between processes, which starts a frozen program a second time."""

    Bar.set_lock(TqdmDefaultWriteLock.th_lock)
    return Bar


def progress_bar(label: str, total: float, *, show: bool = True) -> Any:
    """A tqdm bar that appears only on a terminal, and only after half a second."""
    layout = "{l_bar}{bar}| {elapsed}<{remaining}"
    hidden = None if show else True
    return _bar_class()(
        desc=label, total=total, disable=hidden, delay=0.5, leave=False, bar_format=layout
    )
