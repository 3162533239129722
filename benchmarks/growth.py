"""How the time to build and to prepare grows on regular maps, at ten times the obstacles.

python benchmarks/growth.py [section ...] [--rounds N]
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import maps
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


if __name__ == "__main__":
    run([preparing, building])
