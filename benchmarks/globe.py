"""Sea routes on the whole globe, and beside pyvisgraph and searoute.

The section `peers` needs `pip install pyvisgraph searoute`. pyvisgraph takes minutes to build its
graph, so that is kept in the file `--graph`, with the time that it took. Delete it to build again.
"""

import json
import pathlib
import pickle
import time
from functools import partial

import numpy as np
import platformdirs
import pyproj
import shapely
from timing import once, race, run, table

import navmesh

GEOD = pyproj.Geod(ellps="WGS84")
CROSSINGS = {
    "Tokyo to San Francisco": ((140.2, 34.6), (-123.2, 37.6)),
    "New York to the Channel": ((-73.8, 40.3), (-1.0, 50.2)),
    "Santos to Cape Town": ((-46.3, -24.2), (18.2, -33.9)),
    "Sydney to Valparaiso": ((151.5, -33.9), (-71.9, -33.0)),
    "Rotterdam to Singapore": ((3.8, 52.1), (104.4, 1.2)),
}
PORTS, PEER_QUERIES = 1000, 40


def queries(args):
    """The reference queries that have a way: rows of start, goal and length."""
    rows = np.loadtxt(args.data / "globe" / "land-110m.csv", delimiter=",", skiprows=1)
    return rows[np.isfinite(rows[:, 4])]


def each(mesh, pairs):
    """The microseconds of each pair's `find_path`."""
    return np.array([1e6 * once(partial(mesh.find_path, *pair)) for pair in pairs])


def best(mesh, pairs, rounds):
    return np.min([each(mesh, pairs) for _ in range(rounds + 1)], axis=0)


def world(args):
    rows, columns = queries(args), {}
    for name in "land-110m", "land-50m":
        load = partial(navmesh.load, args.data / "globe" / f"{name}.geojson")
        found = {"load and build, s": race({"": load}, args.rounds)[""] / 1e6}
        mesh = load()
        ends = rows[mesh.reachable(rows[:, :2], rows[:, 2:4]), :4].reshape(-1, 2, 2).tolist()
        coast = mesh.vertices[mesh.reachable(mesh.vertices, ends[0][0])]
        ports = np.random.default_rng(0).permutation(coast)[:PORTS]
        mesh.distance_matrix(ports[:40], ports[:40])
        mesh = load()
        found["random pairs, first time: mean µs"] = each(mesh, ends).mean()
        for state in "", ", prepared":
            if state:
                found["prepare, s"] = once(partial(mesh.prepare, progress=False))
            times = best(mesh, ends, args.rounds)
            found[f"random pairs{state}: median µs"] = np.median(times)
            found[f"random pairs{state}: worst µs"] = times.max()
            times = best(mesh, CROSSINGS.values(), args.rounds)
            found |= {f"{way}{state}, µs": took for way, took in zip(CROSSINGS, times, strict=True)}
        mesh.distance_matrix(ports[:20], ports[:20])
        found[f"{PORTS:,} ports, prepared, s"] = once(partial(mesh.distance_matrix, ports, ports))
        found["memory, prepared, MB"] = mesh.nbytes / 1e6
        found["first path 12 miles offshore, s"] = once(
            partial(mesh.find_path, *ends[0], radius=22_224)
        )
        columns[name] = found
    table(
        "The world", ["", *columns], ([row, *(c[row] for c in columns.values())] for row in found)
    )


def pyvisgraph_route(args, file):
    import pyvisgraph

    if not args.graph.exists():
        shapes = [
            shapely.geometry.shape(f["geometry"]) for f in json.loads(file.read_text())["features"]
        ]
        rings = [shape.exterior.coords for shape in shapely.get_parts(shapes)]
        graph = pyvisgraph.VisGraph()
        began = time.process_time()
        graph.build([[pyvisgraph.Point(*p) for p in ring] for ring in rings], status=False)
        args.graph.write_bytes(pickle.dumps((time.process_time() - began, graph)))
    build, graph = pickle.loads(args.graph.read_bytes())

    def route(start, goal):
        path = graph.shortest_path(pyvisgraph.Point(*start), pyvisgraph.Point(*goal))
        return [(point.x, point.y) for point in path]

    return build, route


def searoute_route(_args, _file):
    import searoute

    def route(start, goal):  # as on the map, there are no canals, and the Arctic is open
        found = searoute.searoute(
            start, goal, append_orig_dest=True, restrictions=["suez", "panama"]
        )
        return found["geometry"]["coordinates"]

    return once(partial(route, [0, 0], [1, 1])), route


def navmesh_route(_args, file, prepare=False):
    def build():
        mesh = navmesh.load(file)
        return mesh.prepare(progress=False) if prepare else mesh

    mesh = build()
    mesh.find_path((0, 0), (100, -20))
    return once(build), lambda start, goal: mesh.find_path(start, goal).points


def peers(args):
    rows, file = queries(args)[:PEER_QUERIES], args.data / "globe" / "land-110m.geojson"
    makers = {"navmesh": navmesh_route, "navmesh, prepared": partial(navmesh_route, prepare=True)}
    makers |= {"pyvisgraph": pyvisgraph_route, "searoute": searoute_route}
    found = []
    for name, make in makers.items():
        build, route = make(args, file)
        began = time.perf_counter()
        lines = [route(row[:2], row[2:4]) for row in rows.tolist()]
        took = (time.perf_counter() - began) / len(rows)
        over = [GEOD.line_length(*np.transpose(line)) for line in lines] / rows[:, 4] - 1
        found.append(
            [name, build, 1e3 * took, *(f"{f(over):+.3%}" for f in (np.median, np.min, np.max))]
        )
    head = ["package", "build, s", "ms a route", "over the shortest: median", "least", "most"]
    table(f"{len(rows)} routes on land-110m, measured by their points", head, found)


if __name__ == "__main__":
    kept = platformdirs.user_cache_path("navmesh", ensure_exists=True) / "pyvisgraph-110m.pickle"
    run([world, peers], graph={"type": pathlib.Path, "default": kept})
