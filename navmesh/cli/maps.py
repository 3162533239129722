"""The commands about a map as a whole."""

import json
from pathlib import Path
from typing import Any

import click

from .options import FLOOR, IN_3D, MapFile, map_options
from .output import as_picture_name, is_model_name, map_picture, picture, working, write_model


def _picture_option(default: str) -> Any:
    settings: Any = {"default": default, "show_default": True, "callback": as_picture_name}
    return click.option("-o", "--output", metavar="FILE", help="The picture.", **settings)


@click.command()
@_picture_option("navmesh-demo.png")
@click.option("--save", metavar="FILE", help="Also save the map, to try other commands on.")
def demo(output: str, save: str | None) -> None:
    """Find a path on a built-in map, and draw it."""
    with working("building"):
        from ..demo import GOAL, START, demo_mesh

        mesh = demo_mesh()
        path = mesh.find_path(START, GOAL)
    assert path is not None
    click.echo(f"Built a mesh of {len(mesh.polygons)} polygons.")
    click.echo(f"The shortest path from {START} to {GOAL} has length {path.length:.2f}.")
    with picture(output) as ax:
        path.plot(mesh.plot(ax))
    click.echo(f"Drew it in {output}")
    if save:
        _write(mesh, save)


@click.command()
@map_options()
@click.option("--json", "as_json", is_flag=True, help="Write JSON.")
def info(source: MapFile, as_json: bool) -> None:
    """Describe a map's mesh."""
    mesh = source.mesh()
    facts = {
        "polygons": len(mesh.polygons),
        "vertices": len(mesh.vertices),
        "components": mesh.components,
        "bounds": mesh.bounds,
        **({"floors": mesh.floors} if mesh.floors else {}),
        "crs": "planar" if mesh.crs is None else mesh.crs.to_string(),
        "unit": "map unit" if mesh.crs is None else "metre",
        "y_down": mesh.frame.y_down,
        "agent_radius": mesh.agent_radius,
        "added_obstacles": len(mesh.obstacles),
        "areas": len(mesh.areas),
        "links": len(mesh.links),
        "named_points": mesh.named_points,
        "prepared": mesh.prepared,
        "bytes": mesh.nbytes,
    }
    lines = (f"{name:<16}{value}" for name, value in facts.items())
    click.echo(json.dumps(facts) if as_json else "\n".join(lines))


@click.command()
@map_options()
@click.option(
    "-o",
    "--output",
    metavar="FILE",
    help="By default MAP's name with .navmesh. One with .geojson, .obj, .gltf or .glb exports.",
)
@click.option("--prepare", is_flag=True, help="Add the index that makes queries quicker.")
@click.option(
    "--explain",
    metavar="FILE",
    callback=as_picture_name,
    help="With --bake, a picture of what was too steep, low, high or narrow.",
)
def build(source: MapFile, output: str | None, prepare: bool, explain: str | None) -> None:
    """Build a map's mesh and save it."""
    output = output or f"{Path(source.name).stem}.navmesh"
    source.spare(output, explain)
    if prepare and (_is_geojson(output) or is_model_name(output)):
        raise click.UsageError("GeoJSON, OBJ and glTF cannot hold the index that --prepare builds")
    mesh = source.mesh(explain=bool(explain))
    _write(mesh.prepare() if prepare else mesh, output)
    if explain:
        with picture(explain) as ax:
            mesh.bake_report.plot(ax)
        click.echo(f"Drew the reasons in {explain}")


def _is_geojson(name: str) -> bool:
    return Path(name).suffix.lower() in (".geojson", ".json")


def _write(mesh: Any, name: str) -> None:
    with working("saving"):
        if is_model_name(name):
            write_model(mesh, name)
        else:
            (mesh.to_geojson if _is_geojson(name) else mesh.save)(name)
    click.echo(f"Saved {len(mesh.polygons):,} polygons in {name}")


@click.command()
@map_options()
@_picture_option("navmesh-plot.png")
@click.option("--radius", metavar="R", default=0.0, help="Show the room for an agent this size.")
@click.option("--indices", is_flag=True, help="Number the polygons.")
@click.option("--neighbors", is_flag=True, help="Join the centres of neighbours.")
@FLOOR
@IN_3D
def plot(source: MapFile, output: str, **style: Any) -> None:
    """Draw a map's mesh."""
    source.spare(output)
    mesh = source.mesh()
    with map_picture(output, mesh, **style):
        pass
    click.echo(f"Drew {len(mesh.polygons):,} polygons in {output}")
