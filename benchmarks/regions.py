"""Fields beside scikit-fmm, isochrones on two sizes of city, floors, and visibility beside CGAL.

Needs scikit-fmm, g++ and Debian's libcgal-dev. `--scale 1 --cell-size 20 --eyes 20` is a quick try.
"""

import ctypes
import pathlib
import subprocess
from functools import partial

import numpy as np
import shapely
from detour import pointer
from maps import source
from timing import race, run, table

from navmesh import NavMesh
from navmesh.mesh.outline import outline_of

HERE = pathlib.Path(__file__).parent
TEN_MINUTES = 800  # metres


def middle_of(mesh, bounds):
    """A point near the middle of some bounds that is in no courtyard."""
    points = mesh.random_points(20_000, seed=0)
    parts = mesh.component(points)
    points = points[parts == np.bincount(parts).argmax()]
    return points[np.hypot(*(points - np.reshape(bounds, (2, 2)).mean(axis=0)).T).argmin()]


def field(args):
    import skfmm

    mesh, size = source(args.data, "helsinki")(), args.cell_size
    start = middle_of(mesh, mesh.bounds)
    ours = mesh.distance_field(start, size)
    x, y = ours.cell_at(start)
    level = np.ma.masked_array(np.ones(ours.shape), np.isnan(ours.values))
    level[y, x] = 0
    exact = partial(mesh.distance_field, ours.center_of((x, y)), size, snap=size)
    jobs = {"navmesh": exact, "scikit-fmm": partial(skfmm.distance, level, dx=size)}
    times, truth = race(jobs, args.rounds), exact().values
    theirs = np.ma.filled(jobs["scikit-fmm"](), np.nan)
    both = np.isfinite(truth) & np.isfinite(theirs) & (truth > size)
    errors = {
        "navmesh": "none",
        "scikit-fmm": f"{np.abs(theirs[both] / truth[both] - 1).mean():.2%}",
    }
    rows = [
        [name, took / 1e3, took / times["scikit-fmm"], errors[name]] for name, took in times.items()
    ]
    table(
        f"A field of {ours.shape[1]} x {ours.shape[0]} cells",
        ["method", "ms", "ratio", "mean error"],
        rows,
    )


def isochrone(args):
    build = source(args.data, "helsinki")
    small, (boundary, buildings) = build(), build.args
    low, high = np.reshape(boundary.bounds, (2, 2))
    shifts = (np.indices((args.scale,) * 2).reshape(2, -1).T - args.scale // 2) * (high - low)
    copies = [shapely.transform(buildings, partial(np.add, shift)) for shift in shifts]
    large = NavMesh.from_shapes(shapely.box(*(low + shifts[0]), *(high + shifts[-1])), copies)
    start, meshes = (
        middle_of(small, boundary.bounds),
        {"helsinki": small, f"{len(shifts)} copies": large},
    )
    jobs = {name: partial(mesh.isochrone, start, TEN_MINUTES) for name, mesh in meshes.items()}
    times = race(jobs, args.rounds)
    rows = [
        [name, len(meshes[name].polygons), jobs[name]().area / 1e6, took / 1e3]
        for name, took in times.items()
    ]
    table("A ten-minute isochrone", ["map", "polygons", "km²", "ms"], rows)


def floors(args):
    """One storey of rooms as a flat map, and as the top of buildings that are walked from below."""
    x, y = 10 * np.indices((10, 6)).reshape(2, -1) + 3
    plan, rows = (shapely.box(0, 0, 103, 63), shapely.box(x, y, x + 7, y + 7)), []
    for storeys in 1, 5, 50:
        stairs = [
            [(x, 0, z), (x + 6, 0, z + 3), (x + 6, 2, z + 3), (x, 2, z)]
            for z in range(0, 3 * storeys - 3, 3)
            for x in (13, 83)
        ]
        mesh, start, top = NavMesh.from_shapes(*plan), (1, 1), {}
        if stairs:
            mesh = NavMesh.from_floors({3 * k: plan for k in range(storeys)}, stairs)
            start, top = (1, 1, 0), {"floor": 3 * storeys - 3}
        values = mesh.distance_field(start, 1, **top).values
        jobs = {
            "field": partial(mesh.distance_field, start, 0.1, **top),
            "isochrone": partial(mesh.isochrone, start, np.nanmedian(values), **top),
            "rasterize": partial(mesh.rasterize, 0.1, **top),
        }
        times = [took / 1e3 for took in race(jobs, args.rounds).values()]
        rows.append([storeys if stairs else "flat map", len(mesh.polygons), *times])
    head = ["storeys", "polygons", "field, ms", "isochrone, ms", "rasterize, ms"]
    table("The top floor, in 1030 x 630 cells", head, rows)


def cgal():
    built, code = HERE / "build" / "cgal_visibility.so", HERE / "cgal_visibility.cpp"
    built.parent.mkdir(exist_ok=True)
    if not built.exists() or built.stat().st_mtime < code.stat().st_mtime:
        flags = ["-O3", "-DNDEBUG", "-std=c++17", "-frounding-math", "-shared", "-fPIC"]
        subprocess.run(["g++", *flags, code, "-lgmp", "-lmpfr", "-o", built], check=True)
    library = ctypes.CDLL(str(built))
    library.build.restype = ctypes.c_void_p
    return library


def _scene(library, walls, eyes):
    return ctypes.c_void_p(library.build(pointer(walls), len(walls), pointer(eyes), len(eyes)))


def visibility(args):
    library, rows = cgal(), []
    for name in "helsinki", "aegean", "city":
        mesh = source(args.data, name)()
        eyes, areas = mesh.random_points(args.eyes, seed=0), np.zeros(args.eyes)
        walls = np.ascontiguousarray(outline_of(mesh._snapshot.agent_mesh.mesh).edges())
        library.look(_scene(library, walls, eyes), pointer(areas))
        # With its inexact kernel CGAL gives up on some eyes, so both are timed on the others.
        failed, eyes = np.isnan(areas).sum(), eyes[~np.isnan(areas)]
        scene, areas = _scene(library, walls, eyes), np.zeros(len(eyes))
        jobs = {
            "navmesh": partial(mesh.visible_from, eyes),
            "CGAL": partial(library.look, scene, pointer(areas)),
        }
        ours, theirs = (took / len(eyes) for took in race(jobs, args.rounds).values())
        gap = np.nanmax(np.abs(shapely.area(jobs["navmesh"]()) / areas - 1))
        rows.append([name, ours, theirs, theirs / ours, f"{gap:.0e}", failed])
    table(
        "Visibility polygons",
        ["map", "navmesh, µs", "CGAL, µs", "lead", "areas differ by", "CGAL failed on"],
        rows,
    )


if __name__ == "__main__":
    run(
        [field, isochrone, floors, visibility],
        cell_size={"type": float, "default": 1.0},
        scale={"type": int, "default": 10, "help": "copies of the city along each side"},
        eyes={"type": int, "default": 5000},
    )
