"""What all readers have in common: variants, damage, limits and options."""

import json
import random
import struct
import sys
import tracemalloc
import zlib

import numpy as np
import pytest
import shapely
from map_samples import (
    FREE,
    GOAL,
    LENGTH,
    NAMES,
    START,
    TEXTS,
    YAML,
    packed,
    tiled_json,
    tmx,
    write_all,
)

import navmesh
from navmesh import NavMeshError


@pytest.fixture(scope="module")
def room(tmp_path_factory):
    folder = tmp_path_factory.mktemp("room")
    options = write_all(folder)
    return lambda name: (folder / name, options[name])


@pytest.mark.parametrize("name", NAMES)
def test_mesh_and_grid(room, name):
    path, options = room(name)
    assert navmesh.load(path, **options).find_path(START, GOAL).length == pytest.approx(LENGTH)
    assert (navmesh.load_grid(path, cell_size=1, **options).walkable == FREE).all()
    halves = navmesh.load_grid(str(path), cell_size=0.5, **options)
    assert (halves.walkable == FREE.repeat(2, 0).repeat(2, 1)).all()


@pytest.mark.parametrize("name", [name for name in NAMES if name != "room.navmesh"])
def test_build_options(room, name):
    path, options = room(name)
    assert navmesh.load(path, agent_radius=0.6, **options).components == 2
    assert navmesh.load(path, agent_radius=0.6, islands=START, **options).locate((5, 1)) is None


@pytest.mark.parametrize("name", [name for name in NAMES if name != "room.navmesh"])
def test_a_tolerance_below_the_gaps_changes_nothing(room, name):
    path, options = room(name)
    mesh = navmesh.load(path, tolerance=0.1, **options)
    assert mesh.tolerance == 0.1 and mesh.find_path(START, GOAL).length == pytest.approx(LENGTH)


def test_tolerance_closes_a_crack(tmp_path):
    walls = (
        '<object x="20" width="10" height="19.9"/><object x="20" y="20" width="10" height="20"/>'
    )
    (tmp_path / "a.tmx").write_text(tmx(f'<objectgroup name="o">{walls}</objectgroup>'))
    for tolerance, leaks in ((None, True), (0.05, True), (0.2, False)):
        mesh = navmesh.load(tmp_path / "a.tmx", obstacles="o", tolerance=tolerance)
        assert mesh.reachable((5, 5), (55, 5)) == leaks
    floors = shapely.box(0, 0, 2.49, 1), shapely.box(2.51, 0, 5, 1)
    (tmp_path / "a.wkt").write_text(shapely.MultiPolygon(floors).wkt)
    for tolerance, joins in ((None, False), (0.05, True)):
        grid = navmesh.load_grid(
            tmp_path / "a.wkt", cell_size=1, walkable=True, tolerance=tolerance
        )
        assert grid.walkable.tolist() == [[True, True, joins, True, True]]


VARIANTS = {
    "mark": lambda text: "\ufeff" + text,
    "windows": lambda text: text.replace("\n", "\r\n"),
    "old mac": lambda text: text.replace("\n", "\r"),
    "blank rows": lambda text: text.replace("\n", "\n\n"),
    "trailing space": lambda text: text.replace("\n", " \t\n"),
    "no last line end": str.rstrip,
}


@pytest.mark.parametrize("name", TEXTS)
def test_files_as_people_save_them(room, name):
    path, options = room(name)
    is_dxf = path.suffix == ".dxf"  # in which an empty row is a value
    changes = [v for key, v in VARIANTS.items() if not (is_dxf and key == "blank rows")]
    texts = [change(path.read_text()) for change in changes]
    if path.suffix in (".wkt", ".map", ".mesh"):
        texts += [path.read_text().swapcase(), path.read_text().replace(" ", "\t")]
    other = path.with_name(f"VARIANT{path.suffix.upper()}")
    for text in texts:
        other.write_bytes(text.encode())
        assert navmesh.load(other, **options).find_path(START, GOAL).length == pytest.approx(LENGTH)


def mutated(content, rng):
    at, words = rng.randrange(len(content)), content.split(b" ")
    odd = rng.choice(b'-1 0 nan 1e999 99999999999 null [] {} ( " <a> 1e-300 true'.split())
    words[rng.randrange(len(words))] = odd
    digits = [i for i, letter in enumerate(content) if chr(letter).isdigit()] or [0]
    digit = rng.choice(digits)
    return rng.choice(
        [
            content[:at],
            content[:at] + content[at + rng.randrange(1, 20) :],
            content[:at] + bytes([rng.randrange(256)]) + content[at + 1 :],
            content[:at] + content[rng.randrange(len(content)) :],
            content[:digit] + odd + content[digit + 1 :],
            content[:digit] + b"%d" % rng.randrange(10) + content[digit + 1 :],
            b" ".join(words),
        ]
    )


SIDECARS = {"room.pgm": "room.yaml"} | {f"room.{end}": "room.shp" for end in ("shx", "dbf", "prj")}


@pytest.mark.parametrize("name", [*NAMES, *SIDECARS])
def test_mutations_give_a_mesh_or_an_error(room, name):
    path, options = room(SIDECARS.get(name, name))
    victim, rng, refused = path.with_name(name), random.Random(name), 0
    content = victim.read_bytes()
    try:
        for _ in range(150):
            victim.write_bytes(mutated(content, rng))
            try:
                mesh = navmesh.load(path, **options)
            except NavMeshError as error:
                assert path.name in str(error)
                refused += 1
            else:
                assert len(mesh.find_paths(START, GOAL, outside="skip")) == 1
    finally:
        victim.write_bytes(content)
    assert refused or name == "room.prj"  # crs= overrides it


def png_claiming(side):
    def chunk(kind, body):
        return (
            struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))
        )

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", side, side, 8, 0, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(bytes(1000)))


def bomb(compression, **layer):
    data = packed(np.zeros(10**7), compression)
    return tiled_json({"encoding": "base64", "compression": compression, "data": data, **layer})


def ellipses():
    """A few kilobytes that place a tile with a round shape half a million times."""
    layer = {"encoding": "base64", "compression": "zlib", "width": 700, "height": 700}
    document = json.loads(tiled_json(layer | {"data": packed(np.ones(700 * 700), "zlib")}))
    shape = {"ellipse": True, "width": 0.5, "height": 0.5}
    document["tilesets"][0]["tiles"][0]["objectgroup"] = {"objects": [shape]}
    return json.dumps(document)


ENTITIES = "".join(f'<!ENTITY e{i + 1} "{f"&e{i};" * 10}">' for i in range(10))
ALIASES = "".join(f"k{i + 1}: &a{i + 1} [{f'*a{i}, ' * 9}*a{i}]\n" for i in range(12))
CLAIMS = {
    "cells.map": (lambda: "height 99999\nwidth 99999\nmap\n.", "limit"),
    "rows.map": (lambda: "height 16000\nwidth 16000\nmap\n.", "width"),
    "vertices.mesh": (lambda: "mesh 3 2000000000 1 0 0", "limit"),
    "faces.mesh": (lambda: "mesh 3 1 2000000000 0 0", "cut short"),
    "pixels.png": (lambda: png_claiming(100_000), "too large"),
    "pixels.pgm": (lambda: b"P5 100000 100000 255 \0", "too large"),
    "tiles.json": (lambda: bomb("zlib", width=10**5, height=10**5), "limit"),
    "zlib.json": (lambda: bomb("zlib"), "claims"),
    "gzip.json": (lambda: bomb("gzip"), "claims"),
    "zstd.json": (lambda: bomb("zstd"), "claims"),
    "shapes.json": (ellipses, "limit"),
    "deep.json": (lambda: "[" * 100_000, "malformed"),
    "deep.wkt": (lambda: "GEOMETRYCOLLECTION(" * 100_000, "nest"),
    "deep.tmx": (lambda: f"<map>{'<group>' * 10_000}{'</group>' * 10_000}</map>", "malformed"),
    "entities.tmx": (lambda: f'<!DOCTYPE m [<!ENTITY e0 "x">{ENTITIES}]><map>&e10;</map>', "XML"),
    "aliases.yaml": (lambda: f"k0: &a0 x\n{ALIASES}{YAML.replace('1.0', '*a12')}", "resolution"),
}


@pytest.mark.parametrize("name", CLAIMS)
def test_small_files_that_claim_too_much(tmp_path, name):
    make, cause = CLAIMS[name]
    content = make()
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    tracemalloc.start()
    try:
        with pytest.raises(NavMeshError, match=f": .*{cause}"):
            navmesh.load(tmp_path / name)
        assert tracemalloc.get_traced_memory()[1] < 50e6
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    "name, options, cause",
    [
        ("room.map", {"boundary": [(0, 0), (1, 0), (1, 1)]}, "boundary does not apply"),
        ("room.yaml", {"walkable": True}, "walkable does not apply"),
        ("room.wkt", {"obstacles": "walls"}, "without layers"),
        ("room.wkt", {"walkable": "floor"}, "True or False"),
        ("room.wkt", {"walkable": 1}, "True or False"),
        ("room.tmx", {"walkable": True}, "must name layers"),
        ("room.wkt", {"crs": "EPSG:0"}, "unknown"),
        ("room.navmesh", {"agent_radius": 0.1}, "agent_radius does not apply to a saved mesh"),
        ("room.navmesh", {"islands": np.array([1, 1])}, "islands does not apply"),
        ("room.navmesh", {"tolerance": 0}, "tolerance does not apply"),
        ("room.wkt", {"tolerance": -1}, "tolerance must be"),
        ("room.navmesh", {"crs": 3067}, "crs does not apply"),
    ],
)
def test_options_are_never_ignored(room, name, options, cause):
    with pytest.raises(NavMeshError, match=cause):
        navmesh.load(room(name)[0], **options)


def test_files_that_are_no_maps(tmp_path, room):
    (tmp_path / "empty.wkt").touch()
    (tmp_path / "notes.docx").write_text("words")
    (tmp_path / "wide.map").write_text("map", "utf-16")
    (tmp_path / "town.zip").write_text("PK")
    causes = {
        "town.zip": "cannot be unpacked",
        "gone.map": "No such",
        "empty.wkt": "empty",
        "notes.docx": "geojson",
        "": "not a file",
    }
    for name, cause in (causes | {"wide.map": "UTF-8"}).items():
        with pytest.raises(NavMeshError, match=cause):
            navmesh.load(tmp_path / name)
    with pytest.raises(NavMeshError, match="path must be"):
        navmesh.load(None)
    with pytest.raises(NavMeshError, match="cell_size"):
        navmesh.load_grid(room("room.wkt")[0])


def test_a_missing_library_is_named(room, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyogrio", None)
    with pytest.raises(NavMeshError, match="pip install pyogrio"):
        navmesh.load(room("room.gpkg")[0])


def test_the_limit_on_pixels_does_not_rest_on_pillows(tmp_path, monkeypatch):
    monkeypatch.setattr("PIL.Image.MAX_IMAGE_PIXELS", None)
    (tmp_path / "a.png").write_bytes(png_claiming(12_000))
    with pytest.raises(NavMeshError, match="too large"):
        navmesh.load(tmp_path / "a.png")
