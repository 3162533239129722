import math

import numpy as np
import pytest
from map_samples import FREE, YAML, free_space
from PIL import Image

import navmesh
from navmesh import NavMeshError


@pytest.fixture
def grid_of(tmp_path):
    def grid_of(image, name="a.png", **settings):
        image.save(tmp_path / name)
        own = dict(line.split(": ") for line in YAML.splitlines()) | {"image": name} | settings
        (tmp_path / "a.yaml").write_text("".join(f"{k}:\t{v}\n" for k, v in own.items() if v != ""))
        return navmesh.load_grid(tmp_path / "a.yaml")

    return grid_of


def grey(*levels):
    return Image.fromarray(np.array([levels], np.uint8))


@pytest.mark.parametrize(
    "name, free, size, origin, least",
    [("depot", 179_481, (307, 604), 0, 192), ("tb3_sandbox", 7_903, (384, 384), -10, 206)],
)
def test_known_maps(data, name, free, size, origin, least):
    grid = navmesh.load_grid(data / f"ros/{name}.yaml")
    assert (grid.walkable.sum(), grid.walkable.shape) == (free, size)
    pixels = np.frombuffer((data / f"ros/{name}.pgm").read_bytes()[-math.prod(size) :], np.uint8)
    rows, columns = np.divmod(np.arange(len(pixels)), size[1])
    centres = origin + 0.05 * np.column_stack([columns + 0.5, size[0] - rows - 0.5])
    mesh = navmesh.load(data / f"ros/{name}.yaml")
    assert ((mesh.locate(centres) >= 0) == (pixels >= least)).all()
    assert free_space(mesh).area == pytest.approx(free * 0.05**2)


def test_origin_yaw_and_the_flipped_axis(grid_of):
    image = Image.fromarray(np.array([[255, 0, 0], [0, 0, 0]], np.uint8))
    grid = grid_of(image, resolution="5e-1", origin=f"[10, -20, {math.pi / 2}]")
    assert navmesh.NavMesh.from_grid(grid).bounds == pytest.approx((9, -20, 9.5, -19.5))


@pytest.mark.parametrize(
    "settings, free",
    [
        ({}, [0, 0, 0, 0, 1, 1]),
        ({"free_thresh": 0.25}, [0, 0, 0, 1, 1, 1]),
        ({"negate": 1}, [1, 1, 0, 0, 0, 0]),
        ({"negate": "True"}, [1, 1, 0, 0, 0, 0]),
        ({"mode": "Scale"}, [0, 0, 0, 1, 1, 1]),  # 205 is 0.02% of the way to occupied
        ({"mode": "raw", "negate": 1}, [1, 0, 0, 0, 0, 0]),
    ],
)
def test_thresholds_and_modes(grid_of, settings, free):
    assert grid_of(grey(0, 1, 128, 205, 206, 255), **settings).walkable.tolist() == [free]


def test_kinds_of_picture(grid_of, tmp_path):
    plain = Image.fromarray(np.where(FREE, 254, 205).astype(np.uint8))
    deep = Image.fromarray(np.where(FREE, 65000, 300).astype(np.uint16))
    palette = Image.frombytes("P", (6, 4), (~FREE).tobytes())
    palette.putpalette([250, 255, 245, 255, 0, 255])
    clear = Image.fromarray(np.dstack([np.full((4, 6, 3), 255), FREE * 255]).astype(np.uint8))
    keyed = Image.frombytes("P", (6, 4), FREE.tobytes())
    keyed.putpalette([255] * 6)
    keyed.info["transparency"] = 0
    pictures = [plain, plain.convert("RGBA"), deep, palette, clear, clear.convert("LA"), keyed]
    for picture in (*pictures, Image.fromarray(FREE)):
        assert (grid_of(picture).walkable[::-1] == FREE).all()
        alone = navmesh.load_grid(tmp_path / "a.png")
        assert (alone.walkable == FREE).all() and alone.frame.y_down
    assert (grid_of(deep, "a.pgm").walkable[::-1] == FREE).all()
    (tmp_path / "text.pgm").write_text("P2\n# a remark\n3 1\n15\n15 0 14\n")
    assert navmesh.load_grid(tmp_path / "text.pgm").walkable.tolist() == [[True, False, True]]


@pytest.mark.parametrize(
    "settings, cause",
    [
        ({"resolution": "0,05"}, "resolution must be a number"),
        ({"resolution": 0}, "resolution"),
        ({"origin": "[0, 0]"}, "origin"),
        ({"free_thresh": ""}, "'free_thresh' is missing"),
        ({"free_thresh": 25}, "from 0 to 1"),
        ({"mode": "binary"}, "mode"),
    ],
)
def test_bad_settings(grid_of, settings, cause):
    with pytest.raises(NavMeshError, match=f"a.yaml: .*{cause}"):
        grid_of(grey(255), **settings)


def test_a_picture_alone_blocks_dark_greys_and_bright_colours(tmp_path):
    colours = [(255, 255, 255), (3, 3, 3), (205, 205, 205), (255, 255, 0), (206, 206, 206)]
    Image.fromarray(np.array([colours], np.uint8)).save(tmp_path / "a.png")
    assert navmesh.load_grid(tmp_path / "a.png").walkable.tolist() == [[1, 0, 0, 0, 1]]
    grey(180, 3, 128).save(tmp_path / "a.png")
    with pytest.raises(NavMeshError, match="from 3 to 180.*obstacles="):
        navmesh.load(tmp_path / "a.png")
    assert navmesh.load_grid(tmp_path / "a.png", obstacles=3).walkable.tolist() == [[1, 0, 1]]


@pytest.mark.parametrize(
    "settings, unknown, free",
    [
        ({}, "free", [0, 0, 1, 1, 1, 1]),
        ({}, "blocked", [0, 0, 0, 0, 1, 1]),
        ({"free_thresh": 0.25}, "blocked", [0, 0, 0, 0, 1, 1]),
        ({"negate": 1}, "free", [1, 1, 1, 0, 0, 0]),
        ({"mode": "scale"}, "free", [0, 0, 0, 1, 1, 1]),  # 128 is partly occupied
        ({"mode": "raw"}, "free", [1, 0, 1, 1, 1, 1]),
    ],
)
def test_unknown_cells(grid_of, tmp_path, settings, unknown, free):
    grid_of(grey(0, 1, 128, 205, 206, 255), **settings)
    assert navmesh.load_grid(tmp_path / "a.yaml", unknown=unknown).walkable.tolist() == [free]
    mesh = navmesh.load(tmp_path / "a.yaml", unknown=unknown)
    assert free_space(mesh).area == sum(free)


def test_transparent_pixels_are_unknown(grid_of, tmp_path):
    grid_of(Image.fromarray(np.array([[(0, 0), (0, 255), (255, 255)]], np.uint8)), mode="scale")
    assert navmesh.load_grid(tmp_path / "a.yaml", unknown="free").walkable.tolist() == [[1, 0, 1]]
    with pytest.raises(NavMeshError, match="unknown must be one of 'blocked', 'free'"):
        navmesh.load(tmp_path / "a.yaml", unknown=True)
    with pytest.raises(NavMeshError, match="unknown does not apply"):
        navmesh.load(tmp_path / "a.png", unknown="free")


def test_a_vast_yaml_file_is_refused(tmp_path):
    (tmp_path / "a.yaml").write_text(YAML + "#" * 2**20)
    with pytest.raises(NavMeshError, match="limit"):
        navmesh.load(tmp_path / "a.yaml")
