"""The grid figures, beside the Python peers that are installed.

    python benchmarks/grids.py [section ...] [--data FOLDER] [--rounds N] [--queries N]

Contenders take turns, and each figure is the best of its rounds, on one thread.
"""

import importlib.util
import pathlib
import runpy
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import shapely
from scipy import ndimage
from timing import ROOT, Job, new_process, race, run, table

import navmesh
from navmesh import Grid

MAPS = ["brc202d", "Aftershock", "Aurora"]
HARD_MAPS = ["maze512-4-0", "random512-25-0"]
METHODS: dict[str, dict[str, Any]] = {
    "default (jps)": {},
    "astar": {"method": "astar"},
    "astar, 4 directions": {"method": "astar", "diagonal": False},
    "dijkstra": {"method": "dijkstra"},
    "hierarchical": {"method": "hierarchical"},
    "best-first": {"method": "best-first"},
    "bstar": {"method": "bstar"},
    "bstar, straightened": {"method": "bstar", "straighten": True},
    "theta": {"method": "theta"},
}


def load(data: pathlib.Path, name: str, most: int | None) -> tuple[Any, Any]:
    """A Moving AI map, and rows of start, goal and length spread evenly from long to short."""
    source = data / "movingai" / f"{name}.map"
    walkable = np.array([[c in ".GS" for c in row] for row in source.read_text().split()[7:]])
    rows = np.loadtxt(f"{source}.scen", skiprows=1, usecols=range(4, 9))
    rows = rows[np.argsort(-rows[:, 4], kind="stable")]
    return walkable, rows[:: -(-len(rows) // (most or len(rows)))]


def ours(grid: Grid, rows: Any, **options: Any) -> Job:
    """One `find_path` call for each row."""
    ends = [((a, b), (c, d)) for a, b, c, d in (rows[:, :4] + 0.5).tolist()]
    find = partial(grid.find_path, **options)

    def job() -> None:
        for start, goal in ends:
            find(start, goal)

    return job


def _pyastar2d(costs: Any) -> Callable[..., Any]:
    import pyastar2d

    weights = np.where(costs > 0, costs, np.inf).astype(np.float32)
    return lambda a, b, c, d: pyastar2d.astar_path(weights, (b, a), (d, c), allow_diagonal=True)


def _tcod(walkable: Any) -> Callable[..., Any]:
    import tcod.path

    return tcod.path.AStar(np.ascontiguousarray(walkable.T, np.int8), diagonal=2**0.5).get_path


def _w9_pathfinding(walkable: Any) -> Callable[..., Any]:
    from w9_pathfinding import envs, pf

    grid = envs.Grid(np.where(walkable, 1, -1).tolist())
    grid.diagonal_movement = envs.DiagonalMovement.only_when_no_obstacle
    grid.diagonal_movement_cost_multiplier = 2**0.5
    finder = pf.AStar(grid)
    return lambda a, b, c, d: finder.find_path((a, b), (c, d))


def _pathfinding(walkable: Any) -> Callable[..., Any]:
    from pathfinding.core import diagonal_movement, grid
    from pathfinding.finder.a_star import AStarFinder

    cells = grid.Grid(matrix=walkable.astype(int).tolist())
    finder = AStarFinder(diagonal_movement=diagonal_movement.DiagonalMovement.only_when_no_obstacle)
    return lambda a, b, c, d: finder.find_path(cells.node(a, b), cells.node(c, d), cells)


PEERS = {make.__name__[1:]: make for make in (_pyastar2d, _tcod, _w9_pathfinding, _pathfinding)}


def peer(name: str, cells: Any, rows: Any) -> Job:
    """As `ours`, for a peer."""
    find, ends = PEERS[name](cells), rows[:, :4].astype(int).tolist()
    return lambda: [find(*row) is None for row in ends]


def peers(args: Any) -> None:
    """Single calls and batches against the peers."""
    names = [name for name in PEERS if importlib.util.find_spec(name)]
    columns = []
    for name in MAPS:
        walkable, rows = load(args.data, name, args.queries)
        grid, ends = Grid(walkable), (rows[:, :2] + 0.5, rows[:, 2:4] + 0.5)
        jobs = {
            "navmesh, default": ours(grid, rows),
            "navmesh, default, `find_paths`": partial(grid.find_paths, *ends),
            "navmesh, astar": ours(grid, rows, method="astar"),
        }
        jobs |= {other: peer(other, walkable, rows) for other in names if other != "pathfinding"}
        times = {key: value / len(rows) for key, value in race(jobs, args.rounds).items()}
        if "pathfinding" in names:  # pure Python: a sample will do
            few = rows[len(rows) // 20 :: max(len(rows) // 10, 1)]
            times["pathfinding"] = race({"": peer("pathfinding", walkable, few)}, 1)[""] / len(few)
        base = times.get("pyastar2d", np.nan)
        columns.append({key: f"{t:,.0f} ({t / base:.3g})" for key, t in times.items()})
    lines = ([key, *(column[key] for column in columns)] for key in columns[0])
    table("Microseconds a query (and as a share of pyastar2d's)", ["", *MAPS], lines)


def costs(args: Any) -> None:
    """A* against pyastar2d: a random cost from 1 to 5 in each cell, or patches of mud at 3."""
    lines = []
    for name in MAPS if importlib.util.find_spec("pyastar2d") else []:
        walkable, rows = load(args.data, name, args.queries // 4)
        noise = np.random.default_rng(0).uniform(1, 5, walkable.shape)
        mud = np.where(ndimage.gaussian_filter(noise, 8) > 3.04, 3.0, 1.0)
        for kind, prices in ("random", walkable * noise), ("mud", walkable * mud):
            jobs = {"ours": ours(Grid(walkable, costs=prices), rows)}
            own, other = race(
                jobs | {"peer": peer("pyastar2d", prices, rows)}, args.rounds
            ).values()
            lines.append([name, kind, own / len(rows), other / len(rows), other / own])
    head = ["map", "costs", "navmesh", "pyastar2d", "speed-up"]
    table("With costs, microseconds a query", head, lines)


def methods(args: Any) -> None:
    """Every method on the real maps."""
    columns, longest = [], []
    for name in MAPS + HARD_MAPS:
        walkable, rows = load(args.data, name, args.queries)
        grid, rows = Grid(walkable), rows[rows[:, 4] > 0]
        ends = rows[:, :2] + 0.5, rows[:, 2:4] + 0.5
        jobs = {key: ours(grid, rows, **options) for key, options in METHODS.items()}
        times = race(jobs | {"reachable": partial(_reach_each, grid, *ends)}, args.rounds)
        cells = {key: f"{value / len(rows):,.0f}" for key, value in times.items()}
        for key, options in METHODS.items():
            cells[key] += f" ({np.mean(grid.distances(*ends, **options) / rows[:, 4]):.3f})"
        columns.append(cells)
        top = rows[: len(rows) // 10]
        pair = {key: ours(grid, top, method=key) for key in ("astar", "hierarchical")}
        exact, rough = race(pair, args.rounds).values()
        longest.append([name, exact / len(top), rough / len(top), exact / rough])
    lines = ([key, *(column[key] for column in columns)] for key in columns[0])
    title = "Microseconds a query (and mean length over the published one)"
    table(title, ["method", *MAPS, *HARD_MAPS], lines)
    head = ["map", "astar, µs", "hierarchical, µs", "speed-up"]
    table("The longest tenth of the queries", head, longest)


def _reach_each(grid: Grid, starts: Any, goals: Any) -> None:
    for start, goal in zip(starts.tolist(), goals.tolist(), strict=True):
        grid.reachable(start, goal)


def scenes(args: Any) -> None:
    """B* in its inventor's four scenes."""
    example = runpy.run_path(str(ROOT / "examples" / "bstar_scenes.py"))
    start, goal, repeats = example["START"], example["GOAL"], 300
    rows = np.tile(np.r_[start, goal] - 0.5, (repeats, 1))
    keys = ["bstar", "bstar, straightened", "dijkstra", "astar, 4 directions", "astar"]
    lines = []
    for name, walkable in example["scenes"]().items():
        grid, starts = Grid(walkable), [start] * repeats
        single = race({key: ours(grid, rows, **METHODS[key]) for key in keys}, args.rounds)
        batches = {
            key: partial(grid.distances, np.array(starts), goal, **METHODS[key]) for key in keys
        }
        batch = race(batches, args.rounds)
        for key in keys:
            trace = grid.trace(start, goal, **METHODS[key])
            length = f"{trace.path.length:.1f}" if trace.path else "none"
            times = [
                f"{t[key] / repeats:.2f} ({t[key] / t['bstar']:.1f}x)" for t in (single, batch)
            ]
            lines.append([name, key, trace.expanded, length, *times])
    head = ["scene", "method", "expanded", "length", "one call, µs", "in a batch, µs"]
    table("The four scenes (and time over that of B*)", head, lines)


def scale(args: Any) -> None:
    """Work that should not depend on the grid's size, and work that does."""
    jobs: dict[str, Job] = {}
    for size in (64, 4096):
        walkable = np.ones((size, size), bool)
        middle = size // 2
        walkable[middle - 1 : middle + 2, middle + 5] = False
        grid = Grid(walkable)
        rows = np.tile([middle, middle, middle + 10, middle], (1000, 1))
        jobs |= {f"{key}@{size}": ours(grid, rows, **options) for key, options in METHODS.items()}
        jobs[f"`set_walkable`, one cell@{size}"] = partial(_toggle, grid)
    times = race(jobs, 3 * args.rounds)
    keys = dict.fromkeys(key.split("@")[0] for key in times)
    lines = ([key, times[f"{key}@64"] / 1000, times[f"{key}@4096"] / 1000] for key in keys)
    table("Ten steps past a wall, microseconds", ["", "64 x 64", "4,096 x 4,096"], lines)

    discs = shapely.buffer(shapely.points(np.random.default_rng(0).uniform(0, 4096, (2000, 2))), 20)
    mesh = navmesh.NavMesh.from_shapes(shapely.box(0, 0, 4096, 4096), discs)
    cells = mesh.rasterize(1).walkable
    first = partial(_first_query, cells, np.argwhere(cells)[0, ::-1] + 0.5)
    jobs = {
        "`rasterize`, 2,000 discs": partial(mesh.rasterize, 1),
        "`Grid(...)`": partial(Grid, cells),
    }
    jobs |= {
        f"`Grid(...)` and a first `{m}` query": partial(first, m) for m in ("jps", "hierarchical")
    }
    lines = ([key, value / 1000] for key, value in race(jobs, args.rounds).items())
    table("Building 4,096 x 4,096 cells", ["", "milliseconds"], lines)


def _toggle(grid: Grid) -> None:
    for turn in range(1000):
        grid.set_walkable((3, 3), turn % 2 == 1)


def _first_query(cells: Any, point: Any, method: str) -> None:
    Grid(cells).find_path(point, point, method=method)


def startup(args: Any) -> None:
    """A new process, from its start to its first path."""
    lines = []
    for method in ("auto", "astar", "bstar", "hierarchical"):
        code = (
            f"import navmesh; navmesh.Grid([[1, 1]]).find_path((0, 0), (2, 0), method={method!r})"
        )
        lines.append([method, *new_process(code, args.rounds)])
    table("A new process's first path, seconds", ["method", "compiling", "cached"], lines)


def lengths(args: Any) -> None:
    """Every published length, by each optimal method."""
    lines, optimal = [], ["jps", "astar", "dijkstra"]
    for source in sorted((args.data / "movingai").glob("*.map")):
        walkable, rows = load(args.data, source.stem, None)
        find = partial(Grid(walkable).distances, rows[:, :2] + 0.5, rows[:, 2:4] + 0.5)
        errors = [np.abs(find(method=method) - rows[:, 4]).max() for method in optimal]
        lines.append([source.stem, len(rows), *(f"{error:.4f}" for error in errors)])
    table("Largest difference from a published length", ["map", "queries", *optimal], lines)


if __name__ == "__main__":
    run(
        [peers, costs, methods, scenes, scale, startup, lengths],
        queries={"type": int, "default": 200, "help": "for each map, at most"},
    )
