"""One floor of a surface as a flat map: chosen ground, of which no part lies above another."""

import weakref
from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

import numpy as np
import shapely

from ..core.errors import NavMeshError
from ..crs.frame import Frame
from ..jit.structs import Array
from ..mesh.build.shapes import parts_of, polygons_of, repaired
from ..mesh.layout import as_shapely, sheets_of
from ..mesh.linework import bounds_of
from ..mesh.mesh import Mesh
from ..mesh.outline import sheets_of_edges, wall_ends
from .choice import NONE, PART, WHOLE, Choice, chosen_heights
from .frame import listed
from .ground import ABOVE, Ground, ground_under, levels_under, planes_on
from .plan_view import PlanView
from .planes import heights_in, where_between
from .shapes import Floor, Pieces, as_floor, give_way, overlaps_of

_REMEMBERED = 64  # for each map
_PLANS: weakref.WeakKeyDictionary[Frame, dict[Any, "FloorPlan"]] = weakref.WeakKeyDictionary()
_SLIVER = 8  # slacks: an overlap that is no wider is rounding
_BLUR = 16  # the ground's tolerances: more than an outline is grown by, and than a newel's size


class FloorPlan:
    """The `pieces` are what is chosen of the polygons that are chosen in part."""

    def __init__(self, surface: Any, choice: Choice, pieces: dict[int, Any]) -> None:
        self.choice, self.ground, self._pieces = choice, choice.ground, pieces
        polygons, layout = np.flatnonzero(choice.shares), self.ground.mesh.layout
        self.sheets = np.unique(sheets_of(layout, polygons))
        self.is_whole_map = not layout.stride and bool((choice.shares == WHOLE).all())
        self.blur = _BLUR * self.ground.mesh.tolerance  # how far out `walls` may be
        planes, reach = planes_on(self.ground)[polygons], self.ground.agent_height
        low, high = max(planes[:, 5].min(), choice.low), min(planes[:, 6].max(), choice.high)
        slack = self.ground.slack
        low, high = low - ABOVE * reach - slack, high + reach + slack
        self.frame = PlanView(surface, float(low), float(high))

    def lifted(self, points: Array) -> Array:
        """Pairs with the floor's heights; rows of NaN where it has no ground."""
        heights = chosen_heights(self.choice, points[:, :2])
        return np.column_stack([points[:, :2] + 0 * heights[:, None], heights])

    def holds(self, points: Array) -> Array:
        """Which of some points with heights belong to the floor."""
        rises = ground_under(self.ground, points)[1] - self.lifted(points)[:, 2]
        return np.abs(rises) <= ABOVE * self.ground.agent_height

    def has(self, sheets: Array) -> Array:
        """Which of some sheets have a part in the floor."""
        return np.isin(sheets, self.sheets)

    @cached_property
    def _regions(self) -> dict[int, Any]:
        """What the floor has of each sheet, grown by a hair to close the cracks between pieces."""
        mesh, whole = self.ground.mesh, np.flatnonzero(self.choice.shares == WHOLE)
        cut, pieces = np.fromiter(self._pieces, np.int64), np.array([*self._pieces.values()])
        regions = {}
        for sheet in self.sheets.tolist():
            own = as_shapely(mesh.layout, whole[sheets_of(mesh.layout, whole) == sheet])
            own = repaired(parts_of(shapely.coverage_union_all(own)))
            own = np.append(own, pieces[sheets_of(mesh.layout, cut) == sheet])
            regions[sheet] = shapely.orient_polygons(shapely.union_all(_moved(own, mesh.tolerance)))
        return regions

    @cached_property
    def _cores(self) -> Array:
        """The same, shrunk by a hair, so that the walls and contours that end at one cross it."""
        return _moved([*self._regions.values()], -2 * self.ground.mesh.tolerance)

    def outlines(self, boxes: Array) -> Array:
        """Lines just inside what the floor has of each sheet, as far as some boxes go."""
        if self.is_whole_map or not len(boxes):
            return np.empty(0, object)
        box = bounds_of(boxes.reshape(-1, 2)) + self.blur * np.array([-1, -1, 1, 1])
        return parts_of(shapely.clip_by_rect(shapely.boundary(self._cores), *box))

    def encloses(self, points: Array) -> Array:
        """Which of some points are within the `outlines`."""
        inside = np.full(len(points), self.is_whole_map)
        if not self.is_whole_map:
            inside[shapely.STRtree(shapely.points(points)).query(self._cores, "contains")[1]] = True
        return inside

    def filled_out(self, shapes: Array) -> Array:
        """Shapes within the `outlines`, grown by the hair that those lack."""
        return shapes if self.is_whole_map else _moved(shapes, 1.5 * self.ground.mesh.tolerance)

    def walls(self, mesh: Mesh) -> Array:
        """A mesh's walls on the floor, and the floor's own ends, with free space on their left.

        They are rows of (x0, y0, x1, y1), and form no loops.
        """
        edges = np.flatnonzero(mesh.edges["twin"] < 0)
        sheets, found = sheets_of_edges(mesh, edges), []
        for sheet, region in self._regions.items():
            found.append(_within(region, _lines_of(mesh, edges[sheets == sheet])))
            found.append(parts_of(region.boundary - self._seams(sheet)))
        points, owners = shapely.get_coordinates(np.concatenate(found), return_index=True)
        return np.hstack([points[:-1], points[1:]])[owners[:-1] == owners[1:]]

    def _seams(self, sheet: int) -> Any:
        """Thin strips over the places where the floor goes on from one sheet to another."""
        mesh, (edges, near, far) = self.ground.mesh, self._seam_edges
        lines = [np.empty(0, object)]
        for other in np.unique(far[near == sheet]).tolist():
            seams = _lines_of(mesh, edges[(near == sheet) & (far == other)])
            lines.append(_within(self._regions[other], _within(self._regions[sheet], seams)))
        strips = shapely.buffer(np.concatenate(lines), 4 * mesh.tolerance, cap_style="square")
        return shapely.union_all(strips)

    @cached_property
    def _seam_edges(self) -> tuple[Array, Array, Array]:
        """The ground's edges between chosen polygons of two sheets, and those sheets."""
        mesh, twins = self.ground.mesh, self.ground.mesh.edges["twin"]
        chosen = self.choice.shares[mesh.edges["polygon"]] != NONE
        edges = np.flatnonzero((twins >= 0) & chosen & chosen[twins])
        near, far = sheets_of_edges(mesh, edges), sheets_of_edges(mesh, twins[edges])
        return edges[near != far], near[near != far], far[near != far]


def _moved(shapes: Any, distance: float) -> Array:
    return shapely.buffer(shapes, distance, join_style="mitre", mitre_limit=2)


def _lines_of(mesh: Mesh, edges: Array) -> Array:
    return shapely.linestrings(wall_ends(mesh, edges).reshape(-1, 2, 2))


def _within(region: Any, lines: Array) -> Array:
    """The parts of some lines that are in a region."""
    tree = shapely.STRtree(lines)
    inside = tree.query(region, "covers")
    crossing = np.setdiff1d(tree.query(region, "intersects"), inside)
    parts = parts_of(shapely.intersection(lines[crossing], region))
    return np.append(lines[inside], parts[shapely.length(parts) > 0])


def plan_of(frame: Any, floor: Any) -> FloorPlan | None:
    """Check a `floor` option, and find what it chooses. A map without heights needs no plan."""
    if not frame.ground:
        if floor is not None:
            raise NavMeshError("floor does not apply to a mesh without heights")
        return None
    floor = as_floor(floor)
    return _remembered(frame, floor, partial(_choose, frame.ground, floor))


def plan_of_sheet(frame: Any, sheet: int) -> FloorPlan:
    """The plan of one whole sheet."""

    def choose() -> tuple[Choice, dict[int, Any]]:
        ground = frame.ground
        own = sheets_of(ground.mesh.layout, np.arange(len(ground.planes))) == sheet
        low, high = ground.planes["low"][own].min(), ground.planes["high"][own].max()
        return Choice(ground=ground, shares=WHOLE * own.astype(np.int8), low=low, high=high), {}

    return _remembered(frame, f"sheet {sheet}", choose)


def _remembered(frame: Any, key: Any, choose: Callable[[], tuple[Choice, Any]]) -> FloorPlan:
    plans = _PLANS.setdefault(frame, {})
    if (plan := plans.get(key)) is None:
        plan = FloorPlan(frame, *choose())
        for old in list(plans)[: 1 - _REMEMBERED]:
            plans.pop(old, None)
        plans[key] = plan
    return plan


def _choose(ground: Ground, floor: Floor) -> tuple[Choice, dict[int, Any]]:
    """The ground that a floor stands for, and the pieces of polygons among it."""
    planes, layout = planes_on(ground), ground.mesh.layout
    height = floor if isinstance(floor, float) else 0.0
    low, high = floor if isinstance(floor, tuple) else (-np.inf, np.inf)
    if isinstance(floor, float):
        low, high = floor - ground.agent_height, floor + ABOVE * ground.agent_height
    low, high = low - ground.slack, high + ground.slack
    shares = ((planes[:, 6] >= low) & (planes[:, 5] <= high)).astype(np.int8)
    shares[(planes[:, 5] >= low) & (planes[:, 6] <= high)] = WHOLE
    # Only where there are sheets can a whole polygon have a rival.
    polygons = np.flatnonzero(shares if layout.stride else shares == PART)
    shapes, cut = as_shapely(layout, polygons), shares[polygons] == PART
    shapes[cut] = where_between(planes[polygons[cut]], shapes[cut], low, high)
    pieces = Pieces(shapes, polygons, planes[polygons] - (0, 0, height, 0, 0, 0, 0))
    if isinstance(floor, float):
        shares[polygons[give_way(ground, pieces, 2, ground.mesh.tolerance, 0.0)]] = PART
    else:
        _refuse_overlaps(ground, pieces, floor)
    cut = shares[polygons] == PART
    shares[polygons[cut & (shapely.area(shapes) == 0)]] = NONE
    if not shares.any():
        raise NavMeshError(f"there is no ground at floor={_spelt(floor)}; {_heights_of(planes)}")
    kept = shares[polygons] == PART
    solid = (shapely.multipolygons(polygons_of(parts_of(shape))) for shape in shapes[kept])
    choice = Choice(ground=ground, shares=shares, low=low, high=high, height=height)
    return choice, dict(zip(polygons[kept].tolist(), solid, strict=True))


def _refuse_overlaps(ground: Ground, pieces: Pieces, floor: Floor) -> None:
    for one, other, shared in overlaps_of(ground, pieces, 2, _SLIVER * ground.slack):
        most = shapely.area(shared).argmax()
        spot = shapely.get_coordinates(shapely.point_on_surface(shared[most]))
        pair = heights_in(pieces.rises[[one[most], other[most]]], spot)
        heights = listed(np.append(pair, levels_under(ground, spot, 10_000)).round(2))
        remedy = "choose one with floor="
        if floor is not None:
            remedy = f"floor={_spelt(floor)} holds more than one, and a plan can show only one"
        raise NavMeshError(
            f"the floors at heights {heights} lie above one another at "
            f"({spot[0, 0]:.6g}, {spot[0, 1]:.6g}); {remedy}"
        )


def _spelt(floor: Floor) -> str:
    return f"({floor[0]:g}, {floor[1]:g})" if isinstance(floor, tuple) else f"{floor:g}"


def _heights_of(planes: Array) -> str:
    low, high = planes[:, 5], planes[:, 6]
    level = f", and is level at {listed(np.unique(low[low == high]))}" if any(low == high) else ""
    return f"the ground runs from height {low.min():.5g} to {high.max():.5g}{level}"
