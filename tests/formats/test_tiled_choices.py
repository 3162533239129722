"""Choosing the walls, floor and areas of a Tiled map by what they are."""

import base64
import json
import zlib
from xml.etree import ElementTree

import numpy as np
import pytest
import shapely
from map_samples import COLLIDES, free_space, tile_layer, tiled_json, tileset, tmx
from shapely import box

import navmesh
from navmesh import NavMeshError

MAP = box(0, 0, 60, 40)


def properties(**values):
    items = "".join(f'<property name="{name}" value="{value}"/>' for name, value in values.items())
    return f"<properties>{items}</properties>"


TILES = tileset(f"""
<tile id="1" type="Rock">{properties(solid="true", kind="stone", height="2.0")}</tile>
<tile id="2" class="Mud">{properties(solid="false", cost=3)}</tile>
<tile id="3">{COLLIDES}</tile>
<tile id="9" type="Lava"/>
<wangsets><wangset name="all" type="corner">
<wangcolor name="Grass"/><wangcolor name="Water">{properties(cost=5, deep=1)}</wangcolor>
<wangtile tileid="0" wangid="0,1,0,1,0,1,0,1"/><wangtile tileid="4" wangid="0,2,0,2,0,1,0,1"/>
</wangset></wangsets>""")
GROUND = tile_layer([[1] * 6, [1, 2, 3, 4, 5, 1], [1] * 6, [1] * 6], "ground")
OBJECTS = f"""<objectgroup name="things" class="Props">
<object name="gate" type="Door" x="10" y="30"><polyline points="0,0 0,10"/></object>
<object name="pit" x="50" y="30" width="5" height="5">{properties(solid=1, cost=2)}</object>
<object gid="2" x="30" y="40">{properties(solid="false")}</object>
</objectgroup>"""
LEVEL = tmx(TILES + GROUND + OBJECTS)
ROCK, MUD, MARKED = (box(x, 10, x + 10, 20) for x in (10, 20, 30))
WATER, PIT, BOULDER = box(45, 10, 50, 20), box(50, 30, 55, 35), box(30, 30, 40, 40)


@pytest.fixture
def write(tmp_path):
    def write(text=LEVEL, name="a.tmx"):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return write


def blocked(file, **options):
    return MAP - free_space(navmesh.load(file, **options))


@pytest.mark.parametrize(
    "wanted, shapes",
    [
        ("Water", [WATER]),
        ("terrain:water", [WATER]),
        ("deep", [WATER]),
        (2, [MUD]),
        (np.array([2, 77]), [MUD]),
        (range(2, 4), [MUD, MARKED]),
        ("2-3", [MUD, MARKED]),
        ("set:2", [MUD]),
        ("tile:2", [MUD]),
        ("ROCK", [ROCK, BOULDER]),
        (["Mud", "Lava"], [MUD]),
        ("solid", [ROCK, PIT]),
        ("solid=False", [MUD, BOULDER]),
        ("kind = Stone", [ROCK, BOULDER]),
        ("height=2", [ROCK, BOULDER]),
        ("pit", [PIT]),
        ("Props", [PIT, BOULDER]),
        (["marked", "Water"], [MARKED, WATER]),
    ],
    ids=str,
)
def test_walls_by_what_they_are(write, wanted, shapes):
    assert blocked(write(), obstacles=wanted).equals(shapely.union_all(shapes))


def test_a_floor_by_what_it_is(write):
    assert blocked(write(), walkable=["Grass", "Mud"]).equals(ROCK | MARKED | WATER)
    assert blocked(write(), walkable="set", obstacles=2).equals(MUD)
    with pytest.raises(NavMeshError, match="walkable chooses nothing"):
        navmesh.load(write(), walkable="Lava")


def test_a_terrain_can_be_marked(write):
    assert blocked(write(LEVEL.replace('"deep"', '"collides"'))).equals(MARKED | WATER)


def test_errors_list_what_there_is(write):
    file = write(LEVEL.replace(COLLIDES, "").replace('"things"', '"Mud"'))
    for options in ({}, {"obstacles": "Sea"}, {"walkable": 77}, {"obstacles": True}):
        with pytest.raises(NavMeshError) as error:
            navmesh.load(file, **options)
        for part in (
            "layers are: 'ground', 'Mud';",
            "terrains are: 'Grass', 'Water';",
            "classes are: 'Door', 'Lava', 'class:Mud', 'Props', 'Rock';",
            "'kind=stone', 'solid'",
            "objects are: 'gate', 'pit';",
            "commonest first, are: 0 (x20), 1 (x2), 2 (x1)",
        ):
            assert part in str(error.value)
    assert blocked(file, obstacles="class:Mud").equals(MUD)


def test_an_id_in_two_tilesets_needs_its_tileset(write):
    other = tileset("").replace('"1" name="set"', '"50" name="more"')
    file = write(tmx(TILES + other + GROUND + tile_layer(np.pad([[52]], ((0, 3), (0, 5))))))
    with pytest.raises(NavMeshError, match="'set:2' or 'more:2'"):
        navmesh.load(file, obstacles=2)
    assert blocked(file, obstacles="more:2").equals(box(0, 0, 10, 10))
    assert blocked(file, obstacles=3).equals(MARKED)


def test_choosing_layers_opens_no_other_tileset(write):
    sign = '<objectgroup name="signs"><object name="sign" gid="50"/></objectgroup>'
    file = write(tmx(f'{TILES}<tileset firstgid="50" source="gone.tsx"/>{OBJECTS}{sign}'))
    assert blocked(file, obstacles="things").equals(PIT | BOULDER)


def wang_set(colors, wang_id, kind=""):
    tile = f'<wangtile tileid="0" wangid="{wang_id}"/>'
    return f'<wangsets><wangset type="{kind}">{colors}{tile}</wangset></wangsets>'


TWO = '<wangcolor name="Grass"/><wangcolor name="Water"/>'
TOP_RIGHT = box(25, 0, 30, 5)


@pytest.mark.parametrize(
    "terrains, shape",
    [
        (wang_set(TWO, "0,2,0,1,0,1,0,1"), TOP_RIGHT),
        (wang_set(TWO, "2,0,1,0,2,0,1,0", "edge"), box(22.5, 0, 27.5, 10)),
        (wang_set(TWO, "2,0,2,0,2,0,2,0", "edge"), box(20, 0, 30, 10)),
        (wang_set(TWO, "2,2,2,0,0,0,0,0", "mixed"), box(22.5, 0, 30, 7.5)),
        (wang_set(TWO.replace("wang", "wangcorner"), "0x10101020"), TOP_RIGHT),
        (
            '<terraintypes><terrain name="Grass"/><terrain name="Water"/></terraintypes>'
            '<tile id="0" terrain="0,1,,0"/>',
            TOP_RIGHT,
        ),
        (
            {"terrains": [{"name": "Water"}], "tiles": {"0": {"terrain": [-1, 0, -1, -1]}}},
            TOP_RIGHT,
        ),
        (
            {
                "wangsets": [
                    {
                        "colors": [{"name": "Water"}],
                        "wangtiles": [{"tileid": 0, "wangid": [0, 1, 0, 0, 0, 0, 0, 0]}],
                    }
                ]
            },
            TOP_RIGHT,
        ),
    ],
)
def test_terrains_of_every_kind_and_age(write, terrains, shape):
    gids = np.pad([[1]], ((0, 3), (2, 3)))
    if isinstance(terrains, str):
        file = write(tmx(tileset(terrains) + tile_layer(gids)))
    else:
        document = json.loads(tiled_json({"data": gids.ravel().tolist()}, 10))
        document["tilesets"][0] |= terrains
        file = write(json.dumps(document), "a.tmj")
    assert blocked(file, obstacles="Water").equals(shape)


@pytest.mark.parametrize(
    "wanted, areas",
    [
        ("cost", {"Mud": 3, "Water": 5, "pit": 2}),
        ({"Water": 9, "Rock": 2, "Lava": 4}, {"Water": 9, "Rock": 2}),
        ({"Door": 1, range(2, 4): 4, "Water": None}, {"Door": 1, "2-3": 4, "Water": 5}),
        (["Door", 3], {"gate": 1, "3": 1}),
        ("things", {"gate": 1, "pit": 2, "Rock": 1}),
    ],
    ids=str,
)
def test_areas_have_the_maps_names_and_costs_or_the_given_ones(write, wanted, areas):
    assert navmesh.load(write(), areas=wanted).areas == areas


def test_areas_price_and_close_the_way(write):
    mesh = navmesh.load(write(), areas=["cost", "Door"])
    assert mesh.find_path((24, 15), (26, 15)).cost == pytest.approx(6)
    assert mesh.find_path((24, 15), (26, 15), costs={"Mud": 1.5}).cost == pytest.approx(3)
    assert mesh.find_path((5, 35), (15, 35), avoid="gate").length == pytest.approx(200**0.5)
    grid = navmesh.load_grid(write(), areas="cost", cell_size=5)
    assert grid.costs[2].tolist() == [1, 1, 1, 1, 3, 3, 1, 1, 1, 5, 1, 1] and grid.costs[6, 10] == 2


def test_one_name_with_several_costs(write):
    mesh = navmesh.load(write(LEVEL.replace('"pit"', '"Mud"')), areas="cost")
    assert mesh.areas == {"Mud=3.0": 3, "Water": 5, "Mud=2.0": 2}
    assert mesh.locate([(25, 15), (52, 32)], avoid="Mud").tolist() == [-1, -1]


def test_bad_areas(write, monkeypatch):
    for text, wanted, cause in (
        (LEVEL, {"Mud": 0}, "cost of 'Mud'"),
        (LEVEL, {"gate": 2}, "'gate' is a line"),
        (LEVEL, "Swamp", "areas must name"),
        (LEVEL.replace('value="3"', 'value="high"'), "Mud", "area 'Mud', cost must be a number"),
    ):
        with pytest.raises(NavMeshError, match=cause):
            navmesh.load(write(text), areas=wanted)
    monkeypatch.setattr("navmesh.formats.tiled.areas.MAX_AREAS", 2)
    with pytest.raises(NavMeshError, match="3 areas, and the limit is 2"):
        navmesh.load(write(), areas="cost")
    with pytest.raises(NavMeshError, match="areas does not apply"):
        navmesh.load(write("POINT (0 0)", "a.wkt"), areas="cost")


def test_named_points(write):
    more = """<objectgroup offsetx="1">
    <object type="spawn" x="1" y="2"><point/></object>
    <object type="spawn" x="3" y="4"><point/></object>
    <object name="chest" gid="1" x="20" y="30"/><object type="Crate" width="5" height="5"/>
    <object name="pit" x="0" y="20"><polygon points="0,0 9,0 9,1 1,1 1,9 0,9"/></object>
    </objectgroup>"""
    mesh = navmesh.load(write(tmx(TILES + GROUND + OBJECTS + more)))
    mesh.save(saved := write("", "a.navmesh"))
    points = navmesh.load(saved).named_points
    assert points == mesh.named_points
    assert (box(1, 20, 10, 29) - box(2, 21, 10, 29)).contains(shapely.Point(points.pop("pit 2")))
    assert points == {
        "gate": (10, 30),
        "pit": (52.5, 32.5),
        "spawn": (2, 2),
        "spawn 2": (4, 4),
        "chest": (26, 25),
    }
    assert "pit 2" in mesh.named_points and navmesh.NavMesh.from_shapes(MAP).named_points == {}


def ground_ids(file):
    layer = ElementTree.parse(file).find("layer")
    gids = np.frombuffer(zlib.decompress(base64.b64decode(layer.find("data").text)), "<u4")
    return (gids & 0xFFFFFFF).reshape(int(layer.get("height")), -1) - 1


def test_the_desert_is_crossed_round_its_brick(data):
    mesh = navmesh.load(data / "tiled/examples/desert.tmx", obstacles="Brick")
    # The wall's foot runs from the middle of tile (13, 15) to that of tile (26, 17).
    assert list(mesh.find_path((500, 480), (500, 600)))[1:3] == [(432, 496), (432, 560)]


def test_the_island_is_crossed_on_land(data):
    file = data / "tiled/examples/island.tmx"
    mesh = navmesh.load(file, walkable=range(300, 600))  # sand, and the piers over the sea
    path = mesh.find_path(mesh.named_points["Starting Point"], mesh.named_points["Exit"])
    x, y = (path.poses(1)[:, :2] // 16).astype(int).T
    is_off_piers = (x < 46) & (y > 18)
    sand = np.argwhere(ground_ids(file) >= 300)[:, ::-1] * 16
    land = shapely.union_all(shapely.box(*sand.T, *sand.T + 16))
    assert shapely.dwithin(land, shapely.points(path.poses(1)[is_off_piers, :2]), 1e-6).all()
    assert mesh.raycast(path[0], path[-1]) and is_off_piers.mean() > 0.7
    grid = navmesh.load_grid(file, obstacles=148)
    assert (grid.walkable == (ground_ids(file) != 148)).all()


@pytest.mark.parametrize(
    "name, wall",
    [
        ("desert", "Brick"),
        ("island", 148),
        ("hexagonal-mini", 13),
        ("isometric_grass_and_water", "Water"),
        ("isometric_staggered_grass_and_water", "Water"),
        ("orthogonal-outside", "Water"),
    ],
)
def test_tileds_own_examples(data, name, wall):
    file = data / f"tiled/examples/{name}.tmx"
    with pytest.raises(NavMeshError, match=f"nothing is marked.*{wall}"):
        navmesh.load(file)
    whole, land, walls = (
        free_space(navmesh.load(file, **options))
        for options in ({"obstacles": []}, {"obstacles": wall}, {"walkable": wall})
    )
    assert 0 < walls.area < whole.area and (land ^ (whole - walls)).area < 1e-6
