"""Where things go in the window, and its fixed text."""

from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.patches import Patch

from ..plot import style
from .figures import Figures

Box = tuple[float, float, float, float]  # left, bottom, width and height, as shares of the window

SIZE = 12.8, 7.2  # inches
HINT_AT = 0.01, 0.015
_MAPS = 0.01, 0.05, 0.77, 0.945
_HEADING = 0.075  # above each map
_GAP = 0.01
_LIST_AT = 0.845, 0.97
_ROW = 0.033
_COLORS = {
    "start": style.START,
    "goal": style.GOAL,
    "path": style.PATH,
    "corridor": style.CORRIDOR,
    "explored": style.EXPLORED,
    "just explored": style.FRONT,
    "portal, B* crawler": style.PORTAL,
    "too near a wall": style.MARGIN,
}


def map_boxes(count: int, shape: float) -> list[Box]:
    """Room for maps whose height is `shape` times their width: in a row, or stacked if larger."""
    left, bottom, width, height = _MAPS
    across, down = width / count, height / count
    row = [(left + i * across, bottom, across - _GAP, height - _HEADING) for i in range(count)]
    stack = [(left, bottom + i * down, width - _GAP, down - _HEADING) for i in range(count)][::-1]
    return max(row, stack, key=lambda b: min(b[0][2] * SIZE[0] * shape, b[0][3] * SIZE[1]))


def write_title(page: Axes, box: Box, text: str) -> None:
    """Write the first line above a map."""
    page.text(box[0], box[1] + box[3] + 0.043, text, size=11, weight="bold", color=style.WALL)


def write_status(page: Axes, box: Box, text: str) -> None:
    """Write the second line above a map."""
    page.add_artist(Figures(box[0], box[1] + box[3] + 0.012, text, size=11, color=style.WALL))


def write_list(page: Axes, rows: Sequence[tuple[str, str]]) -> None:
    """List what the mouse and the keys do, and what the colours mean."""
    x, top = _LIST_AT
    for i, (label, meaning) in enumerate(rows):
        y = top - i * _ROW
        page.text(x, y, label, size=9, ha="right", va="top", weight="bold", color=style.WALL)
        page.text(x + 0.01, y, meaning, size=9, va="top", color=style.WALL)
    handles = [Patch(color=color, label=label) for label, color in _COLORS.items()]
    corner = x - 0.025, top - len(rows) * _ROW
    page.legend(handles=handles, loc="upper left", bbox_to_anchor=corner, fontsize=9, frameon=False)
