"""Reading OBJ, glTF, PLY and STL as triangles."""

import pathlib
import socket
import sys

import numpy as np
import pytest
from model_samples import (
    ELL,
    ELL_TRIANGLES,
    glb_bytes,
    gltf_bytes,
    gltf_parts,
    hills,
    obj_text,
    ply_bytes,
    stl_bytes,
)

import navmesh
from navmesh import NavMeshError
from navmesh.formats.files import reading
from navmesh.formats.models import read_model

SAMPLES = {
    "polygon.obj": obj_text(ELL, [range(6)]).encode(),
    "triangles.obj": obj_text(ELL, ELL_TRIANGLES).encode(),
    "polygon.ply": ply_bytes(ELL, [range(6)]),
    "mixed.ply": ply_bytes(ELL, [(0, 1, 3, 4, 5), (1, 2, 3)]),
    "binary.ply": ply_bytes(ELL, [range(6)], binary=True),
    "quads.ply": ply_bytes(ELL, [(0, 1, 4, 5), (1, 2, 3, 4)], binary=True),
    "text.stl": stl_bytes(ELL, ELL_TRIANGLES),
    "binary.stl": stl_bytes(ELL, ELL_TRIANGLES, binary=True),
    "text.gltf": gltf_bytes(*gltf_parts(ELL, ELL_TRIANGLES)),
    "binary.glb": glb_bytes(*gltf_parts(ELL, ELL_TRIANGLES)),
}
TEXTS = [name for name in SAMPLES if not name.startswith(("binary", "quads"))]


@pytest.fixture
def read(tmp_path):
    """The corners of each triangle in a file with some content."""

    def read(name, content, objects=None):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        with reading(path):
            vertices, faces = read_model(path, objects)
        return vertices[faces]

    return read


def normals(corners):
    return np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]) / 2


def area(corners):
    return np.linalg.norm(normals(corners), axis=1).sum()


@pytest.mark.parametrize("name", SAMPLES)
def test_every_format_gives_the_same_floor(read, name):
    corners = read(name.upper(), SAMPLES[name])
    assert area(corners) == pytest.approx(12)
    assert set(map(tuple, corners.reshape(-1, 3))) == set(map(tuple, ELL))


@pytest.mark.parametrize("name", TEXTS)
def test_text_as_people_save_it(read, name):
    text = SAMPLES[name]
    changed = [b"\xef\xbb\xbf" + text, text.replace(b" ", b"\t"), text.rstrip()]
    changed += [text.replace(b"\n", end) for end in (b"\r\n", b"\r", b"\n\n", b" \n  ")]
    for each in changed:
        assert (read(name, each) == read(name, text)).all()


@pytest.mark.parametrize("name", [name for name in SAMPLES if not name.endswith("obj")])
def test_a_file_that_is_cut_short_is_refused(read, name):
    for size in range(1, len(SAMPLES[name]) - 10, 13):
        with pytest.raises(NavMeshError, match=name):
            read(name, SAMPLES[name][:size])


@pytest.mark.parametrize("axis", range(3))
@pytest.mark.parametrize("turn", [1, -1])
def test_a_concave_face_keeps_its_notch_and_its_winding(read, axis, turn):
    corners = read("a.obj", obj_text(np.roll(ELL, axis, axis=1), [range(6)[::turn]]))
    assert area(corners) == pytest.approx(12)
    assert normals(corners).sum(axis=0) == pytest.approx(np.roll([0, -12 * turn, 0], axis))


def test_a_face_with_a_keyhole_keeps_its_hole(read):
    ring = np.array([(-1, 0, -1), (1, 0, -1), (1, 0, 1), (-1, 0, 1)])
    text = obj_text([*3 * ring, *ring], [(0, 1, 2, 3, 0, 4, 7, 6, 5, 4)])
    assert area(read("a.obj", text)) == pytest.approx(32)


OBJECTS = """# caf\xe9 C:\\models\\
mtllib missing.mtl
o Floor#1
v 0 0 0 1 0 0
v 1 0 0
v 0 0 1  # a comment
vn 0 1 0
f -3//1 -2//1 \\
  -1//1
o Upper floor
g roof tiles
v 0 5 0
v 2 5 0
v 0 5 2
f -3/1/1 -2/1/1 -1/1/1
g rail
l 1 2
f 1 2 4
""".encode("latin-1")


@pytest.mark.parametrize(
    ("objects", "expected"),
    [(None, 5), ("Floor#1", 0.5), ("Upper floor", 4.5), (["tiles", "Fl*"], 2.5), ("r*", 4.5)],
)
def test_objects_and_groups_of_an_obj(read, objects, expected):
    assert area(read("a.obj", OBJECTS, objects)) == pytest.approx(expected)


def test_solids_of_an_stl(read):
    text = stl_bytes(ELL, ELL_TRIANGLES) + stl_bytes(2 * ELL, ELL_TRIANGLES, name="big one")
    assert area(read("a.stl", text)) == pytest.approx(60)
    assert area(read("a.stl", text, "big one")) == pytest.approx(48)
    assert area(read("a.stl", SAMPLES["text.stl"], "floor")) == pytest.approx(12)


NODES = [
    {"name": "house", "translation": [100, 0, 0], "children": [1, 2], "camera": 0},
    {"name": "world", "mesh": 0, "rotation": [0, 0.5**0.5, 0, 0.5**0.5], "scale": [2, 1, 1]},
    {"name": "attic", "mesh": 0, "matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 3, 0, 1]},
    {"name": "attic", "mesh": 0},
    {"name": "in no scene", "mesh": 0},
]


@pytest.mark.parametrize(
    ("objects", "low", "high", "count"),
    [
        (None, (0, 0, -8), (104, 3, 4), 12),
        ("slab", (0, 0, -8), (104, 3, 4), 12),
        ("house", (100, 0, -8), (104, 3, 4), 8),
        ("world", (100, 0, -8), (104, 0, 0), 4),
        ("attic", (0, 0, 0), (104, 3, 4), 8),
    ],
)
def test_a_scene_places_its_meshes(read, objects, low, high, count):
    corners = read("a.glb", glb_bytes(*gltf_parts(ELL, ELL_TRIANGLES, NODES, (0, 3))), objects)
    assert len(corners) == count
    assert corners.min(axis=(0, 1)) == pytest.approx(low)
    assert corners.max(axis=(0, 1)) == pytest.approx(high)


@pytest.mark.parametrize("inner", [1, -1])
def test_a_mirrored_node_faces_the_same_way(read, inner):
    nodes = [{"scale": [-1, 1, 1], "children": [1]}, {"mesh": 0, "scale": [1, 1, inner]}]
    corners = read("a.glb", glb_bytes(*gltf_parts(ELL, ELL_TRIANGLES, nodes)))
    assert normals(corners) == pytest.approx(normals(ELL[ELL_TRIANGLES]))


def test_normalized_positions_are_fractions(read):
    nodes = [{"mesh": 0, "scale": [32.767] * 3}]
    parts = gltf_parts(1000 * ELL, ELL_TRIANGLES, nodes, kind="<i2")
    assert read("a.glb", glb_bytes(*parts)) == pytest.approx(ELL[ELL_TRIANGLES])


@pytest.mark.parametrize("name", ["triangles", "indices", "exponential"])
def test_meshopt_data_is_unpacked(read, name):
    content = (pathlib.Path(__file__).parent / "files" / "meshopt.glb").read_bytes()
    corners, (vertices, faces) = read("a.glb", content, name), hills()
    # The packer may start a triangle at any of its corners.
    assert (np.sort(corners, axis=1) == np.sort(vertices[faces], axis=1)).all()
    assert (normals(corners) == normals(vertices[faces])).all()


def test_draco_data_is_unpacked(read, monkeypatch):
    import trimesh

    scene = trimesh.Scene(trimesh.Trimesh(ELL, ELL_TRIANGLES))
    content = scene.export(file_type="glb", extension_draco=True)
    assert area(read("a.glb", content)) == pytest.approx(12, rel=1e-3)
    with pytest.raises(NavMeshError, match="Draco data is damaged"):
        read("a.glb", content.replace(b"DRACO", b"BRACO"))
    monkeypatch.setitem(sys.modules, "DracoPy", None)
    with pytest.raises(NavMeshError, match="pip install DracoPy"):
        read("a.glb", content)


def test_a_buffer_may_lie_beside_the_file(read, tmp_path):
    document, buffer = gltf_parts(ELL, ELL_TRIANGLES)
    content = gltf_bytes(document, buffer, "my%20data.bin")
    with pytest.raises(NavMeshError, match="my data.bin"):
        read("a.gltf", content)
    (tmp_path / "my data.bin").write_bytes(buffer)
    assert area(read("a.gltf", content)) == pytest.approx(12)


def test_nothing_is_fetched(read):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        address = f"//127.0.0.1:{server.getsockname()[1]}/a"
        document, buffer = gltf_parts(ELL, ELL_TRIANGLES)
        for uri in f"http:{address}", address, address.replace("/", "%5C"):
            with pytest.raises(NavMeshError, match="must be a file with a relative name"):
                read("a.gltf", gltf_bytes(document, buffer, uri))
        document["images"] = [{"uri": f"http:{address}"}]
        assert len(read("a.gltf", gltf_bytes(document, buffer))) == 4
        assert len(read("a.obj", f"mtllib http:{address}\n" + obj_text(ELL, ELL_TRIANGLES))) == 4
        texture = f"comment TextureFile http:{address}\nelement vertex".encode()
        assert len(read("a.ply", SAMPLES["polygon.ply"].replace(b"element vertex", texture))) == 4
        with pytest.raises(BlockingIOError):
            server.accept()


def changed(**members):
    document, buffer = gltf_parts(ELL, ELL_TRIANGLES)
    return glb_bytes(document | members, buffer)


HUGE = [{"bufferView": 0, "count": 10**9, "type": "VEC3", "componentType": 5126}] * 2
REFUSED = [
    ("a.obj", "v 0 0 0\nv 1,5 0 0\n", None, "line 2: v needs three numbers"),
    ("a.obj", "v 0 0 0\nf 1 2 3\n", None, "not among the 1"),
    ("a.obj", "v 0 0 0\nv 1 0 0\nv 0 0 1\nf 0 1 2\n", None, "not among the 3"),
    ("a.obj", "v 0 0 0\nv 1 0 nan\nv 0 0 1\nf 1 2 3\n", None, "must be finite"),
    ("a.obj", "v 0 0 0\n", None, "no faces"),
    ("a.obj", OBJECTS, "door", "no object 'door'; it has 'Floor#1', 'Upper floor'"),
    ("a.obj", OBJECTS, 3, "objects must be a name"),
    ("a.ply", ply_bytes(ELL, []), None, "no faces"),
    ("a.ply", SAMPLES["polygon.ply"], "floor", "no named ones"),
    ("a.ply", ply_bytes(ELL, [(0, 1, 3, 4, 5), (1, 2, 3)], True), None, "several sizes"),
    ("a.ply", SAMPLES["polygon.ply"].replace(b"face 1", b"face 99999999"), None, "the limit is"),
    ("a.ply", SAMPLES["polygon.ply"].replace(b"vertex_ind", b"my_ind"), None, "vertex_indices"),
    ("a.glb", changed(accessors=HUGE), None, "the limit is 10,000,000"),
    ("a.glb", changed(nodes=[{"children": [0]}]), None, "twice"),
    ("a.glb", changed(nodes=[{}]), None, "no faces"),
    ("a.glb", changed(extensionsRequired=["X_y"]), None, "needs the extension X_y"),
    ("a.glb", changed(asset={"version": "1.0"}), None, "only version 2"),
]


@pytest.mark.parametrize(("name", "content", "objects", "cause"), REFUSED, ids=range(len(REFUSED)))
def test_a_refusal_names_its_cause(read, name, content, objects, cause):
    with pytest.raises(NavMeshError, match=cause):
        read(name, content, objects)


def test_the_missing_extra_is_named(read, monkeypatch):
    monkeypatch.setitem(sys.modules, "trimesh", None)
    with pytest.raises(NavMeshError, match=r"navmesh\[3d\]: pip install trimesh"):
        read("a.glb", SAMPLES["binary.glb"])


@pytest.mark.parametrize("name", SAMPLES)
def test_a_model_loads_as_a_surface_with_y_up(tmp_path, name):
    (tmp_path / name).write_bytes(SAMPLES[name])
    path = navmesh.load(tmp_path / name).find_path((4, 0, 1), (1, 0, 4))
    assert list(path) == [(4, 0, 1), (2, 0, 2), (1, 0, 4)]


def test_the_options_of_a_model(tmp_path):
    step = [*ELL, (4, 0.2, 0), (6, 0.2, 0), (6, 0.2, 2), (4, 0.2, 2)]
    (path := tmp_path / "a.obj").write_text(obj_text(step, [range(6)]) + "o step\nf 7 8 9 10\n")
    assert [navmesh.load(path, max_step=step).components for step in (None, 0.2)] == [2, 1]
    assert navmesh.load(path, objects="step").bounds == pytest.approx((4, 0.2, 0, 6, 0.2, 2))
    mesh = navmesh.load(path, agent_height=1.5, agent_radius=0.25, islands="largest")
    assert (mesh.agent_height, mesh.agent_radius, mesh.components) == (1.5, 0.25, 1)
    for options, cause in [
        ({"up": "z"}, "is up= the right axis"),
        ({"crs": 4326}, "crs does not apply to a 3D model$"),
        ({"max_slope": 30}, "max_slope does not apply to a 3D model without bake=True"),
        ({"bake": True, "tolerance": 0.1}, "tolerance does not apply to a bake"),
        ({"obstacles": "step"}, "obstacles does not apply"),
    ]:
        with pytest.raises(NavMeshError, match=cause):
            navmesh.load(path, **options)
    (tmp_path / "a.wkt").write_text("POINT (0 0)")
    with pytest.raises(NavMeshError, match="bake does not apply"):
        navmesh.load(tmp_path / "a.wkt", bake=True)


def test_an_exported_navmesh_loads_alike_from_obj_and_gltf(data):
    obj, glb = (navmesh.load(data / "surfaces" / f"level.nav.{end}") for end in ("obj", "glb"))
    assert obj.components == glb.components
    ends = obj.random_points(2000, seed=0).reshape(2, -1, 3)
    lengths = obj.distances(*ends)
    assert np.isfinite(lengths).mean() > 0.3
    assert glb.distances(*ends, snap=1e-5) == pytest.approx(lengths, abs=1e-4)


@pytest.mark.parametrize("name", ["dungeon.obj", "nav_test.obj", "tower-big.glb"])
def test_a_whole_level_asks_to_be_baked(data, name):
    with pytest.raises(NavMeshError, match="bake=True"):
        navmesh.load(data / "levels" / name)
