"""Goals that are regions: a shape, or all that is within a range of a point or a shape."""

import math

import numpy as np
import shapely

from ..core.batch import FOUND
from ..core.runs import offsets_of
from ..crs.frame import Frame
from ..jit.structs import Array
from ..mesh.build.shapes import parts_of
from ..mesh.query.motion import followed
from ..mesh.query.settle import ON
from ..results.answers import Answers
from ..scene.query_context import QueryContext
from ..scene.sites import Given, place_sites, point_of
from ..surface.drape import draped
from ..surface.ground import ground_under
from ..surface.shapes import lifted, on_ground
from .floors import on_facets, vectors
from .state import NO_SHAPE, NOBODY, RETURNING, CrowdState, pairs

_INSIDE = 0.25  # radii past a region's edge, so that whoever has arrived is clearly in it
_LOOSE_PACKING = 0.25  # as a group settles short of its goal, and not evenly round it


def has_region(agents: Array) -> Array:
    """Which agents are on their way to a region."""
    is_region = (agents["shape"] != NO_SHAPE) | (agents["within"] > 0)
    return is_region & (agents["leader"] == NOBODY) & (agents["phase"] != RETURNING)


def grounded(frame: Frame, goals: Given) -> Given:
    """Goals with the heights of their floors. A shape that could be on several is refused."""
    if not frame.ground:
        return goals
    points, heights = goals.points.copy(), ground_under(frame.ground, goals.points)[1]
    points[:, 2] = np.where(np.isnan(heights), points[:, 2], heights)
    if goals.shapes is None:
        return Given(points)
    shapes, known = goals.shapes.copy(), {}
    for row in np.flatnonzero(shapely.is_geometry(shapes)):
        if (key := shapes[row].wkb) not in known:
            known[key] = [_with_heights(frame, part) for part in parts_of(shapes[row])]
        shapes[row] = shapely.geometrycollections(parts_of(np.array(known[key])))
        points[row] = point_of(frame, shapes[row])
    return Given(points, shapes)


def _with_heights(frame: Frame, part: shapely.Geometry) -> shapely.Geometry:
    """Without them, the search that a later step makes could find a part on a second floor."""
    if part.has_z or not frame.ground.mesh.layout.stride:
        return part
    pieces, sheets = on_ground(frame.ground, np.array([part]), None, "a goal")
    if len(pieces):
        return shapely.geometrycollections(lifted(frame.ground, pieces, sheets))
    return shapely.force_3d(part, frame.points(shapely.get_coordinates(part)[0], "a goal")[0, 2])


class GoalShapes:
    """The shapes that agents were sent to, in the plane, by number."""

    def __init__(self) -> None:
        self._shapes: dict[int, shapely.Geometry] = {}
        self._cores: dict[int, shapely.Geometry] = {}  # of the zones that a group was sent to
        self._next = 0

    def keep(self, goals: Given, agents: Array) -> Array:
        """Number the shapes among some goals, and forget those that no agent has any more."""
        numbers = np.full(len(goals.points), NO_SHAPE)
        if goals.shapes is None:
            return numbers
        if len(self._shapes) > 2 * len(agents):
            used = set(agents["shape"].tolist())
            self._shapes = {key: shape for key, shape in self._shapes.items() if key in used}
            self._cores = {key: core for key, core in self._cores.items() if key in used}
        known: dict[bytes, int] = {}
        for row in np.flatnonzero(shapely.is_geometry(goals.shapes)).tolist():
            number = known.setdefault(goals.shapes[row].wkb, self._next + len(known))
            numbers[row], self._shapes[number] = number, goals.shapes[row]
        self._next += len(known)
        return numbers

    def make_room(self, numbers: Array, radii: Array) -> None:
        """Give each zone a core, deep enough for all who are sent there to stand inside."""
        for number in np.unique(numbers[numbers != NO_SHAPE]).tolist():
            shape, group = self._shapes[number], radii[numbers == number]
            depth = math.sqrt((group**2).sum() / _LOOSE_PACKING)
            while len(group) > 1 and shape.area and depth > group.min():
                if not (core := shape.buffer(-depth)).is_empty:
                    self._cores[number] = core
                    break
                depth *= 0.7

    def lead_to_cores(self, context: QueryContext, answers: Answers, agents: Array) -> Answers:
        """Add a leg from the edge of a zone to its core, where the way is clear."""
        cores = np.fromiter(map(self._cores.get, agents["shape"].tolist()), object)
        wanted = shapely.is_geometry(cores) & has_region(agents) & (agents["within"] == 0)
        rows = np.flatnonzero(wanted & (answers.rows["status"] == FOUND))
        if not len(rows):
            return answers
        edges = answers.points[offsets_of(answers.rows["count"])[rows + 1] - 1]
        legs = shapely.get_coordinates(shapely.shortest_line(shapely.points(edges), cores[rows]))
        starts = context.placer.base_map.places_of(context.mesh, edges)
        offsets, ends = 2 * np.arange(len(rows) + 1), legs[1::2]
        clear = followed(context.mesh, starts, legs, offsets).clear
        if ground := context.frame.ground:
            laid, bounds, _ = draped(
                ground, np.column_stack([legs, edges[:, 2].repeat(2)]), offsets
            )
            ends, numbers = laid[bounds[1:] - 1], agents["shape"][rows]
            for number in np.unique(numbers).tolist():  # the leg may climb a stair, out of the zone
                zone = place_sites(
                    context.placer, Given(ends[:1], np.array([self._shapes[number]]))
                )
                clear[numbers == number] &= zone.holding(ends[numbers == number], ground.slack) >= 0
        return answers.with_points(rows[clear], ends[clear], last=True)

    def goals_of(self, state: CrowdState, agents: Array) -> tuple[Given, Array]:
        """Where some agents need a route to, and their ranges."""
        going_back, regional = agents["phase"] == RETURNING, has_region(agents)
        homes = on_facets(state, pairs(agents, "home_x"), agents["home_facet"])
        points = np.where(going_back[:, None], homes, vectors(state, agents, "goal_x"))
        numbers, shapes = np.where(regional, agents["shape"], NO_SHAPE), None
        if (numbers != NO_SHAPE).any():
            shapes = np.fromiter(map(self._shapes.get, numbers.tolist()), object)
        return Given(points, shapes), agents["within"] * regional


def step_inside(
    context: QueryContext, answers: Answers, goals: Given, ranges: Array, radii: Array
) -> None:
    """Lengthen each route that ends on the edge of its region, where there is room inside."""
    rows = np.flatnonzero((answers.rows["status"] == FOUND) & (answers.rows["length"] > 0))
    if not len(rows):
        return
    lasts = offsets_of(answers.rows["count"])[rows + 1] - 1
    ends = answers.points[lasts]
    legs = ends[:, :2] - answers.points[lasts - 1, :2]
    lengths = np.maximum(np.hypot(*legs.T), 1e-9 * radii[rows])
    ends[:, :2] += legs * (_INSIDE * radii[rows] / lengths)[:, None]
    regions = np.asarray(shapely.points(goals.points[rows]))
    if goals.shapes is not None:
        regions = np.where(shapely.is_geometry(goals.shapes[rows]), goals.shapes[rows], regions)
    good = shapely.distance(regions, shapely.points(ends)) <= ranges[rows]
    placed = context.placer.place(ends)
    good &= (placed.states == ON) & ~answers.jumps[lasts - 1]
    answers.points[lasts[good]] = placed.moved[good]
