"""The mesh figures, beside Detour and the Python peers.

    python benchmarks/meshes.py [section ...] [--peers PYTHON] [--chart OUT.png] [--maps NAME ...]

Contenders take turns, and each figure is the best of its rounds, on one thread.
"""

import json
import subprocess
import sys
import time
from functools import partial
from typing import Any

import maps
import numpy as np
import shapely
from detour import Detour, remeshed
from timing import ROOT, new_process, once, race, race_unseen, run, table

from navmesh import NavMesh, NavMeshError
from navmesh.core.arguments import NO_LIMIT
from navmesh.mesh.layout import as_shapely
from navmesh.mesh.query.places import places_of
from navmesh.results.answers import Answers
from navmesh.scene.query_context import context_for
from navmesh.search.query import Batch, route_rows

# Microseconds a query of Detour, Polyanya and EHL, with all three timed on one other machine.
RECORDED = {
    "brc202d": (90, 180, 3.8),
    "AR0500SR": (48, 31, 9.5),
    "Aftershock": (87, 77, 8.4),
    "Aurora": (631, 594, None),
    "helsinki": (38, 232, None),
    "aegean": (46, 381, None),
}


def too_long(lengths: Any, shortest: Any) -> str:
    """The mean and the worst excess of some routes, and how many were not found."""
    wanted = np.isfinite(shortest) & (shortest > 0)
    found = wanted & np.isfinite(lengths)
    excess = np.maximum(lengths[found] / shortest[found] - 1, 0)
    lost = (wanted & ~found).sum()
    return f"{excess.mean():.2%} ({excess.max():.0%})" + (f", {lost} lost" if lost else "")


def _against_detour(args: Any, name: str) -> dict[str, Any]:
    build, starts, goals, lengths = maps.load(args.data, name)
    mesh, prepared = build(), build()
    if name == args.maps[0]:
        build().prepare(progress=False)  # loads the kernels
    row = {"seconds": once(partial(prepared.prepare, progress=False))}
    row["MB"] = (prepared.nbytes - mesh.nbytes) / 1e6
    peer, meshes = Detour(mesh), [mesh]

    def make(starts: Any, goals: Any) -> dict[str, Any]:
        return {
            "Detour": peer.job("paths", starts, goals),
            "exact": lambda: meshes[0].find_paths(starts, goals).lengths,
            "funnel": lambda: meshes[0].find_paths(starts, goals, method="funnel").lengths,
            "prepared": lambda: prepared.distances(starts, goals),
            "prepared paths": lambda: prepared.find_paths(starts, goals).lengths,
        }

    jobs = make(starts, goals)
    shortest = jobs["exact"]() if lengths is None else lengths
    for exact in ("exact", "prepared", "prepared paths"):
        np.testing.assert_allclose(jobs[exact](), shortest, rtol=1e-6)
    row["excess"] = [too_long(jobs[job](), shortest) for job in ("Detour", "funnel", "exact")]
    first, times = race_unseen(make, lambda: meshes.insert(0, build()), starts, goals, args.rounds)
    return row | times | {"exact, new mesh": first["exact"]}


def _derived(name: str, row: dict[str, Any], peer: int, ours: str) -> Any:
    """Our speed over a recorded peer's, through the ratio of each to Detour."""
    recorded = RECORDED.get(name, [None] * 3)
    return recorded[peer] / recorded[0] * row["Detour"] / row[ours] if recorded[peer] else ""


def detour(args: Any) -> None:
    """Every method beside Detour."""
    rows = {name: _against_detour(args, name) for name in args.maps}
    jobs = ["Detour", "exact", "exact, new mesh", "funnel", "prepared", "prepared paths"]
    table("Microseconds a query", ["map", *jobs], ([n, *map(r.get, jobs)] for n, r in rows.items()))
    table(
        "Speed, as a multiple of the peer's",
        ["map", "exact : Detour", "exact : Polyanya (derived)", "funnel : Detour"]
        + ["prepared : Detour", "prepared : EHL (derived)"],
        (
            [name, r["Detour"] / r["exact"], _derived(name, r, 1, "exact")]
            + [r["Detour"] / r["funnel"], r["Detour"] / r["prepared"]]
            + [_derived(name, r, 2, "prepared")]
            for name, r in rows.items()
        ),
    )
    table(
        "How much too long routes are: mean (worst); and what the index costs",
        ["map", "Detour", "funnel", "exact", "prepare, s", "index, MB"],
        ([name, *r["excess"], r["seconds"], r["MB"]] for name, r in rows.items()),
    )
    if args.chart:
        _chart(rows, args.chart)


def _chart(rows: dict[str, Any], file: str) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(9, 3.2), layout="constrained")
    ax = figure.subplots()
    for k, job in enumerate(["exact", "funnel", "prepared"]):
        speeds = np.array([row["Detour"] / row[job] for row in rows.values()])
        bars = ax.bar(np.arange(len(rows)) + 0.28 * (k - 1), speeds - 1, 0.26, bottom=1, label=job)
        ax.bar_label(bars, [f"{s:.1f}" if s < 10 else f"{s:.0f}" for s in speeds], fontsize=7)
    ax.axhline(1, color="black", linewidth=0.8)
    ax.set(yscale="log", ylabel="speed (Detour = 1)", xticks=range(len(rows)), xticklabels=rows)
    ax.tick_params(axis="x", labelsize=8)
    ax.yaxis.set_major_formatter("{x:g}")
    ax.use_sticky_edges = False
    ax.margins(y=0.12)
    ax.legend(ncols=3, frameon=False)
    figure.savefig(file, dpi=110)


def peers(args: Any) -> None:
    """Single calls beside the Python peers, on a map small enough for them."""
    if not args.peers:
        return print("\nNo Python peers: see polygon_peers.py, and pass --peers.")
    build, starts, goals, shortest = maps.load(args.data, "den312d")
    mesh, ends = build(), np.stack([starts, goals], axis=1).tolist()
    layout = remeshed(mesh, 3).layout  # pynavmesh fails on polygons with three vertices in line
    free = shapely.orient_polygons(
        shapely.union_all(as_shapely(layout, np.arange(len(layout.zones))))
    )
    given = {
        "boundary": free.exterior.coords[:-1],
        "holes": [ring.coords[:-1] for ring in free.interiors],
        "vertices": layout.points.tolist(),
        "polygons": layout.starts.reshape(-1, 3).tolist(),
        "ends": ends,
        "rounds": args.rounds,
    }
    command = [args.peers, ROOT / "benchmarks" / "polygon_peers.py"]
    results = json.loads(subprocess.check_output(command, input=json.dumps(given).encode()))
    jobs = {"build": build, "find": lambda: [mesh.find_path(a, b).length for a, b in ends]}
    ours = race(jobs, args.rounds)
    results["navmesh"] = ours["build"] / 1e6, ours["find"] / len(ends), jobs["find"]()
    table(
        "Python peers on den312d",
        ["package", "build, ms", "µs a query", "time over ours", "too long: mean (worst)"],
        (
            [name, 1e3 * made, each, each / results["navmesh"][1]]
            + [too_long(np.array(lengths), shortest)]
            for name, (made, each, lengths) in results.items()
        ),
    )


def builds(args: Any) -> None:
    """From cells or shapes in memory to a mesh that is ready."""
    lines = []
    for name in [*args.maps, "random512-25-0"]:
        build = maps.source(args.data, name)
        took, mesh = race({name: build}, args.rounds)[name], build()
        count = len(mesh.vertices)
        lines.append([name, count, took / 1e3, took / count, mesh.nbytes / 1e6])
    table("Building", ["map", "vertices", "ms", "µs a vertex", "MB"], lines)
    began = time.perf_counter()
    try:
        mesh.prepare(progress=False)
    except NavMeshError as error:
        print(f"\nPreparing {name} stops after {time.perf_counter() - began:.1f} s: {error}")


def _each(call: Any, *columns: Any) -> Any:
    """A job that makes one call for each row, with points as tuples."""
    rows = list(zip(*(map(tuple, column.tolist()) for column in columns), strict=True))

    def job() -> None:
        for row in rows:
            call(*row)

    return job


def _kernel_alone(mesh: NavMesh, starts: Any, goals: Any) -> Any:
    context, rows = context_for(mesh._snapshot), Answers.no_way(len(starts)).rows
    here, there = (places_of(context.locator, points) for points in (starts, goals))
    batch = Batch(starts=here, goals=there, answers=rows, needs_lines=1, budget=NO_LIMIT)
    batch.start_of = batch.goal_of = np.arange(len(rows))
    engine, work = context.engine, context.engine.workspace.of_thread()

    def job() -> None:
        places_of(context.locator, starts), places_of(context.locator, goals)
        done = 0
        while done < len(rows):
            done = route_rows(context.travel_mode(), engine, work, batch, done, len(rows))

    return job


def calls(args: Any) -> None:
    """One call at a time from Python."""
    lines = []
    for name in args.maps:
        build, starts, goals, _ = maps.load(args.data, name)
        mesh = build().prepare(progress=False)
        jobs = {
            "kernel": _kernel_alone(mesh, starts, goals),
            "find_path": _each(mesh.find_path, starts, goals),
            "locate": _each(mesh.locate, starts),
            "raycast": _each(mesh.raycast, starts, goals),
        }
        kernel, whole, *others = (t / len(starts) for t in race(jobs, args.rounds).values())
        lines.append([name, whole, whole - kernel, *others])
    head = ["map", "find_path, prepared", "of which Python", "locate", "raycast"]
    table("Microseconds a call", head, lines)


def many(args: Any) -> None:
    """Shared work on helsinki, and threads."""
    build, starts, goals, _ = maps.load(args.data, "helsinki")
    lines = []
    for label, mesh in (("no", build()), ("yes", build().prepare(progress=False))):
        more = np.tile(starts, (10, 1)), np.tile(goals, (10, 1))
        jobs = {
            "pairs": partial(mesh.distances, *more),
            "threads": partial(mesh.distances, *more, workers=2),
            "matrix": partial(mesh.distance_matrix, starts, goals),
            "one goal": partial(mesh.find_paths, starts, goals[0]),
            "nearest": partial(mesh.find_nearest, starts, goals[:50]),
        }
        t, rows = race(jobs, args.rounds), len(starts)
        pair = t["pairs"] / len(more[0])
        lines.append(
            [label, pair, t["matrix"] / 1e3, pair * rows * rows / t["matrix"]]
            + [pair * rows / t["one goal"], pair * rows * 50 / t["nearest"]]
            + [t["pairs"] / t["threads"]]
        )
    head = ["prepared", "µs a pair", "1,000 x 1,000 matrix, ms", "its gain"]
    head += ["gain with one goal", "gain to the nearest of 50", "gain of two threads"]
    table("Many at once on helsinki; a gain is over the pairs one by one", head, lines)


_CITY = """
import sys, maps, numpy as np, timing
from navmesh import NavMesh
NavMesh.from_shapes(*maps.city(10))
shapes = maps.city(int(sys.argv[1]))
mesh = NavMesh.from_shapes(*shapes)
peak = int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]) / 1e3
random, jobs = np.random.default_rng(0), {}
for side in (410, mesh.bounds[2]):
    starts = mesh.nearest_point(random.uniform(0, side, (6, 2000, 2)).reshape(-1, 2))
    goals = mesh.nearest_point(starts + random.uniform(-30, 30, starts.shape))
    unseen = zip(np.split(starts, 6), np.split(goals, 6))
    jobs[len(jobs)] = lambda unseen=unseen: mesh.find_paths(*next(unseen))
each = [total / 2000 for total in timing.race(jobs, 5).values()]
print(len(mesh.vertices), mesh.build_seconds, peak, *each)
"""


def scale(_args: Any) -> None:
    """Generated cities, each in a process of its own."""
    command, folder = [sys.executable, "-c", _CITY], ROOT / "benchmarks"
    outputs = (subprocess.check_output([*command, n], cwd=folder) for n in ("41", "129", "409"))
    head = ["vertices", "build, s", "peak of the process, MB", "µs a short query"]
    head.append("the same, all over the map")
    table("Cities", head, ([*map(float, output.split())] for output in outputs))


def startup(_args: Any) -> None:
    """From a new process to the first path."""
    code = (
        "from shapely import box; from navmesh import NavMesh; "
        "NavMesh.from_shapes(box(0, 0, 10, 10), [box(4, 3, 6, 8)]).find_path((1, 5), (9, 5))"
    )
    large = (
        f"import sys; sys.path.append({str(ROOT / 'benchmarks')!r}); import maps, navmesh; "
        "navmesh.NavMesh.from_shapes(*maps.city(15)).find_path((0, 0), (150, 140))"
    )
    rows = [
        ["the first path, round one box", *new_process(code, 3)],
        ["the first path in the town", *new_process(large, 3)],
        ["`warm_up()`", *new_process("import navmesh; navmesh.warm_up()", 1)],
    ]
    table("Seconds from a new process", ["to the end of", "first ever", "after that"], rows)


if __name__ == "__main__":
    run(
        [detour, peers, builds, calls, many, scale, startup],
        maps={"nargs": "+", "default": maps.PUBLISHED + maps.GENERATED},
        peers={"help": "the Python of the peers' environment"},
        chart={"help": "where to save the chart"},
    )
