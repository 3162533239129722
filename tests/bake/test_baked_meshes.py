"""A baked mesh among the rest: its radius, saving, the report, refusals, and stopping."""

import pickle
import re
import signal

import numpy as np
import pytest
from level_parts import block, floor, soup, wall
from matplotlib.colors import to_rgb
from pictures import rgb_at
from shapely import LineString, Point, box

import navmesh
from navmesh import NavMesh, NavMeshError
from navmesh.bake import baking
from navmesh.plot import style

GROUND, WEST, EAST = floor(0, 0, 10, 6), (1, 3, 0), (9, 3, 0)
DOOR = soup(GROUND, wall(5, 0, 5, 2.5), wall(5, 3.5, 5, 6), floor(0, 0, 4, 6, 2.5))


def copies(mesh, folder):
    mesh.save(folder / "level.navmesh")
    return mesh, navmesh.load(folder / "level.navmesh"), pickle.loads(pickle.dumps(mesh))


def test_the_larger_radius_applies(tmp_path):
    for mesh in copies(NavMesh.bake(*DOOR, agent_radius=0.3, cell_size=0.05), tmp_path):
        assert (mesh.agent_radius, mesh.agent_height) == (0.3, 2)
        found = [mesh.reachable(WEST, EAST, radius=r) for r in (0, 0.3, 0.45, 0.51)]
        assert found == [True, True, True, False]
        assert mesh.locate((7, 0.33, 0), radius=0.1) is not None
        assert mesh.wall_distance((7, 1, 0)) == pytest.approx(1, abs=0.025)
        mesh.add_obstacle(box(7, 0, 8, 5.45), floor=0)
        assert mesh.find_path(WEST, EAST) is None


def test_links_are_saved(tmp_path):
    baked = NavMesh.bake(*DOOR, agent_radius=0.3, max_drop=3)
    for mesh in copies(baked, tmp_path)[1:]:
        assert mesh.links == baked.links and {link.name for link in mesh.links.values()} == {"drop"}
        assert mesh.find_path((1, 3, 2.5), EAST).cost == baked.find_path((1, 3, 2.5), EAST).cost
        assert mesh.add_link(WEST, EAST) not in baked.links


def test_islands_take_their_links_with_them():
    mesh = NavMesh.bake(*DOOR, agent_radius=0.3, max_drop=3, islands=WEST)
    assert mesh.components == 1 and not mesh.links
    assert mesh.find_path(WEST, EAST, radius=0.4).cost == pytest.approx(8)


@pytest.mark.parametrize("islands", ["largest", WEST])
@pytest.mark.parametrize("simplify", [0, 0.1])
def test_a_dropped_roof_is_no_floor(islands, simplify, tmp_path):
    baked = NavMesh.bake(*DOOR, agent_radius=0.3, islands=islands, simplify=simplify)
    for mesh in copies(baked, tmp_path):
        assert mesh.floors == (0,) and mesh.bounds[2::3] == (0, 0)
        assert mesh.find_path(WEST[:2], EAST[:2]).cost == pytest.approx(8)
        assert np.isnan(mesh.height_at([(1, 3, 2.5)]))
        mesh.add_obstacle(box(2, 0, 3, 6))
        assert not mesh.reachable(WEST, EAST)


def test_a_dropped_roof_leaves_no_link_to_the_floor_under_it():
    level = soup(GROUND, floor(3, 2, 6, 4, 2))
    assert not NavMesh.bake(*level, agent_radius=0.3, max_drop=3, islands=WEST).links


def test_many_ledges_get_fewer_links(monkeypatch):
    level = soup(floor(0, 0, 40, 6), block(0, 0, 40, 3, 0, 1))
    assert len(NavMesh.bake(*level, agent_radius=0.3, max_drop=1).links) > 15
    monkeypatch.setattr("navmesh.api.baking.MAX_LINKS", 6)
    assert 2 < len(NavMesh.bake(*level, agent_radius=0.3, max_drop=1).links) <= 6
    monkeypatch.setattr("navmesh.api.baking.MAX_LINKS", 0)
    with pytest.raises(NavMeshError, match="lower max_drop"):
        NavMesh.bake(*level, agent_radius=0.3, max_drop=1)


@pytest.mark.parametrize(("scale", "shift"), [(100, 0), (0.001, 0), (1, 5e6)])
def test_units_axes_and_far_origins(scale, shift):
    place = lambda points: np.array(points)[:, [0, 2, 1]] * scale + shift  # noqa: E731
    mesh = NavMesh.bake(place(DOOR[0]), DOOR[1], "y", 0.3 * scale, 2 * scale)
    plain = NavMesh.bake(*DOOR, agent_radius=0.3).find_path((1, 1, 0), (9, 1, 0))
    cost = mesh.find_path(*place([(1, 1, 0), (9, 1, 0)])).cost
    assert cost / scale == pytest.approx(plain.cost, abs=0.01) and mesh.components == 2


def test_a_door_cut_out_of_one_face_is_open():
    outline = [(0, 0), (2, 0), (2, 2.1), (4, 2.1), (4, 0), (6, 0), (6, 9), (0, 9)]
    vertices = [(0, 0, 0), (10, 0, 0), (10, 6, 0), (0, 6, 0), *((5, y, z) for y, z in outline)]
    for turn in range(8):
        faces = [range(4), np.roll(np.arange(4, 12), turn)]
        mesh = NavMesh.bake(vertices, faces, agent_radius=0.3)
        assert mesh.find_path(WEST, EAST).cost == pytest.approx(8)
        assert mesh.find_path((4, 1, 0), (6, 1, 0)).cost > 3


def test_a_far_triangle_costs_little():
    mesh = NavMesh.bake(*soup(GROUND, GROUND + (1e5, 1e5, 0)), agent_radius=0.3)
    assert mesh.components == 2 and mesh.find_path(WEST, EAST).cost == pytest.approx(8)


def test_vertices_of_no_face_change_nothing():
    vertices = np.vstack([(-1e9, 0.123, -7), DOOR[0]])
    mesh = NavMesh.bake(vertices, DOOR[1] + 1, agent_radius=0.3)
    assert np.array_equal(mesh.vertices, NavMesh.bake(*DOOR, agent_radius=0.3).vertices)


@pytest.mark.parametrize("up", "yz")
def test_the_report_marks_each_reason(up):
    parts = [floor(0, 0, 20, 6), floor(2, 1, 4, 5, 0, 3), floor(6, 1, 8, 5, 1.5)]
    parts += [block(10, 1, 12, 5, 0, 0.6), wall(14, 0, 14, 2.75), wall(14, 3.25, 14, 6)]
    (vertices, faces), axes = (
        soup(*parts, block(16, 1, 19, 5)),
        [0, 2, 1] if up == "y" else [0, 1, 2],
    )
    report = NavMesh.bake(vertices[:, axes], faces, up, 0.3, explain=True).bake_report
    ax = report.plot(heights=(-1, 2))
    for point, reason, colour in [
        ((1, 3, 0), "walkable", style.FREE),
        ((3, 3, 1.5), "too steep", style.PORTAL),
        ((7, 3, 0), "too low", style.FRONT),
        ((10.02, 3, 0.6), "too high", style.GOAL),
        ((14, 3, 0), "too narrow", style.MARGIN),
        ((17, 3, 0), "sealed", style.EDGE),
    ]:
        assert (
            report.reasons[np.linalg.norm(report.points[:, axes] - point, axis=1).argmin()]
            == reason
        )
        assert rgb_at(ax, point[:2])[0] == pytest.approx(to_rgb(colour), abs=0.05)
    assert len(ax.get_legend().get_texts()) == 6 and ax.yaxis_inverted() == (up == "y")
    with pytest.raises(NavMeshError, match="heights must be"):
        report.plot(heights=1)
    with pytest.raises(NavMeshError, match="explain=True"):
        NavMesh.bake(*DOOR).bake_report.plot()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"agent_radius": -1}, "agent_radius must be"),
        ({"agent_height": 0}, "agent_height must be"),
        ({"agent_radius": 30}, "agent_radius=30 is too large for agent_height=2; give both"),
        ({"agent_radius": 300, "cell_size": 6}, "too large for agent_height=2; give both"),
        ({"max_step": 2}, "max_step must be less than agent_height"),
        ({"max_slope": 90}, "max_slope must be under 90"),
        ({"cell_size": "fine"}, "cell_size must be"),
        ({"max_drop": np.nan}, "max_drop must be"),
        ({"max_drop": 1, "simplify": 0.1}, "simplify does not apply with max_drop"),
        ({"max_jump": 1, "simplify": 0.1}, "simplify does not apply with max_drop or max_jump"),
        ({"up": "x"}, "up must be"),
        ({"workers": 0}, "workers must be"),
        ({"agent_radius": 4}, "nowhere: of the ground, 100% is too narrow"),
        ({"vertices": wall(0, 0, 5, 0).reshape(-1, 3), "faces": [(0, 1, 2)]}, "there is no ground"),
        ({"vertices": DOOR[0] * (1, 1, np.nan)}, "vertices must be"),
        ({"faces": [(0, 1, 99)]}, "index that is not in"),
        ({"vertices": DOOR[0] * 1e6}, "too large for an agent_height of 2 at any cell_size"),
    ],
)
def test_a_refusal_names_its_cause(options, cause):
    with pytest.raises(NavMeshError, match=cause):
        NavMesh.bake(**{"vertices": DOOR[0], "faces": DOOR[1]} | options)


@pytest.mark.parametrize(("radius", "cell"), [(0.3, 5), (0.3, 1e-9), (0, 1e-4), (0.3, 0.01)])
def test_a_cell_size_is_refused_with_one_that_fits(radius, cell, monkeypatch):
    monkeypatch.setattr(baking, "MAX_CELLS", 500_000 if cell == 0.01 or not radius else 10**9)
    with pytest.raises(NavMeshError, match=f"cell_size={cell:g} is too") as refusal:
        NavMesh.bake(*DOOR, agent_radius=radius, cell_size=cell)
    (better,) = re.findall(r"cell_size=(\S+) fits", str(refusal.value))
    assert NavMesh.bake(*DOOR, agent_radius=radius, cell_size=float(better)).reachable(
        WEST, (2, 3, 0)
    )


@pytest.mark.parametrize("workers", [1, 3])
def test_ctrl_c_stops_a_bake(workers, ctrl_c, monkeypatch):
    tiles = []

    def interrupt(tile):
        tiles.append(tile.x0)
        if len(tiles) == 3:
            signal.raise_signal(signal.SIGINT)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(baking, "_STEPS", [*baking._STEPS, interrupt])
        NavMesh.bake(*soup(floor(0, 0, 500, 500)), agent_radius=0.3, workers=workers)
    assert len(tiles) < 20 and NavMesh.bake(*DOOR, agent_radius=0.3).reachable(WEST, EAST)


def test_an_obstacle_within_the_radius_of_a_wall_still_blocks(tmp_path):
    level = soup(floor(0, 0, 10, 6), wall(5, 0, 5, 2.5), wall(5, 3.5, 5, 6))
    mesh, ends = NavMesh.bake(*level, agent_radius=0.3), [(1, 3, 0), (9, 3, 0)]
    mesh.add_obstacle(frame := box(4.9, 2.5, 5.1, 2.75))
    assert LineString(mesh.find_path(*ends).points).distance(frame) >= 0.3 * (1 - 1e-9)
    handle = mesh.add_obstacle(Point(5, 3.25, 0))
    assert mesh.obstacles[handle].z == pytest.approx(0, abs=1e-6)
    mesh.save(tmp_path / "door.navmesh")
    assert mesh.find_path(*ends) is navmesh.load(tmp_path / "door.navmesh").find_path(*ends) is None


def test_a_larger_agent_is_refused_the_links_of_a_bake():
    door = wall(5, 0, 5, 2.5, 0, 5), wall(5, 3.5, 5, 6, 0, 5)
    level = soup(floor(0, 0, 10, 6), block(0, 0, 5, 6, 0, 1.5), *door)
    mesh, ends = NavMesh.bake(*level, agent_radius=0.3, max_drop=2), [(1, 3, 1.5), (9, 3, 0)]
    assert mesh.find_path(*ends).links
    assert mesh.find_path(*ends, radius=0.6, avoid="drop") is None
    with pytest.raises(NavMeshError, match=r"avoid=\['drop'\]"):
        mesh.find_path(*ends, radius=0.6)
    with pytest.raises(NavMeshError, match=r"avoid=\['drop'\]"):
        navmesh.Crowd(mesh).add(ends[0], radius=0.6, speed=1)
