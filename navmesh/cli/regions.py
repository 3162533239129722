"""The `isochrone`, `field` and `matrix` commands."""

import contextlib
import csv
import functools
import json
import math
import re
import sys
from collections.abc import Iterator
from typing import Any

import click

from ..core.errors import NavMeshError
from .options import FLOOR, Command, MapFile, map_options
from .output import as_picture_name, note_units, picture, spare, until_closed, working
from .points import WithPoints, check_flat, point_option

_PLACES = "a CSV file with columns x, y and perhaps z, or a GIS file of points or shapes"
_OPTIONS = [
    point_option("--source", "points", multiple=True, help="May be repeated."),
    click.option("--sources", metavar="FILE", help=f"Or else {_PLACES}."),
    click.option("--radius", metavar="R", default=0.0, help="Keep this far from every wall."),
    click.option("--avoid", metavar="NAME", multiple=True, help="An area or link to keep out of."),
    click.option(
        "--snap", metavar="D", default=0.0, help="Move a point onto the map from this far."
    ),
]
_LIMIT = click.option("--max-distance", metavar="D", default=math.inf, help="Look no further.")
_PLOT = click.option("--plot", metavar="OUT.png", callback=as_picture_name, help="Draw the result.")


@contextlib.contextmanager
def _flooding() -> Iterator[None]:
    """Show a clock, and spell `floor` in an error as it is typed here."""
    try:
        with working("flooding"):
            yield
    except NavMeshError as error:
        text = re.sub(r"floor=\((.+?), (.+?)\)", r"floor=\1,\2", str(error))
        raise NavMeshError(text.replace(" floor=", " --floor ").rstrip()) from None


def _from_sources(command: Command) -> Command:
    """Give a command the map, and the options that say where walks begin."""
    return map_options()(functools.reduce(lambda run, add: add(run), _OPTIONS[::-1], command))


def _check_names(source: MapFile, points: Any, file: str | None, *outputs: str | None) -> None:
    if bool(points) == bool(file):
        raise click.UsageError("give --source or --sources")
    source.spare(*outputs)
    for output in outputs:
        spare(output, file)


def _places(mesh: Any, points: Any, file: str | None) -> tuple[Any, list[str]]:
    """The places that were typed or are in a file, and their names."""
    if file is None:
        check_flat(mesh, *points)
        return list(points), [str(row) for row in range(len(points))]
    from ..formats.places import read_places
    from .table import read_points

    if file.lower().endswith(".csv"):
        return read_points(file, heights=bool(mesh.frame.ground))
    return read_places(file)


@click.command(cls=WithPoints)
@_from_sources
@click.option(
    "--distance", metavar="D", type=float, multiple=True, required=True, help="May be repeated."
)
@click.option("-o", "--output", metavar="OUT.geojson", help="By default, standard output.")
@FLOOR
@_PLOT
def isochrone(
    source: MapFile,
    points: Any,
    sources: str | None,
    distance: tuple[float, ...],
    output: str | None,
    plot: str | None,
    **options: Any,
) -> None:
    """Write what is within a walk, as GeoJSON."""
    _check_names(source, points, sources, output, plot)
    mesh, suited = source.mesh_and_cell_size()
    places, _ = _places(mesh, points, sources)
    with _flooding():
        from ..formats.export import regions_to_geojson

        shapes = mesh.isochrone(places, distance, **options)
        document = regions_to_geojson(
            shapes, [{"distance": d} for d in distance], mesh.frame, output
        )
    if plot:
        from ..plot.field import fill_region
        from ..plot.style import FRONT

        with picture(plot) as ax:
            if mesh.frame.ground:  # the cells show just the ground that the shapes are of
                mesh.rasterize(suited / 4, floor=options["floor"]).plot(ax)
            else:
                mesh.plot(ax, polygons=False)
            for shape in shapes:
                fill_region(ax, shape, facecolor=FRONT, alpha=0.3, zorder=2)
    if output is None:
        with until_closed():
            click.echo(json.dumps(document))


@click.command(cls=WithPoints)
@_from_sources
@click.option("--cell-size", metavar="SIZE", type=float, help="By default, one that suits the map.")
@_LIMIT
@click.option("-o", "--output", metavar="OUT.tif", help="Write a GeoTIFF.")
@FLOOR
@_PLOT
def field(
    source: MapFile,
    points: Any,
    sources: str | None,
    cell_size: float | None,
    output: str | None,
    plot: str | None,
    **options: Any,
) -> None:
    """Map the walk from the nearest source."""
    if not (output or plot):
        raise click.UsageError("give -o or --plot, or both")
    _check_names(source, points, sources, output, plot)
    mesh, suited = source.mesh_and_cell_size()
    places, _ = _places(mesh, points, sources)
    with _flooding():
        found = mesh.distance_field(places, suited if cell_size is None else cell_size, **options)
        if output:
            found.save(output)
    if plot:
        with picture(plot) as ax:
            found.plot(ax)


@click.command(cls=WithPoints)
@_from_sources
@click.option("--targets", metavar="FILE", help="As --sources; by default, the sources.")
@_LIMIT
@click.option("--workers", metavar="N", default=1, help="Threads; -1 is all cores.")
def matrix(
    source: MapFile, points: Any, sources: str | None, targets: str | None, **options: Any
) -> None:
    """Write every source's distance to every target, as CSV."""
    from .table import as_text

    _check_names(source, points, sources)
    mesh = source.mesh()
    places, names = _places(mesh, points, sources)
    aims, columns = _places(mesh, (), targets) if targets else (places, names)
    with working("flooding"):
        costs = mesh.distance_matrix(places, aims, **options)
    with until_closed():
        writer = csv.writer(sys.stdout, lineterminator="\n")
        writer.writerow(["source", *map(as_text, columns)])
        for name, row in zip(names, costs, strict=True):
            writer.writerow([as_text(name), *map(repr, row.tolist())])
        sys.stdout.flush()
    note_units(mesh.crs)
