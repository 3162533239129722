"""A script that warms up, calls the whole public interface, and reports what that left undone.

Its calls are written apart from the table of features, so that it can find gaps in that.
"""

import contextlib
import gc
import importlib
import inspect
import itertools
import json
import pathlib
import pickle
import pkgutil
import sys
import traceback

import matplotlib
import numpy as np
import shapely
from matplotlib.figure import Figure
from numba.core import event
from shapely import box

import navmesh
from navmesh import Crowd, Grid, NavMesh, NavMeshError
from navmesh.grid.options import METHODS
from navmesh.jit.cache import KernelCache

BOTH = False, True
A, B, IN_A_HOUSE = (0.5, 0.5), (39.5, 38.5), (3, 3)
HOUSES = [box(x, y, x + 2, y + 2) for x in range(2, 38, 4) for y in range(2, 38, 4)]
MANY = np.column_stack([np.linspace(0.5, 39.5, 50), np.full(50, 1.0)])


def axes():
    return Figure(figsize=(2, 2)).subplots()


def use_results(path, paths):
    _ = path.points, path.polygons, path.crossings, path.cells, path.frame, paths.frame
    path.position_at(1), path.position_at([1, 2]), path.poses(1)
    paths.position_at(1), paths.lines(), list(paths[:1])


def show_results(path, paths, trace):
    for result in path, paths, trace:
        result.plot(axes())
    path.to_geojson(), paths.to_geojson(), paths.to_geodataframe()
    trace.save_gif("trace.gif", frames=2, size=200)


def search(space, **options):
    path = space.find_path(A, B, **options)
    space.find_path(A, IN_A_HOUSE, snap=2, **options)
    space.find_path(A, B, max_expansions=3, **options)
    with contextlib.suppress(NavMeshError):
        space.find_path(A, IN_A_HOUSE, **options)
    paths = space.find_paths(MANY[:3], [B, IN_A_HOUSE, A], outside="skip", workers=2, **options)
    space.distances(MANY, A, **options)
    space.find_nearest(MANY[:2], A), space.distance_matrix(MANY[:2], A)
    use_results(path, paths)
    return path, paths, space.trace(A, B, **options)


def ask(mesh, **options):
    for point in A, MANY:
        mesh.locate(point, **options), mesh.component(point, **options)
        mesh.nearest_point(point, **options), mesh.wall_distance(point)
        mesh.reachable(point, B, **options), mesh.reachable(point, IN_A_HOUSE, snap=2, **options)
        mesh.raycast(point, B, **options), mesh.move_along(point, B, **options)
        mesh.would_block(box(0, 4.5, 40, 5.5), point, B, **options)
        mesh.visible_from(point, 5, **options)
    mesh.random_points(3, reachable_from=A, **options)
    mesh.random_points(3, reachable_from=A, max_distance=3, **options)
    mesh.distance_field([A, HOUSES[9]], 2, **options), mesh.isochrone(A, [3, 9], **options)
    mesh.service_areas([A, B], max_distance=9, **options)
    mesh.find_path(A, HOUSES[9], via=B, within=1, **options)
    mesh.distance_matrix(A, MANY, max_distance=5, **options)


def meshes():
    for areas, links, prepared in itertools.product(BOTH, repeat=3):
        mesh = NavMesh.from_shapes(box(0, 0, 40, 40), HOUSES)
        if areas:
            mesh.add_area("mud", box(20, 20, 26, 26), cost=3)
        if links:
            mesh.add_link((1, 30), (30, 1), cost=5)
        if prepared:
            mesh.prepare()
        choices = [{}, {"avoid": "mud"}, {"costs": {"mud": 1}}] if areas else [{}]
        methods = "shortest", "funnel", "centers"
        for method, radius, choice in itertools.product(methods, (0, 0.25), choices):
            options = {"method": method, "radius": radius, **choice}
            for partial in BOTH:
                path, paths, trace = search(mesh, partial=partial, **options)
                for count in 2, 20:
                    mesh.distance_matrix(MANY[:1], MANY[:count], partial=partial, **options)
            mesh.find_nearest(MANY[:3], [A, MANY[5]], **options)
            mesh.is_clear(mesh.smooth(path)), mesh.is_clear(paths), mesh.is_clear([A, B])
        ask(mesh), ask(mesh, radius=0.25)
        mesh.save("saved.navmesh")
        for copy in navmesh.load("saved.navmesh"), pickle.loads(pickle.dumps(mesh)):
            search(copy)
    show_results(path, paths, trace)
    mesh.set_area_cost("mud", 2)
    grid = mesh_of_houses().rasterize(1)
    for field in mesh.distance_field(A, 1), grid.distance_field(grid.center_of(grid.cell_at(A))):
        _ = field.nearest, field.directions, field.center_of(field.cell_at(A))
        field.plot(axes()), field.save("field.tif")
    mesh.plot(axes(), radius=0.25, neighbors=True), mesh.to_geojson()
    navmesh.compare(mesh_of_houses(), A, B, cell_size=1).plot()
    scan = mesh.add_obstacle(shapely.MultiPoint(np.linspace((5, 1), (5, 9), 300)))
    mesh.prepare(radius=[0, 0.25]).remove_obstacle(scan)
    handle = mesh.add_obstacle(shapely.Point(9, 9).buffer(0.5))
    for name, member in inspect.getmembers(NavMesh):
        if isinstance(member, property) and name != "bake_report":
            getattr(mesh, name)
    mesh.remove_obstacle(handle), mesh.remove_area("mud"), mesh.remove_link(*mesh.links)


def mesh_of_houses(**options):
    return NavMesh.from_shapes(box(0, 0, 40, 40), HOUSES, **options)


def builders():
    mesh = mesh_of_houses()
    Grid.from_occupancy([[0, 100]])
    for options in {"agent_radius": 0.2}, {"simplify": 0.5}, {"islands": "largest"}:
        mesh_of_houses(**options)
        NavMesh.from_grid(mesh.rasterize(1), **options)
        NavMesh.from_polygons(mesh.vertices, mesh.polygons, **options)
    town = NavMesh.from_shapes(box(24, 60, 24.01, 60.01), crs="EPSG:4326")
    town.find_path((24.001, 60.001), (24.009, 60.009)).poses(100)
    pathlib.Path("a.map").write_text("type octile\nheight 1\nwidth 2\nmap\n..\n")
    pathlib.Path("a.scen").write_text("version 1\n0\ta.map\t2\t1\t0\t0\t1\t0\t1\n")
    navmesh.load("a.map"), navmesh.load_grid("a.map"), navmesh.load_scenarios("a.scen")


def floors():
    plan, stair = box(0, 0, 10, 10), [(2, 0, 0), (6, 0, 3), (6, 2, 3), (2, 2, 0)]
    ends = (1, 5, 0), (9, 5, 3)
    mesh = NavMesh.from_floors({0: plan, 3: plan}, [stair])
    mesh.add_link(*ends)
    mesh.add_area("mud", box(6, 0, 7, 3), floor=3, cost=2)
    for options in {}, {"method": "funnel"}, {"radius": 0.2}, {"max_expansions": 1}:
        mesh.find_path(*ends, **options), mesh.find_paths(*ends, **options)
    mesh.raycast(*ends), mesh.wall_distance(ends), mesh.height_at(ends), mesh.agent_height
    mesh.distance_field(ends, 1, floor=3), mesh.service_areas(ends, floor=(2, 4))
    mesh.rasterize(1, floor=0), mesh.random_points(1, reachable_from=ends[0], max_distance=3)
    for result in mesh, mesh.find_path(*ends), mesh.find_paths(*ends):
        result.to_obj(), result.to_gltf(), result.to_geodataframe(), result.plot(axes())
    NavMesh.from_surface(stair, [[0, 1, 2, 3]]).locate((3, 1))
    NavMesh.bake(stair, [[0, 1, 2, 3]], max_jump=1, explain=True).bake_report.plot()


def globe():
    for links, prepared in itertools.product(BOTH, repeat=2):
        mesh = NavMesh.from_shapes(None, HOUSES[:12], crs="EPSG:4326")
        if links:
            mesh.add_link((1, 30), (30, 1), cost=5)
        if prepared:
            mesh.prepare()
        for radius in 0, 1e4:
            use_results(
                mesh.find_path(A, B, radius=radius), mesh.find_paths(MANY, B, radius=radius)
            )
            mesh.find_path(A, IN_A_HOUSE, snap=2e5), mesh.trace(A, B)
            mesh.distance_matrix(MANY, MANY, radius=radius), mesh.find_nearest(MANY, [A, B])
        mesh.raycast(A, B), mesh.isochrone(A, 1e6), mesh.distance_field(A, 2e6), mesh.bounds
        mesh.add_obstacle(box(50, 0, 60, 9)), pickle.loads(pickle.dumps(mesh)).find_path(A, B)


def crowds():
    for areas, links in itertools.product(BOTH, repeat=2):
        mesh = mesh_of_houses()
        if areas:
            mesh.add_area("mud", box(20, 20, 26, 26), cost=3)
        if links:
            mesh.add_link(MANY[3], (39, 37), cost=1)
        crowd = Crowd(mesh)
        crowd.workers += 1
        ids = crowd.add(MANY, radius=np.linspace(0.2, 0.3, 50), avoid=["mud"] * areas)
        with crowd.record() as recording:
            crowd.go(ids, B), crowd.step(1)
            crowd.follow(ids[5], ids[6], within=1), crowd.stop(ids[7:9], hold=True)
            crowd.go(ids[9], IN_A_HOUSE, within=2), crowd.remove(ids[10])
            crowd.go(ids[11], HOUSES[30]), mesh.add_obstacle(box(30, 0, 31, 2))
            crowd.step(3), pickle.loads(pickle.dumps(crowd)).step(1)
    crowd.plot(axes(), routes=True), recording.plot(axes())


def grids():
    rasterized = mesh_of_houses().rasterize(1)
    cells = rasterized.walkable
    for grid in rasterized, Grid(cells), Grid(cells, costs=np.where(cells.T, 2, 3)):
        tunings = [{"method": method} for method in METHODS] + [{"weight": 2}]
        for tuning, diagonal, partial, straighten in itertools.product(tunings, *[BOTH] * 3):
            options = {"diagonal": diagonal, "partial": partial, "straighten": straighten, **tuning}
            try:
                grid.find_path(A, A, **options)
            except NavMeshError:  # not all options go together
                continue
            results = search(grid, **options)
        grid.reachable(A, B), grid.reachable(MANY, B)
        grid.set_walkable([(0, 9), (1, 9)], False)
        search(pickle.loads(pickle.dumps(grid)))
    search(rasterized, method="hierarchical")
    show_results(*results)
    grid.plot(axes())
    for name, member in inspect.getmembers(Grid):
        if isinstance(member, property) and name != "bake_report":
            getattr(grid, name)


def public_code():
    """The code of each public function, method and property, by name."""
    for name in set(navmesh.__all__) - {"warm_up"}:
        value = getattr(navmesh, name)
        members = inspect.getmembers(value) if inspect.isclass(value) else [("", value)]
        for part, member in members:
            function = inspect.unwrap(getattr(member, "fget", member))
            if not part.startswith("_") and hasattr(function, "__code__"):
                if function.__module__.startswith("navmesh"):
                    yield f"{name}.{part}", function.__code__


def idle_kernels():
    """Those that are not loaded for any signature, although some rare map might need them."""
    for module in pkgutil.walk_packages(navmesh.__path__, "navmesh."):
        if not module.name.endswith("__main__"):
            importlib.import_module(module.name)
    kernels = [cache._compiled for cache in gc.get_objects() if type(cache) is KernelCache]
    loaded = {kernel.py_func.__code__ for kernel in kernels if kernel.overloads}  # or for a globe
    return [kernel.__name__ for kernel in kernels if kernel.py_func.__code__ not in loaded]


class Stalls(event.Listener):
    """Notes the calls that take the compiler's lock, which loading from the cache does too."""

    def __init__(self):
        self.calls = set()

    def on_start(self, _event):
        names = [frame.name for frame in traceback.extract_stack()]
        self.calls.add(" > ".join(itertools.takewhile("compile".__ne__, names)))

    def on_end(self, _event):
        pass


matplotlib.use("Agg")
navmesh.warm_up()
idle, called, stalls = idle_kernels(), set(), Stalls()
with event.install_listener("numba:compiler_lock", stalls):
    sys.setprofile(lambda frame, _event, _argument: called.add(frame.f_code))
    builders(), floors(), globe(), meshes(), crowds(), grids()
    sys.setprofile(None)
uncalled = [name for name, code in public_code() if code not in called]
print(json.dumps({"stalls": sorted(stalls.calls), "idle kernels": idle, "not called": uncalled}))
