"""Where things go in the window, and its fixed text."""

from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.patches import Patch

from ..plot import style
from .readout import Readout

Box = tuple[float, float, float, float]  # left, bottom, width and height, as shares of the window

SIZE = 12.8, 7.2  # inches
HINT_AT = 0.01, 0.015
_MAPS = (0.01, 0.05, 0.78, 0.945), (0.01, 0.29, 0.99, 0.705)  # with the list beside, or below
_HEADING = 0.075  # above each map
_GAP = 0.01
_ROW = 0.033  # of the list
_ROWS_BELOW = 5
_LIST = 0.71  # the most that the list beside the maps may take, with the colours under it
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
    """The places that show maps largest, if their height is `shape` times their width."""
    choices = []
    for left, bottom, width, height in _MAPS:
        across, down, places = width / count, height / count, range(count)
        choices += [
            [(left + i * across, bottom, across - _GAP, height - _HEADING) for i in places],
            [(left, bottom + i * down, width - _GAP, down - _HEADING) for i in reversed(places)],
        ]
    return max(choices, key=lambda b: min(b[0][2] * SIZE[0] * shape, b[0][3] * SIZE[1]))


def write_title(page: Axes, box: Box, text: str) -> None:
    """Write the first line above a map."""
    page.text(box[0], box[1] + box[3] + 0.043, text, size=11, weight="bold", color=style.WALL)


def write_status(page: Axes, box: Box, text: str) -> None:
    """Write the second line above a map."""
    page.add_artist(Readout(box[0], box[1] + box[3] + 0.012, text, size=11, color=style.WALL))


def write_list(page: Axes, boxes: Sequence[Box], rows: Sequence[tuple[str, str]]) -> None:
    """List what the mouse and the keys do, and what the colours mean, clear of the maps."""
    is_below = boxes[-1][1] == _MAPS[1][1]
    left, top, per_column = (0.07, 0.255, _ROWS_BELOW) if is_below else (0.845, 0.97, len(rows))
    row = min(_ROW, _LIST / per_column)
    for i, (label, meaning) in enumerate(rows):
        x, y = left + 0.19 * (i // per_column), top - row * (i % per_column)
        page.text(x, y, label, size=9, ha="right", weight="bold", color=style.WALL)
        page.text(x + 0.01, y, meaning, size=9, color=style.WALL)
    page.legend(
        handles=[Patch(color=color, label=label) for label, color in _COLORS.items()],
        loc="upper left",
        bbox_to_anchor=(left - 0.03, top - row * (per_column - 0.6)),
        ncols=len(_COLORS) if is_below else 1,
        fontsize=9,
        frameon=False,
    )
