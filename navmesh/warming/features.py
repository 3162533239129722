"""What there is to compile, as small uses of the public interface."""

import contextlib
import itertools
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np
from shapely import MultiPoint, Point, box, linestrings

from ..api.nav_mesh import NavMesh
from ..core.arguments import as_choice
from ..core.errors import OutsideMeshError
from ..crowd.crowd import Crowd
from ..grid.grid import Grid
from ..search.arcs import fill_arcs
from ..search.cones_first import LARGE_MAP

_START, _GOAL = (1.5, 5.5), (8.5, 5.5)


def _room(**options: Any) -> NavMesh:
    return NavMesh.from_shapes(box(0, 0, 10, 10), [box(4, 3, 6, 8)], **options)


def _building() -> None:
    _room(agent_radius=0.2, simplify=0.1, islands=_START).rasterize(1)
    NavMesh.from_polygons([(0, 0), (1, 0), (0, 1)], [[0, 1, 2]])
    mesh = _room()
    mesh.remove_obstacle(mesh.add_obstacle(box(1, 1, 2, 2)))


def _edits() -> None:
    mesh = _room()
    mesh.add_area("door", box(4, 0, 6, 3))
    mesh.add_obstacle([(8, 8), (9, 8), (8.9, 8.1), (9, 9)])  # with a dent that no agent fits
    scan = mesh.add_obstacle(MultiPoint(np.linspace((1, 1), (2, 2), 200)))
    for radius in 0, 0.2:
        mesh.reachable(_START, _GOAL, radius=radius, avoid="door")
    mesh.reachable(_START, _GOAL)
    mesh.remove_obstacle(scan)
    mesh.would_block(box(4, 8, 6, 10), _START, _GOAL)
    mesh.reachable(_START, _GOAL)


def _crates() -> None:
    mesh = _room()
    mesh.add_obstacle(box(2, 3, 3, 5))
    mesh.find_path(_START, _GOAL)
    mesh.find_paths([_START], _GOAL)


def _room_among_cells() -> NavMesh:
    """Enough vertices for the search of large maps."""
    x, y = 2 * np.indices((LARGE_MAP // 400 + 1, 100)).reshape(2, -1) + 20
    return NavMesh.from_shapes([box(0, 0, 10, 10), *box(x, y, x + 1, y + 1)], box(4, 3, 6, 8))


def _large_map() -> None:
    """Only a map with hundreds of corners gets landmarks."""
    walkable = np.ones((21, 21), bool)
    walkable[1::2, 1::2] = False
    NavMesh.from_grid(walkable)


def _slanted_walls() -> None:
    """Only hundreds of long, slanted walls need more than boxes to tell them apart."""
    walls = linestrings([[(x, 1), (x + 500, 501)] for x in range(1, 500)])
    NavMesh.from_shapes(box(0, 0, 1000, 502), walls)


def _pillars() -> None:
    """Preparing these builds no index, and picks the search over cones."""
    x, y = 10 * np.indices((7, 7)).reshape(2, -1) + 4
    mesh = NavMesh.from_shapes(box(0, 0, 70, 70), box(x, y, x + 1, y + 1))
    mesh.prepare(progress=False).find_path(_START, _GOAL)


def _questions() -> None:
    mesh = _room()
    for start in _START, [_START]:
        for ask in mesh.locate, mesh.nearest_point, mesh.wall_distance:
            ask(start)
        for ask_pair in mesh.reachable, mesh.raycast, mesh.move_along:
            ask_pair(start, _GOAL)
    mesh.add_obstacle(box(1, 1, 2, 2))
    mesh.find_path((4.1, 5), _GOAL, snap=1, radius=0.5)
    paths: Any = mesh.find_paths(_START, [_GOAL])
    mesh.is_clear(mesh.smooth(paths[0]))
    paths.position_at(1)
    len(paths[0].polygons)


def _searches(
    method: str = "shortest",
    *,
    areas: bool = False,
    links: bool = False,
    prepare: bool = False,
    large: bool = False,
    globe: bool = False,
) -> None:
    mesh = _sea(large=large) if globe else _room_among_cells() if large else _room()
    if areas:
        mesh.add_area("mud", box(3, 0, 7, 2), cost=2)
    if links:
        mesh.add_link((1, 9), (9, 9))
    if prepare:
        mesh.prepare(progress=False)
    points = mesh.random_points(32, seed=0, reachable_from=_START)  # enough rows to share work
    mesh.find_path(_START, _GOAL, method=method)
    mesh.find_path(_START, (5, 5), method=method, partial=True)
    mesh.find_path(_START, _GOAL, method=method, max_expansions=1)
    mesh.trace(_START, _GOAL, method=method)
    mesh.find_paths(points[:2], points[2:4], method=method)
    mesh.distance_matrix(points[:2], points, method=method)
    mesh.distance_matrix(points, points, method=method)
    mesh.find_nearest(points[:2], points[2:4], method=method)
    if not globe:
        mesh.find_path(_START, _GOAL, method=method, within=1)


def _sea(*, large: bool = False) -> NavMesh:
    """The room in degrees, and far from it another that may have many corners."""
    island = Point(100, 0).buffer(0.5, quad_segs=LARGE_MAP // 4 if large else 1)
    seas, land = [box(0, 0, 10, 10), box(99, -1, 101, 1)], [box(4, 3, 6, 8), island]
    return NavMesh.from_shapes(seas, land, crs="EPSG:4326")


def _sea_questions() -> None:
    mesh = _sea(large=True)
    mesh.add_obstacle(box(1, 1, 2, 2))
    for start in _START, [_START]:
        for ask in mesh.locate, mesh.nearest_point, mesh.wall_distance:
            ask(start)
        mesh.raycast(start, _GOAL)
    path: Any = mesh.find_path((4.1, 5), _GOAL, snap=1e5, radius=1e4)
    mesh.is_clear(path, after=1)
    len(path.crossings)
    points = mesh.random_points(64, seed=0)
    mesh.distance_matrix(points, points)
    graph = mesh._snapshot.agent_mesh.corner_graph
    fill_arcs(graph.mesh, graph.arcs)  # as `prepare` does on an ocean
    mesh.distance_matrix(points[:1], points[:1], max_distance=1)
    mesh.distance_field(_START, 1e6)
    mesh.service_areas([_START, _GOAL])
    mesh.add_obstacle([(2, 0), (2, 4)])
    mesh.find_path(_START, _GOAL, via=(2, 3))


def _crowd() -> None:
    mesh = _room()
    crowd = Crowd(mesh)
    ids = crowd.add(
        mesh.random_points(64, seed=0, reachable_from=_START), radius=np.linspace(0.18, 0.24, 64)
    )
    crowd.go(ids, _GOAL)
    crowd.go(ids[1], box(4, 3, 6, 8), within=1)
    crowd.stop(ids[0], hold=True)
    mesh.add_obstacle(box(1, 1, 2, 2))
    crowd.step(0.5)


def _crowd_on_link() -> None:
    mesh = _room()
    mesh.add_link(_START, _GOAL, cost=0)
    crowd = Crowd(mesh)
    crowd.go(crowd.add(_START), _GOAL)
    crowd.step(0.5)


def _crowd_on_floors() -> None:
    crowd = Crowd(NavMesh.from_floors({0: box(0, 0, 10, 10), 3: box(0, 0, 10, 10)}))
    crowd.go(crowd.add((*_START, 0)), (*_GOAL, 3))
    crowd.mesh.add_obstacle(box(1, 1, 2, 2), floor=0)
    crowd.step(0.5)


def _regions() -> None:
    mesh = _room()
    mesh.add_area("mud", box(3, 0, 7, 2), cost=2)
    mesh.distance_field(box(1, 1, 2, 2), 1)
    mesh.service_areas([_START, _GOAL])


def _shape_goals() -> None:
    mesh = _room()
    mesh.add_obstacle([(2, 0), (2, 2)])
    path: Any = mesh.find_path(_START, box(8, 8, 9, 9), via=(2, 1))
    len(path.crossings)
    mesh.visible_from(_START)


def _floors() -> None:
    plan, stair = box(0, 0, 10, 10), [(2, 0, 0), (6, 0, 3), (6, 2, 3), (2, 2, 0)]
    mesh = NavMesh.from_floors({0: plan, 3: plan}, [stair])
    mesh.add_obstacle(box(6, 2, 7, 3), floor=3)
    mesh.find_path((*_START, 0), (*_GOAL, 3))
    mesh.find_path((*_START, 0), (*_GOAL, 9), radius=0.2, snap=10)
    mesh.height_at((*_START, 0))
    with contextlib.suppress(OutsideMeshError):  # which lists the heights
        mesh.find_path((*_START, 0), (*_GOAL, 9))


def _floor_plans() -> None:
    mesh = NavMesh.from_floors({0: box(0, 0, 10, 10), 3: box(0, 0, 10, 10)})
    mesh.rasterize(1, floor=3)
    mesh.isochrone((*_START, 0), 2, floor=0)


def _baking() -> None:
    floor = [(0, 0, 0), (30, 0, 0), (30, 3, 0), (0, 3, 0)]  # longer than a tile
    tent = [(1, 1, 0), (1, 2, 0), (2, 1, 0), (1, 1, 1)]  # inside out, so that it may be a room
    faces = [range(4), (4, 5, 7), (5, 6, 7), (6, 4, 7)]
    NavMesh.bake(floor + tent, faces, max_drop=1, progress=False)


def _grid_searches(method: str) -> None:
    grid = Grid(np.ones((10, 10), bool))
    for straighten, near in itertools.product((False, True), repeat=2):
        options: dict[str, Any] = {"method": method, "straighten": straighten, "partial": near}
        grid.find_path(_START, _GOAL, **options)
        grid.find_paths(_START, [_GOAL], **options)
    grid.set_walkable((5, 5), False)
    grid.find_path(_START, _GOAL, method=method)


def _grid_costs() -> None:
    grid = Grid(np.ones((10, 10), bool), costs=np.full((10, 10), 2.0))
    for near in False, True:
        grid.find_path(_START, _GOAL, partial=near)
        grid.find_paths(_START, [_GOAL], partial=near)


def _grid_questions() -> None:
    grid = Grid([[True, False]])
    grid.reachable((0.5, 0.5), (0.5, 0.5))
    grid.reachable((0.5, 0.5), [(0.5, 0.5)])
    grid.distance_field((0.5, 0.5))
    grid.find_paths((0.5, 0.5), [(0.5, 0.5)], method="bstar").position_at(0)
    with contextlib.suppress(OutsideMeshError):  # which names the nearest cell
        grid.find_path((0.5, 0.5), (1.5, 0.5), method="bstar")


# A row is run when all of its features are asked for. Neighbours should share code, since each
# process works along a stretch of the table.
EXERCISES: list[tuple[set[str], Callable[[], None]]] = [
    ({"mesh"}, _building),
    ({"mesh"}, _edits),
    ({"mesh"}, _crates),
    ({"mesh"}, _searches),
    ({"mesh"}, _large_map),
    ({"mesh"}, partial(_searches, large=True)),
    ({"mesh"}, _slanted_walls),
    ({"mesh"}, _questions),
    ({"mesh"}, _shape_goals),
    ({"mesh", "regions"}, _regions),
    ({"mesh"}, partial(_searches, "funnel")),
    ({"mesh", "areas"}, partial(_searches, areas=True)),
    ({"mesh", "links"}, partial(_searches, links=True)),
    ({"mesh", "links"}, partial(_searches, links=True, large=True)),
    ({"mesh", "links"}, partial(_searches, "funnel", links=True)),
    ({"mesh", "links", "areas"}, partial(_searches, links=True, areas=True)),
    ({"mesh", "links", "prepare"}, partial(_searches, links=True, prepare=True)),
    ({"mesh", "prepare"}, partial(_searches, prepare=True)),
    ({"mesh", "prepare"}, _pillars),
    ({"mesh", "floors"}, _floors),
    ({"mesh", "floors", "regions"}, _floor_plans),
    ({"mesh", "floors", "bake"}, _baking),
    ({"mesh", "crowd"}, _crowd),
    ({"mesh", "crowd", "links"}, _crowd_on_link),
    ({"mesh", "crowd", "floors"}, _crowd_on_floors),
    ({"mesh", "globe"}, partial(_searches, globe=True)),
    ({"mesh", "globe"}, partial(_searches, globe=True, large=True)),
    ({"mesh", "globe"}, _sea_questions),
    ({"mesh", "globe", "links"}, partial(_searches, globe=True, links=True)),
    ({"mesh", "globe", "links"}, partial(_searches, globe=True, links=True, large=True)),
    ({"mesh", "globe", "prepare"}, partial(_searches, globe=True, prepare=True)),
    (
        {"mesh", "globe", "links", "prepare"},
        partial(_searches, globe=True, links=True, prepare=True),
    ),
    ({"grid"}, partial(_grid_searches, "theta")),
    ({"grid"}, partial(_grid_searches, "hierarchical")),
    ({"grid"}, partial(_grid_searches, "best-first")),
    ({"grid"}, _grid_costs),
    ({"grid"}, partial(_grid_searches, "astar")),
    ({"grid"}, partial(_grid_searches, "jps")),
    ({"grid"}, partial(_grid_searches, "bstar")),
    ({"grid"}, _grid_questions),
]
FEATURES = sorted({name for features, _ in EXERCISES for name in features})


def rows_for(names: Iterable[str]) -> list[int]:
    """The rows of some features, or of all if none is named."""
    wanted: set[str] = set()
    for name in names or FEATURES:
        as_choice(name, "feature", FEATURES)
        # A feature brings along those that it never appears without.
        wanted |= set.intersection(*(features for features, _ in EXERCISES if name in features))
    return [row for row, (features, _) in enumerate(EXERCISES) if features <= wanted]


def exercise(row: int) -> None:
    """Run one row, and so load or compile its kernels."""
    EXERCISES[row][1]()
