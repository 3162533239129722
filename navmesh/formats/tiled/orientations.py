"""Where Tiled draws the cells and objects of a map, in each orientation."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import shapely

from ...core.arguments import as_choice
from ...core.errors import NavMeshError
from ...grid.extent import Extent
from ...jit.structs import Array
from ...mesh.build.shapes import parts_of, united
from ...mesh.linework import check_size
from .tmx import Node
from .values import number

Plan = tuple[int, Callable[[], Array]]  # a count of vertices, and what makes their shapes
_SLACK = 1e-9  # of a cell


class Projection(NamedTuple):
    """A linear map to pixels, and a shift."""

    axes: Array = np.eye(2)
    origin: Array = np.zeros(2)

    @staticmethod
    def diamonds(cell: Array, top: Any, unit: float = 1) -> "Projection":
        """Draws squares with sides of `unit` as diamonds. `top` is the top of the first."""
        return Projection(np.array([[1, 1], [-1, 1]]) * cell / (2 * unit), np.array(top, float))

    def __call__(self, points: Any) -> Array:
        return points @ self.axes + self.origin


class Orthogonal:
    """Rectangles in rows and columns."""

    stretch = 1.0  # how many times deeper the ground is than it is drawn
    anchor = "bottomleft"  # of a tile object whose tileset names none
    objects = Projection()
    turns_by_sixths = False  # whether a tile's flags turn it as a hexagon

    def __init__(self, cell: Array) -> None:
        self.cell = cell  # the size of the box round a cell
        self.outline = shapely.box(0, 0, *cell)  # of a cell, in that box
        self._squares = Projection(np.diag(cell))

    @property
    def cell_size(self) -> float | None:
        """The side of a cell, if it is a square on the ground."""
        return float(self.cell[0]) if self.cell[0] == self.cell[1] else None

    def corners(self, x: Array, y: Array) -> Array:
        """The top left corners of the boxes round some cells."""
        return np.column_stack([x, y]) * self.cell

    def filled(self, x: Array, y: Array) -> Plan:
        """A few polygons that cover just these cells."""
        boxes = _rectangles(x, y)
        return 4 * len(boxes), lambda: shapely.transform(shapely.box(*boxes.T), self._squares)

    def block(self, x0: float, y0: float, x1: float, y1: float) -> Array:
        """All the cells from (x0, y0) up to (x1, y1)."""
        return shapely.transform(parts_of(shapely.box(x0, y0, x1, y1)), self._squares)

    def extent(self, whole: Array, floor: Array) -> Extent | None:
        """Where a grid lies in the plane, given the shapes of the whole map and of its floor."""
        x0, y0, x1, y1 = shapely.total_bounds(whole).tolist()
        is_inside = shapely.covered_by(floor, shapely.box(x0, y0, x1, y1)).all()
        return Extent(x0, y0, 0.0, x1 - x0, y1 - y0) if is_inside else None


class Diamonds(Orthogonal):
    """Squares that are turned by 45 degrees and squashed."""

    def __init__(self, cell: Array, top: float) -> None:
        super().__init__(cell)
        self.stretch = float(cell[0] / cell[1])
        self.outline = shapely.Polygon(cell * [(0.5, 0), (1, 0.5), (0.5, 1), (0, 0.5)])
        self._squares = Projection.diamonds(cell, (top, 0))

    @property
    def cell_size(self) -> float | None:
        return float(self.cell[0] / math.sqrt(2))

    def corners(self, x: Array, y: Array) -> Array:
        return self._squares(np.column_stack([x, y])) - (self.cell[0] / 2, 0)

    def extent(self, whole: Array, floor: Array) -> Extent | None:
        points = shapely.get_coordinates(np.concatenate([whole, floor]))
        squares = (points - self._squares.origin) @ np.linalg.inv(self._squares.axes)
        low, high = np.floor(squares.min(axis=0) + _SLACK), np.ceil(squares.max(axis=0) - _SLACK)
        x, y = (self._squares(low) * (1, self.stretch)).tolist()
        return Extent(x, y, math.pi / 4, *((high - low) * self.cell_size).tolist())


class Isometric(Diamonds):
    """Columns run down to the right, and rows down to the left."""

    anchor = "bottom"

    def __init__(self, cell: Array, rows: float) -> None:
        top = rows * cell[0] // 2
        super().__init__(cell, top)
        self.objects = Projection.diamonds(cell, (top, 0), cell[1])


class _Bricks:
    """Rows in which every other one is shifted by half a cell, or columns likewise.

    A cell is two steps along its row and one across. Pushing the corners and the middles of these
    bricks to and fro gives hexagons, or diamonds when their `side` is zero.
    """

    def __init__(self, document: Node, cell: Array, side: float) -> None:
        in_columns = _word(document, "staggeraxis", ("y", "x")) == "x"
        self.axes = [1, 0] if in_columns else [0, 1]  # along a row, and across
        self.even = int(_word(document, "staggerindex", ("odd", "even")) == "even")
        along, across = cell[self.axes]
        self._peak = (across - side) // 2  # Tiled rounds to whole pixels here
        self.step = np.array([along // 2, self._peak + side])
        if side < 0 or self._peak < 0 or self.step.min() <= 0:
            raise NavMeshError(
                f"tiles of {cell[0]:g} x {cell[1]:g} with a hexsidelength of {side:g} do not fit"
            )
        self.cell = (self.step * (2, 1) + (0, self._peak))[self.axes]

    def steps(self, x: Array, y: Array) -> Array:
        """The steps in x and y to the boxes round some cells."""
        along, across = np.array([x, y], np.int64)[self.axes]
        return np.column_stack([self._start(along, across), across])[:, self.axes]

    def _start(self, along: Array, across: Array) -> Array:
        return 2 * along + (across + self.even) % 2

    def block(self, *corners: float) -> Array:
        """As `Orthogonal.block`."""
        (first, low), (end, high) = np.reshape(corners, (2, 2))[:, self.axes]
        check_size(int(4 * (end - first + high - low)))
        rows = np.arange(low, high)
        return self.runs(np.full(len(rows), first), np.full(len(rows), end), rows)

    def runs(self, firsts: Array, ends: Array, rows: Array) -> Array:
        """The polygons that some runs of cells make together."""
        boxes = shapely.box(self._start(firsts, rows), rows, self._start(ends, rows), rows + 1)
        bricks = united(boxes)
        check_size(int(shapely.length(bricks).sum()))
        return shapely.transform(shapely.segmentize(bricks, 1.0 + _SLACK), self._pushed)

    def _pushed(self, points: Array) -> Array:
        steps = np.rint(points)
        pixels = steps * self.step
        pixels[:, 1] += self._peak * ((steps.sum(axis=1) + self.even) % 2 == 0)
        return pixels[:, self.axes]


class Staggered(Diamonds):
    """Diamonds in shifted rows, so that the map is a rectangle."""

    def __init__(self, bricks: _Bricks) -> None:
        super().__init__(bricks.cell, (1 + bricks.even) * bricks.cell[0] / 2)
        self._bricks = bricks

    def _as_isometric(self, x: Array, y: Array) -> tuple[Array, Array]:
        right, down = (self._bricks.steps(x, y) - (self._bricks.even, 0)).T
        return (down + right) // 2, (down - right) // 2

    def corners(self, x: Array, y: Array) -> Array:
        return super().corners(*self._as_isometric(x, y))

    def filled(self, x: Array, y: Array) -> Plan:
        return super().filled(*self._as_isometric(x, y))

    def block(self, x0: float, y0: float, x1: float, y1: float) -> Array:
        return shapely.remove_repeated_points(self._bricks.block(x0, y0, x1, y1))


class Hexagonal(Orthogonal):
    """On the ground, a cell is equally far from its six neighbours."""

    def __init__(self, bricks: _Bricks) -> None:
        super().__init__(bricks.cell)
        self._bricks, self._step = bricks, bricks.step[bricks.axes]
        regular = np.array([1, math.sqrt(3)])[bricks.axes] / self._step
        self.stretch = float(regular[1] / regular[0])
        corner = self.corners(np.zeros(1), np.zeros(1))
        self.outline = shapely.transform(self.block(0, 0, 1, 1)[0], lambda points: points - corner)

    @property
    def cell_size(self) -> float | None:
        return None

    def corners(self, x: Array, y: Array) -> Array:
        return self._bricks.steps(x, y) * self._step

    def filled(self, x: Array, y: Array) -> Plan:
        along, across = np.array([x, y], np.int64)[self._bricks.axes]
        firsts, rows, ends, _ = _rectangles(along, 2 * across).T  # rows that never stack
        return 6 * len(rows), lambda: self._bricks.runs(firsts, ends, rows // 2)

    def block(self, x0: float, y0: float, x1: float, y1: float) -> Array:
        return self._bricks.block(x0, y0, x1, y1)

    def extent(self, whole: Array, floor: Array) -> Extent | None:
        return None


def orientation_of(document: Node) -> Orthogonal:
    """How a map is drawn."""
    name = _word(document, "orientation", ("orthogonal", "isometric", "staggered", "hexagonal"))
    cell = np.array([number(document, side, None) for side in ("tilewidth", "tileheight")])
    if cell.min() <= 0:
        raise NavMeshError("tilewidth and tileheight must be above zero")
    if name == "orthogonal":
        return Orthogonal(cell)
    if name == "isometric":
        return Isometric(cell, number(document, "height"))
    side = number(document, "hexsidelength") if name == "hexagonal" else 0
    orientation = (Hexagonal if side else Staggered)(_Bricks(document, cell, side))
    orientation.turns_by_sixths = name == "hexagonal"
    return orientation


def _word(document: Node, name: str, choices: tuple[str, ...]) -> str:
    """One of some words; the first unless the map says."""
    return as_choice(str(document.get(name) or choices[0]).strip().lower(), name, choices)


def _rectangles(x: Array, y: Array) -> Array:
    """Rows of (x0, y0, x1, y1) that cover some cells: runs in a row, joined where they stack."""
    boxes = np.column_stack([x, y, x + 1, y + 1])
    for along, across in ((0, 1), (1, 0)):
        boxes = boxes[np.lexsort((boxes[:, along], boxes[:, across + 2], boxes[:, across]))]
        joins = (boxes[1:, across::2] == boxes[:-1, across::2]).all(axis=1)
        joins &= boxes[1:, along] == boxes[:-1, along + 2]
        if len(boxes):
            ends = boxes[np.append(~joins, True), along + 2]
            boxes = boxes[np.append(True, ~joins)]
            boxes[:, along + 2] = ends
    return boxes
