import json
import math
import tracemalloc

import numpy as np
import pytest
import shapely
from map_samples import COLLIDES, FREE, free_space, packed, tile_layer, tiled_json, tileset, tmx
from shapely import Polygon, box

import navmesh
from navmesh import NavMeshError

MAP = box(0, 0, 60, 40)
WEDGE = (
    f'<tile id="0">{COLLIDES}<objectgroup><object x="1" y="2">'
    '<polygon points="0,0 6,0 0,3"/></object></objectgroup></tile>'
)
ACROSS, DOWN, DIAGONAL = 2**31, 2**30, 2**29


@pytest.fixture
def load(tmp_path):
    def load(text, name="a.tmx", **options):
        (tmp_path / name).write_text(text)
        return navmesh.load(tmp_path / name, **options)

    return load


def assert_blocks(mesh, shape):
    assert (free_space(mesh) ^ (MAP - shape)).area < 1e-9


def one_tile(gid=1, **options):
    gids = np.zeros((4, 6), np.int64)
    gids[1, 2] = gid
    return tile_layer(gids, **options)


def objects(body, name="things", extra=""):
    return f'<objectgroup name="{name}" {extra}>{body}</objectgroup>'


def test_both_sample_files_give_one_mesh(data):
    first, second = (navmesh.load(data / f"tiled/map.{end}") for end in ("tmx", "json"))
    assert (first.vertices == second.vertices).all() and first.frame.y_down
    assert list(map(list, first.polygons)) == list(map(list, second.polygons))
    assert free_space(first).area == 750**2 - 108 * 25**2 - 12 * 10**2
    layer = json.loads((data / "tiled/map.json").read_text())["layers"][2]
    floor = free_space(navmesh.load(data / "tiled/map.tmx", walkable="navmesh"))
    assert floor.area == sum(item["width"] * item["height"] for item in layer["objects"])


@pytest.mark.parametrize(
    "flags, corners",
    [
        (0, [(1, 2), (7, 2), (1, 5)]),
        (2**28, [(1, 2), (7, 2), (1, 5)]),
        (ACROSS, [(9, 2), (3, 2), (9, 5)]),
        (DOWN, [(1, 8), (7, 8), (1, 5)]),
        (DIAGONAL, [(2, 1), (2, 7), (5, 1)]),
        (DIAGONAL | ACROSS, [(8, 1), (8, 7), (5, 1)]),
        (DIAGONAL | DOWN, [(2, 9), (2, 3), (5, 9)]),
        (DIAGONAL | ACROSS | DOWN, [(8, 9), (8, 3), (5, 9)]),
    ],
)
def test_a_tiles_own_shape_wins_and_flips(load, flags, corners):
    mesh = load(tmx(tileset(WEDGE) + one_tile(1 | flags)))
    assert_blocks(mesh, Polygon(np.add(corners, (20, 10))))


def test_tall_tiles_stand_on_their_cell(load):
    tiles = f'<tileoffset x="1" y="2"/><tile id="0">{COLLIDES}<image width="5" height="15"/></tile>'
    assert_blocks(load(tmx(tileset(tiles) + one_tile())), box(21, 7, 26, 22))
    assert_blocks(load(tmx(tileset(tiles) + one_tile(1 | DIAGONAL))), box(21, 17, 36, 22))


@pytest.mark.parametrize("compression", ["", "zlib", "gzip", "zstd"])
def test_encodings(load, compression):
    data = packed(~FREE, compression)
    layer = '<layer width="6" height="4"><data {}>\n  {}\n</data></layer>'
    for text in (
        layer.format(f'encoding="base64" compression="{compression}"', data),
        layer.format("", "".join("<tile/>" if free else '<tile gid="1"/>' for free in FREE.flat)),
    ):
        assert_blocks(load(tmx(tileset() + text)), box(20, 0, 30, 30))
    text = tiled_json({"encoding": "base64", "compression": compression, "data": data}, 10)
    assert_blocks(load(text, "a.tmj"), box(20, 0, 30, 30))


def test_random_tiles_come_back_as_a_grid(tmp_path):
    gids = np.random.default_rng(0).choice(3, (30, 40))
    gids[:, 0] = 1
    (tmp_path / "a.tmx").write_text(tmx(tileset() + tile_layer(gids), 40, 30))
    grid = navmesh.load_grid(tmp_path / "a.tmx")
    assert (grid.walkable == (gids != 1)).all() and (grid.cell_size, grid.origin) == (10, (0, 0))


def test_infinite_layers(load):
    chunk = '<chunk x="{}" y="{}" width="2" height="2">{}</chunk>'
    chunks = chunk.format(-2, -2, "2,2,2,1") + chunk.format(0, 0, "1,0,0,2")
    layer = f'<layer width="6" height="4"><data encoding="csv">{chunks}</data></layer>'
    mesh = load(tmx(tileset() + layer, extra='infinite="1"'))
    assert free_space(mesh).equals(box(-20, -20, 20, 20) - box(-10, -10, 0, 0) - box(0, 0, 10, 10))


def test_objects_in_groups_with_offsets(load):
    body = (
        '<object x="10" y="5" width="8" height="4" rotation="90"/>'
        '<object x="20" y="5"><point/></object>'
        '<object x="20" y="9" width="9" height="9"><text>exit</text></object>'
    )
    inner = objects(body, extra='offsety="2"')
    text = tmx(f'<group name="level" offsetx="3" offsety="1">{inner}</group>')
    for name in ("things", "LEVEL", ["level/things"]):
        assert_blocks(load(text, obstacles=name), box(9, 8, 13, 16))


def test_ellipses_and_polylines(load):
    oval = '<object x="10" y="10" width="40" height="20"><ellipse/></object>'
    turns = np.linspace(0, math.tau, 500)
    true = Polygon(np.column_stack([30 + 20 * np.cos(turns), 20 + 10 * np.sin(turns)]))
    solid = MAP - free_space(load(tmx(objects(oval)), obstacles="things"))
    floor = free_space(load(tmx(objects(oval)), walkable="things"))
    assert solid.buffer(1e-9).contains(true) and true.buffer(1e-3).contains(floor)
    assert solid.area / floor.area < 1.011 and solid.bounds == pytest.approx((10, 10, 50, 30))
    fence = '<object x="30" y="0" rotation="90"><polyline points="0,0 30,0 30,10"/></object>'
    path = load(tmx(objects(fence)), obstacles="things").find_path((25, 20), (35, 20))
    assert list(path) == [(25, 20), (20, 30), (30, 30), (35, 20)]


def test_tile_objects(load):
    item = objects('<object gid="1" x="10" y="30" width="20" height="10"/>')
    assert_blocks(load(tmx(tileset(WEDGE) + item)), Polygon([(12, 22), (24, 22), (12, 25)]))
    assert_blocks(load(tmx(tileset(extra='objectalignment="center"') + item)), box(0, 25, 20, 35))


def test_external_tilesets_and_templates(load, tmp_path):
    (tmp_path / "art").mkdir()
    (tmp_path / "art/set.tsx").write_text(tileset())
    (tmp_path / "art/set.tsj").write_text(json.dumps(json.loads(tiled_json({}, 10))["tilesets"][0]))
    (tmp_path / "art/crate.tx").write_text(
        '<template><tileset firstgid="1" source="set.tsj"/>'
        '<object gid="1" width="5" height="5"/></template>'
    )
    crate = objects('<object template="art/crate.tx" x="40" y="30"/>')
    text = tmx('<tileset firstgid="7" source="art\\set.tsx"/>' + one_tile(7) + crate)
    assert_blocks(load(text), box(20, 10, 30, 20) | box(40, 25, 45, 30))
    with pytest.raises(NavMeshError, match="gone.tsx"):
        load(text.replace("set.tsx", "gone.tsx"))


def test_unclear_walls_list_the_layers(load):
    plain = tileset("") + tile_layer(np.ones((4, 6)), "ground") + one_tile(name="rocks")
    with pytest.raises(NavMeshError, match="obstacles=.*'ground', 'rocks'"):
        load(tmx(plain))
    with pytest.raises(NavMeshError, match="'stones' is none.*'ground', 'rocks'"):
        load(tmx(plain), obstacles="stones")
    assert_blocks(load(tmx(plain), obstacles="rocks"), box(20, 10, 30, 20))
    assert free_space(load(tmx(plain), walkable="rocks")).equals(box(20, 10, 30, 20))
    crate = '<object x="0" y="0" width="5" height="5"/>'
    with pytest.raises(NavMeshError, match="'walls', 'Collisions'"):
        load(tmx(tileset() + one_tile() + objects(crate, "Collisions")))
    assert_blocks(load(tmx(objects(COLLIDES + crate))), shapely.box(0, 0, 5, 5))


def test_an_unmarked_collision_layer_is_not_passed_over(load):
    marked = tileset() + one_tile()
    with pytest.raises(NavMeshError, match="not marked.*'Collision Layer'"):
        load(tmx(marked + one_tile(2, name="Collision Layer")))
    for harmless in (one_tile(2, name="wall shadows"), one_tile(0, name="Collision")):
        assert_blocks(load(tmx(marked + harmless)), box(20, 10, 30, 20))


def test_batches_of_tiles_join(load, monkeypatch):
    gids = np.random.default_rng(1).choice([0, 1, 2, 2, 3], (9, 11))
    tiles = WEDGE + f'<tile id="1">{COLLIDES}</tile>'
    text = tmx(tileset(tiles) + tile_layer(gids), extra='infinite="1"')
    whole = free_space(load(text))
    monkeypatch.setattr("navmesh.formats.tiled.cells._BATCH", 7)
    assert free_space(load(text)).equals(whole)


def test_a_template_is_counted_before_it_is_copied(load, tmp_path, monkeypatch):
    points = " ".join(f"{i},{i % 2}" for i in range(10_000))
    (tmp_path / "a.tx").write_text(
        f'<template><object><polygon points="{points}"/></object></template>'
    )
    monkeypatch.setattr("navmesh.formats.tiled.painting.outline", lambda *_, **__: pytest.fail())
    with pytest.raises(NavMeshError, match="limit"):
        load(tmx(objects('<object template="a.tx"/>' * 1001)), obstacles="things")


@pytest.mark.parametrize("compression", ["zlib", "zstd"])
def test_a_layer_is_unpacked_in_batches(load, monkeypatch, compression):
    gids = np.zeros((2000, 2000), np.uint32)
    gids[1, 2] = gids[1999, 1998] = 1
    data = f'<data encoding="base64" compression="{compression}">{packed(gids, compression)}</data>'
    text = tmx(tileset() + f'<layer width="2000" height="2000">{data}</layer>', 2000, 2000)
    monkeypatch.setattr("navmesh.formats.tiled.cells._BATCH", 1000)
    assert load(text).locate([(25, 15), (19985, 19995)]).tolist() == [-1, -1]
    tracemalloc.start()
    try:
        load(text)
        assert tracemalloc.get_traced_memory()[1] < gids.nbytes / 4
    finally:
        tracemalloc.stop()


def member(value, name="collides"):
    return {"name": name, "type": "bool", "value": value}


def write_project(path, **classes):
    types = [{"name": name, "type": "class", **facts} for name, facts in classes.items()]
    path.write_text(json.dumps({"propertyTypes": [{"name": "Mood", "type": "enum"}, *types]}))


@pytest.fixture
def project(tmp_path):
    """A project in the folder above its maps."""

    def body(value):
        return {"name": "physics", "type": "class", "propertyType": "Body", "value": value}

    (tmp_path / "maps").mkdir()
    write_project(
        tmp_path / "game.tiled-project",
        Rock={"members": [member(True)], "useAs": ["object", "tile", "layer"]},
        Bush={"members": [member(False)], "useAs": ["object", "tile"]},
        Roof={"members": [member(True)], "useAs": ["layer"]},
        Body={"members": [member(True), member(False, "bounces")], "useAs": ["property"]},
        Crate={"members": [body({"bounces": True})], "useAs": ["object"]},
        Ghost={"members": [body({"collides": False})], "useAs": ["object"]},
        Loop={"members": [body({}) | {"propertyType": "Loop"}]},
    )
    (tmp_path / "maps/rock.tx").write_text('<template><object type="Rock"/></template>')


PASSABLE = COLLIDES.replace("true", "false")
BODY = '<properties><property name="physics" type="class" propertytype="Body"/></properties>'


@pytest.mark.parametrize(
    "attributes, properties, blocks",
    [
        ('type="Rock"', "", True),
        ('class="Rock"', "", True),
        ('type="Rock"', PASSABLE, False),
        ('type="Bush"', "", False),
        ('type="Bush"', COLLIDES, True),
        ('type="Roof"', "", False),
        ('type="Crate"', "", True),
        ('type="Ghost"', "", False),
        ('type="Loop"', "", False),
        ("", BODY, True),
        ('template="rock.tx"', "", True),
        ('template="rock.tx" type="Bush"', "", False),
    ],
)
def test_an_objects_class_gives_defaults(load, project, attributes, properties, blocks):
    item = f'<object {attributes} x="40" y="10" width="5" height="5">{properties}</object>'
    mesh = load(tmx(tileset() + one_tile() + objects(item)), "maps/a.tmx")
    assert_blocks(mesh, box(20, 10, 30, 20) | (box(40, 10, 45, 15) if blocks else Polygon()))


def test_classes_of_tiles_and_layers(load, project):
    rocks, wall = tileset('<tile id="0" type="Rock"/>'), box(20, 10, 30, 20)
    assert_blocks(load(tmx(rocks + one_tile()), "maps/a.tmx"), wall)
    assert_blocks(load(tmx(tileset("") + one_tile(extra='class="Roof"')), "maps/a.tmx"), wall)
    bush = objects('<object gid="1" type="Bush" x="40" y="30"/>')
    assert_blocks(load(tmx(rocks + one_tile() + bush), "maps/a.tmx"), wall)
    # A tile's own property comes before its object's class.
    assert_blocks(load(tmx(tileset() + bush), "maps/a.tmx"), box(40, 20, 50, 30))


def test_a_class_member_in_json(load, project):
    document = json.loads(tiled_json({"data": (~FREE).ravel().astype(int).tolist()}, 10))
    physics = {"name": "physics", "type": "class", "propertytype": "Body"}
    for value in ({"collides": True}, {"bounces": True}):
        document["tilesets"][0]["tiles"][0]["properties"] = [physics | {"value": value}]
        assert_blocks(load(json.dumps(document), "maps/a.tmj"), box(20, 0, 30, 30))


def test_projects_that_disagree_or_are_missing(load, tmp_path):
    wall = '<object type="Wall" width="5" height="5"/>'
    assert_blocks(load(tmx(objects(COLLIDES + wall))), box(0, 0, 5, 5))
    with pytest.raises(NavMeshError, match="class 'Wall'"):
        load(tmx(tileset('<tile id="0" type="Wall"/>') + one_tile()))
    for name, value in (("a", True), ("b", False)):
        write_project(tmp_path / f"{name}.tiled-project", Wall={"members": [member(value)]})
    with pytest.raises(NavMeshError, match="a.tiled-project and b.tiled-project disagree"):
        load(tmx(objects(wall)))
