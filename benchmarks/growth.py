"""How the time to search, build and prepare grows on regular maps, at ten times the obstacles.

python benchmarks/growth.py [section ...] [--rounds N]
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import maps
import shapely
from timing import once, race, run, table

from navmesh import NavMesh

REGULAR = {
    "thin pillars": (maps.pillars, 49, 484),
    "round pillars": (maps.round_pillars, 49, 484),
    "car park": (maps.car_park, 50, 500),
    "shelves": (maps.shelves, 50, 500),
    "a row of boxes": (maps.row_of_boxes, 50, 500),
    "a long row of boxes": (maps.row_of_boxes, 500, 5000),
}


def _prepared(shapes: Any, rounds: int) -> list[float]:
    """Milliseconds to prepare, the megabytes that it adds, and how much quicker queries are."""
    plain, *meshes = (NavMesh.from_shapes(*shapes) for _ in range(rounds + 1))
    took = min(once(partial(mesh.prepare, progress=False)) for mesh in meshes)
    added = meshes[0].nbytes - plain.nbytes  # before queries make either grow
    ends = plain.random_points(2000, seed=0).reshape(2, -1, 2)
    jobs = {"plain": partial(plain.distances, *ends), "index": partial(meshes[0].distances, *ends)}
    before, after = race(jobs, rounds).values()
    return [1e3 * took, added / 1e6, before / after]


def preparing(args: Any) -> None:
    """`prepare`, and what it gains."""
    _prepared(maps.car_park(50), 1)  # compiles
    lines = []
    for name, (make, few, many) in REGULAR.items():
        small, large = (_prepared(make(count), args.rounds) for count in (few, many))
        pairs = [value for pair in zip(small, large, strict=True) for value in pair]
        lines.append([name, f"{few:,} to {many:,}", large[0] / small[0], *pairs])
    figures = ("ms", "MB", "gain of a query")
    head = [f"{figure}, {size}" for figure in figures for size in ("few", "many")]
    table("Preparing", ["map", "obstacles", "growth", *head], lines)


def _built(make: Callable[[int], Any], count: int, rounds: int) -> list[float]:
    """Milliseconds to build, megabytes, and microseconds to locate a point."""
    build = partial(NavMesh.from_shapes, *make(count))
    mesh = build()
    locate = partial(mesh.locate, mesh.random_points(1000, seed=0))
    built, located = race({"build": build, "locate": locate}, rounds).values()
    return [built / 1e3, mesh.nbytes / 1e6, located / 1000]


def building(args: Any) -> None:
    """Long slanted shelves, beside upright ones."""
    lines = []
    for name, make in ("slanted shelves", maps.slanted_shelves), ("shelves", maps.shelves):
        small, large = (_built(make, count, args.rounds) for count in (500, 5000))
        pairs = [value for pair in zip(small, large, strict=True) for value in pair]
        lines.append([name, large[0] / small[0], *pairs])
    figures = ("ms", "MB", "µs to locate")
    head = [f"{figure}, {count}" for figure in figures for count in ("500", "5,000")]
    table("Building", ["map", "growth", *head], lines)


def _round_a_disc(vertices: int) -> Any:
    mesh = NavMesh.from_shapes(
        shapely.box(-2, -2, 2, 2), shapely.Point(0, 0).buffer(1, vertices // 4)
    )
    return partial(mesh.find_path, (-1.1, 0), (1.1, 0))


def _past_a_province(vertices: int) -> Any:
    province = shapely.box(22, 57, 24, 59).segmentize(8 / vertices)
    mesh = NavMesh.from_shapes(shapely.box(20, 55, 26, 61), province, crs=4326)
    return partial(mesh.find_path, (23, 56.9), (23.1, 59.1))


def _along_a_row(boxes: int) -> Any:
    mesh = NavMesh.from_shapes(*maps.row_of_boxes(boxes))
    return partial(mesh.find_path, (1, 5.5), (3 * boxes + 5, 5.4))


def _among_links(links: int, **options: Any) -> Any:
    boundary, houses = maps.city(15)
    mesh = NavMesh.from_shapes([boundary, shapely.box(160, 0, 170, 10)], houses)
    for a, b in mesh.random_points(2 * links, seed=0, reachable_from=(0, 0)).reshape(-1, 2, 2):
        mesh.add_link(a, b)
    return partial(mesh.find_path, (0, 0), (165, 5), **options)


def searching(args: Any) -> None:
    """The first path on a new mesh, where a search could take quadratic time."""
    cases = {
        "round a disc, by vertices": (_round_a_disc, 2000),
        "past a lon/lat rectangle, by vertices": (_past_a_province, 2000),
        "along a row of boxes": (_along_a_row, 500),
        "to a goal out of reach, by links": (_among_links, 200),
        "the same with `partial`": (partial(_among_links, partial=True), 200),
    }
    lines = []
    for name, (make, few) in cases.items():
        small, large = (
            1e3 * min(once(make(count)) for _ in range(args.rounds + 1))
            for count in (few, 10 * few)
        )
        lines.append([name, f"{few:,} to {10 * few:,}", large / small, small, large])
    table("One path", ["", "size", "growth", "ms, few", "ms, many"], lines)


if __name__ == "__main__":
    run([searching, preparing, building])
