"""The `compare` command."""

from typing import Any

import click

from .options import CELLS_ACROSS, FLOOR, MapFile, map_options
from .output import DONE, as_picture_name, picture, working


@click.command()
@map_options()
@click.option("--queries", metavar="FILE.csv", help="As for 'path'. By default, random ones.")
@click.option("--count", default=200, type=click.IntRange(1, 10**6), help="Of random queries.")
@click.option("--seed", default=0, type=click.IntRange(0), help="For random queries.")
@click.option(
    "--cell-size",
    metavar="SIZE",
    type=float,
    help=f"By default the map's own, or else {CELLS_ACROSS} cells along its longer side.",
)
@click.option("--method", "methods", metavar="M", multiple=True, help="Run only these methods.")
@click.option("--plot", metavar="OUT.png", callback=as_picture_name, help="Draw each search.")
@FLOOR
def compare(
    source: MapFile,
    queries: str | None,
    count: int,
    seed: int,
    cell_size: float | None,
    methods: tuple[str, ...],
    plot: str | None,
    floor: Any,
) -> int:
    """Run every mesh and grid method on the same queries."""
    source.spare(plot)
    from .. import comparison
    from .batch import answer, ends_of, read_ends, report
    from .table import read_table

    table = read_table(queries) if queries else None
    (mesh, own_size), code = source.mesh_and_cell_size(), DONE
    if table is None:
        points = _random_points(mesh, 2 * count, seed, floor)
        starts, goals = points[:count], points[count:]
    else:
        read_ends(table, mesh.frame)
        answer(mesh, table.rows, {"max_expansions": 1})  # finds the ends that are off the mesh
        code = report(str(queries), table.rows)
        starts, goals = ends_of([row for row in table.rows if not row.problem])
    size = own_size if cell_size is None else cell_size
    with working("comparing"):
        result = comparison.compare(
            mesh, starts, goals, cell_size=size, methods=methods or None, floor=floor
        )
    click.echo(result)
    if plot:
        with picture(plot, (15, 11)) as ax:
            result.plot(ax)
    return code


def _random_points(mesh: Any, count: int, seed: int, floor: Any) -> Any:
    """On a map with heights, points of the chosen floor. They repeat if it is a tiny part."""
    import numpy as np

    from ..surface.floor_plan import plan_of

    if not (plan := plan_of(mesh.frame, floor)):
        return mesh.random_points(count, seed=seed)
    points = mesh.random_points(min(8 * count * len(mesh.floors), 4 * 10**6), seed=seed)
    points = points[plan.holds(mesh.frame.to_plane(points))]
    if not len(points):
        raise click.UsageError("no random point fell on that floor; give --queries")
    return np.resize(points, (count, 3))
