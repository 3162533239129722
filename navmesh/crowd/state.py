"""What the kernels know of a crowd.

Lengths are tuned in radii, and times in beats: the time in which an agent walks its own radius.
So a crowd behaves alike in metres and in pixels.
"""

from typing import Any

import numpy as np

from ..core.scratch import Scratch
from ..jit.decorators import inline
from ..jit.structs import Array, List, Struct, array, growing, record
from ..mesh.query.probe import Probe
from ..surface.ground import Ground

# What an agent is doing. The first three follow waypoints.
WALKING, RETURNING, ESCAPING, WAITING, BRAKING, RESTING, CROSSING, LANDING = range(8)
# How much it needs a new route: a better one may exist; it has strayed; it has none that works.
CONTENT, CURIOUS, STRAYED, URGENT = range(4)
LONGEST_STRIDE = 0.4  # radii in one step
NOBODY = NO_SHAPE = -1
# Ranks below and above every priority. Even those who hold make way for the last.
IDLE, CORNERED, OVERLAPPED, BURIED = -np.inf, 2.0**99, 2.0**100, np.inf

AGENT = record(
    x=np.float64,
    y=np.float64,
    vx=np.float64,
    vy=np.float64,
    radius=np.float64,
    clearance=np.float64,  # from walls: the larger of its radius and the mesh's
    speed=np.float64,
    acceleration=np.float64,
    home_x=np.float64,  # where its route ends, or where it rests
    home_y=np.float64,
    goal_x=np.float64,
    goal_y=np.float64,
    within=np.float64,
    id=np.int64,
    leader=np.int64,  # the id that it follows
    asked=np.int64,  # the step since which it has needed a route
    plan_radius=np.float64,  # of the mesh that it plans on
    priority=np.float32,
    bearing=np.float32,  # of its goal when it set off, which gives it its colour; NaN for none
    # Steering: a turn from the way to the next waypoint, and a share of its speed.
    turn_cos=np.float32,
    turn_sin=np.float32,
    throttle=np.float32,
    heading_x=np.float32,  # the way to the next waypoint
    heading_y=np.float32,
    veer=np.float32,  # from 0 to 1, how hard it keeps right for oncoming traffic
    berth=np.float32,  # the room that it leaves at the next corner for those on its inner side
    sight=np.float32,  # how far it looks for others
    think_in=np.float32,  # beats until it steers again
    look_in=np.float32,  # beats until it checks that its waypoint is in sight
    # Progress.
    remaining=np.float32,
    least_remaining=np.float32,
    stalled=np.float32,  # beats without progress
    delay=np.float32,  # beats lost on its way back, while nobody with an order was about
    grievance=np.float32,  # beats for which other traffic has kept it waiting
    pace=np.float32,  # its recent progress, as a share of its speed
    conceding=np.float32,  # beats for which it still gives way to all
    turned_back=np.float32,  # the step at which it began to go back
    fleeing=np.float32,  # beats for which it still leaves a corner, in this direction:
    flee_x=np.float32,
    flee_y=np.float32,
    calm=np.float32,  # beats since it was last pushed
    # Right of way, as the others will see it: see BODY.
    push_x=np.float32,
    push_y=np.float32,
    push_reach=np.float32,
    rank=np.float32,
    order=np.float32,
    source=np.int32,
    source_party=np.int32,
    # Walls: `polygon` held it `drift` ago, and none is near until the drift reaches `room`.
    room=np.float32,
    drift=np.float32,
    polygon=np.int32,
    ground=np.int32,  # which mesh has its walls
    kind=np.int32,  # which areas it avoids, and what others cost it
    shape=np.int32,  # its goal, if that is a shape
    party=np.int32,  # a hash of its goal; 0 for none
    first=np.int32,  # its waypoints, of which it heads for `next`
    next=np.int32,
    end=np.int32,
    phase=np.int8,
    need=np.int8,
    hops=np.int8,
    on_errand=np.bool_,  # it has an order that it has not yet carried out
    holds=np.bool_,
    no_way=np.bool_,
    detours=np.bool_,  # it plans round those who hold
    sees_holder=np.bool_,
    sees_walker=np.bool_,
    sees_traffic=np.bool_,  # someone ahead who is going another way
    asleep=np.bool_,
    woken=np.bool_,  # the one field that other agents write
    # On a mesh with heights; see floors.py. On a link, `facet` is that of its start.
    facet=np.int32,
    home_facet=np.int32,
    seam_room=np.float32,  # no other sheet is nearer than this
    z=np.float64,
    vz=np.float64,
    goal_z=np.float64,
)
# An agent as the others see it during a step. It asks them to make way for the velocity `push`,
# as far as `push_reach`. The higher `rank` has the right of way, and then the lower `order`.
# Whoever makes way passes on the claim of its `source`, which has then come `hops` agents far.
BODY = record(
    x=np.float64,
    y=np.float64,
    vx=np.float32,
    vy=np.float32,
    radius=np.float32,
    push_x=np.float32,
    push_y=np.float32,
    push_reach=np.float32,
    rank=np.float32,
    order=np.float32,
    heading_x=np.float32,
    heading_y=np.float32,
    veer=np.float32,
    berth=np.float32,
    row=np.int32,
    facet=np.int32,
    source=np.int32,
    source_party=np.int32,
    party=np.int32,
    phase=np.int8,
    hops=np.int8,
    holds=np.bool_,
    at_home=np.bool_,
)
# `side` is 1 where the route turns left and -1 for right. A link starts where `link_cost` >= 0.
# `room` is the free width outside the turn, or -1 until someone needs it.
WAYPOINT = record(
    x=np.float64,
    y=np.float64,
    remaining=np.float32,
    link_cost=np.float32,
    side=np.float32,
    room=np.float32,
    facet=np.int32,
)
# Something `gap` away in the unit direction (x, y).
CONTACT = record(x=np.float64, y=np.float64, gap=np.float64, body=np.int64)


class CrowdState(Struct):
    agents: Array = array(AGENT)  # in no order; neighbours are kept near each other in memory
    store: Array = array(AGENT)  # `agents`, and room for more
    ids: Array = array(np.int64)  # rising
    rows: Array = array(np.int64)  # of each id, in `agents`
    waypoints: Array = array(WAYPOINT)
    waypoint_count: int
    steps: int
    dt: float
    largest_radius: float
    inset: float  # how much of each clearance the walls of a baked map keep already
    has_heights: int
    surface: Ground  # only if it has heights

    # Renewed by each step.
    bodies: Array = array(BODY)  # sorted by cell
    cells: Array = array(np.int32)  # of each agent
    cell_starts: Array = array(np.int32)
    cell_size: float
    cell_stride: int
    sheet_stride: int
    settled_areas: Array = array(np.float32)  # by party: the squared radii of those who are there
    awake: int
    landing: int
    escaping: int
    greatest_need: int

    def __getstate__(self) -> dict[str, Any]:
        return {k: v for k, v in self.fields().items() if self.has_heights or k != "surface"}


class Senses(Scratch):
    """What is round the agent that a thread is moving."""

    probe: Probe
    walls: List = growing(np.int32)
    contacts: List = growing(CONTACT)  # the near walls, those who hold, and the other agents
    wall_count: int
    fixed_count: int  # the walls and those who hold
    found: List = growing(np.int32)  # bodies
    sheets: List = growing(np.int32)  # in which to look for them
    # For each direction that steering tries.
    fan_x: List = growing(np.float64)
    fan_y: List = growing(np.float64)
    fan_free: List = growing(np.float64)


@inline
def add_contact(senses: Senses, x: float, y: float, gap: float, body: int) -> None:
    """Append to `senses.contacts`."""
    contact = senses.contacts.push()
    contact.x, contact.y, contact.gap, contact.body = x, y, gap, body


@inline
def ask_for_route(state: CrowdState, agent: Any, need: int) -> None:
    """Join the queue of the planner, or move up in it."""
    if need > agent.need:
        agent.need, agent.asked = need, state.steps


@inline
def can_use_route(agent: Any) -> bool:
    """Whether the planner should serve it now."""
    return (agent.phase < ESCAPING) | (agent.phase == WAITING)


@inline
def set_off(agent: Any, phase: int) -> None:
    """Start to follow waypoints, with no history of being held up."""
    agent.phase, agent.asleep = phase, False
    agent.least_remaining, agent.stalled, agent.think_in = np.inf, 0.0, 0.0


@inline
def drop_route(agent: Any) -> None:
    """Forget the waypoints. An agent without any heads straight for home."""
    agent.first = agent.next = agent.end = 0


def pairs(agents: Array, x: str) -> Array:
    """Two fields of some agents, such as `goal_x` and `goal_y`, as an (n, 2) view."""
    column = agents[x]
    return np.lib.stride_tricks.as_strided(column, (len(column), 2), (column.strides[0], 8))


def assign(agents: Array, rows: Array | slice, **fields: Any) -> None:
    """Set fields of some agents."""
    for name, value in fields.items():
        agents[name][rows] = value
