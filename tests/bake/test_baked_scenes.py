"""Scenes whose answers are known, each at several angles to the cells."""

import math

import numpy as np
import pytest
from level_parts import block, floor, quad, soup, stairs, turned, wall

from navmesh import NavMesh

RADIUS, STEP, CELL = 0.3, 0.3, 0.1
AGENT = {"agent_radius": RADIUS, "max_step": STEP, "cell_size": CELL}
GROUND = floor(0, 0, 10, 6)
WEST, EAST = (1, 3, 0), (9, 3, 0)


class Scene:
    """A level that is baked at an angle, and asked in its own axes."""

    def __init__(self, angle, parts, options):
        self.angle, (vertices, faces) = angle, soup(*parts)
        self.mesh = NavMesh.bake(turned(vertices, angle), faces, **AGENT | options)

    def path(self, start, goal, **options):
        return self.mesh.find_path(*turned([start, goal], self.angle), **options)

    def cost(self, start, goal, **options):
        path = self.path(start, goal, **options)
        return math.inf if path is None else path.cost

    def has(self, point):
        return self.mesh.locate(turned(point, self.angle)) is not None

    def heights(self, points):
        return self.mesh.height_at(turned(points, self.angle))


@pytest.fixture(params=[0, 17, 45, 118])
def bake(request):
    return lambda *parts, **options: Scene(request.param, parts, options)


def round_post(run, rise, radius):
    """From a point to the top of a circle that lies `run` along and `rise` across."""
    away = math.hypot(run, rise)
    turn = math.atan2(rise, run) + math.asin(radius / away)
    return math.sqrt(away**2 - radius**2) + radius * turn


def test_a_room_has_straight_walls(bake):
    walls = [wall(0, 0, 10, 0), wall(10, 0, 10, 6), wall(10, 6, 0, 6), wall(0, 6, 0, 0)]
    scene = bake(GROUND, *walls, floor(0, 0, 10, 6, 3))
    assert scene.mesh.components == 2 and len(scene.mesh.vertices) <= 16  # with its roof
    assert scene.cost((0.4, 0.5, 0), (9.6, 5.5, 0)) == pytest.approx(math.hypot(9.2, 5))
    for x in np.linspace(0.6, 9.4, 9):
        assert scene.has((x, RADIUS + CELL, 0)) and not scene.has((x, RADIUS - 0.001, 0))


@pytest.mark.parametrize(("tread", "riser"), [(0.28, 0.18), (0.5, STEP), (0.15, 0.1)])
def test_stairs_connect(bake, tread, riser):
    end, top = 2 + 10 * tread, 10 * riser
    scene = bake(
        floor(0, 2, 10, 4), stairs(2, 2, 4, 10, tread, riser), block(end, 2, 10, 4, 0, top)
    )
    path = scene.path(WEST, (9, 3, top))
    assert path.cost == pytest.approx(8) and len(scene.mesh.vertices) <= 12
    assert math.hypot(8, top) <= path.length <= 8 + top + 1e-3
    treads = [(2 + (k + 0.5) * tread, 3, (k + 1) * riser) for k in range(10)]
    assert scene.heights(treads) == pytest.approx(np.array(treads)[:, 2], abs=CELL / 2)


def test_stairs_without_risers_connect(bake):
    treads = [floor(2 + 0.3 * k, 2, 2.27 + 0.3 * k, 4, 0.2 * (k + 1)) for k in range(12)]
    scene = bake(GROUND, *treads, floor(5.6, 2, 10, 4, 2.4))
    assert scene.cost(WEST, (9, 3, 2.4)) == pytest.approx(8)


def test_a_spiral_stair_leads_over_its_own_foot(bake):
    def tread(k):
        corners = [(0.2, 0, 0), (2, 0, 0), *turned([(2, 0, 0), (0.2, 0, 0)], 20)]
        return turned(quad(*corners), 20 * k) + (0, 0, 0.18 * k)

    scene = bake(*map(tread, range(40)))
    start, goal = (turned((1, 0, 0.18 * k), 20 * k + 10) for k in (1, 37))
    assert 4 * math.pi * 0.5 < scene.cost(start, goal) < 4 * math.pi * 0.55 + 1


@pytest.mark.parametrize(("limit", "slope"), [(45, 44), (45, 45), (45, 46), (20, 19), (20, 21)])
@pytest.mark.parametrize("step", [0, STEP])
def test_ramps_either_side_of_the_limit(bake, limit, slope, step):
    top = 3 * math.tan(math.radians(slope))
    parts = floor(0, 0, 3, 6), floor(3, 0, 6, 6, 0, top), floor(6, 0, 10, 6, top)
    path = bake(*parts, max_slope=limit, max_step=step).path(WEST, (9, 3, top))
    assert (path is None) == (slope > limit)
    assert path is None or path.length == pytest.approx(5 + math.hypot(3, top), abs=CELL / 2)


def test_a_deck_has_room_beneath(bake):
    ramp, deck = floor(0, 0, 6, 2, 0, 2.5), block(6, 0, 10, 6, 2.3, 2.5)
    scene = bake(floor(-2, 0, 10, 6), ramp, deck)
    assert scene.cost((1, 4, 0), (9, 4, 0)) == pytest.approx(8)
    assert scene.cost((-1, 1, 0), (9, 1, 2.5)) == pytest.approx(10)
    assert scene.cost((9, 1, 0), (9, 1, 2.5)) > 16
    assert not scene.has((3, 1, 0))  # under the ramp


@pytest.mark.parametrize(("low", "passes"), [(0.31, False), (1.98, False), (2, True), (2.02, True)])
@pytest.mark.parametrize("width", [0.01, 1])
def test_a_beam(bake, low, passes, width):
    scene = bake(GROUND, block(5, 0, 5 + width, 6, low, low + 0.02))
    assert scene.cost(WEST, EAST) == pytest.approx(8 if passes else math.inf)


def test_a_ceiling_that_comes_down(bake):
    scene = bake(GROUND, floor(0, 0, 10, 6, 3, -2))  # it is 2 high where x is 5
    assert scene.has((5 - RADIUS - CELL, 3, 0)) and not scene.has((5.01 - RADIUS, 3, 0.01))


@pytest.mark.parametrize("top", [0.02, 0.29, STEP, 0.31, 1, 3])
def test_a_plinth(bake, top):
    scene = bake(GROUND, block(4, 2, 6, 4, 0, top))
    assert scene.heights([(5, 3, top)]) == pytest.approx(top, abs=CELL / 2)
    assert (scene.path(WEST, (5, 3, top)) is None) == (top > STEP)
    least, most = (2 + 2 * round_post(3, 1, radius) for radius in (RADIUS, RADIUS + CELL / 2))
    assert least <= scene.cost(WEST, EAST) <= most if top > STEP else scene.cost(WEST, EAST) < 8.001


def test_two_low_blocks_make_one_high_step(bake):
    scene = bake(GROUND, block(5, 0, 10, 6, 0, 0.2), block(5, 0, 10, 6, 0.2, 0.4))
    assert scene.path(WEST, (9, 3, 0.4)) is None


@pytest.mark.parametrize(("top", "passes"), [(0.28, True), (0.4, False)])
def test_a_bevelled_kerb_is_a_step(bake, top, passes):
    scene = bake(floor(0, 0, 5, 6), floor(5, 0, 5.22, 6, 0, top), floor(5.22, 0, 10, 6, top))
    assert scene.cost(WEST, (9, 3, top)) == pytest.approx(8 if passes else math.inf)


def test_a_thin_wall(bake):
    scene = bake(GROUND, wall(5, 0, 5, 4))
    least, most = (2 * round_post(4, 1, radius) for radius in (RADIUS, RADIUS + CELL / 2))
    assert least <= scene.cost(WEST, EAST) <= most
    assert bake(GROUND, wall(5, 0, 5, 6)).path(WEST, EAST) is None


def test_a_pole_between_the_nodes(bake):
    scene = bake(GROUND, block(5, 3, 5.001, 3.001))
    assert scene.cost(WEST, EAST) >= 2 * round_post(4, 0, RADIUS)


@pytest.mark.parametrize(
    ("radius", "cell"), [(0.3, 0.1), (0.6, 0.3), (0.25, 0.2), (0.1, 0.2), (0, 0.1)]
)
@pytest.mark.parametrize("depth", [0, 3])
def test_a_narrow_door(bake, radius, cell, depth):
    def cost(width, middle):
        sides = (
            block(4, 0, 4 + depth, middle - width / 2),
            block(4, middle + width / 2, 4 + depth, 6),
        )
        return bake(GROUND, *sides, agent_radius=radius, cell_size=cell).cost(WEST, EAST)

    for middle in 3 + cell * np.array([0, 0.3, 0.6]):
        assert cost(2 * radius + 2 * cell, middle) < 8.05
        assert cost(max(2 * radius - 0.002, 0), middle) == math.inf


@pytest.mark.parametrize(("gap", "passes"), [(0.001, True), (0.04, True), (0.16, False)])
def test_cracks_between_paving_stones(bake, gap, passes):
    stones = [floor(x, y, x + 2 - gap, y + 2 - gap) for x in range(0, 10, 2) for y in (0, 2, 4)]
    cost = bake(*stones).cost((1, 1, 0), (9, 5, 0))
    assert cost == pytest.approx(math.hypot(8, 4) if passes else math.inf)


SOLIDS = {
    "closed": block(3, 1, 7, 5),
    "without a base": block(3, 1, 7, 5)[2:],
    "inside out": block(3, 1, 7, 5)[:, ::-1],
    "any way round": np.vstack([block(3, 1, 7, 5)[:5, ::-1], block(3, 1, 7, 5)[5:]]),
    "sunk": block(3, 1, 7, 5, -3, 3),
    "overlapping": np.vstack([block(3, 1, 6, 5), block(4, 1.5, 7, 4.5, 0, 3)]),
}


@pytest.mark.parametrize("kind", SOLIDS)
def test_a_floor_in_a_solid_is_dropped(bake, kind):
    scene = bake(block(0, 0, 10, 6, -3, 0) if kind == "closed" else GROUND, SOLIDS[kind])
    assert scene.has(WEST) and scene.has((5, 3, 3)) and not scene.has((5, 3, 0))
    assert scene.mesh.components == 2


@pytest.mark.parametrize("way", [1, -1])
def test_a_closed_room_is_no_solid(bake, way):
    scene = bake(block(0, 0, 10, 6, 0, 4)[:, ::way], block(4, 2, 6, 4, 0, 2.5))
    assert 8 < scene.cost(WEST, EAST) < 9 and not scene.has((5, 3, 0))


def test_a_furnished_room_on_open_ground_is_no_solid(bake):
    room, table = block(0, 0, 10, 6)[:, ::-1], block(4, 2, 6, 4, 0, 1)
    assert 8 < bake(floor(-5, -5, 15, 11), room, table).cost(WEST, EAST) < 9


FITTINGS = {
    "a cupboard at the wall": (block(4, 0, 6, 1, 0, 2), True),
    "a partition": (wall(5, -0.1, 5, 2), True),
    "a pillar": (block(4, 1, 5, 2), True),
    "a sunk table": (block(4, 1, 5, 2, -0.02, 1), True),
    "a crate on top": (block(4, 1, 5, 2, 2.98, 4), False),
    "a sign on top": (floor(4, 1, 5, 2, 3), False),
}


@pytest.mark.parametrize("kind", FITTINGS)
def test_furniture_that_touches_a_room_counts(bake, kind):
    fitting, is_room = FITTINGS[kind]
    scene = bake(floor(-5, -5, 15, 11), block(0, 0, 10, 6)[:, ::-1], fitting)
    assert scene.cost(WEST, EAST) == pytest.approx(8) if is_room else not scene.has(WEST)


@pytest.mark.parametrize(("max_drop", "drops"), [(0, False), (1.4, False), (1.5, True), (9, True)])
def test_drops_go_one_way(bake, max_drop, drops):
    scene = bake(GROUND, block(0, 0, 5, 6, 0, 1.5), max_drop=max_drop)
    assert (scene.cost((1, 3, 1.5), EAST) < 9.5) == drops and scene.path(EAST, (1, 3, 1.5)) is None
    assert len(scene.mesh.links) < 8
    assert not drops or scene.path((1, 3, 1.5), EAST, avoid="drop") is None


def test_a_drop_from_a_deck_lands_clear_of_it(bake):
    scene = bake(GROUND, floor(0, 0, 5, 6, 3), max_drop=3)
    ends = turned([link.end for link in scene.mesh.links.values()], -scene.angle)
    assert len(ends) and (ends[:, 0] >= 5 + RADIUS).all() and ends[:, 2] == pytest.approx(0)


BRINKS = {
    "a kerb": (block(4.8, 0, 5, 6, 0, 0.28), True),
    "a ramp": (floor(4, 0, 5, 6, 0, 1), True),
    "a stair": (stairs(4.1, 0, 6, 3, 0.3, 0.2), True),
    "a moulded parapet": (stairs(4.92, 0, 6, 4, 0.02, 0.28), False),
}


@pytest.mark.parametrize("kind", BRINKS)
def test_a_drop_starts_from_ground_that_one_can_walk_up(bake, kind):
    brink, drops = BRINKS[kind]
    scene = bake(floor(0, 0, 10, 6, -1), block(0, 0, 5, 6, -1, 0), brink, max_drop=3)
    assert (scene.path(WEST, (9, 3, -1)) is not None) == drops


@pytest.mark.parametrize(("max_jump", "jumps"), [(0.95, False), (1.05, True), (50, True)])
def test_jumps_go_both_ways(bake, max_jump, jumps):
    scene = bake(floor(0, 0, 4, 6), floor(5, 0, 10, 6, 0.2), max_jump=max_jump)
    ends = WEST, (9, 3, 0.2)
    assert (scene.cost(*ends) < 8.6) == (scene.cost(*ends[::-1]) < 8.6) == jumps
    assert {link.name for link in scene.mesh.links.values()} == ({"jump"} if jumps else set())


@pytest.mark.parametrize(
    "bar", [wall(5, 0, 5, 6, 1.5, 2.5), wall(5.5, 0, 5.5, 6, 3.3, 3.4), block(5.4, 0, 5.5, 6, 2, 9)]
)
def test_no_leap_goes_through_a_rail(bake, bar):
    parts = GROUND, block(0, 0, 5, 6, 0, 1.5), block(7, 0, 10, 6, 0, 1.5)
    assert bake(*parts, max_drop=2, max_jump=2.1).path((1, 3, 1.5), (9, 3, 1.5))
    scene = bake(*parts, bar, max_drop=2, max_jump=2.1)
    assert scene.path((1, 3, 1.5), (9, 3, 1.5)) is scene.path((1, 3, 1.5), (6.3, 3, 0)) is None
