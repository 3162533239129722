"""Progress bars for long work."""

from typing import Any


def progress_bar(label: str, total: float, *, show: bool = True) -> Any:
    """A tqdm bar that appears only on a terminal, and only after half a second."""
    from tqdm import tqdm

    layout = "{l_bar}{bar}| {elapsed}<{remaining}"
    hidden = None if show else True
    return tqdm(desc=label, total=total, disable=hidden, delay=0.5, leave=False, bar_format=layout)
