"""The `path` command."""

import json
import sys
from typing import Any

import click

from .options import FLOOR, IN_3D, MapFile, map_options
from .output import (
    DONE,
    NO_PATH,
    as_model_name,
    as_picture_name,
    complain,
    map_picture,
    note_units,
    picture,
    spare,
    unit_facts,
    unit_words,
    until_closed,
    working,
    write_model,
)
from .points import Point, WithPoints, check_flat, point_option

_MESH_METHODS = "shortest", "funnel", "centers"
_GRID_METHODS = "auto", "jps", "astar", "dijkstra", "theta", "hierarchical", "best-first", "bstar"


@click.command(cls=WithPoints)
@map_options()
@point_option("--start", help="In the map's coordinates.")
@point_option("--goal")
@point_option("--via", multiple=True, help="A point to pass on the way. May be repeated.")
@click.option("--from", "start_name", metavar="NAME", help="A named point, in place of --start.")
@click.option("--to", "goal_name", metavar="NAME", help="A named point, in place of --goal.")
@click.option(
    "--queries",
    metavar="FILE.csv",
    help="Rows of start_x, start_y, goal_x, goal_y, and on a map with heights start_z and goal_z. "
    "Writes them as CSV with length added.",
)
@click.option(
    "--method",
    metavar="M",
    type=click.Choice(_MESH_METHODS + _GRID_METHODS, case_sensitive=False),
    default="shortest",
    show_default=True,
    help=f"On the mesh: {', '.join(_MESH_METHODS)}. On a grid: {', '.join(_GRID_METHODS)}.",
)
@click.option("--cell-size", metavar="SIZE", type=float, help="For a grid method.")
@click.option("--radius", metavar="R", default=0.0, help="Keep this far from every wall.")
@click.option("--avoid", metavar="AREA", multiple=True, help="An area to keep out of.")
@click.option("--snap", metavar="D", default=0.0, help="Move an end onto the map from this far.")
@click.option("--workers", metavar="N", default=1, help="Threads for --queries; -1 is all cores.")
@click.option("--plot", metavar="OUT.png", callback=as_picture_name, help="Draw the result.")
@FLOOR
@IN_3D
@click.option(
    "--model",
    metavar="OUT.glb",
    callback=as_model_name,
    help="Export the mesh and the result as OBJ or glTF.",
)
@click.option("--geojson", metavar="OUT.geojson", help="Export the result.")
@click.option("--json", "as_json", is_flag=True, help="Write length and points as JSON.")
def path(
    source: MapFile,
    start: Point | None,
    goal: Point | None,
    via: tuple[Point, ...],
    start_name: str | None,
    goal_name: str | None,
    queries: str | None,
    method: str,
    cell_size: float | None,
    radius: float,
    avoid: tuple[str, ...],
    snap: float,
    workers: int,
    plot: str | None,
    floor: Any,
    in_3d: bool,
    model: str | None,
    geojson: str | None,
    as_json: bool,
) -> int:
    """Find a path, or the lengths of many."""
    if (start and start_name) or (goal and goal_name):
        raise click.UsageError("give an end's coordinates or its name, not both")
    ends = start or start_name, goal or goal_name
    if (any(ends) or as_json) if queries else not all(ends):
        raise click.UsageError("give --start and --goal (and perhaps --json), or else --queries")
    if cell_size is not None and method in _MESH_METHODS:
        raise click.UsageError("--cell-size is for a grid method, such as --method jps")
    given = {"avoid": avoid, "via": via, "model": model, "floor": floor is not None, "3d": in_3d}
    for flag in filter(given.get, given):
        if method not in _MESH_METHODS:
            raise click.UsageError(f"--{flag} is for a mesh method")
        if flag in ("floor", "3d") and not plot:
            raise click.UsageError(f"--{flag} is for --plot")
    source.spare(plot, geojson, model)
    for output in plot, geojson, model:
        spare(output, queries)
    from ..formats.export import paths_to_geojson
    from .batch import answer, read_ends, report
    from .table import read_table, write_table

    table = read_table(queries) if queries else None
    options: dict[str, Any] = {"method": method, "snap": snap}
    view = {"radius": radius, "avoid": avoid} if method in _MESH_METHODS else {}
    space: Any = source.mesh() if view else source.grid(cell_size, radius)
    check_flat(space, start, goal, *via)
    if via:
        options["via"] = list(via)
    if start_name or goal_name:
        points = (space if view else source.mesh()).named_points
        start, goal = (_named(points, end) if isinstance(end, str) else end for end in ends)
    if table is None:
        with working("finding the path"):
            found = space.find_path(start, goal, **options, **view)
        paths, code = [found], _show(found, space.crs, as_json)
    else:
        read_ends(table, space.frame)
        answer(space, table.rows, options | view, workers, keep=bool(plot or geojson or model))
        with until_closed():
            write_table(table, sys.stdout.buffer)
        note_units(space.crs)
        paths, code = [row.path for row in table.rows], report(str(queries), table.rows)
    if geojson:
        cells = (
            [dict(zip(table.header, r.cells, strict=False)) for r in table.rows] if table else []
        )
        paths_to_geojson(paths, space.frame, geojson, cells)
    if model:
        write_model(space, model, paths)
    if plot:
        from ..plot.paths import plot_paths

        with map_picture(plot, space, floor, in_3d, **view) if view else picture(plot) as ax:
            if not view:
                space.plot(ax)
            if drawn := [one for one in paths if one is not None]:
                plot_paths(drawn, ax)
    return code


def _named(points: dict[str, Point], name: str) -> Point:
    if name not in points:
        known = ", ".join(map(repr, points)) or "none"
        raise click.UsageError(f"the map has no point {name!r}; its named points are: {known}")
    return points[name]


def _show(found: Any, crs: Any, as_json: bool) -> int:
    points = [] if found is None else list(found)
    with until_closed():
        if as_json:
            click.echo(
                json.dumps({"length": found and found.length, "points": points, **unit_facts(crs)})
            )
        elif found:
            lines = (
                f"length {found.length!r}{unit_words(crs)}",
                *(" ".join(map(repr, point)) for point in points),
            )
            click.echo("\n".join(lines))
    return DONE if found else complain("there is no path from the start to the goal", NO_PATH)
