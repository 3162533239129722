"""The `view` command."""

import os

import click

from .options import MapFile, map_options
from .output import working
from .points import Point, WithPoints, check_flat, point_option


@click.command(cls=WithPoints)
@map_options(required=False)
@point_option("--start", help="Where the path starts at first.")
@point_option("--goal")
@click.option("--cell-size", metavar="SIZE", type=float, help="Of the grid; as for 'compare'.")
def view(
    source: MapFile | None,
    start: Point | None,
    goal: Point | None,
    cell_size: float | None,
) -> None:
    """Try searches with the mouse, on MAP or on a built-in map."""
    from matplotlib import pyplot

    from ..demo import GOAL, START, demo_mesh
    from ..viewer.display import require_display
    from ..viewer.window import Viewer

    require_display()  # before a long load
    if source is None:
        with working("building"):
            mesh, own_size, title = demo_mesh(), 1.0, "navmesh"
        start, goal = start or START, goal or GOAL
    else:
        mesh, own_size = source.mesh_and_cell_size()
        title = f"navmesh: {os.path.basename(source.name)}"
    check_flat(mesh, start, goal)
    size = own_size if cell_size is None else cell_size
    with working("searching"):
        Viewer(mesh, start, goal, cell_size=size, title=title)
    pyplot.show()
