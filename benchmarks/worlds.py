"""Radii, edits, areas, links and the calls of a game loop, on a small and a large map.

    python benchmarks/worlds.py [section ...] [--maps NAME ...]

Contenders take turns, and each figure is the best of its rounds, on one thread.
"""

import itertools
from collections.abc import Callable
from functools import partial
from typing import Any

import maps
import numpy as np
import shapely
from detour import Detour
from timing import once, race, race_unseen, run, table

import navmesh
from navmesh import NavMesh

RADIUS = 0.45  # of a cell: the narrowest corridors stay open
RADII = RADIUS, 0.7, 1.0


def _by_map(args: Any, title: str, measure: Callable[..., dict[str, float]]) -> None:
    """A table with a column for each map."""
    columns = []
    for name in args.maps:
        build, starts, goals, _ = maps.load(args.data, name)
        columns.append(measure(args, build, starts, goals))
    _by_column(title, dict(zip(args.maps, columns, strict=True)))


def _by_column(title: str, columns: dict[str, dict[str, float]]) -> None:
    rows = next(iter(columns.values()))
    table(title, ["", *columns], ([row, *(c[row] for c in columns.values())] for row in rows))


def _each(args: Any, jobs: dict[str, Any], count: int) -> dict[str, float]:
    return {name: total / count for name, total in race(jobs, args.rounds).items()}


def _discs(mesh: NavMesh, count: int, radius: float) -> Any:
    return shapely.buffer(shapely.points(mesh.random_points(count, seed=1)), radius, quad_segs=2)


def _queries(args: Any, build: Any, starts: Any, goals: Any) -> dict[str, float]:
    meshes, peer = {}, Detour(build())

    def renew() -> None:
        meshes.update((name, build()) for name in ("plain", "priced", "linked", "edited"))
        plain, side = meshes["plain"], np.ptp(meshes["plain"].vertices, axis=0).max()
        meshes["priced"].add_area("mud", _discs(plain, 10, side / 20), cost=3)
        for a, b in plain.random_points(20, seed=2).reshape(-1, 2, 2):
            meshes["linked"].add_link(a, b, cost=side / 20)
        for crate in _discs(plain, 20, 1):
            meshes["edited"].add_obstacle(crate)

    def make(starts: Any, goals: Any) -> dict[str, Any]:
        def paths(name: str, **options: Any) -> Any:
            return partial(meshes[name].find_paths, starts, goals, outside="skip", **options)

        return {
            "plain": paths("plain"),
            f"radius {RADIUS}": paths("plain", radius=RADIUS),
            "20 added obstacles": paths("edited"),
            "10 patches of mud, avoided": paths("priced", avoid="mud"),
            "10 patches of mud, at cost 3": paths("priced"),
            'the same with `method="funnel"`': paths("priced", method="funnel"),
            "10 teleporters": paths("linked"),
            "Detour, plain": peer.job("paths", starts, goals),
        }

    return race_unseen(make, renew, starts, goals, args.rounds)[1]


def queries(args: Any) -> None:
    """Paths with each feature in use."""
    _by_map(args, "Microseconds a path", _queries)


def _changes(args: Any, build: Any, starts: Any, _goals: Any) -> dict[str, float]:
    mesh = build()
    crates, (a, b) = _discs(mesh, 20, 1), mesh.random_points(2, seed=3)
    mesh.add_obstacle(_discs(mesh, 21, 1)[-1])  # or else a removal just drops all edits

    def edit(then: Callable[[], Any]) -> None:
        for crate in crates:
            handle = mesh.add_obstacle(crate)
            then()
            mesh.remove_obstacle(handle)
            then()

    def areas() -> None:
        for crate in crates:
            mesh.add_area("mud", crate, cost=2)
            mesh.locate(a)
            mesh.remove_area("mud")
            mesh.locate(a)

    jobs = {
        "adding or removing an obstacle": partial(edit, lambda: None),
        "the same, and the next query": partial(edit, partial(mesh.find_path, a, a)),
        "adding or removing an area, and the next query": areas,
        "adding or removing a link": lambda: [
            mesh.remove_link(mesh.add_link(a, b)) for _ in crates
        ],
    }
    found = {"building": race({"": build}, args.rounds)[""] / 1e3}
    found |= _each(args, jobs, 2000 * len(crates))
    for radius in (RADIUS, 2):
        first = (once(partial(build().locate, a, radius=radius)) for _ in range(args.rounds))
        found[f"the first query with radius {radius}"] = 1e3 * min(first)
    return found


def changes(args: Any) -> None:
    """Edits and new radii, beside a whole build."""
    _by_map(args, "Milliseconds a change", _changes)


def _game_maps(args: Any) -> dict[str, Callable[..., NavMesh]]:
    cells = navmesh.load_grid(args.data / "movingai" / "Aftershock.map").walkable
    return {
        "town": partial(NavMesh.from_shapes, *maps.city(15)),
        "Aftershock": partial(NavMesh.from_grid, cells),
        "ten Aftershocks": partial(NavMesh.from_grid, np.tile(cells, (2, 5))),
    }


def _ticks(args: Any, build: Any) -> dict[str, float]:
    mesh = build()
    spots = mesh.random_points(200, seed=1, radius=3)
    here, teams, count = spots[0], [f"door {k}" for k in range(6)], 5
    spots = spots[np.hypot(*(spots - here).T) > 6]
    for name, spot in zip(teams, spots, strict=False):
        mesh.add_area(name, [spot - 1, spot + 1])
    crates = itertools.cycle(shapely.box(*(spots[6:] - 1).T, *(spots[6:] + 1).T))
    handles = [mesh.add_obstacle(next(crates))]

    trips = itertools.cycle(mesh.random_points(2000, seed=2, radius=3).reshape(-1, 2, 2))

    def tick(radii: Any, avoids: Any, *, moves: bool = True, meets: bool = False) -> None:
        for _ in range(count):
            if moves:
                mesh.remove_obstacle(handles.pop())
                handles.append(mesh.add_obstacle(crate := next(crates)))
            for radius, avoid in itertools.product(radii, avoids):
                start, goal = next(trips)
                if meets:  # from one corner of the crate to the other
                    start, goal = np.reshape(crate.bounds, (2, 2)) + [[-0.8], [0.8]]
                mesh.find_path(start, goal, snap=3, radius=radius, avoid=avoid)

    def previews(rows: int) -> None:
        for _ in range(count):
            mesh.would_block(next(crates), spots[:rows], here, radius=RADIUS)

    jobs = {
        "a moved crate, and a query with a radius": partial(tick, RADII[:1], [()]),
        "the same, for three radii and two teams": partial(tick, RADII, teams[:2]),
        "the same, with the crate in the way of all six": partial(
            tick, RADII, teams[:2], meets=True
        ),
        "three radii and two teams, with no edit": partial(tick, RADII, teams[:2], moves=False),
        "three radii and six teams, with no edit": partial(tick, RADII, teams, moves=False),
        "`would_block`, one pair": partial(previews, 1),
        "`would_block`, 100 pairs": partial(previews, 100),
    }
    builds = {"building": build, "building with a radius": partial(build, agent_radius=RADIUS)}
    found = {name: once(job) * 1e3 for name, job in builds.items()}
    for name, job in jobs.items():  # not in turns, or each would pay for the edits of another
        found |= _each(args, {name: job}, 1000 * count)
    # Now and then the crate is in a query's way, so these need the mean of many ticks.
    for name in list(jobs)[:2]:
        found[name] = sum(once(jobs[name]) for _ in range(40)) * 1e3 / (40 * count)
    return found


def ticks(args: Any) -> None:
    """A frame of a game with several kinds of agent, and previews."""
    columns = {name: _ticks(args, build) for name, build in _game_maps(args).items()}
    _by_column("Milliseconds a tick", columns)


def _scan(args: Any, count: int) -> dict[str, float]:
    boundary, houses = maps.city(15)
    angles = np.linspace(0, 6, count)
    ranges = 8 + np.random.default_rng(0).normal(0, 0.03, count)
    points = shapely.points(70 + ranges * np.cos(angles), 70 + ranges * np.sin(angles))

    def rebuild() -> None:
        NavMesh.from_shapes(boundary, [*houses, *points], agent_radius=RADIUS).locate((1, 1))

    mesh = NavMesh.from_shapes(boundary, houses, agent_radius=RADIUS)

    def add(shapes: Any) -> None:
        handles = [mesh.add_obstacle(shape) for shape in shapes]
        mesh.locate((1, 1))
        for handle in handles:
            mesh.remove_obstacle(handle)
        mesh.locate((1, 1))

    jobs = {
        "rebuilding everything": rebuild,
        "adding and removing it in one call": partial(add, [shapely.multipoints(points)]),
        "the same, a call for each point": partial(add, points),
    }
    return _each(args, jobs, 1000)


def scans(args: Any) -> None:
    """The points of a laser scan as obstacles in the town, at a radius."""
    columns = {f"{count:,} points": _scan(args, count) for count in (600, 6000)}
    _by_column("Milliseconds a scan", columns)


def _loop(args: Any, build: Any, starts: Any, goals: Any) -> dict[str, float]:
    mesh, count = build(), len(starts)
    detour, steps = Detour(mesh), starts + np.random.default_rng(0).uniform(-2, 2, starts.shape)
    paths = mesh.find_paths(starts, goals)
    pairs = {
        "part_way": (partial(mesh.find_paths, starts, goals, max_expansions=32), goals),
        "locate": (partial(mesh.locate, starts), goals),
        "raycast": (partial(mesh.raycast, starts, goals), goals),
        "move_along": (partial(mesh.move_along, starts, steps), steps),
        "wall_distance": (partial(mesh.wall_distance, starts), goals),
        "random_points": (partial(mesh.random_points, count), goals),
    }
    jobs = {}
    for name, (ours, ends) in pairs.items():
        label = "`max_expansions=32`" if name == "part_way" else f"`{name}`"
        jobs |= {label: ours, f"Detour {label}": detour.job(name, starts, ends)}
    jobs["`is_clear`"] = partial(mesh.is_clear, paths)
    jobs["`position_at`"] = partial(paths.position_at, 10)
    found: dict[str, Any] = _each(args, jobs, count)
    for label in [name for name in found if f"Detour {name}" in found]:
        found[label] = f"{found[label]:.2f} ({found.pop(f'Detour {label}'):.2f})"
    some = [path for path in paths[:: count // 50] if path]
    singly = {
        "`smooth`, one path": lambda: [mesh.smooth(path) for path in some],
        "`poses`, one path": lambda: [path.poses(1) for path in some],
    }
    return found | _each(args, singly, len(some))


def loop(args: Any) -> None:
    """What a game calls for every agent."""
    _by_map(args, "Microseconds an agent, in a batch (and Detour's)", _loop)


if __name__ == "__main__":
    run(
        [queries, changes, ticks, scans, loop],
        maps={"nargs": "+", "default": ["den312d", "helsinki", "Aurora"]},
    )
