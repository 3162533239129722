"""Finding routes for those who need one, the most urgent first, within a budget for each step.

The budget counts the legs of the routes found, as a search's work grows with them. It does not
count time, which would make two runs differ.
"""

import math
from collections.abc import Iterator

import numpy as np

from ..core.batch import FOUND
from ..core.runs import offsets_of
from ..jit.structs import Array
from ..mesh.layout import sheets_of
from ..mesh.query.places import given_points
from ..results.answers import Answers
from ..routing.batch import LEAST_SHARED, can_flood
from ..routing.goals import route_rows_to
from ..routing.options import QueryOptions
from ..routing.routes import find_routes
from ..scene.query_context import QueryContext
from ..surface.ground import ABOVE
from .floors import facets_under, vectors
from .goal_shapes import GoalShapes, has_region, step_inside
from .routes import Routes, give_routes
from .scenery import Scenery
from .sizes import Necks, find_necks, radius_between
from .state import (
    BRAKING,
    CONTENT,
    CURIOUS,
    ESCAPING,
    NOBODY,
    RETURNING,
    WAITING,
    CrowdState,
    Senses,
    assign,
)
from .walls import WALL_GIVE

_FIRST_BATCH = 32  # routes, before their cost is known
_BATCH_COST, _FLOOD_COST = 100, 300  # in legs
_SHARED_SAVING = 4  # how much cheaper a leg is when a flood finds it
_CURIOSITY = 8  # how much dearer a leg is for one whose route still works
_GOAL_SNAP = 1.5  # radii; enough for a goal in the very corner of a room


class Planner:
    """Serves one crowd's queue for one step."""

    def __init__(
        self, state: CrowdState, scenery: Scenery, shapes: GoalShapes, workers: int
    ) -> None:
        self._shapes = shapes
        self._state, self._scenery, self._agents = state, scenery, state.agents
        self._options = QueryOptions(partial=True, workers=workers)

    def serve(self, budget: float) -> None:
        """Plan until the budget is spent. The first in the queue is always served."""
        queue, size = self._queue(), _FIRST_BATCH
        if self._agents["detours"][queue].any():
            holders = self._agents[self._agents["holds"]]
            centres = vectors(self._state, holders, "x")
            self._scenery.set_holders(np.column_stack([centres, holders["radius"]]))
        while len(queue) and budget > 0:
            first = self._agents[queue[0]]
            context = context_of(self._scenery, first, detours=bool(first["detours"]))
            price = _CURIOSITY if first["need"] == CURIOUS else 1.0
            chosen = self._alike(queue)
            party = chosen[self._agents["party"][queue[chosen]] == first["party"]]
            if len(party) >= LEAST_SHARED and can_flood(context, self._options):
                chosen, price = party[: max(int(budget) // 4, LEAST_SHARED)], price / _SHARED_SAVING
            else:
                chosen = chosen[:size]
            cost = price * self._plan(context, queue[chosen])
            budget -= cost + _BATCH_COST
            size = int(np.clip(budget * len(chosen) / cost, 1, 16 * size))
            queue = np.delete(queue, chosen)

    def _queue(self) -> Array:
        """The rows of those who need a route."""
        agents = self._agents
        rows = np.flatnonzero(agents["need"])
        phases = agents["phase"][rows]
        rows = rows[(phases < ESCAPING) | (phases == WAITING)]
        # Urgency is worth a head start and no more, so that everyone's turn comes.
        turns = agents["asked"][rows] - 200 * agents["need"][rows].astype(np.int64)
        return rows[np.argsort(turns, kind="stable")]

    def _alike(self, queue: Array) -> Array:
        """The places in the queue of those who can share a batch with the first."""
        same = np.ones(len(queue), bool)
        for field in "kind", "plan_radius", "detours":
            values = self._agents[field][queue]
            same &= values == values[0]
        return np.flatnonzero(same)

    def _plan(self, context: QueryContext, rows: Array) -> int:
        """Find and hand out some routes, and count their legs."""
        agents = self._agents.take(rows)
        answers = self._search(context, agents)
        legs = int(np.maximum(answers.rows["count"] - 1, 1).sum())
        legs += _FLOOD_COST * len(np.unique(agents["party"][has_region(agents)]))
        routed = answers.rows["count"] > 0
        self._strand(rows[~routed])
        usable = routed & self._fit(context, rows, answers)
        if not usable.all():
            rows, agents = rows[usable], agents[usable]
            answers = answers.take(np.flatnonzero(usable))
        offsets = offsets_of(answers.rows["count"])
        points = answers.points.reshape(-1, context.frame.dimensions)
        short = points[offsets[1:] - 1] - vectors(self._state, agents, "goal_x")
        in_range = (agents["leader"] != NOBODY) & (np.hypot(*short.T[:2]) <= agents["within"])
        if ground := context.frame.ground:
            in_range &= np.abs(short[:, 2]) <= ABOVE * ground.agent_height
        failed, going = (answers.rows["status"] != FOUND) & ~in_range, agents["phase"] != RETURNING
        self._agents["no_way"][rows[going]] = failed[going]
        routes = Routes(rows=rows, offsets=offsets, points=points[:, :2])
        routes.facets, routes.link_costs = self._facets(answers), _link_costs(context, answers)
        give_routes(self._state, routes)
        return legs

    def _search(self, context: QueryContext, agents: Array) -> Answers:
        snap = context.placer.radius + agents["detours"][0] * self._state.largest_radius
        options = self._options._replace(snap=_GOAL_SNAP * snap)
        starts = context.placer.place(vectors(self._state, agents, "x"), math.inf)
        goals, ranges = self._shapes.goals_of(self._state, agents)
        if goals.shapes is not None or ranges.any():
            options = options._replace(within=ranges, skip=True)
            answers = route_rows_to(context, starts.moved, goals, options)
            step_inside(context, answers, goals, ranges, agents["radius"])
            return self._shapes.lead_to_cores(context, answers, agents)
        if (goals.points == goals.points[0]).all():
            one = context.placer.place(goals.points[:1], options.snap)
            return find_routes(context, starts, one.take(np.zeros(len(agents), int)), options)
        return find_routes(
            context, starts, context.placer.place(goals.points, options.snap), options
        )

    def _facets(self, answers: Answers) -> Array:
        """The facet of each point of some routes."""
        starts = np.append(False, answers.jumps)
        starts[offsets_of(answers.rows["count"])] = True
        return facets_under(self._state, answers.points, starts[:-1])

    def _strand(self, rows: Array) -> None:
        """Stop those who have no room to move, until the map changes."""
        assign(self._agents, rows, phase=BRAKING, need=CONTENT, on_errand=False, no_way=True)

    def _fit(self, context: QueryContext, rows: Array, answers: Answers) -> Array:
        """Which routes are wide enough. The other agents stay queued, with a larger radius."""
        clearances, inset = self._agents["clearance"][rows], self._state.inset
        needed = (clearances > context.placer.radius) * (clearances - inset) * (2 - WALL_GIVE)
        if not needed.any():
            return np.ones(len(rows), bool)
        necks = Necks(points=answers.points[:, :2], jumps=answers.jumps, widths=needed.copy())
        surface = self._state.surface.mesh if self._state.has_heights else context.mesh
        necks.sheets = sheets_of(surface.layout, self._facets(answers))
        necks.offsets = offsets_of(answers.rows["count"])
        find_necks(context.placer.real_mesh, Senses.of_thread(), necks)
        for i in np.flatnonzero(necks.widths < needed):
            low = max(necks.widths[i] / 2 + inset, context.placer.radius)
            self._agents["plan_radius"][rows[i]] = radius_between(low, clearances[i])
        return necks.widths >= needed


def context_of(scenery: Scenery, agent: np.void, *, detours: bool = False) -> QueryContext:
    """What plans for an agent."""
    kind = scenery.kinds[agent["kind"]]
    return scenery.context(kind, float(agent["plan_radius"]), detours=detours)


def by_context(
    scenery: Scenery, agents: Array, rows: Array
) -> Iterator[tuple[QueryContext, Array]]:
    """Some rows, in groups that plan alike."""
    keys = agents["kind"][rows] + 1j * agents["plan_radius"][rows]
    for key in np.unique(keys):
        group = rows[keys == key]
        yield context_of(scenery, agents[group[0]]), group


def _link_costs(context: QueryContext, answers: Answers) -> Array:
    """For each point, the cost of the link that starts there, or -1."""
    costs, links = np.full(len(answers.points), -1.0), context.links
    if links and len(jumps := np.flatnonzero(answers.jumps)):
        width = context.frame.dimensions
        table = np.hstack([given_points(links.starts, width), given_points(links.ends, width)])
        legs = np.hstack([answers.points[jumps], answers.points[jumps + 1]])
        legs, inverse = np.unique(legs, axis=0, return_inverse=True)
        found = [np.lexsort((links.costs, np.abs(table - leg).sum(axis=1)))[0] for leg in legs]
        costs[jumps] = links.costs[found][inverse.ravel()]
    return costs
