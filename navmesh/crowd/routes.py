"""Handing routes to agents. All waypoints share one array, which is packed when it fills up."""

import math
from typing import Any

import numpy as np

from ..core.geometry import POINT, cross, distance
from ..core.runs import gathered
from ..jit.decorators import inline, kernel
from ..jit.structs import Array, Struct, array
from ..mesh.query.probe import Probe
from ..surface.drape import draped
from .floors import facet_after, on_facets, vectors
from .state import CONTENT, CROSSING, WAITING, WALKING, WAYPOINT, CrowdState, pairs, set_off


class Routes(Struct):
    """The agent in `rows[i]` gets `points[offsets[i]:offsets[i + 1]]`, which is not empty."""

    rows: Array = array(np.int64)
    offsets: Array = array(np.int64)
    points: Array = array(POINT)
    facets: Array = array(np.int32)
    link_costs: Array = array(np.float64)  # of the link that starts at each point, or -1


@inline
def _round_corner(agent: Any, waypoint: Any, before: Any, after: Any) -> None:
    """Note which way a route turns, and move the turn out by what its mesh's radius lacked."""
    turn = cross(before.x, before.y, waypoint.x, waypoint.y, after.x, after.y)
    if turn == 0:
        return
    waypoint.side = math.copysign(1.0, turn)
    arriving = distance(before.x, before.y, waypoint.x, waypoint.y)
    leaving = distance(waypoint.x, waypoint.y, after.x, after.y)
    x = (waypoint.x - before.x) / arriving + (after.x - waypoint.x) / leaving
    y = (waypoint.y - before.y) / arriving + (after.y - waypoint.y) / leaving
    shift = waypoint.side * (agent.clearance - agent.plan_radius) / math.sqrt(x * x + y * y + 1e-18)
    waypoint.x, waypoint.y = waypoint.x + shift * y, waypoint.y - shift * x


@kernel
def _store(state: CrowdState, probe: Probe, routes: Routes) -> None:
    for route in range(len(routes.rows)):
        agent = state.agents[routes.rows[route]]
        first, end = routes.offsets[route], routes.offsets[route + 1]
        remaining = 0.0
        for i in range(end - 1, first - 1, -1):
            point, waypoint = routes.points[i], state.waypoints[state.waypoint_count + i]
            waypoint.x, waypoint.y, waypoint.side = point.x, point.y, 0.0
            waypoint.room, waypoint.facet = -1.0, routes.facets[i]
            waypoint.link_cost = cost = routes.link_costs[i]
            if i < end - 1:
                after = routes.points[i + 1]
                remaining += cost if cost >= 0 else distance(point.x, point.y, after.x, after.y)
                if i > first and cost < 0 and routes.link_costs[i - 1] < 0:
                    _round_corner(agent, waypoint, routes.points[i - 1], after)
                    if state.has_heights:
                        shift = point.x, point.y, waypoint.x, waypoint.y
                        waypoint.facet = facet_after(state.surface, probe, waypoint.facet, *shift)
            waypoint.remaining = remaining
        agent.first = agent.next = state.waypoint_count + first
        agent.end, agent.need = state.waypoint_count + end, CONTENT
        agent.home_x, agent.home_y = routes.points[end - 1].x, routes.points[end - 1].y
        agent.home_facet = routes.facets[end - 1]
        agent.least_remaining += remaining - agent.remaining  # a new route is no progress
        agent.remaining = remaining
        if agent.phase == WAITING:
            set_off(agent, WALKING)
    state.waypoint_count += len(routes.points)


def give_routes(state: CrowdState, routes: Routes) -> None:
    """Replace the routes of some agents."""
    if state.waypoint_count + len(routes.points) > len(state.waypoints):
        _pack(state, len(routes.points))
    _store(state, Probe.of_thread(), routes)


def _pack(state: CrowdState, extra: int) -> None:
    """Drop the waypoints that nobody uses, and leave room for more."""
    agents = state.agents
    used, offsets = _waypoints_from(agents, "first")
    waypoints = np.zeros(2 * (len(used) + extra) + 4 * len(agents) + 1024, WAYPOINT)
    state.waypoints.take(used, out=waypoints[: len(used)], mode="clip")
    agents["next"] += offsets[:-1] - agents["first"]
    agents["first"], agents["end"] = offsets[:-1], offsets[1:]
    state.waypoints, state.waypoint_count = waypoints, len(used)


def routes_ahead(state: CrowdState) -> tuple[Array, Array]:
    """Each agent's position and the waypoints that it has left, in order of id, and offsets."""
    agents = state.agents.take(state.rows)
    ahead, offsets = _waypoints_from(agents, "next")
    waypoints, firsts = state.waypoints[ahead], offsets[:-1]
    points = on_facets(state, pairs(waypoints, "x"), waypoints["facet"])
    points = np.insert(points, firsts, vectors(state, agents, "x"), axis=0)
    offsets = offsets + np.arange(len(offsets))
    if not state.has_heights:
        return points, offsets
    walked = np.insert(waypoints["link_cost"] < 0, firsts, agents["phase"] < CROSSING)
    walked[offsets[1:] - 1] = False
    return _with_creases(state, points, offsets, np.flatnonzero(walked))


def _with_creases(
    state: CrowdState, points: Array, offsets: Array, legs: Array
) -> tuple[Array, Array]:
    """Lines with the creases of some legs. Each is draped alone, as an agent may have strayed."""
    ends = points[np.column_stack([legs, legs + 1]).ravel()]
    laid, bounds, _ = draped(state.surface, ends, 2 * np.arange(len(legs) + 1))
    before = np.repeat(legs + 1, np.diff(bounds) - 2)
    creases = np.delete(laid, np.append(bounds[:-1], bounds[1:] - 1), axis=0)
    return np.insert(points, before, creases, axis=0), offsets + before.searchsorted(offsets)


def _waypoints_from(agents: Array, field: str) -> tuple[Array, Array]:
    """The indices of the agents' waypoints from their "first" or their "next", and the offsets."""
    bounds = np.column_stack([agents[field], agents["end"]]).ravel().astype(np.int64)
    return gathered(bounds, 2 * np.arange(len(agents)))
