"""Goals that are regions: a shape, or all that is within a range of a point or a shape."""

import math

import numpy as np
import shapely

from ..core.batch import FOUND
from ..core.runs import offsets_of
from ..jit.structs import Array
from ..mesh.query.motion import followed
from ..mesh.query.places import places_of
from ..mesh.query.settle import ON
from ..results.answers import Answers
from ..scene.query_context import QueryContext
from ..scene.sites import Given
from .state import NO_SHAPE, NOBODY, RETURNING, pairs

_INSIDE = 0.25  # radii past a region's edge, so that whoever has arrived is clearly in it
_LOOSE_PACKING = 0.25  # as a group settles short of its goal, and not evenly round it


def has_region(agents: Array) -> Array:
    """Which agents are on their way to a region."""
    is_region = (agents["shape"] != NO_SHAPE) | (agents["within"] > 0)
    return is_region & (agents["leader"] == NOBODY) & (agents["phase"] != RETURNING)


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
        starts, offsets = places_of(context.mesh, edges), 2 * np.arange(len(rows) + 1)
        clear = followed(context.mesh, starts, legs, offsets).clear
        return answers.with_points(rows[clear], legs[1::2][clear], last=True)

    def goals_of(self, agents: Array) -> tuple[Given, Array]:
        """Where some agents need a route to, and their ranges."""
        going_back, regional = agents["phase"] == RETURNING, has_region(agents)
        points = np.where(going_back[:, None], pairs(agents, "home_x"), pairs(agents, "goal_x"))
        numbers, shapes = np.where(regional, agents["shape"], NO_SHAPE), None
        if (numbers != NO_SHAPE).any():
            shapes = np.fromiter(map(self._shapes.get, numbers.tolist()), object)
        return Given(points, shapes), agents["within"] * regional


def step_inside(
    context: QueryContext, answers: Answers, goals: Given, ranges: Array, radii: Array
) -> None:
    """Lengthen each route that ends on the edge of its region, where there is room inside."""
    rows = np.flatnonzero((answers.rows["status"] == FOUND) & (answers.rows["length"] > 0))
    lasts = offsets_of(answers.rows["count"])[rows + 1] - 1
    legs = answers.points[lasts] - answers.points[lasts - 1]
    lengths = np.maximum(np.hypot(*legs.T), 1e-9 * radii[rows])
    ends = answers.points[lasts] + legs * (_INSIDE * radii[rows] / lengths)[:, None]
    regions = np.asarray(shapely.points(goals.points[rows]))
    if goals.shapes is not None:
        regions = np.where(shapely.is_geometry(goals.shapes[rows]), goals.shapes[rows], regions)
    good = shapely.distance(regions, shapely.points(ends)) <= ranges[rows]
    good &= (context.placer.place(ends).states == ON) & ~answers.jumps[lasts - 1]
    answers.points[lasts[good]] = ends[good]
