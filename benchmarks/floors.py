"""Surfaces beside Detour, and how buildings grow.

python benchmarks/floors.py [section ...]
"""

from functools import partial
from typing import Any

import numpy as np
import shapely
from detour import Detour
from meshes import too_long
from timing import new_process, once, race, race_unseen, run, table

from navmesh import NavMesh
from navmesh.formats.models import read_model

SURFACES = "ParkingLot", "Library", "as_oilrig", "NavTest", "Tower"


def _surface(args: Any, name: str) -> tuple[Any, Any, Any]:
    """What builds a surface with z up, and its queries: the published ones, where there are any."""
    file = args.data / "surfaces" / f"{name}.obj"
    vertices, faces = read_model(file)
    build = partial(NavMesh.from_surface, vertices[:, [0, 2, 1]], faces)
    if not file.with_suffix(".csv").exists():
        return build, *build().random_points(1000, seed=0).reshape(2, -1, 3)
    rows = np.loadtxt(file.with_suffix(".csv"), delimiter=",", skiprows=1)
    return build, rows[:, [0, 2, 1]], rows[:, [3, 5, 4]]


def _against_detour(args: Any, name: str) -> dict[str, Any]:
    build, starts, goals = _surface(args, name)
    meshes, prepared = [build()], build().prepare(progress=False)
    peer, helped = Detour(meshes[0], build), Detour(meshes[0], build, keeps_triangles=False)

    def make(starts: Any, goals: Any) -> dict[str, Any]:
        pairs = list(zip(starts.tolist(), goals.tolist(), strict=True))
        return {
            "Detour": peer.job("paths", starts, goals),
            "Detour, remeshed": helped.job("paths", starts, goals),
            "exact": lambda: meshes[0].find_paths(starts, goals).costs,
            "exact, with heights": lambda: meshes[1].find_paths(starts, goals).lengths,
            "prepared": lambda: prepared.distances(starts, goals),
            "prepared paths": lambda: prepared.find_paths(starts, goals).costs,
            "single calls": lambda: [prepared.find_path(*pair) for pair in pairs],
        }

    def renew() -> None:
        meshes[:] = build(), build()

    row = race_unseen(make, renew, starts, goals, args.rounds)[1]
    jobs = make(starts, goals)
    row["excess"] = too_long(jobs["Detour"](), jobs["exact"]())  # type: ignore[assignment]
    return row | {"build": race({"": build}, args.rounds)[""] / 1e3}


def detour(args: Any) -> None:
    """Queries beside Detour's."""
    rows = {name: _against_detour(args, name) for name in SURFACES}
    jobs = [
        "Detour",
        "Detour, remeshed",
        "exact",
        "exact, with heights",
        "prepared",
        "prepared paths",
        "single calls",
    ]
    table(
        "Microseconds a query",
        ["surface", *jobs],
        ([n, *map(r.get, jobs)] for n, r in rows.items()),
    )
    table(
        "Speed, as a multiple of Detour's",
        ["surface", *jobs[2:6], "Detour too long", "build, ms"],
        (
            [name, *(r["Detour"] / r[job] for job in jobs[2:6]), r["excess"], r["build"]]
            for name, r in rows.items()
        ),
    )


def offices(storeys: int) -> NavMesh:
    """Storeys of 60 by 40 m, each with its own furniture, and a stair at each end."""
    rng, floors, stairs = np.random.default_rng(0), {}, []
    for z in range(0, 3 * storeys, 3):
        x, y = rng.uniform((8, 2), (50, 36), (60, 2)).T
        floors[z] = shapely.box(0, 0, 60, 40), shapely.box(x, y, x + 2, y + 1)
        for x in (2, 56) if z else ():
            stairs.append([(x, 10, z - 3), (x + 2, 10, z - 3), (x + 2, 16, z), (x, 16, z)])
    return NavMesh.from_floors(floors, stairs)


def _building(args: Any, storeys: int) -> list[float]:
    built = race({"": partial(offices, storeys)}, args.rounds)[""] / 1e3
    mesh = offices(storeys)
    starts, goals = mesh.random_points(2000, seed=0).reshape(2, -1, 3)
    jobs = {"locate": partial(mesh.locate, starts), "path": partial(mesh.find_paths, starts, goals)}
    radius = once(partial(mesh.find_path, (1, 1, 0), (1, 1, 3), radius=0.3))

    def edit() -> None:
        handle = mesh.add_obstacle(shapely.box(5, 5, 6, 6), floor=3)
        mesh.find_path((1, 1, 3), (7, 7, 3))
        mesh.remove_obstacle(handle)
        mesh.find_path((1, 1, 3), (7, 7, 3))

    each = [took / len(starts) for took in race(jobs, args.rounds).values()]
    return [built, 1e3 * radius, race({"": edit}, args.rounds)[""] / 2e3, *each]


def storeys(args: Any) -> None:
    """Ten times the storeys."""
    _building(args, 2)  # loads the kernels
    low, high = _building(args, 5), _building(args, 50)
    names = "build, ms", "first query with a radius, ms", "an edit and a query, ms", "locate, µs"
    rows = zip([*names, "path, µs"], low, high, strict=True)
    table("Storeys", ["", "5", "50", "growth"], ([name, a, b, b / a] for name, a, b in rows))


def startup(args: Any) -> None:
    """The first path in a new process."""
    code = (
        "import navmesh, shapely; plan = shapely.box(0, 0, 9, 9);"
        "stair = [(2, 0, 0), (6, 0, 3), (6, 2, 3), (2, 2, 0)];"
        "navmesh.NavMesh.from_floors({0: plan, 3: plan}, [stair]).find_path((1, 5, 0), (1, 5, 3))"
    )
    table("The first path, seconds", ["compiling", "after"], [new_process(code, args.rounds)])


if __name__ == "__main__":
    run([detour, storeys, startup])
