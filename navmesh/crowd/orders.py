"""Joining, leaving and orders. Each checks all of its input before it changes anything."""

from typing import Any

import numpy as np
import shapely

from ..core.errors import NavMeshError
from ..jit.structs import Array
from ..mesh.query.settle import LOST
from ..scene.link_table import check_links_fit
from ..scene.off_mesh import off_mesh_error
from ..scene.placing import Placer
from ..scene.sites import as_given
from ..scene.snapshot import Snapshot
from .changes import free_agents, notice_holders
from .floors import facets_under, vectors
from .goal_shapes import grounded
from .options import kinds_of, per_agent
from .roster import dismiss, enrol
from .simulation import Simulation
from .sizes import plan_radii
from .state import (
    AGENT,
    BRAKING,
    CROSSING,
    ESCAPING,
    IDLE,
    NO_SHAPE,
    NOBODY,
    URGENT,
    WAITING,
    WALKING,
    assign,
    pairs,
)
from .steering import LONGEST_SIGHT

MAX_AGENTS = 5_000_000
_RUN_UP = 2 / 3  # radii in which an agent reaches its speed, by default


def _placed(
    snapshot: Snapshot, avoid: frozenset[str], name: str, points: Array, rows: Array
) -> Array:
    """Some rows of points on the ground. Raises for the first that is not in free space."""
    avoid -= snapshot.link_names
    placer = Placer(snapshot, snapshot.real_mesh_for(avoid), avoid)
    ends = placer.place(points[rows])
    if len(lost := rows[ends.states == LOST]):
        row = int(lost[0])
        raise off_mesh_error(placer, name, points[row], row if len(points) > 1 else None, ())
    return ends.moved if snapshot.base_map.ground else ends.given


def _fields(prefix: str, points: Array) -> dict[str, Array]:
    return {prefix + axis: column for axis, column in zip("xyz", points.T, strict=False)}


def _new_agents(count: int, traits: dict[str, Any]) -> Array:
    new, everyone = np.zeros(count, AGENT), slice(None)
    radius, speed = (per_agent(traits[n], n, len(new), "positive") for n in ("radius", "speed"))
    new["priority"] = per_agent(traits["priority"], "priority", len(new), "any")
    if traits["acceleration"] is None:
        new["acceleration"] = speed * speed / (2 * _RUN_UP * radius)
    else:
        given = per_agent(
            traits["acceleration"], "acceleration", len(new), "positive", infinite=True
        )
        new["acceleration"] = np.minimum(given, 1e3 * speed * speed / radius)  # as good as instant
    assign(new, everyone, radius=radius, speed=speed, sight=LONGEST_SIGHT * radius)
    assign(new, everyone, phase=BRAKING, rank=IDLE, order=np.inf, turn_cos=1, throttle=1)
    assign(new, everyone, leader=NOBODY, shape=NO_SHAPE, polygon=-1, bearing=np.nan)
    return new


def join(crowd: Simulation, points: Any, traits: dict[str, Any], avoid: Any, costs: Any) -> Array:
    """Add agents, and return their ids."""
    snapshot, scenery = crowd.mesh._snapshot, crowd.scenery
    points = snapshot.base_map.frame.points(points, "points")
    if len(crowd.state.agents) + len(points) > MAX_AGENTS:
        raise NavMeshError(f"a crowd can have at most {MAX_AGENTS:,} agents")
    new = _new_agents(len(points), traits)
    kinds, kind_of = kinds_of(snapshot, avoid, costs, len(new))
    spots = np.empty_like(points)
    for i, kind in enumerate(kinds):
        rows = np.flatnonzero(kind_of == i)
        links = snapshot.links_for(kind.avoid, {})
        check_links_fit(snapshot.base_map, links, float(new["radius"][rows].max(initial=0)))
        spots[rows] = _placed(snapshot, kind.avoid, "point", points, rows)
    assign(new, slice(None), **_fields("", spots), **_fields("home_", spots[:, :2]))
    new["facet"] = new["home_facet"] = facets_under(crowd.state, spots)

    crowd.catch_up()
    numbers = [scenery.number_of(kind) for kind in kinds]
    new["kind"] = np.array(numbers, int)[kind_of]
    new["ground"] = np.array([scenery.ground_of(number) for number in numbers], int)[kind_of]
    least = snapshot.base_map.agent_radius
    new["clearance"] = np.maximum(new["radius"], least)
    new["plan_radius"], larger = least, new["radius"] > least
    new["plan_radius"][larger] = plan_radii(new["radius"][larger], crowd.exact_radii).clip(least)
    new["id"] = crowd.next_id + np.arange(len(new))
    crowd.next_id, crowd.longest_step = crowd.next_id + len(new), None
    free_agents(crowd.state, scenery, enrol(crowd.state, new))
    return new["id"].copy()


def _party_of(*columns: Array) -> Array:
    """A hash of each row's numbers, which is never 0."""
    mixed = np.zeros(len(columns[0]), np.uint64)
    for column in columns:
        mixed = (mixed ^ (column + 0.0).view(np.uint64)) * np.uint64(0x9E3779B97F4A7C15)
        mixed ^= mixed >> np.uint64(29)
    return np.maximum((mixed * np.uint64(0xBF58476D1CE4E5B9)) >> np.uint64(33), 1)


def _give_order(crowd: Simulation, rows: Array, phase: int, **fields: Any) -> None:
    """Replace some agents' orders. Whoever is on a link or under an obstacle gets off first."""
    state, agents = crowd.state, crowd.state.agents
    held = agents["holds"][rows].any()
    fresh = {"leader": NOBODY, "shape": NO_SHAPE, "within": 0, "holds": False, "on_errand": True}
    assign(agents, rows, **fresh | fields, need=URGENT, asked=state.steps, asleep=False)
    assign(
        agents,
        rows,
        no_way=False,
        detours=False,
        delay=0,
        stalled=0,
        grievance=0,
        conceding=0,
        pace=1,
    )
    x, y = (pairs(agents, "goal_x")[rows] - pairs(agents, "x")[rows]).T
    agents["bearing"][rows] = np.arctan2(y, x) if phase == WAITING else np.nan
    phases = agents["phase"][rows]
    # One that is walking keeps going until its new route is ready, so as not to stutter.
    goes_on = (
        (phases == ESCAPING) | (phases >= CROSSING) | ((phases == WALKING) & (phase == WAITING))
    )
    assign(agents, rows[~goes_on], phase=phase, first=0, next=0, end=0)
    agents["least_remaining"][rows] = np.inf
    if held or fields.get("holds"):
        notice_holders(state)


def _one_each(values: Array, name: str, count: int) -> Array:
    if len(values) not in (1, count):
        raise NavMeshError(f"{name} must have one row or {count}, as ids has, not {len(values)}")
    return np.broadcast_to(values, (count, *values.shape[1:]))


def order_go(crowd: Simulation, rows: Array, goals: Any, within: Any) -> None:
    """Send agents to goals."""
    snapshot = crowd.mesh._snapshot
    frame = snapshot.base_map.frame
    given = grounded(frame, as_given(frame, goals, "goals"))
    points = _one_each(given.points, "goals", len(rows))
    ranges = per_agent(within, "within", len(rows), "distance")
    goal_of = np.arange(len(rows)) * (len(given.points) > 1)
    exact = ranges == 0  # a range or a shape may reach the mesh from outside
    if given.shapes is not None:
        exact &= ~shapely.is_geometry(given.shapes)[goal_of]
    _placed(snapshot, frozenset(), "goal", given.points, np.unique(goal_of[exact]))
    shapes = crowd.shapes.keep(given, crowd.state.agents)[goal_of]
    crowd.shapes.make_room(shapes, crowd.state.agents["radius"][rows])
    party = _party_of(*points.T, shapes.astype(np.float64))
    goal = _fields("goal_", points)
    _give_order(crowd, rows, WAITING, **goal, within=ranges, shape=shapes, party=party)


def order_follow(crowd: Simulation, rows: Array, others: Array, within: Any) -> None:
    """Have agents follow others."""
    others, agents = _one_each(others, "others", len(rows)), crowd.state.agents
    ranges = per_agent(within, "within", len(rows), "distance")
    if (others == rows).any():
        row = int((others == rows).argmax())
        raise NavMeshError(f"agent {agents['id'][rows[row]]} in row {row} cannot follow itself")
    leaders, goal = (
        agents["id"][others],
        _fields("goal_", vectors(crowd.state, agents, "x", others)),
    )
    party = _party_of(leaders.astype(np.float64))
    _give_order(crowd, rows, WAITING, **goal, leader=leaders, within=ranges, party=party)


def order_stop(crowd: Simulation, rows: Array, hold: bool) -> None:
    """Cancel orders."""
    _give_order(crowd, rows, BRAKING, on_errand=False, holds=hold, party=0)


def remove(crowd: Simulation, rows: Array) -> None:
    """Take the agents in some distinct rows out."""
    if not len(rows):
        return
    state = crowd.state
    ids, held = state.agents["id"][rows], state.agents["holds"][rows].any()
    dismiss(state, rows)
    crowd.longest_step = None
    followers = np.flatnonzero(state.agents["leader"] != NOBODY)
    if len(followers):
        order_stop(crowd, followers[np.isin(state.agents["leader"][followers], ids)], False)
    if held:
        notice_holders(state)
