"""Isometric, staggered and hexagonal maps. The positions follow Tiled's renderers."""

import math
import pickle

import numpy as np
import pytest
import rasterio
import shapely
from map_samples import free_space, tile_layer, tileset
from pictures import colors_at
from shapely import Polygon, affinity, box

import navmesh
from navmesh import NavMeshError

ISOMETRIC = 'orientation="isometric" tilewidth="64" tileheight="32"'
ACROSS, DOWN, SIXTH, THIRD = 2**31, 2**30, 2**29, 2**28


@pytest.fixture
def write(tmp_path):
    def write(body, head=ISOMETRIC, width=4, height=3):
        (tmp_path / "a.tmx").write_text(
            f'<map {head} width="{width}" height="{height}">{body}</map>'
        )
        return tmp_path / "a.tmx"

    return write


def assert_same(shape, other):
    assert (shape ^ other).area < 1e-6


def diamond(x, y, width=64, height=32):
    """The diamond whose top is at a point."""
    return Polygon(
        np.add((x, y), np.array([(0, 0), (1, 1), (0, 2), (-1, 1)]) * (width, height) / 2)
    )


FLOOR = Polygon([(96, 0), (224, 64), (128, 112), (0, 48)])


def one_tile(gid=1):
    """Cell (1, 1), whose top is at (96, 32) on the isometric map."""
    return tile_layer(np.pad([[gid]], ((1, 1), (1, 2))), "things")


def cell_shape(kind, axis, index, width, height, side, x, y, rows):
    if kind == "isometric":
        return diamond((x - y) * width / 2 + rows * width // 2, (x + y) * height / 2, width, height)
    if axis == "x":
        shape = cell_shape(kind, "y", index, height, width, side, y, x, rows)
        return shapely.transform(shape, lambda points: points[:, ::-1])
    half, peak = width // 2, (height - side) // 2
    left, top = 2 * half * x + half * (y % 2 == (index == "odd")), (peak + side) * y
    right = [(half, 0), (2 * half, peak), (2 * half, peak + side), (half, 2 * peak + side)]
    return Polygon(np.add([*right, (0, peak + side), (0, peak)], (left, top)))


KINDS = [
    *(("isometric", "y", "odd", *size, 0) for size in ((64, 32), (30, 17), (16, 16))),
    *(
        (kind, axis, index, *size)
        for kind, *size in (
            ("staggered", 64, 33, 0),
            ("hexagonal", 14, 12, 6),
            ("hexagonal", 33, 29, 15),
        )
        for axis in "xy"
        for index in ("odd", "even")
    ),
]


def head_of(kind, axis, index, width, height, side):
    return (
        f'orientation="{kind}" staggeraxis="{axis}" staggerindex="{index}" tilewidth="{width}" '
        f'tileheight="{height}" hexsidelength="{side}"'
    )


@pytest.mark.parametrize("infinite", [False, True])
@pytest.mark.parametrize("kind", KINDS, ids=str)
def test_random_walls_are_their_cells(write, kind, infinite):
    gids = 1 + (np.random.default_rng(KINDS.index(kind)).random((9, 8)) < 0.6)
    left, top = (-3, -5) if infinite else (0, 0)
    layer = tile_layer(gids)
    if infinite:
        chunk = f'<chunk x="{left}" y="{top}" width="8" height="9">'
        layer = layer.replace('"csv">', f'"csv">{chunk}').replace("</data>", "</chunk></data>")
    file = write(tileset() + layer, f'{head_of(*kind)} infinite="{infinite:d}"', 8, 9)
    cells = [cell_shape(*kind, x + left, y + top, 9) for y, x in np.argwhere(gids == 2)]
    mesh = navmesh.load(file)
    assert_same(free_space(mesh), shapely.union_all(cells))
    assert mesh.components == len(shapely.get_parts(shapely.union_all(cells)))
    assert_same(free_space(navmesh.load(file, walkable=1)), shapely.union_all(cells))
    if kind[0] != "hexagonal":
        grid = navmesh.load_grid(file)
        centres = grid.center_of(np.argwhere(grid.walkable)[:, ::-1]).round(6)
        expected = shapely.get_coordinates(shapely.centroid(cells)).round(6)
        assert sorted(centres.tolist()) == sorted(expected.tolist())
    if kind[0] == "isometric":
        assert (grid.walkable == (gids == 2)).all()


@pytest.mark.parametrize("kind", KINDS[7:], ids=str)
def test_a_hexagons_neighbours_are_equally_far(write, kind):
    mesh = navmesh.load(write("", head_of(*kind), 5, 5), obstacles=[])
    cells = [cell_shape(*kind, x, y, 5) for x, y in np.ndindex(5, 5)]
    near = [cell.centroid for cell in cells if cell.touches(cells[12])]
    lengths = mesh.distances(cells[12].centroid, near)
    assert len(near) == 6 and lengths == pytest.approx(lengths[0])


@pytest.mark.parametrize("size", [(1, 1), (1, 4), (4, 1), (2, 2)])
@pytest.mark.parametrize("kind", KINDS[2::3], ids=str)
def test_narrow_maps(write, kind, size):
    cells = [cell_shape(*kind, x, y, size[1]) for x, y in np.ndindex(size)]
    mesh = navmesh.load(write("", head_of(*kind), *size), obstacles=[])
    assert_same(free_space(mesh), shapely.union_all(cells))


def test_lengths_and_radii_are_on_the_ground(write):
    file = write(tileset() + one_tile())
    mesh, side = navmesh.load(file), 64 / math.sqrt(2)
    assert_same(free_space(mesh), FLOOR - diamond(96, 32))
    assert mesh.find_path((96, 0), (224, 64)).length == pytest.approx(4 * side)
    path = mesh.find_path((96, 16.1), (100, 80.3))
    assert list(path) == [(96, 16.1), (128, 48), (100, 80.3)]
    assert path.length == pytest.approx(math.hypot(32, 63.8) + math.hypot(28, 64.6))
    assert mesh.wall_distance((96, 16)) == pytest.approx(side / 2)
    roomy = navmesh.load(file, agent_radius=10)
    assert roomy.nearest_point((96, 31)) == pytest.approx((96, 27), abs=0.7)
    assert mesh.isochrone((160, 64), 10).bounds == pytest.approx((150, 59, 170, 69), abs=0.1)
    assert navmesh.load(file, crs="planar").find_path((96, 0), (96, 20)).length == 20
    with pytest.raises(NavMeshError, match="crs can only be 'planar'"):
        navmesh.load(file, crs=3067)


def test_edits_are_in_pixels(write):
    mesh = navmesh.load(write(""), obstacles=[])
    handle = mesh.add_obstacle(box(90, 40, 110, 50))
    assert_same(free_space(mesh), FLOOR - box(90, 40, 110, 50))
    assert mesh.obstacles[handle].equals(box(90, 40, 110, 50))
    mesh.add_area("mud", box(0, 70, 300, 80), cost=3)
    assert mesh.find_path((128, 60), (128, 90)).cost == pytest.approx(2 * (20 + 3 * 10))
    mesh.add_link((100, 30), (100, 60))
    (link,) = mesh.links.values()
    assert (link.start, link.end, link.cost) == ((100, 30), (100, 60), 60)


@pytest.mark.parametrize(
    "item, shape",
    [
        ('x="32" y="32" width="32" height="32"/>', diamond(96, 32)),
        (
            'x="64" y="32" width="16" height="16" rotation="90"/>',
            affinity.rotate(diamond(128, 48, 32, 16), 90, (128, 48)),
        ),
        (
            'x="32" y="32"><polygon points="0,0 32,0 0,16"/></object>',
            Polygon([(96, 32), (128, 48), (80, 40)]),
        ),
        ('gid="1" x="64" y="64" width="64" height="96"/>', diamond(96, 32)),
    ],
)
def test_isometric_objects(write, item, shape):
    file = write(f'{tileset()}<objectgroup name="things"><object {item}</objectgroup>')
    assert_same(free_space(navmesh.load(file, obstacles="things")), FLOOR - shape)


def test_collision_shapes_follow_the_picture_or_the_tilesets_grid(write):
    shape = '<tile id="0"><objectgroup><object x="16" width="16" height="16"/></objectgroup></tile>'
    mesh = navmesh.load(write(tileset(f'<tileoffset y="16"/>{shape}', 64) + one_tile()))
    assert_same(free_space(mesh), FLOOR - box(80, 16, 96, 32))
    grid = '<grid orientation="isometric" width="64" height="32"/>'
    mesh = navmesh.load(write(tileset(grid + shape, 64) + one_tile()))
    assert_same(free_space(mesh), FLOOR - diamond(112, 40, 32, 16))


@pytest.mark.parametrize(
    "flags, degrees, mirror",
    [(0, 0, 1), (SIXTH, 60, 1), (THIRD, 120, 1), (SIXTH | THIRD, 180, 1), (ACROSS | SIXTH, 60, -1)],
)
def test_hexagons_turn_by_sixths(write, flags, degrees, mirror):
    shape = '<objectgroup><object x="35" y="25" width="15" height="5"/></objectgroup>'
    head = head_of("hexagonal", "x", "odd", 60, 60, 30)
    file = write(tileset(f'<tile id="0">{shape}</tile>', 60) + one_tile(1 | flags), head)
    wall = free_space(navmesh.load(file, obstacles=[])) - free_space(navmesh.load(file))
    turned = affinity.rotate(box(5 * mirror, -5, 20 * mirror, 0), degrees, (0, 0))
    assert_same(wall, affinity.translate(turned, 75, 120))


@pytest.mark.parametrize("flags, top", [(0, (112, 40)), (ACROSS, (80, 40)), (SIXTH, (96, 48))])
def test_the_top_right_of_a_terrain_is_the_right_of_a_diamond(write, flags, top):
    terrain = '<wangcolor name="Water"/><wangtile tileid="0" wangid="0,1,0,0,0,0,0,0"/>'
    tiles = tileset(f"<wangsets><wangset>{terrain}</wangset></wangsets>", 64)
    mesh = navmesh.load(write(tiles + one_tile(1 | flags)), obstacles="Water")
    assert_same(free_space(mesh), FLOOR - diamond(*top, 32, 16))


def random_terrains(seed, width, height, flips=ACROSS):
    random = np.random.default_rng(seed)
    ids = [",".join(f"0,{color}" for color in random.choice([1, 1, 2], 4)) for _ in range(20)]
    tiles = "".join(f'<wangtile tileid="{i}" wangid="{own}"/>' for i, own in enumerate(ids))
    colors = '<wangcolor name="Sand"/><wangcolor name="Grass"/>'
    gids = random.integers(1, 21, (height, width)) + flips * random.integers(0, 2, (height, width))
    return tileset(f"<wangsets><wangset>{colors}{tiles}</wangset></wangsets>") + tile_layer(gids)


@pytest.mark.parametrize("seed", range(6))
def test_an_isometric_map_has_the_distances_of_its_plan(write, seed):
    body, (width, height) = random_terrains(seed, 12, 9, 0), (30 + 14 * seed, 17 + 6 * seed)
    plan = navmesh.load(write(body, 'tilewidth="10" tileheight="10"', 12, 9), obstacles="Grass")
    head = head_of("isometric", "y", "odd", width, height, 0)
    mesh = navmesh.load(write(body, head, 12, 9), obstacles="Grass")
    ends = np.array([plan.random_points(100, seed=1), plan.random_points(100, seed=2)])
    drawn = (ends @ [[1, 1], [-1, 1]] / 10 + (9, 0)) * (width / 2, height / 2)
    scale = width / math.sqrt(2) / 10
    assert mesh.distances(*drawn) == pytest.approx(scale * plan.distances(*ends))


@pytest.mark.parametrize("kind", KINDS[1::3], ids=str)
def test_two_terrains_share_the_ground_without_cracks(write, kind):
    file = write(random_terrains(0, 7, 6), head_of(*kind), 7, 6)
    both, whole = navmesh.load(file, walkable=["Sand", "Grass"]), navmesh.load(file, obstacles=[])
    ends = whole.random_points(50, seed=1), whole.random_points(50, seed=2)
    assert both.distances(*ends) == pytest.approx(whole.distances(*ends))
    sand, others = navmesh.load(file, walkable="Sand"), navmesh.load(file, obstacles="Grass")
    assert_same(free_space(sand), free_space(others))
    assert sand.components == others.components
    ends = sand.random_points(50, seed=1), sand.random_points(50, seed=2)
    closed = navmesh.load(file, obstacles=[], areas={"Grass": 2}).distances(*ends, avoid="Grass")
    assert closed == pytest.approx(sand.distances(*ends))


@pytest.mark.parametrize(
    "head, cause",
    [
        (ISOMETRIC.replace("isometric", "oblique"), "orientation must be one of.*'oblique'"),
        (head_of("hexagonal", "z", "odd", 14, 12, 6), "staggeraxis"),
        (head_of("hexagonal", "y", "odd", 14, 12, 13), "hexsidelength of 13"),
        (head_of("staggered", "y", "odd", 1, 12, 0), "do not fit"),
        (head_of("isometric", "y", "odd", 1e6, 1, 0), "limit is 1000"),
    ],
)
def test_bad_maps(write, head, cause):
    with pytest.raises(NavMeshError, match=cause):
        navmesh.load(write("", head), obstacles=[])


def test_a_vast_outline_is_refused(write):
    with pytest.raises(NavMeshError, match="limit"):
        navmesh.load(write("", head_of(*KINDS[-1]), 10, 10**9), obstacles=[])


def test_directions_are_as_drawn(write):
    mesh, along = navmesh.load(write(tileset() + one_tile())), np.array([2, 1]) / math.sqrt(5)
    hit = mesh.raycast((112, 20), (112, 60))
    assert hit.point == pytest.approx((112, 40)) and hit.normal == pytest.approx(
        along[::-1] * (1, -1)
    )
    assert mesh.move_along((112, 20), (112, 44)) == pytest.approx((116, 42))
    poses = mesh.find_path((100, 10), (160, 40)).poses(20)
    assert poses[:, 2] == pytest.approx(math.atan(0.5)) and tuple(poses[-1, :2]) == (160, 40)
    grid = navmesh.load_grid(write(tileset() + one_tile()))
    for field in mesh.distance_field((192, 64), grid.cell_size), grid.distance_field((192, 64)):
        assert field.values[0] == pytest.approx(np.array([3, 2, 1, 0]) * grid.cell_size, abs=1e-9)
        assert field.directions[0, 0] == pytest.approx(along) and not field.directions[0, 3].any()
    assert grid.find_path((96, 16), (192, 64)).poses(99)[:, 2] == pytest.approx(math.atan(0.5))


def test_a_crowd_moves_and_is_drawn_in_pixels(write):
    crowd = navmesh.Crowd(navmesh.load(write(""), obstacles=[]))
    crowd.go(crowd.add((96, 20), radius=8, speed=20), (96, 80))
    crowd.step(2)
    before = crowd.positions
    crowd.step(0.1)
    assert crowd.velocities[0] == pytest.approx((0, 10), abs=1e-6)
    assert crowd.positions - before == pytest.approx(crowd.velocities * 0.1, abs=1e-6)
    around = crowd.positions + [(-6, 0), (0, -3), (-10, 0), (0, -6)]
    assert [name == "FREE" for name in colors_at(crowd.plot(), *around)] == [0, 0, 1, 1]


def test_plots_are_as_tiled_draws(write):
    file = write(tileset() + one_tile())
    for space in navmesh.load(file), navmesh.load_grid(file):
        ax = space.plot()
        assert ax.get_aspect() == 1 and ax.yaxis_inverted()
        assert colors_at(ax, (96, 48), (165, 62)) == ["BLOCKED", "FREE"]


@pytest.mark.parametrize("kind", [KINDS[1], KINDS[-1]], ids=str)
def test_the_ground_survives_saving(write, tmp_path, kind):
    mesh = navmesh.load(write(tileset() + one_tile(), head_of(*kind)))
    ends = mesh.random_points(20, seed=1), mesh.random_points(20, seed=2)
    mesh.save(tmp_path / "a.navmesh")
    for copy in navmesh.load(tmp_path / "a.navmesh"), pickle.loads(pickle.dumps(mesh)):
        assert (copy.distances(*ends) == mesh.distances(*ends)).all()
        assert (copy.vertices == mesh.vertices).all() and copy.frame.y_down
        assert copy.rasterize(5).extent == mesh.rasterize(5).extent
    mesh.to_geojson(tmp_path / "a.geojson")
    exported = navmesh.load(tmp_path / "a.geojson")
    assert exported.distances(*ends) == pytest.approx(mesh.distances(*ends))
    field = mesh.distance_field(ends[0], 5)
    field.save(tmp_path / "a.tif")
    with rasterio.open(tmp_path / "a.tif") as picture:
        assert picture.xy(2, 3) == pytest.approx(field.center_of((3, 2)))
