"""What is kept for radii and teams, and what each edit makes again."""

import pickle
from collections import Counter

import numpy as np
import pytest
import shapely
from oracle import ROOM, lengths, pairwise, random_shape, random_shapes, seeds, walls_of
from shapely import box

import navmesh
from navmesh import NavMesh, NavMeshError
from navmesh.api import nav_mesh
from navmesh.mesh.edit import patch
from navmesh.scene import agent_mesh, base_map, mesh_cache

ENDS = (1, 6), (11, 6)


@pytest.fixture
def work(monkeypatch):
    """Counts the offsets, patches, tables and indexes made, and the points that patches have."""
    counts = Counter()

    def count(module, name, label, size=lambda *_: 1):
        function = getattr(module, name)

        def counted(*arguments):
            counts[label] += size(*arguments)
            return function(*arguments)

        monkeypatch.setattr(module, name, counted)

    count(base_map.BaseMap, "offset", "offsets")
    count(agent_mesh, "patched", "patches")
    count(agent_mesh, "make_mesh", "tables")
    count(nav_mesh, "build_index", "indexes")
    count(patch, "triangulate", "points", lambda lines: len(lines.points))
    return counts


def copies_of(mesh, folder):
    mesh.save(folder / "a.navmesh")
    return navmesh.load(folder / "a.navmesh"), pickle.loads(pickle.dumps(mesh))


def test_prepared_radii_add_up_stay_and_are_saved(work, tmp_path):
    shapes = random_shapes(np.random.default_rng(0), 8)
    mesh, plain = (NavMesh.from_shapes(ROOM, shapes, agent_radius=0.1) for _ in range(2))
    for each in mesh, plain:
        each.add_obstacle(box(5, 5, 6, 6))
    assert mesh.prepare(radius=0.4).prepared_radii == (0.4,) and mesh.prepared
    mesh.prepare(radius=np.array([0.05, 0.2, 0.4]))
    ends = plain.random_points(8, seed=0, radius=0.4)
    expected = {r: lengths(pairwise(plain, ends, radius=r)) for r in (0.1, 0.2, 0.4)}
    for radius in np.linspace(0.5, 0.6, 2 * mesh_cache.CACHE_SIZES):
        mesh.component((1, 1), radius=radius)
    assert work["indexes"] == 3
    for each in mesh, *copies_of(mesh, tmp_path):
        work.clear()
        assert each.prepared_radii == (0.1, 0.2, 0.4)
        for radius, matrix in expected.items():
            np.testing.assert_allclose(lengths(pairwise(each, ends, radius=radius)), matrix)
        assert not work["offsets"] + work["patches"] + work["indexes"]


@pytest.mark.parametrize("radius", [-1, "a", None, [0.2, np.nan], [[0.2]], 7])
def test_a_bad_radius_prepares_nothing(radius):
    mesh = NavMesh.from_shapes(ROOM)
    with pytest.raises(NavMeshError, match="radius"):
        mesh.prepare(radius=radius)
    assert not mesh.prepared


def test_undoing_an_edit_brings_the_indexes_back(work, tmp_path):
    mesh = NavMesh.from_shapes(ROOM, [box(3, 4, 4, 8)])
    first = mesh.add_obstacle(box(7, 5, 8, 9))
    mesh.prepare(radius=[0, 0.3])
    before = [mesh.find_path(*ENDS, radius=r).points.tolist() for r in (0, 0.3)]
    wall = mesh.add_obstacle([(6, 0), (6, 12)])
    mesh.add_area("mud", box(0, 0, 2, 2), cost=2)
    assert not mesh.prepared and not any(mesh.reachable(*ENDS, radius=r) for r in (0, 0.3))
    for each in *copies_of(mesh, tmp_path), mesh:
        each.remove_obstacle(wall)
        assert not each.prepared and each.reachable(*ENDS, radius=0.3)
        work.clear()
        each.remove_area("mud")
        assert each.prepared_radii == (0, 0.3)
        assert [each.find_path(*ENDS, radius=r).points.tolist() for r in (0, 0.3)] == before
        assert not work["patches"] + work["indexes"]
        each.remove_obstacle(first)
        assert not each.prepared and each.raycast((5, 6), (11, 6), radius=0.3) is None
    assert not work["offsets"]


@pytest.mark.parametrize("teams", [6, 40])
def test_teams_share_their_patches_and_rebuild_nothing(work, teams):
    mesh, radii = NavMesh.from_shapes(box(0, 0, 12, 3 * teams)), (0.2, 0.3, 0.4)
    mesh.add_obstacle([[(6, 3 * k + 2), (6, 3 * k + 3)] for k in range(teams)])
    for k in range(teams):
        mesh.add_area(str(k), [(6, 3 * k), (6, 3 * k + 2)])

    def tick():
        work.clear()
        for k in range(teams):
            shut = [str(other) for other in range(teams) if other != k]
            for radius in radii:
                path = mesh.find_path(*ENDS, radius=radius, avoid=shut)
                assert 3 * k < np.interp(6, *path.points.T) < 3 * k + 2
        return work["offsets"], work["patches"], work["tables"]

    assert tick()[0] == 3 and tick() == (0, 0, 0)
    mesh.add_link((1, 1), (1, 2), cost=99)
    mesh.remove_link(*mesh.links)
    assert tick() == (0, 0, 0)
    for x in range(3):  # in all, too many parts for a query to try doing without them
        mesh.add_obstacle(shapely.MultiPoint([(9 + x + k / 25, 0.5) for k in range(25)]))
    assert tick() == (0, 3, 3 * teams)


@pytest.mark.parametrize("seed", seeds(16))
def test_shut_doors_agree_with_a_fresh_build(seed):
    rng = np.random.default_rng(seed)
    fixed, doors, live = random_shapes(rng, 5), {}, {}
    mesh, radius = NavMesh.from_shapes(ROOM, fixed), (0, 0.29, 0.5)[seed % 3]
    for step in range(8):
        shape = random_shape(rng)
        doors[str(step)] = shape
        mesh.add_area(str(step), shape, cost=2 if shape.area and step % 3 == 0 else 1)
        shape = random_shape(rng)
        live[mesh.add_obstacle(shape)] = shape
        if step % 3 == 2:
            mesh.remove_obstacle(handle := rng.choice(list(live)))
            mesh.remove_area(name := str(rng.choice(list(doors))))
            del live[handle], doors[name]
        shut = [name for name in doors if rng.random() < 0.5]
        fresh = NavMesh.from_shapes(ROOM, [*fixed, *live.values(), *map(doors.get, shut)])
        ends, costs = fresh.random_points(6, seed=step, radius=radius), dict.fromkeys(doors, 1)
        found = lengths(pairwise(mesh, ends, radius=radius, avoid=shut, costs=costs))
        np.testing.assert_allclose(found, lengths(pairwise(fresh, ends, radius=radius)), rtol=1e-4)


def test_an_open_door_leaves_a_tight_gap_open():
    tip = 5 + np.array([np.cos(0.3), np.sin(0.3)])
    mesh = NavMesh.from_shapes(ROOM)
    mesh.add_area("door", [(5, 5), tip])
    mesh.add_area("hatch", shapely.Point(11, 1))
    for shape in box(-1, -1, 5, 5), box(*tip, 13, 13):
        mesh.add_obstacle(shape)
        assert mesh.reachable((2, 8), (8, 2), radius=0.5, avoid="hatch")
    assert not mesh.reachable((2, 8), (8, 2), radius=0.5, avoid="door")


@pytest.mark.parametrize("seed", seeds(6))
def test_a_pickled_mesh_goes_on_bit_for_bit(seed):
    rng = np.random.default_rng(seed)
    mesh = NavMesh.from_shapes(ROOM, random_shapes(rng, 5), agent_radius=0.05 * (seed % 2))
    mesh.add_area("door", random_shape(rng))
    starts, goals = rng.uniform(0, 12, (2, 40, 2))

    def answers(mesh):
        found = []
        for options in {}, {"radius": 0.2}, {"radius": 0.3, "avoid": "door"}:
            paths = mesh.find_paths(starts, goals, method="centers", outside="skip", **options)
            found += [paths.lengths.tobytes(), mesh.random_points(5, seed=0, **options).tobytes()]
        return found

    for _ in range(5):
        mesh.add_obstacle(shapely.affinity.rotate(random_shape(rng), 10))
        before = answers(mesh)
    copy = pickle.loads(pickle.dumps(mesh))
    assert answers(copy) == before
    for each in mesh, copy:
        each.remove_obstacle(3)
        each.add_obstacle(box(5, 5, 6.1, 6.1))
    assert answers(copy) == answers(mesh)


def scan(count, seed, noise):
    """Points round three sides of a room, and a post."""
    rng = np.random.default_rng(seed)
    line = shapely.MultiLineString([[(2, 2), (10, 2), (10, 10), (2, 10)], [(6, 5.9), (6, 6.1)]])
    points = shapely.line_interpolate_point(line, np.linspace(0, 1, count), normalized=True)
    return shapely.points(shapely.get_coordinates(points) + rng.normal(0, noise, (count, 2)))


@pytest.mark.parametrize("one_call", [False, True])
@pytest.mark.parametrize("seed", seeds(3))
def test_a_scan_takes_one_patch_of_its_outline(work, seed, one_call):
    points, wall = scan(600, seed, noise=0.01 * (seed % 3 > 0)), box(0, 5, 1, 7)
    if seed % 3 == 2:
        points = shapely.buffer(points, 0.01, quad_segs=1)
    mesh = NavMesh.from_shapes(ROOM, [wall], agent_radius=0.3)
    handles = [
        mesh.add_obstacle(shape)
        for shape in ([shapely.geometrycollections(points)] if one_call else points)
    ]
    for gone in 0, 0 if one_call else 50:
        for handle in handles[200 : 200 + gone]:
            mesh.remove_obstacle(handle)
        shapes = [wall, *points[:200], *points[200 + gone :]]
        fresh = NavMesh.from_shapes(ROOM, shapes, agent_radius=0.3)
        ends = fresh.random_points(10, seed=0)
        found = lengths(pairwise(mesh, ends))
        np.testing.assert_allclose(found, lengths(pairwise(fresh, ends)), rtol=1e-4)
        cells = [shapely.Polygon(mesh.vertices[polygon]) for polygon in mesh.polygons]
        assert shapely.distance(walls_of(shapes), cells).min() >= 0.3 * (1 - 1e-9)
        assert gone or (work["patches"] <= 3 and work["points"] < 8 * len(points))
        mesh = pickle.loads(pickle.dumps(mesh))


def test_many_small_shapes_cannot_cover_the_mesh():
    mesh = NavMesh.from_shapes(box(0, 0, 4, 1), agent_radius=0.1)
    for x in 3, 1, 2:
        mesh.add_obstacle(box(x, 0, x + 1, 1))
    with pytest.raises(NavMeshError, match="whole mesh"):
        mesh.add_obstacle(box(0.15, 0, 0.85, 1))
    assert mesh.find_path((0.2, 0.5), (0.8, 0.5))
