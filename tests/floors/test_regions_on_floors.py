import math
import pickle

import numpy as np
import pytest
import shapely
from levels import STOREY, Level, random_level
from oracle import seeds
from shapely import LineString, Point, Polygon, box
from test_buildings import DOWN, PLAN, TOP, UP, building, square, surface

import navmesh
from navmesh import NavMesh, NavMeshError


def centres_of(cells):
    y, x = np.indices(cells.shape).reshape(2, -1)
    return cells.center_of(np.column_stack([x, y]))


def on_floor(level, pairs, floor):
    """By brute force: the pairs with the floor's heights, and their triangles or -1."""
    a, z = level.plan[None], (pairs @ np.array([1, 1j]))[:, None, None]
    b, c = a[..., [1, 2, 0]], a[..., [2, 0, 1]]
    weights = ((c - b).conj() * (z - b)).imag / ((c - b).conj() * (a - b)).imag
    heights = (weights * level.corners[:, :, 2]).sum(axis=2)
    low, high = floor if isinstance(floor, tuple) else (floor - 2, floor + 0.5)
    fits = (weights.min(axis=2) >= -1e-12) & (heights >= low) & (heights <= high)
    triangles = np.where(fits, np.abs(heights - np.mean(floor)), np.inf).argmin(axis=1)
    points = np.column_stack([pairs, heights[np.arange(len(pairs)), triangles]])
    return points, np.where(fits.any(axis=1), triangles, -1)


def scene(seed):
    """A level, its mesh, what turns points into the mesh's axes, and a floor of it."""
    rng, level = random_level(seed)
    height = float(level.random_points(rng, 1)[0][0, 2])
    floor = height + rng.uniform(-0.4, 1.9) if rng.random() < 0.6 else (height - 1.1, height + 1.2)
    if seed % 2:
        return rng, level, level.mesh(), np.asarray, floor
    swapped = Level(level.faces, [np.array(riser)[:, [0, 2, 1]] for riser in level.risers])
    swapped.corners = swapped.corners[..., [0, 2, 1]]
    return rng, level, swapped.mesh(up="y"), lambda points: points[..., [0, 2, 1]], floor


@pytest.mark.parametrize("seed", seeds(18))
def test_a_field_equals_brute_force(seed):
    rng, level, mesh, axes, floor = scene(seed)
    sources, homes = level.random_points(rng, 2)
    # These bounds keep the centres off the diagonals, along which brute force cannot walk.
    field = mesh.distance_field(axes(sources), 0.613, floor=floor, bounds=(-15, -15.1, 15, 15))
    points, triangles = on_floor(level, centres_of(field), floor)
    on = triangles >= 0
    assert (np.isnan(field.values.ravel()) == ~on).all()
    best = level.matrix(np.vstack([sources, points[on]]), np.append(homes, triangles[on]))[:2, 2:]
    assert field.values.ravel()[on] == pytest.approx(best.min(axis=0), abs=1e-4)
    nearest = np.where(np.isfinite(best.min(axis=0)), best.argmin(axis=0), -1)
    assert (field.nearest.ravel()[on] == nearest).all()
    assert (field.cell_at(axes(points[on])) == field.cell_at(points[on, :2])).all()


@pytest.mark.parametrize("seed", seeds(18))
def test_regions_agree_with_distances(seed):
    rng, level, mesh, axes, floor = scene(seed)
    options = {"radius": 0.2 * (seed % 4 == 1), "outside": "skip"}
    ends = mesh.random_points(7, seed=rng, radius=0.25)
    mesh.add_link(ends[0], ends[1], cost=1)
    mesh.add_link(ends[2], ends[3], cost=2, two_way=False)
    mesh.add_obstacle(Polygon(axes(np.array([*level.faces[seed % 14].values()]))))
    field = mesh.distance_field(ends[4:], 0.237, floor=floor, **options)
    points, triangles = on_floor(level, centres_of(field), floor)
    on, x, y = triangles >= 0, *points[:, :2].T
    costs = np.full((3, len(points)), np.nan)
    for row, source in enumerate(ends[4:]):
        costs[row, on] = mesh.distances(source, axes(points[on]), **options)
    costs[np.isnan(costs)] = np.inf
    best, values = costs.min(axis=0), field.values.ravel()
    free = on.copy()
    free[on] = mesh.locate(axes(points[on]), radius=options["radius"]) >= 0
    sure = np.isnan(values) != free  # a point in the margin of a corner counts as on the mesh
    assert (~sure).sum() <= 3 * (options["radius"] > 0) and np.isnan(values[~on]).all()
    assert values[free & sure] == pytest.approx(best[free & sure], abs=1e-6)

    limits = [2.0, 6.0, 100.0]
    regions = mesh.isochrone(ends[4:], limits, floor=floor, **options)
    for limit, region in zip(limits, regions, strict=True):
        inside = shapely.contains_xy(region, x, y)
        assert region.is_valid and not region.has_z
        assert inside[sure & (best < 0.995 * limit)].all()
        assert not inside[best > 1.005 * limit].any()
    shares = mesh.service_areas(ends[4:], floor=floor, **options)
    assert shapely.is_valid(shares).all()
    assert shapely.area(shares).sum() == pytest.approx(regions[-1].area, abs=1e-5)
    for own, share in zip(costs, shares, strict=True):
        inside = shapely.contains_xy(share, x, y)
        assert (own[inside] <= 1.01 * best[inside] + 0.01).all()
        assert inside[sure & (own + 0.01 < 0.99 * np.sort(costs, axis=0)[1])].all()


@pytest.mark.parametrize("seed", seeds(24))
def test_a_step_on_the_grid_is_a_step_on_the_ground(seed):
    rng, level, mesh, _, floor = scene(seed)
    grid = mesh.rasterize(rng.choice([0.5, 0.25, 0.31]), floor=floor)
    centres, walkable = centres_of(grid), grid.walkable.ravel()
    homes, z = on_floor(level, centres + 1e-7 * np.array([1, 0.3]), floor)[1], centres @ (1, 1j)
    z, size = z + 1e-7 * (1 + 0.3j), grid.cell_size

    def leads_to(rows, step):
        ends = z[rows] + step * size
        there = on_floor(level, np.column_stack([ends.real, ends.imag]), floor)[1]
        return (there >= 0) & (level.walk(homes[rows], z[rows], ends) == there)

    assert (homes[walkable] >= 0).all()
    for corner in 0.499 * np.array([1 + 1j, 1 - 1j, -1 + 1j, -1 - 1j]):
        assert leads_to(np.flatnonzero(walkable), corner).all()
    for step, axis in (1, 1), (1j, 0):
        pairs = grid.walkable & np.roll(grid.walkable, -1, axis)
        np.moveaxis(pairs, axis, 0)[-1] = False
        assert leads_to(np.flatnonzero(pairs), step).all()
    # A cell is blocked only if something is near it.
    roomy = rng.permutation(np.flatnonzero((homes >= 0) & ~walkable))[:100]
    for step in np.outer([0.5, 0.8, 1.2], np.exp(1j * np.linspace(0.1, 6.3, 24))).ravel():
        roomy = roomy[leads_to(roomy, step)]
    roomy = roomy[level.clearances(np.c_[centres, 0 * z.real][roomy], homes[roomy]) > size]
    assert not len(roomy)


@pytest.mark.parametrize("seed", seeds(12))
def test_sight_follows_the_ground(seed):
    rng, level, mesh, axes, _ = scene(seed)
    eyes, homes = level.random_points(rng, 5)
    for eye, home, view in zip(eyes, homes, mesh.visible_from(axes(eyes), 7), strict=True):
        z = complex(*eye[:2]) + rng.uniform(0, 6.99, 300) * np.exp(1j * rng.uniform(0, 7, 300))
        seen = level.walk(np.full(300, home), np.full(300, complex(*eye[:2])), z) >= 0
        assert view.is_valid and (shapely.contains_xy(view, z.real, z.imag) == seen).all()


@pytest.mark.parametrize("seed", seeds(9))
def test_random_points_cover_a_walk_evenly(seed):
    rng, _, mesh, _, _ = scene(seed)
    start, *lift = mesh.random_points(3, seed=rng)
    mesh.add_link(*lift, cost=1)
    points = mesh.random_points(2000, seed=rng, reachable_from=start, max_distance=9)
    assert mesh.distances(start, points).max() <= 9
    assert mesh.height_at(points) == pytest.approx(points[:, 2 if seed % 2 else 1])
    even = mesh.random_points(20_000, seed=rng, reachable_from=start)
    even = even[mesh.distances(start, even) <= 9]
    assert points.mean(axis=0) == pytest.approx(even.mean(axis=0), abs=0.1 * STOREY)


def test_a_floor_must_be_chosen_where_there_are_several():
    mesh = building()
    calls = [
        lambda mesh, **floor: mesh.distance_field(DOWN[: mesh.frame.dimensions], 1, **floor),
        lambda mesh, **floor: mesh.isochrone(DOWN[: mesh.frame.dimensions], 5, **floor),
        lambda mesh, **floor: mesh.service_areas(DOWN[: mesh.frame.dimensions], **floor),
        lambda mesh, **floor: mesh.rasterize(1, **floor),
        lambda mesh, **floor: navmesh.compare(mesh, DOWN, DOWN, 1, **floor),
    ]
    for call in calls:
        with pytest.raises(NavMeshError, match="heights 0, 3, 6 lie above.*choose one with floor="):
            call(mesh)
        with pytest.raises(NavMeshError, match=r"floor=\(2, inf\) holds more than one"):
            call(mesh, floor=(2, np.inf))
        with pytest.raises(NavMeshError, match="no ground at floor=20.*level at 0, 3, 6"):
            call(mesh, floor=20)
        with pytest.raises(NavMeshError, match="floor must be"):
            call(mesh, floor="top")
        with pytest.raises(NavMeshError, match="floor does not apply"):
            call(NavMesh.from_shapes(PLAN), floor=0)


def test_a_terrain_needs_no_floor():
    hill = surface(square(0, 0, 10, 10, 0), square(10, 0, 20, 10, 0, 5))
    flat, source = NavMesh.from_shapes(PLAN), box(8, 4, 12, 6)
    assert hill.distance_field(source, 1).values == pytest.approx(
        flat.distance_field(source, 1).values, abs=1e-6
    )
    assert hill.isochrone((10, 5), 4).area == pytest.approx(16 * math.pi, rel=0.005)
    assert hill.rasterize(1).walkable.all()
    assert hill.service_areas((1, 1), floor=(1, 2))[0].area == pytest.approx(20, abs=0.01)
    assert hill.rasterize(1, floor=(1, 2)).walkable.sum(axis=1).tolist() == [2] * 10
    points = hill.random_points(50, seed=0, reachable_from=(10, 5), max_distance=2)
    assert points[:, 2] == pytest.approx(np.maximum(points[:, 0] - 10, 0) / 2)


@pytest.mark.parametrize("turn", [1, 1j, -1, -1j, np.exp(0.4j)])
def test_a_ledge_is_no_way(turn):
    def turned(ring):
        return [((z := complex(x, y) * turn).real, z.imag, h) for x, y, h in ring]

    terraces = square(0, 0, 4, 4, 0), square(4, 0, 8, 4, 1.5)
    ramp = square(0, 4, 2, 6, 0), square(2, 4, 6, 6, 0, 1.5), square(6, 4, 8, 6, 1.5)
    ends = turned([(2.5, 1.5, 0), (5.5, 1.5, 1.5)])
    for floor in None, 1.5, (0, 2):
        grid = surface(*map(turned, terraces)).rasterize(0.5, floor=floor)
        assert grid.find_path(*ends) is None
        assert NavMesh.from_grid(grid).components == 2
        mesh = surface(*map(turned, terraces + ramp))
        shortest = mesh.find_path(*ends).cost
        assert shortest <= mesh.rasterize(0.25, floor=floor).find_path(*ends).length < shortest + 3
        (whole,) = mesh.service_areas(ends[0], floor=floor)
        assert whole.area == pytest.approx(48) and whole.length == pytest.approx(28)


def test_the_ends_of_one_turn_of_a_helix_do_not_meet():
    def corner(step, radius):
        z = radius * np.exp(1j * np.pi * step / 4)
        return z.real, z.imag, 3 * step / 8

    steps = [[corner(k, 2), corner(k, 6), corner(k + 1, 6), corner(k + 1, 2)] for k in range(24)]
    grid = surface(*steps).rasterize(0.25, floor=(3, 6))
    assert grid.find_path((4, 0.6), (4, -0.6)).length > 12


def test_the_nearer_of_two_ramps_is_the_floor():
    mesh = surface(square(0, 0, 8, 2, -0.9, -0.1), square(0, 0, 8, 2, -0.3, 0.5))
    # Their middle passes height 0 at x = 6.
    assert mesh.isochrone((0, 1, -0.3), 20, floor=0).bounds == pytest.approx((0, 0, 6, 2), abs=1e-3)
    assert not mesh.rasterize(0.5, floor=0).reachable((1, 1), (7.5, 1))
    mesh.add_obstacle(box(0, 0, 8, 2), floor=0)
    points = [(5, 1, -0.4), (5, 1, 0.2), (7, 1, -0.2), (7, 1, 0.4)]
    assert (mesh.locate(points) >= 0).tolist() == [True, False, False, True]


def test_sources_that_are_shapes_are_on_their_own_floor():
    mesh, room = building(), Polygon(square(10, 6, 14, 9, 3))
    sources = [room, LineString([(19, 0, 6), (19, 10, 6)]), Polygon(square(3, 0, 5, 2, 0))]
    for source, within in [*((each, 0) for each in sources), (UP, 2.5), (room, 1)]:
        for floor in 0, 3, 6:
            field = mesh.distance_field(source, 1, floor=floor, within=within)
            points = np.column_stack([centres_of(field), np.full(200, floor)])
            on, values = ~np.isnan(mesh.height_at(points)), field.values.ravel()
            best = mesh.distances(points[on], source, within=within, outside="skip")
            assert values[on] == pytest.approx(best, abs=1e-6, nan_ok=True)
            region = mesh.isochrone(source, 9, floor=floor, within=within)
            inside = shapely.contains_xy(region, *points[:, :2].T)
            assert inside[values < 8.9].all() and not inside[~(values < 9.1)].any()
            assert not region.has_z
    assert mesh.distance_field(room, 1, floor=0).values[7, 12] == pytest.approx(
        math.hypot(8.5, 5.5) + 4 + math.hypot(2, 4)
    )
    assert mesh.isochrone(room, 0, floor=3).area == pytest.approx(12)
    assert mesh.isochrone(room, 1, floor=0).is_empty
    far = Polygon(square(50, 0, 51, 1, 0))
    assert mesh.distance_field([far, DOWN], 1, floor=0, outside="skip").nearest[5, 5] == 1


def test_lifts_and_costs_count_on_every_floor():
    mesh = building()
    mesh.add_link((18.5, 8.5, 0), (18.5, 8.5, 6), cost=1, two_way=False, name="lift")
    mesh.add_area("mud", box(10, 0, 20, 10), cost=3, floor=6)
    source = (15.5, 8.5, 0)
    assert mesh.distance_field(source, 1, floor=6).values[8, 15] == pytest.approx(3 + 1 + 9)
    assert mesh.distance_field(source, 1, floor=0).values[8, 11] == pytest.approx(4)
    for options in {"inward": True}, {"avoid": "lift"}:
        field = mesh.distance_field(source, 1, floor=6, **options)
        assert field.values[8, 15] == pytest.approx(mesh.distances((15.5, 8.5, 6), source), 0.01)
    assert mesh.isochrone(source, 7, floor=6).area == pytest.approx(math.pi, rel=0.01)
    part = mesh.distance_field(source, 1, floor=6, bounds=(14, 7, 18, 9))
    assert part.shape == (2, 4) and part.values[1, 1] == pytest.approx(13)


def test_a_floors_grid_is_a_flat_map(tmp_path):
    mesh = building()
    mesh.add_obstacle(box(16, 2, 17, 8), floor=6)
    grid = mesh.rasterize(0.5, floor=3)
    assert grid.shape == mesh.distance_field(UP, 0.5, floor=0).shape == (20, 40)
    assert not grid.walkable[10, 26] and grid.walkable[10, 33] and grid.walkable[1, 14:18].all()
    assert not mesh.rasterize(0.5, floor=6, radius=0.4).walkable[10, 31]
    for copy in grid, pickle.loads(pickle.dumps(grid)):
        assert copy.find_path(UP, (19, 9)).length == 8
        with pytest.raises(NavMeshError, match="not on the floor that these cells show"):
            copy.find_path(UP, TOP)
    flat = NavMesh.from_grid(grid)
    assert flat.agent_height is None and flat.find_path((19, 1), Point(19, 9)).length == 8
    with pytest.raises(NavMeshError, match="shape"):
        flat.find_path(UP, UP)
    mesh.save(tmp_path / "b.navmesh")
    loaded = navmesh.load_grid(tmp_path / "b.navmesh", cell_size=0.5, floor=3)
    assert (loaded.walkable == grid.walkable).all()
    (tmp_path / "a.map").write_text("type octile\nheight 1\nwidth 1\nmap\n.\n")
    with pytest.raises(NavMeshError, match="floor does not apply"):
        navmesh.load_grid(tmp_path / "a.map", floor=0)


def test_methods_are_compared_in_plan_on_one_floor():
    mesh = building()
    starts, goals = [(6.25, 1.25, 1.7), (11.25, 5.25, 3)], [(19.25, 1.25, 3), (15.25, 5.25, 3)]
    result = navmesh.compare(mesh, starts, goals, 0.5, floor=3, methods=["shortest", "astar"])
    assert result.lengths["shortest"] == pytest.approx(
        [13, 2 + math.hypot(0.75, 0.75) + math.hypot(1.25, 0.75)]
    )
    assert result.lengths["shortest"][0] == result.lengths["astar"][0] == pytest.approx(13)
    assert result["shortest"].length_ratio == 1 < result["astar"].length_ratio < 1.1
    with pytest.raises(NavMeshError, match="goals has a point at height 6 in row 0"):
        navmesh.compare(mesh, UP, TOP, 0.5, floor=3)
