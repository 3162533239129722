import math
import pickle

import ezdxf
import geopandas
import numpy as np
import pytest
from shapely import LineString, Point, box

import navmesh
from navmesh import NavMesh, NavMeshError

ROOM = box(0, 0, 20, 10)
STAIR = [(4, 0, 0), (8, 0, 3), (8, 2, 3), (4, 2, 0)]


def drawn(folder, units, scale):
    drawing = ezdxf.new(units=units)
    model = drawing.modelspace()
    outline = np.array(ROOM.exterior.coords) * scale
    model.add_lwpolyline(outline, close=True, dxfattribs={"layer": "Slab"})
    model.add_line((12 * scale, 2 * scale), (12 * scale, 10 * scale), dxfattribs={"layer": "Walls"})
    drawing.saveas(folder / "a.dxf")
    return navmesh.load(folder / "a.dxf", walkable="Slab", obstacles="Walls")


@pytest.mark.parametrize("units, scale", [(4, 1000), (1, 1 / 0.0254), (6, 1), (0, 1)])
def test_a_drawing_gives_a_building_in_metres(tmp_path, units, scale):
    plan = drawn(tmp_path, units, scale)
    building = NavMesh.from_floors({0: plan, 3: plan}, [STAIR])
    assert building.bounds == pytest.approx((0, 0, 0, 20, 10, 3))
    assert building.find_path((1, 2, 0), (15, 6, 3)).length == pytest.approx(3 + 5 + 4 + 5)


def test_stairs_in_millimetres_are_told_so(tmp_path):
    plan = drawn(tmp_path, 4, 1000)
    with pytest.raises(NavMeshError, match="the building is in metres"):
        NavMesh.from_floors({0: plan, 3000: plan}, [1000 * np.array(STAIR)])


@pytest.mark.parametrize("radius", [0, 0.3])
@pytest.mark.parametrize("seed", range(4))
def test_a_storey_has_the_ways_of_its_mesh(seed, radius):
    rng = np.random.default_rng(seed)
    spots = rng.uniform((0, 0), (20, 10), (24, 2))
    walls = [LineString([p, p + rng.normal(0, 3, 2)]) for p in spots[:10]]
    walls += [*map(Point, spots[10:18]), *(Point(p).buffer(1, 2) for p in spots[18:])]
    walls += [box(14, 4, 15, 5), box(15, 5, 16, 6)]  # they touch at a corner
    flat = NavMesh.from_shapes(ROOM, walls)
    building = NavMesh.from_floors({0: ROOM, 3: flat})
    points = flat.random_points(30, seed=seed, radius=radius + 0.01)
    upstairs = np.column_stack([points, np.full(30, 3)])
    assert building.distance_matrix(upstairs, upstairs, radius=radius) == pytest.approx(
        flat.distance_matrix(points, points, radius=radius), rel=2e-3 if radius else 1e-4
    )


def test_a_stair_joins_the_edge_of_a_storey_and_dropped_islands_stay_out():
    lower = NavMesh.from_shapes(box(0, 0, 4, 2))
    upper = NavMesh.from_shapes(box(8, 0, 20, 2), [[(18, 0), (18, 2)]], islands="largest")
    building = NavMesh.from_floors({0: lower, 3: upper}, [STAIR])
    assert building.find_path((0, 1, 0), (18, 1, 3)).length == pytest.approx(4 + 5 + 10)
    assert building.locate((19, 1, 3)) is None


def test_an_svg_stays_the_way_up_that_it_was_drawn(tmp_path):
    (tmp_path / "a.svg").write_text(
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 20 10">'
        '<path d="M12 2h1v8h-1z"/></svg>'
    )
    plan = navmesh.load(tmp_path / "a.svg")
    building = NavMesh.from_floors({0: plan, 3: plan}, [STAIR])
    building.save(tmp_path / "a.navmesh")
    for mesh in navmesh.load(tmp_path / "a.navmesh"), pickle.loads(pickle.dumps(building)):
        assert mesh.distances((11, 3, 3), (14, 3, 3)) == pytest.approx(1 + 2 * math.sqrt(2))
        assert mesh.plot(floor=3).yaxis_inverted()
    assert building.distance_field((1, 1, 0), 1, floor=3).plot().yaxis_inverted()
    assert not NavMesh.from_floors({0: ROOM}).plot().yaxis_inverted()


def edited(edit):
    mesh = NavMesh.from_shapes(ROOM)
    edit(mesh)
    return mesh


@pytest.mark.parametrize(
    "make, words",
    [
        (lambda: NavMesh.from_floors({0: ROOM}), "has heights already"),
        (lambda: NavMesh.from_shapes(ROOM, agent_radius=1), "was built with an agent_radius"),
        (lambda: edited(lambda m: m.add_area("mud", box(1, 1, 2, 2))), "has added"),
        (lambda: edited(lambda m: m.add_link((1, 1), (2, 2))), "has added"),
        (lambda: NavMesh.from_shapes(box(25, 60, 25.01, 60.01), crs=4326), "is in EPSG:4326"),
        (lambda: NavMesh.from_shapes(box(0, 8e6, 20, 8e6 + 9), crs=3857), "is in EPSG:3857"),
        (lambda: (geopandas.GeoSeries([ROOM], crs=4326), []), "is in EPSG:4326"),
    ],
)
def test_what_cannot_be_a_storey(make, words):
    with pytest.raises(NavMeshError, match=rf"floors\[3\] {words}"):
        NavMesh.from_floors({0: ROOM, 3: make()})
