"""The maps that the mesh benchmarks run on: published ones, and generated ones."""

import functools
import pathlib
from collections.abc import Callable
from typing import Any, NamedTuple

import contourpy
import numpy as np
import shapely
from scipy import ndimage

import navmesh
from navmesh import NavMesh

PUBLISHED = ["brc202d", "AR0500SR", "Aftershock", "Aurora", "helsinki", "aegean"]
GENERATED = ["city", "caves", "forest", "lattice", "fjords", "pillars"]


class Map(NamedTuple):
    build: Callable[..., NavMesh]
    starts: Any
    goals: Any
    lengths: Any  # the reference lengths, where there are any


def city(blocks: int) -> tuple[Any, Any]:
    """A boundary, and `blocks` x `blocks` turned L-shaped buildings of six vertices each."""
    random = np.random.default_rng(1)
    count = blocks * blocks
    outline = np.array([-1 - 1j, 1 - 1j, 1, 0, 1j, -1 + 1j])
    sizes = random.uniform(2, 3.4, (2, count, 1))
    turns = np.exp(1j * random.uniform(0, 7, (count, 1)))
    x, y = 10 * np.indices((blocks, blocks)).reshape(2, count, 1) + 5
    z = (outline.real * sizes[0] + 1j * outline.imag * sizes[1]) * turns + x + 1j * y
    return shapely.box(0, 0, 10 * blocks, 10 * blocks), shapely.polygons(
        np.dstack([z.real, z.imag])
    )


def caves(size: int) -> Any:
    """Walkable cells from smoothed noise."""
    return ndimage.gaussian_filter(np.random.default_rng(2).normal(size=(size, size)), 6) > -0.012


def forest(trees: int) -> tuple[Any, Any]:
    """A boundary, and round obstacles that often overlap."""
    random, side = np.random.default_rng(3), 10 * trees**0.5
    centres = shapely.points(random.uniform(0, side, (trees, 2)))
    return shapely.box(0, 0, side, side), shapely.buffer(
        centres, random.uniform(1, 5, trees), quad_segs=3
    )


def lattice(blocks: int) -> tuple[Any, Any]:
    """Square blocks with streets between them."""
    return _boxes(blocks, blocks, (10, 10), (7, 7))


def fjords(size: int) -> tuple[Any, Any]:
    """Open sea, and a coast of inlets and skerries traced from noise."""
    noise = np.random.default_rng(4).normal(size=(2, size, size))
    fine, coarse = ndimage.gaussian_filter(noise[0], 2), ndimage.gaussian_filter(noise[1], (5, 25))
    height = 0.4 * fine / fine.std() + coarse / coarse.std() + np.linspace(-3, 1.5, size)
    rings = contourpy.contour_generator(z=np.pad(height, 1, constant_values=-9)).lines(0)
    land = shapely.simplify([shapely.Polygon(ring) for ring in rings if len(ring) > 3], 0.2)
    return shapely.box(2, 2, size - 1, size - 1), land


def source(data: pathlib.Path, name: str) -> Callable[..., NavMesh]:
    """A function that builds a map's mesh from its cells or shapes, which are already in memory."""
    if name == "caves":
        return functools.partial(NavMesh.from_grid, caves(512), islands="largest")
    if name in GENERATED:
        make, size = {
            "city": (city, 30),
            "forest": (forest, 600),
            "lattice": (lattice, 30),
            "fjords": (fjords, 400),
            "pillars": (pillars, 484),
        }[name]
        shapes = make(size)
        return functools.partial(NavMesh.from_shapes, *shapes, islands="largest")
    if (cells := data / "movingai" / f"{name}.map").exists():
        return functools.partial(NavMesh.from_grid, navmesh.load_grid(cells))
    files = (data / "gis" / f"{name}{end}.wkt" for end in ("-boundary", ""))
    return functools.partial(NavMesh.from_shapes, *(shapely.from_wkt(f.read_text()) for f in files))


def load(data: pathlib.Path, name: str) -> Map:
    """A map with its queries."""
    build = source(data, name)
    if name in GENERATED:
        return Map(build, *build().random_points(2000, seed=0).reshape(2, -1, 2), None)
    rows = np.loadtxt(data / "shortest" / f"{name}.csv", delimiter=",", skiprows=1)
    return Map(build, rows[:, :2].copy(), rows[:, 2:4].copy(), rows[:, 4])


def _boxes(columns: int, rows: int, pitch: tuple[float, float], size: tuple[float, float]) -> Any:
    """A boundary, and equal boxes in rows and columns."""
    x, y = np.indices((columns, rows)).reshape(2, -1) * np.array(pitch)[:, None] + 5
    boundary = shapely.box(0, 0, x[-1] + size[0] + 5, y[-1] + size[1] + 5)
    return boundary, shapely.box(x, y, x + size[0], y + size[1])


def pillars(count: int) -> tuple[Any, Any]:
    """Thin square pillars in a square lattice."""
    side = round(count**0.5)
    return _boxes(side, side, (10, 10), (1, 1))


def round_pillars(count: int) -> tuple[Any, Any]:
    """Pillars of twelve sides in a square lattice."""
    boundary, squares = pillars(count)
    return boundary, shapely.buffer(shapely.centroid(squares), 1, quad_segs=3)


def car_park(count: int) -> tuple[Any, Any]:
    """Rows of cars, with room to walk between them."""
    rows = round((count / 4) ** 0.5)
    return _boxes(count // rows, rows, (2.6, 11), (1.8, 4.5))


def shelves(count: int) -> tuple[Any, Any]:
    """A warehouse: long shelves, with aisles along and across them."""
    rows = round((count / 4) ** 0.5)
    return _boxes(count // rows, rows, (4, 23), (1, 20))


def row_of_boxes(count: int) -> tuple[Any, Any]:
    """Boxes whose corners lie in two lines."""
    return _boxes(count, 1, (3, 3), (1, 1))


def slanted_shelves(count: int) -> tuple[Any, Any]:
    """Shelves side by side at 45 degrees, each as long as the row is wide."""
    x, length = 3.0 * np.arange(count) + 5, 3.0 * count
    outline = np.array([(0, 5), (1, 5), (1 + length, 5 + length), (length, 5 + length)])
    corners = outline + np.column_stack([x, 0 * x])[:, None]
    return shapely.box(0, 0, 2 * length + 10, length + 10), shapely.polygons(corners)
